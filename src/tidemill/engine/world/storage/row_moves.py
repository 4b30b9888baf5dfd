"""Moving rows in bulk: into tables, between them and out of them.

The bookkeeping for a batch of entities is done first, and then each column is visited once. The
outcome is that of applying the entries one at a time.
"""

from typing import TypeVar

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import int32, uint8, uint16, uint32
from tidemill.engine.core.primitives.raw import Bytes, Ptr, bit_cast, move_bytes, on_web
from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.locations import (
    LOOK_AHEAD,
    fetch,
    fetch_slot,
    prefetch_later_slot,
    prefetch_slot,
)
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import INDEX_MASK, EntitySlot, WorldState

T = TypeVar("T")


@inline
def admit(world: WorldState, table: Table, items: Bytes, step: int, count: int) -> None:
    """Give the entities of some entries the table's next rows, for which there must be room."""
    slots, first, number = world.slots.items, table.count, table.number
    handles = table.handles + first
    _gather(handles, items, step, count)
    for index in range(count):
        prefetch_later_slot(slots, handles, index, count)
        slot = slots[handles[index] & INDEX_MASK]
        slot.row, slot.table = first + index, number
    table.count += count


def fetch_for_vacating(
    world: WorldState, table: Table, items: Bytes, step: int, count: int
) -> None:
    """Fetch what `vacate` will write for the entries at the front that name this table's rows."""
    fetched = 0
    for index in range(least(count, table.count)):
        slot = world.find((items + index * step).cast(int)[0])
        if slot:
            if slot[0].table != table.number:
                break
            fetched += fetch(table.handles + slot[0].row)
            fetched += fetch_slot(world, table.handles[table.count - 1 - index])
    world.fetched = fetched


@inline
def prefetch_for_vacating(
    world: WorldState, table: Table, items: Bytes, step: int, left: int
) -> None:
    """Look ahead from the entry in hand, which has `left` entries from it to the end of its run."""
    if not on_web() and least(left, table.count) > 2 * LOOK_AHEAD:
        prefetch_slot(world, (items + 2 * LOOK_AHEAD * step).cast(int)[0])
        prefetch_slot(world, table.handles[table.count - 1 - LOOK_AHEAD])


@inline
def vacate(world: WorldState, table: Table, slot: EntitySlot) -> None:
    """Give an entity's row to the table's last. `close_gaps` must follow, to move its values.

    The entity is in no table until it is admitted to another, so a second entry cannot find it.
    """
    row, slot.table = slot.row, 0
    table.count -= 1
    last = table.handles[table.count]
    table.handles[row] = last
    world.slots[last & INDEX_MASK].row = row
    world.vacated.append(row)


def remove_rows(world: WorldState, table: Table, items: Ptr[int], count: int) -> None:
    """Take out the entities now in some ascending rows, and replace each row by its handle.

    The slots come last, so that their pages are still mapped when the caller frees the handles.
    """
    handles, last = table.handles, table.count - 1
    rows, slots = world.vacated.extend(count), world.slots.items
    for index in range(count):
        row = items[index]
        # By its turn, an entity may have filled an earlier gap. As rows ascend, it moved only once.
        rows[index] = rows[last - row] if row > last - index else row
    table.count -= count
    _move_values(world, table, None)
    _shift(handles, items, rows, count, last)
    for index in range(count):
        prefetch_later_slot(slots, handles + last, index, count, -1)
        slots[handles[last - index] & INDEX_MASK].row = rows[index]
    world.vacated.clear()


def close_gaps(world: WorldState, table: Table, target: Table | None) -> None:
    """Fill the vacated rows. What they held goes to the last rows of `target`, if there is one."""
    _move_values(world, table, target)
    world.vacated.clear()


def _move_values(world: WorldState, table: Table, target: Table | None) -> None:
    rows = world.vacated
    for number in table.components:
        component, block = world.game.components[number], table.blocks[number]
        data, previous, stride, first = Bytes(), Bytes(), 0, 0
        if target is not None:
            data, previous = target.blocks[number].data, target.blocks[number].previous
            stride, first = target.capacity, target.count - rows.count
        _shift_block(component, table, block.data, rows, data, stride, first)
        if block.previous:
            _shift_block(component, table, block.previous, rows, previous, stride, first)
    table.stamp = world.clock


def _shift_block(
    component: ComponentInfo,
    table: Table,
    block: Bytes,
    rows: Buffer[int32],
    target: Bytes,
    stride: int,
    first: int,
) -> None:
    last = table.count + rows.count - 1
    for leaf in component.leaves:
        size, values = leaf.size, column(block, table, leaf)
        out = target + (leaf.offset * stride + first * size) if target else target
        if size == 4:
            _shift(values.cast(uint32), out.cast(uint32), rows.items, rows.count, last)
        elif size == 8:
            _shift(values.cast(int), out.cast(int), rows.items, rows.count, last)
        elif size == 1:
            _shift(values.cast(uint8), out.cast(uint8), rows.items, rows.count, last)
        else:
            for index in range(rows.count):
                gap = values + rows[index] * size
                if out:
                    move_bytes(out + index * size, gap, size)
                move_bytes(gap, values + (last - index) * size, size)


@inline
def _shift(values: Ptr[T], out: Ptr[T], rows: Ptr[int32], count: int, last: int) -> None:
    for index in range(count):
        row = rows[index]
        if out:
            out[index] = values[row]
        values[row] = values[last - index]


def scatter(
    component: ComponentInfo, table: Table, values: Bytes, step: int, count: int, local: bool
) -> None:
    """Copy values that lie `step` bytes apart into the last rows, with local fields or without."""
    block, first = table.blocks[component.number].data, table.count - count
    for leaf in component.leaves:
        size, source = leaf.size, values + leaf.offset
        out = column(block, table, leaf) + first * size
        if leaf.local and not local:
            continue
        if size == 4:
            _gather(out.cast(uint32), source, step, count)
        elif size == 8:
            _gather(out.cast(int), source, step, count)
        elif size == 1:
            _gather(out.cast(uint8), source, step, count)
        elif size == 2:
            _gather(out.cast(uint16), source, step, count)
        else:
            for index in range(count):
                move_bytes(out + index * size, source + index * step, size)


@inline
def _gather(out: Ptr[T], source: Bytes, step: int, count: int) -> None:
    for index in range(count):
        out[index] = bit_cast(Ptr[T], source + index * step)[0]
