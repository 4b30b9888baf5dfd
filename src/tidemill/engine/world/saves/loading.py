"""Reading a saved world, from bytes that are not trusted and perhaps of another build.

Every index is checked, and the slots of living entities are rebuilt from the tables, so no bytes
can make a world that the engine could not have made itself. Components are matched by name, or
else by their fields. An entity keeps its handle and whichever of its components still exist.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import export, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, fill_bytes
from tidemill.engine.core.primitives.reflect import Kind, Needs, Part, TypeInfo
from tidemill.engine.migration.converting import Converter, Target
from tidemill.engine.migration.losses import MUTED, ROOT, Reason, Report
from tidemill.engine.serialisation.schema import MOST_PARTS, WORLD_MAGIC, Schema
from tidemill.engine.serialisation.type_queries import Info, same_name
from tidemill.engine.serialisation.wire import Reader, malformed
from tidemill.engine.world.saves.late_defaults import LateDefaults
from tidemill.engine.world.saves.stored_tasks import StoredTasks, lists_tasks
from tidemill.engine.world.state.change_tracking import tracker_of
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.state.field_plans import Plans
from tidemill.engine.world.storage.allocation import MOST_TABLES, reserve_rows, table_for, write_row
from tidemill.engine.world.storage.entity_slots import reserve_slots
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT, ComponentInfo
from tidemill.engine.world.storage.structural_changes import prepare
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import (
    FIRST_ENTITY_TABLE,
    FIRST_PLAYER_ROW,
    INDEX_MASK,
    SINGLETONS,
    WorldState,
)

MOST_SCENES = 1 << 16
MOST_TABLE_BYTES = 1 << 32  # That the rows of one world may take.


@record
class StoredComponent:
    info: Info
    match: int  # The number of this build's component, or -1.
    path: int


@record
class StoredTable:
    table: Table
    first_row: int
    count: int
    first_component: int
    end_component: int


@record
class Loader:
    """One reading of a world."""

    world: WorldState
    schema: Schema
    converter: Converter
    tasks: StoredTasks
    late: LateDefaults
    structs: Buffer[TypeInfo]  # Each of this build's components, with only the fields it saves.
    fields: Buffer[Part]
    components: Buffer[StoredComponent]
    tables: Buffer[StoredTable]
    members: Buffer[int32]  # The stored components of each stored table.
    numbers: Buffer[int32]
    value: Buffer[uint8]
    table_bytes: int

    def read(self, report: Report) -> None:
        scanner, world = self.converter.decoder.scanner, self.world
        source = scanner.source
        self.schema.read(source, WORLD_MAGIC)
        self.tasks.match(self.schema, self.converter, world)
        self._describe_components(tracker_of(world).plans)
        self._read_components(source)
        self._read_slots(source)
        count = source.below(least(MOST_TABLES + 1, source.left()))
        if count < FIRST_ENTITY_TABLE:
            malformed("it has no singletons")
        for number in range(count):
            self._read_table(source, number)
        _check_free_slots(world)
        self._check_scenes()
        start = source.position
        for stored in self.tables:
            self._read_values(stored)
        scanner.finish(start)
        for stored in self.tables:
            self._read_values(stored)
        self.converter.fill()
        self.late.write(self.converter, world, self.value.items)
        self.converter.finish(report)
        self.tasks.finish(self.converter, world, report)

    def _describe_components(self, plans: Plans) -> None:
        self.value.reserve(plans.largest)
        self.structs.resize(len(self.world.game.components))
        self.fields.resize(len(plans.fields))
        for index in range(len(plans.fields)):
            part, field = self.fields[index], plans.fields[index]
            part.name, part.former_names = field.name, field.former_names
            part.needs, part.late_default = field.needs, field.late_default
            part.info, part.offset = field.info, field.offset
        for component in self.world.game.components:
            info, first = self.structs[component.number], plans.starts[component.number]
            info.kind, info.size = Kind.STRUCT, component.size
            info.name, info.key = component.info[0].name, component.info[0].key
            info.parts = self.fields.items + first
            info.part_count = plans.starts[component.number + 1] - first

    def _read_components(self, source: Reader) -> None:
        for position in range(source.below(least(MOST_PARTS, source.left()))):
            stored = self.components.extend(1)[0]
            stored.info = self.schema.read_component(source)
            stored.match, stored.path = position, MUTED  # An input is sampled again each tick.
            if not _is_input(position):
                stored.match = self._find_component(stored.info)
                stored.path = self.converter.losses.within(ROOT, stored.info[0].name)
            elif stored.info[0].part_count == 1 and self.structs[position].part_count == 1:
                stored.info[0].parts[0].name = self.structs[position].parts[0].name
        for stored in self.components:
            if stored.match < 0 and lists_tasks(stored.info[0].name):
                stored.path = MUTED  # Each task that was waiting is reported.
            elif stored.match < 0:
                stored.match = self._find_renamed(stored.info)

    def _find_component(self, stored: Info) -> int:
        """Match by name. The key, which also covers the module, settles a tie."""
        found = -1
        for component in self.world.game.components:
            info = component.info[0]
            is_guest = self.world.local and not component.singleton  # As `local Spawn` makes.
            may_be_here = component.local == self.world.local or is_guest
            if may_be_here and same_name(info.name, stored[0].name):
                found = component.number if found < 0 or info.key == stored[0].key else found
        return -1 if _is_input(found) else found

    def _find_renamed(self, stored: Info) -> int:
        """Match a component whose name is gone to the only new one that has its fields."""
        matcher, found = self.converter.matcher, -1
        for component in self.world.game.components:
            info = self.structs.items + component.number
            if same_name(info[0].name, stored[0].name):
                return -1
            is_candidate = component.local == self.world.local and not component.info[0].is_nominal
            if is_candidate and matcher.is_renamed(stored, info) and self._is_new(component):
                if found >= 0:
                    return -1
                found = component.number
        for other in self.components:
            is_rival = found >= 0 and other.match < 0 and other.info != stored
            if is_rival and matcher.is_renamed(other.info, self.structs.items + found):
                return -1
        return found

    def _is_new(self, component: ComponentInfo) -> bool:
        for stored in self.components:
            if stored.match == component.number or same_name(
                stored.info[0].name, component.info[0].name
            ):
                return False
        return True

    def _read_slots(self, source: Reader) -> None:
        world = self.world
        world.tick, world.seed = source.below(1 << 62), source.number()
        world.ended, first_free = source.below(2) != 0, source.number()
        count = source.count()
        reserve_slots(world, count)
        world.slots.resize(count)
        world.freed.clear()
        world.first_free = first_free - 1
        for slot in world.slots:
            slot.generation, row = source.below(INDEX_MASK + 1), source.signed()
            if slot.generation == 0 or not -1 <= row < 1 << 31:
                malformed("an entity's slot is not sound")
            slot.row = row
        world.scenes.clear()
        for _ in range(source.below(least(MOST_SCENES + 1, source.left()))):
            world.scenes.append(source.number())

    def _read_table(self, source: Reader, number: int) -> None:
        world, stored = self.world, self.tables.extend(1)[0]
        stored.first_component = len(self.members)
        self.numbers.clear()
        for _ in range(source.below(len(self.components) + 1)):
            self.members.append(source.below(len(self.components)))
            self._add_number(self.components[self.members[len(self.members) - 1]].match)
        stored.end_component = len(self.members)
        stored.count = source.count()
        if number >= FIRST_ENTITY_TABLE:
            stored.table = table_for(world, self.numbers)
            stored.first_row = stored.table.count
        else:
            stored.table, stored.first_row = world.tables[number], 0
            most = 1 if number == SINGLETONS else FIRST_PLAYER_ROW + world.game.max_players
            fewest = 1 if number == SINGLETONS else 0 if world.local else FIRST_PLAYER_ROW
            if not fewest <= stored.count <= most:
                malformed("it is for another number of players")
        self._make_rows(stored)
        if number >= FIRST_ENTITY_TABLE:
            self._read_handles(source, stored)

    def _add_number(self, number: int) -> None:
        """Add a component that an entity can have to `numbers`, which ascend."""
        if number < 0 or _is_input(number) or self.world.game.components[number].singleton:
            return
        for known in self.numbers:
            if known == number:
                return
        self.numbers.append(number)
        for index in range(len(self.numbers) - 1, 0, -1):
            if self.numbers[index - 1] > number:
                self.numbers[index], self.numbers[index - 1] = self.numbers[index - 1], number

    def _make_rows(self, stored: StoredTable) -> None:
        world, table = self.world, stored.table
        for number in table.components:
            self.table_bytes += (stored.count + 16) * world.game.components[number].size
        self.table_bytes += len(world.game.components) * 64
        if self.table_bytes > MOST_TABLE_BYTES:
            malformed("it is too large")
        reserve_rows(world.game, table, stored.first_row + stored.count)
        table.count, table.stamp = stored.first_row + stored.count, world.clock

    def _read_handles(self, source: Reader, stored: StoredTable) -> None:
        world, table, index = self.world, stored.table, 0
        for row in range(stored.first_row, table.count):
            index += source.signed()
            if not 0 <= index < len(world.slots) or world.slots[index].table != 0:
                malformed("an entity has no slot of its own")
            slot = world.slots[index]
            slot.table, slot.row, slot.scene = table.number, row, source.below(len(world.scenes))
            table.handles[row] = index | slot.generation << 32

    def _check_scenes(self) -> None:
        """Check that scenes are entities, and let those of a removed class be plain ones."""
        world = self.world
        if len(world.scenes) == 0 or world.scenes[0] != 0:
            malformed("its list of scenes is not sound")
        for index in range(1, len(world.scenes)):
            slot = world.find(world.scenes[index])
            if world.scenes[index] != 0 and not (slot and slot[0].scene == index):
                malformed("a scene is not an entity")
            if slot and not _is_scene(world, world.tables[slot[0].table]):
                world.scenes[index] = 0
        for member in world.slots:
            if world.scenes[member.scene] == 0:
                member.scene = 0

    def _read_values(self, stored: StoredTable) -> None:
        table, scanner = stored.table, self.converter.decoder.scanner
        for member in range(stored.first_component, stored.end_component):
            source = self.components[self.members[member]]
            kept = scanner.checked and source.match >= 0 and table.has(source.match)
            if scanner.checked and not kept:
                self.converter.losses.note(
                    source.path, Reason.REMOVED, Bytes(), Bytes(), stored.count
                )
            for row in range(stored.first_row, stored.first_row + stored.count):
                if kept:
                    self._read_row(source, table, row)
                else:
                    scanner.skip(source.info)

    def _read_row(self, source: StoredComponent, table: Table, row: int) -> None:
        component, value = self.world.game.components[source.match], self.value.items
        converter, info = self.converter, self.structs.items + source.match
        fill_bytes(value, 0, component.size)
        if component.default:
            component.default(value)
        else:
            _write_defaults(component.info, value)
        prepare(self.world, component, table.handles[row], value)
        if converter.matcher.is_unchanged(source.info, info):
            converter.decoder.take(source.info, info, value)
        else:
            position = converter.decoder.scanner.source.position
            target = Target(info, value, source.path, False, by_fields=not component.default)
            converter.convert_fields(source.info, position, target)
            self.late.note_row(converter, component, table, row)
        write_row(component, table, row, value, False)
        write_row(component, table, row, value, True)

    def release(self) -> None:
        self.schema.release()
        self.converter.release()
        self.tasks.release()
        self.late.release()
        self.structs.release()
        self.fields.release()
        self.components.release()
        self.tables.release()
        self.members.release()
        self.numbers.release()
        self.value.release()


def _write_defaults(info: Info, value: Bytes) -> None:
    for index in range(info[0].part_count):
        if default := info[0].parts[index].default:
            default(value + info[0].parts[index].offset)


def _is_input(number: int) -> bool:
    return number == INPUT or number == LAST_INPUT


def _is_scene(world: WorldState, table: Table) -> bool:
    for number in table.components:
        if world.game.components[number].scene:
            return True
    return False


def _check_free_slots(world: WorldState) -> None:
    index = world.first_free
    for _ in range(len(world.slots) + 1):
        if index == -1:
            return
        if not 0 <= index < len(world.slots) or world.slots[index].table != 0:
            break
        index = world.slots[index].row
    malformed("its list of free slots is not sound")


def convert_world(world: WorldState, data: Bytes, size: int, report: Report) -> None:
    """Read into a world in which nothing has run, and report what could not be kept.

    It raises `Malformed`, after which the world may only be freed.
    """
    loader = Loader()
    loader.world, loader.converter = world, Converter(data, size)
    loader.converter.offers = Needs.LOCAL if world.local else Needs.MATCH
    try:
        loader.read(report)
    finally:
        loader.release()
    collect(world)


@export
def load_world(world: WorldState, data: Bytes, size: int) -> int:
    """Do as `convert_world` does, but only count the fields that were reset."""
    report = Report()
    try:
        convert_world(world, data, size, report)
    finally:
        report.release()
    return report.resets
