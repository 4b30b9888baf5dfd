"""The values that components had as the tick began, for blending and for `previous` reads.

A table's `previous` blocks are moved row for row with its data, so no entity is looked up. The
containers and objects that match code reads there are copies, which last until the tick ends.
"""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes, zeroed
from tidemill.engine.serialisation.deep_copy import Copier
from tidemill.engine.world.storage.allocation import column, copy_leaf, place_history, read_row
from tidemill.engine.world.storage.game_info import Blend, ComponentInfo
from tidemill.engine.world.storage.queue import HANDLE_SIZE, Operation
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import (
    INDEX_MASK,
    SINGLETONS,
    Discontinuity,
    WorldState,
)


@struct
@dataclass
class Location:
    """A row of a block, which is null if there is no such row."""

    block: Bytes
    stride: int
    row: int


def _is_kept(world: WorldState, component: ComponentInfo) -> bool:
    return component.remembered or (component.blends and world.watched)


@inline
def keeps_history(world: WorldState) -> bool:
    return world.watched or (world.game.remembers and not world.local)


def begin_history(world: WorldState) -> None:
    """Note the values that this tick starts from."""
    world.discontinuities.clear()
    world.changes.clear()
    world.departed.clear()
    world.has_history = world.watched
    if not keeps_history(world):
        return
    copier = Copier()
    try:
        for table in world.tables:
            for number in table.components:
                component = world.game.components[number]
                if _is_kept(world, component) and table.count > 0:
                    _remember(world, table, component)
                    _unshare(copier, component, table, 0)
    finally:
        copier.release()


def _remember(world: WorldState, table: Table, component: ComponentInfo) -> None:
    if not table.history:
        place_history(world.game, table, table.capacity)
    block = table.blocks[component.number]
    whole = component.remembered or bool(component.interpolate)
    for leaf in component.leaves:
        if whole or leaf.blend > Blend.NEWEST:
            source, size = column(block.data, table, leaf), table.count * leaf.size
            copy_bytes(column(block.previous, table, leaf), source, size)


def _unshare(copier: Copier, component: ComponentInfo, table: Table, first: int) -> None:
    """Give the previous values of the rows from `first` on cells of their own."""
    previous = table.blocks[component.number].previous
    for leaf in component.leaves:
        if leaf.copied:
            items = column(previous, table, leaf) + first * leaf.size
            copier.unshare(leaf.info, items, table.count - first)


def begin_rows(world: WorldState, component: ComponentInfo, table: Table, first: int) -> None:
    """Start the history of a component that the rows from `first` on have just gained."""
    for row in range(first, table.count):
        note_discontinuity(world, table.handles[row], component.number, False)
        _restart_row(component, table, row, zeroed(Discontinuity))
    if component.has_copied and table.blocks[component.number].previous:
        copier = Copier()
        try:
            _unshare(copier, component, table, first)
        finally:
            copier.release()


def note_field_jump(world: WorldState, handle: int, component: int, start: int, stop: int) -> None:
    note_discontinuity(world, handle, component, True)
    entry = world.discontinuities[world.discontinuities.count - 1]
    entry.start, entry.stop = start, stop


def note_discontinuity(world: WorldState, handle: int, component: int, jumped: bool) -> None:
    """Note that an entity or a component has no earlier value to blend from."""
    entry = world.discontinuities.extend(1)[0]
    entry.handle, entry.component, entry.jumped = handle, component, jumped
    entry.start = entry.stop = 0
    if not jumped and world.game.components[component].remembered:
        if not _arrived(world, handle, component):
            _note_change(world, handle, component, -1)


def end_history(world: WorldState) -> None:
    """Make what arrived or jumped in this tick blend from where it ended."""
    if not world.watched:
        return
    for entry in world.discontinuities:
        slot = world.find(entry.handle)
        if not slot and entry.handle != 0:
            continue
        table = world.tables[slot[0].table if slot else SINGLETONS]
        for number in table.components:
            if entry.component == -1 or entry.component == number:
                _restart_row(
                    world.game.components[number], table, slot[0].row if slot else 0, entry
                )


def _restart_row(component: ComponentInfo, table: Table, row: int, extent: Discontinuity) -> None:
    """Make a row's previous value its present one."""
    block = table.blocks[component.number]
    if block.previous:
        for leaf in component.leaves:
            if extent.covers(leaf.offset):
                at = leaf.offset * table.capacity + row * leaf.size
                copy_leaf(block.previous + at, block.data + at, leaf.size)


def note_departure(world: WorldState, table: Table, row: int, component: ComponentInfo) -> None:
    """Keep the previous value of a remembered component that a row is about to lose."""
    handle, previous = table.handles[row], table.blocks[component.number].previous
    if previous and not _arrived(world, handle, component.number):
        _note_change(world, handle, component.number, world.departed.items.count + HANDLE_SIZE)
        item = world.departed.record(Operation.REMOVE, component.number, 0, component.size)
        read_row(component, table, previous, row, item + HANDLE_SIZE)


def _newest_change(world: WorldState, handle: int) -> int:
    """Return the index of the last change in this tick to any entity of a slot, or -1."""
    slot = handle & INDEX_MASK
    at = world.newest_changes[slot] if slot < world.newest_changes.count else -1
    is_current = 0 <= at < world.changes.count and world.changes[at].handle & INDEX_MASK == slot
    return at if is_current else -1


def _note_change(world: WorldState, handle: int, component: int, kept: int) -> None:
    """The gains of a slot's dead entities are let go, so no chain outgrows the components."""
    earlier = _newest_change(world, handle)
    while earlier >= 0 and world.changes[earlier].kept < 0:
        if world.changes[earlier].handle == handle:
            break
        earlier = world.changes[earlier].earlier
    if world.newest_changes.count < world.slots.count:
        world.newest_changes.extend(world.slots.count - world.newest_changes.count)
    world.newest_changes[handle & INDEX_MASK] = world.changes.count
    change = world.changes.extend(1)[0]
    change.handle, change.component, change.kept, change.earlier = handle, component, kept, earlier


def _find_change(world: WorldState, handle: int, component: int, lost: bool) -> int:
    at = _newest_change(world, handle)
    while at >= 0:
        change = world.changes[at]
        if change.handle == handle and change.component == component:
            if (change.kept >= 0) == lost:
                break
        at = change.earlier
    return at


def _arrived(world: WorldState, handle: int, component: int) -> bool:
    return _find_change(world, handle, component, False) >= 0


def find_previous(world: WorldState, handle: int, component: int) -> Location:
    """Find what an entity's component was as the tick began."""
    slot = world.find(handle)
    if slot and world.tables[slot[0].table].has(component):
        if world.changes.count == 0 or not _arrived(world, handle, component):
            table = world.tables[slot[0].table]
            return Location(table.blocks[component].previous, table.capacity, slot[0].row)
    lost = _find_change(world, handle, component, True)
    if lost < 0:
        return Location(Bytes(), 0, 0)
    return Location(world.departed.items.items + world.changes[lost].kept, 1, 0)
