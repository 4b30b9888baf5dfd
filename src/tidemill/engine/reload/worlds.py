"""A world between two builds: its saved bytes, and what a save leaves out."""

from collections.abc import Iterator

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.core.primitives.reflect import Part
from tidemill.engine.migration.losses import NO_LONGER_EXISTS, Report
from tidemill.engine.migration.saved_values import load_value, save_value
from tidemill.engine.serialisation.schema import put_name, read_name
from tidemill.engine.serialisation.type_queries import Info, answers_to, same_name
from tidemill.engine.serialisation.wire import Output, Reader, put_number, put_run
from tidemill.engine.world.saves.loading import convert_world
from tidemill.engine.world.saves.saving import save_world
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.storage.allocation import read_row, write_row
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.structural_changes import apply_destroys
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import FIRST_ENTITY_TABLE, SINGLETONS, WorldState


class CannotCarry(ValueError):
    """The new build has to start from scratch. The text says why."""


@record
class Losses:
    report: Report
    entities: int


@record
class SavedWorld:
    """Its owner calls `release`."""

    saved: Output
    scenes: int
    bare: Buffer[int]  # The entities that had no components to begin with.
    local_fields: Output  # For each: its handle, its component's name, and a named value.

    def keep(self, world: WorldState) -> None:
        save_world(self.saved, world)
        self.scenes = _count_scenes(world)
        _list_bare(self.bare, world)
        for table in world.tables:
            for number in table.components:
                component = world.game.components[number]
                for row in range(table.count if component.has_local_fields else 0):
                    self._keep_local_fields(world, component, table, row)

    def _keep_local_fields(
        self, world: WorldState, component: ComponentInfo, table: Table, row: int
    ) -> None:
        value, out = _read(world, component, table, row), self.local_fields
        for part in _local_parts(component):
            put_number(out, 0 if component.singleton else table.handles[row])
            put_name(out, component.info[0].name)
            put_named(out, part.name, part.info, value + part.offset)

    def restore(self, world: WorldState, losses: Losses) -> None:
        """Fill a world in which nothing has run."""
        convert_world(world, self.saved.items, len(self.saved), losses.report)
        if _count_scenes(world) < self.scenes:
            raise CannotCarry("the current scene was removed")
        losses.entities += self._drop_emptied(world)
        self._return_local_fields(world, losses.report)
        collect(world)

    def _drop_emptied(self, world: WorldState) -> int:
        bare, dropped = Buffer[int](), 0
        _list_bare(bare, world)
        was_bare = set(self.bare)
        for index in range(len(bare)):
            if bare[index] not in was_bare:
                table = world.tables[world.find(bare[index])[0].table]
                apply_destroys(world, table, (bare.items + index).cast(uint8), 1)
                dropped += 1
        bare.release()
        return dropped

    def _return_local_fields(self, world: WorldState, report: Report) -> None:
        source = Reader(self.local_fields.items, len(self.local_fields))
        while source.left() > 0:
            slot = world.find(source.number())
            owner, name, size = read_name(source), read_name(source), source.number()
            table = world.tables[slot[0].table if slot else SINGLETONS]
            data, row, found = source.take(size), slot[0].row if slot else 0, False
            path = from_terminated(owner) + "." + from_terminated(name)
            for number in table.components:
                component = world.game.components[number]
                for part in _local_parts(component):
                    if same_name(component.info[0].name, owner) and answers_to(part, name):
                        value, found = _read(world, component, table, row), True
                        load_value(data, size, part.info, value + part.offset, report, path)
                        write_row(component, table, row, value, True)
            if not found:
                report.add(path + ": " + NO_LONGER_EXISTS)

    def release(self) -> None:
        self.saved.release()
        self.bare.release()
        self.local_fields.release()


def put_named(out: Output, name: Bytes, info: Info, value: Bytes) -> None:
    """Write a name, and then a run of bytes for `load_value`."""
    saved = Output()
    save_value(saved, info, value)
    put_name(out, name)
    put_run(out, saved.items, len(saved))
    saved.release()


def _local_parts(component: ComponentInfo) -> Iterator[Part]:
    for index in range(component.info[0].part_count if component.has_local_fields else 0):
        part = component.info[0].parts[index]
        if any(leaf.local and leaf.offset == part.offset for leaf in component.leaves):
            yield part


def _read(world: WorldState, component: ComponentInfo, table: Table, row: int) -> Bytes:
    world.spare.reserve(component.size)
    read_row(component, table, table.blocks[component.number].data, row, world.spare.items)
    return world.spare.items


def _count_scenes(world: WorldState) -> int:
    return sum(scene != 0 for scene in world.scenes)


def _list_bare(handles: Buffer[int], world: WorldState) -> None:
    for table in world.tables:
        if table.number >= FIRST_ENTITY_TABLE and len(table.components) == 0:
            for row in range(table.count):
                handles.append(table.handles[row])
