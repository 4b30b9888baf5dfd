"""How each field of a component is hashed and saved, worked out once from its type."""

from collections.abc import Iterator
from enum import IntEnum

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.raw import Bytes, Code
from tidemill.engine.core.primitives.reflect import Kind, Needs, Part
from tidemill.engine.serialisation.type_queries import Info, Packing, is_address, packing_of
from tidemill.engine.world.storage.allocation import column, copy_leaf
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT, ComponentInfo, GameInfo
from tidemill.engine.world.storage.table import Table


class Role(IntEnum):
    COLUMNS = 0  # Each of its columns is digested as it lies.
    ALONE = 1  # It has text or padding, so it is encoded row by row.
    SHARED = 2  # It reaches cells that other fields may reach, so `cell_hash` takes it.


@record
class Field:
    """A field that is part of the world's state, so not a local one."""

    name: Bytes
    former_names: Bytes
    needs: Needs
    late_default: Code[[Bytes], None]
    info: Info
    offset: int
    first_leaf: int
    end_leaf: int
    role: Role

    def gather(self, component: ComponentInfo, table: Table, row: int, value: Bytes) -> Bytes:
        """Copy this field of a row into a component's plain bytes, and return its place."""
        block = table.blocks[component.number].data
        for index in range(self.first_leaf, self.end_leaf):
            leaf = component.leaves[index]
            copy_leaf(value + leaf.offset, column(block, table, leaf) + row * leaf.size, leaf.size)
        return value + self.offset


@record
class Plans:
    """The fields of every component of a game. Its owner calls `release`."""

    fields: Buffer[Field]
    starts: Buffer[int]
    largest: int  # The size of the largest component.

    def make(self, game: GameInfo) -> None:
        for component in game.components:
            self.starts.append(len(self.fields))
            self.largest = max(self.largest, component.size)
            info = component.info
            if component.number == INPUT or component.number == LAST_INPUT:  # Stored whole.
                whole = Part()
                whole.name, whole.info = info[0].name, info
                self._add(component, whole, Role.ALONE)
                continue
            for index in range(info[0].part_count):
                part = info[0].parts[index]
                self._add(component, part, _role_of(part.info))
        self.starts.append(len(self.fields))

    def _add(self, component: ComponentInfo, part: Part, role: Role) -> None:
        info, offset, first, end = part.info, part.offset, 0, 0
        for leaf in component.leaves:
            first += int(leaf.offset < offset)
            end += int(leaf.offset < offset + info[0].size)
        if first < end and (component.local or not component.leaves[first].local):
            field = self.fields.extend(1)[0]
            field.name, field.former_names = part.name, part.former_names
            field.needs, field.late_default = part.needs, part.late_default
            field.info, field.offset = info, offset
            field.first_leaf, field.end_leaf, field.role = first, end, role

    def fields_of(self, component: int) -> Iterator[Field]:
        for index in range(self.starts[component], self.starts[component + 1]):
            yield self.fields[index]

    def release(self) -> None:
        self.fields.release()
        self.starts.release()


def _role_of(info: Info) -> Role:
    kind = info[0].kind
    if is_address(info):
        return Role.SHARED
    if kind == Kind.TEXT or kind == Kind.OPAQUE:
        return Role.ALONE
    if kind == Kind.FIXED:
        plain = packing_of(info) != Packing.MIXED
        return Role.COLUMNS if plain else _larger(Role.ALONE, _role_of(info[0].item))
    role = Role.COLUMNS
    for index in range(info[0].part_count if kind != Kind.ENUM else 0):
        part = info[0].parts[index]
        role = _larger(role, _larger(_role_of(part.info), Role(int(part.transient))))
    return role


def _larger(first: Role, second: Role) -> Role:
    return first if first > second else second
