"""Finding the first thing that differs between two worlds of one build, for a person to read."""

from typing import cast

from tidemill.engine.core.containers.text import Text
from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import double, float32, uint8
from tidemill.engine.core.primitives.raw import Bytes, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.type_queries import (
    Info,
    as_array,
    find_member,
    info_of,
    is_address,
    read_integer,
)
from tidemill.engine.world.state.change_tracking import tracker_of
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import FIRST_ENTITY_TABLE, INDEX_MASK, WorldState

DEEPEST = 200


@record
class Comparison:
    """A search for a difference, which leaves the way to it and both values."""

    seen: AddressMap
    depth: int
    path: str
    first: str
    second: str

    def differs(self, info: Info, first: Bytes, second: Bytes) -> bool:
        if self.depth > DEEPEST:
            return False
        self.depth += 1
        found = self._differs(info, first, second)
        self.depth -= 1
        return found

    def _differs(self, info: Info, first: Bytes, second: Bytes) -> bool:
        kind = info[0].kind
        if kind == Kind.STRUCT or kind == Kind.TUPLE:
            return self._parts_differ(info, first, second)
        if kind == Kind.FIXED:
            return self._items_differ(info[0].item, first, second, info[0].count)
        if kind == Kind.UNION:
            one, other = info[0].parts[first[0]], info[0].parts[second[0]]
            if first[0] != second[0]:
                return self._note(_name(one.info), _name(other.info))
            return self.differs(one.info, first + one.offset, second + one.offset)
        if is_address(info):
            return self._cells_differ(first.cast(Bytes)[0], second.cast(Bytes)[0])
        return self._note(_shown(info, first), _shown(info, second))

    def _note(self, first: str, second: str) -> bool:
        self.first, self.second = first, second
        return first != second

    def _parts_differ(self, info: Info, first: Bytes, second: Bytes) -> bool:
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            if not part.transient:
                if self.differs(part.info, first + part.offset, second + part.offset):
                    if info[0].kind == Kind.TUPLE:
                        self.path = f"[{index}]{self.path}"
                    elif part.info[0].kind != Kind.ARRAY:
                        self.path = f".{from_terminated(part.name)}{self.path}"
                    return True
        return False

    def _items_differ(self, item: Info, first: Bytes, second: Bytes, count: int) -> bool:
        for index in range(count):
            if self.differs(item, first + index * item[0].size, second + index * item[0].size):
                self.path = f"[{index}]{self.path}"
                return True
        return False

    def _cells_differ(self, first: Bytes, second: Bytes) -> bool:
        if self._note(_described(first), _described(second)):
            return True
        if not first or self.seen.place(first)[0] == second.address:
            return False
        self.seen.place(first)[0] = second.address
        info = info_of(first)
        if info[0].kind == Kind.CELL:
            return self._parts_differ(info, first, second)
        one, other = as_array(first), as_array(second)
        return self._items_differ(info[0].item, one.items(), other.items(), one.used)


def _name(info: Info) -> str:
    return from_terminated(info[0].name)


def _described(cell: Bytes) -> str:
    if not cell:
        return "None"
    is_array = info_of(cell)[0].kind == Kind.ARRAY
    return f"{as_array(cell).used} items" if is_array else f"a {_name(info_of(cell))}"


def _shown(info: Info, place: Bytes) -> str:
    kind = info[0].kind
    if kind == Kind.TEXT:
        return repr(cast(str, place.cast(Text)[0]))
    if kind == Kind.FLOAT:
        narrow = info[0].size == size_of(float32)
        return str(place.cast(float32)[0]) if narrow else str(place.cast(double)[0])
    if kind == Kind.NONE or kind == Kind.OPAQUE:
        return ""
    number = read_integer(info, place)
    if kind == Kind.ENUM and find_member(info, number) >= 0:
        return from_terminated(info[0].parts[find_member(info, number)].name)
    return str(number != 0) if kind == Kind.BOOL else str(number)


def _entity(handle: int) -> str:
    return f"Entity({handle & INDEX_MASK}:{handle >> 32 & INDEX_MASK})"


def _components(world: WorldState, handle: int) -> str:
    slot = world.find(handle)
    if not slot:
        return "does not exist"
    names = ""
    for number in world.tables[slot[0].table].components:
        names += (", " if names else "") + _name(world.game.components[number].info)
    return f"has ({names})"


def first_difference(own: WorldState, other: WorldState, other_name: str) -> str:
    """Name the first entity, component and field that differ, with both values."""
    for world in (own, other):
        for number in range(FIRST_ENTITY_TABLE, len(world.tables)):
            table = world.tables[number]
            for row in range(table.count):
                handle = table.handles[row]
                here, there = _components(own, handle), _components(other, handle)
                if here != there:
                    return f"{_entity(handle)} {here} here but {there} {other_name}"
    for table in own.tables:
        for row in range(table.count):
            found = _row_difference(own, other, table, row)
            if found:
                return f"{found} {other_name}"
    return "the values agree, but not the order of entities or which objects are shared"


def _row_difference(own: WorldState, other: WorldState, table: Table, row: int) -> str:
    twin, twin_row, subject = other.tables[least(table.number, len(other.tables) - 1)], row, ""
    if table.number >= FIRST_ENTITY_TABLE:
        slot = other.find(table.handles[row])[0]
        twin, twin_row, subject = (
            other.tables[slot.table],
            slot.row,
            _entity(table.handles[row]) + " ",
        )
    if twin_row >= twin.count:
        return ""
    plans, values, search = tracker_of(own).plans, Buffer[uint8](), Comparison()
    values.reserve(2 * plans.largest + 8)
    try:
        for number in table.components:
            component = own.game.components[number]
            for field in plans.fields_of(number):
                first = field.gather(component, table, row, values.items)
                second = field.gather(
                    component, twin, twin_row, values.items + (plans.largest + 7 & -8)
                )
                if search.differs(field.info, first, second):
                    name = f"{_name(component.info)}.{from_terminated(field.name)}"
                    name = "an input" if number == INPUT or number == LAST_INPUT else name
                    return (
                        f"{subject}{name}{search.path} is {search.first} here but {search.second}"
                    )
        return ""
    finally:
        values.release()
        search.seen.release()
