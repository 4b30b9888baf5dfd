"""Making a match equal a snapshot, by copying back only what differs.

Cells go back to their old addresses. If those are gone, because a major collection came between
or the snapshot is another match's, they go to new segments and every reference is shifted.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.scratch import scratch_in_use
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr, fill_bytes
from tidemill.engine.serialisation.cell_sizes import size_in_heap
from tidemill.engine.serialisation.type_queries import cell_places, item_places
from tidemill.engine.world.state.change_tracking import ChangeTracker, review
from tidemill.engine.world.state.collector import collect, settle
from tidemill.engine.world.state.heap import PAGE_SIZE, Heap, Segment, find_segment, heap_of
from tidemill.engine.world.state.snapshots import Snapshot
from tidemill.engine.world.storage.allocation import add_table, column, drop_tables, reserve_rows
from tidemill.engine.world.storage.local_fields import keep_local_fields, return_local_fields
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import SLOTS_PER_PAGE, WorldState


@export
def restore_snapshot(world: WorldState, snapshot: Snapshot) -> None:
    """Restore a snapshot of any match of the same build. Entities keep their local fields."""
    settle(world)
    keep_local_fields(world)
    rewind(world, snapshot)
    return_local_fields(world)
    collect(world)


def rewind(world: WorldState, snapshot: Snapshot) -> None:
    """Restore a snapshot. Local fields are zeroed in each table whose rows differ."""
    if scratch_in_use():
        settle(world)
    tracker, heap = review(world), heap_of(world)
    world.tick, world.seed, world.ended = snapshot.tick, snapshot.seed, snapshot.ended
    world.first_free, world.has_history = snapshot.first_free, False
    world.scenes.clear()
    for scene in snapshot.scenes:
        world.scenes.append(scene)
    _restore_tables(world, tracker, snapshot)
    _restore_slots(world, tracker, snapshot)
    in_place = _restore_heap(heap, tracker, snapshot)
    world.clock += 1
    if snapshot.pool is tracker.pool:
        tracker.columns.adopt(snapshot.columns, world.clock)
        tracker.slots.adopt(snapshot.slots, world.clock)
        tracker.pages.adopt(snapshot.pages, world.clock)
    else:
        tracker.columns.forget()
        tracker.slots.forget()
        tracker.pages.forget()
    heap.collected = tracker.reviewed = world.clock
    if not in_place:
        _shift_cells(world, heap, snapshot.segments)
        heap.moved = world.clock


def _restore_tables(world: WorldState, tracker: ChangeTracker, snapshot: Snapshot) -> None:
    number, at = 0, 0
    while at < len(snapshot.shapes):
        rows, count = snapshot.shapes[at], snapshot.shapes[at + 1]
        components = snapshot.shapes.items + (at + 2)
        if number >= len(world.tables) or not _has_shape(world.tables[number], components, count):
            drop_tables(world, number)
            tracker.columns.cut(tracker.columns.position)
            add_table(world, components, count)
        table = world.tables[number]
        reserve_rows(world.game, table, rows)
        table.count = rows
        _restore_columns(world, tracker, snapshot, table)
        number, at = number + 1, at + 2 + count
    drop_tables(world, number)


def _has_shape(table: Table, components: Ptr[int32], count: int) -> bool:
    ours = table.components
    return len(ours) == count and all(ours[index] == components[index] for index in range(count))


def _restore_columns(
    world: WorldState, tracker: ChangeTracker, snapshot: Snapshot, table: Table
) -> None:
    rows_differ = changed = tracker.columns.put_back(snapshot.columns, table.handles.cast(uint8))
    for number in table.components:
        for leaf in world.game.components[number].leaves:
            data = column(table.blocks[number].data, table, leaf)
            if not leaf.local:
                changed = tracker.columns.put_back(snapshot.columns, data) or changed
            elif rows_differ and leaf.cells:
                fill_bytes(data, 0, table.count * leaf.size)
    if changed:
        table.stamp = world.clock


def _restore_slots(world: WorldState, tracker: ChangeTracker, snapshot: Snapshot) -> None:
    world.slots.reserve(snapshot.slot_count)
    world.slots.count = snapshot.slot_count
    for first in range(0, snapshot.slot_count, SLOTS_PER_PAGE):
        tracker.slots.put_back(snapshot.slots, (world.slots.items + first).cast(uint8))


def _restore_heap(heap: Heap, tracker: ChangeTracker, snapshot: Snapshot) -> bool:
    """Copy the cells back, and say whether they are at their old addresses."""
    saved = snapshot.segments
    in_place = snapshot.pool is tracker.pool and len(saved) <= len(heap.segments)
    for index in range(len(saved) if in_place else 0):
        now = heap.segments[index]
        in_place = in_place and now.start == saved[index].start and now.size == saved[index].size
    heap.drop_segments(len(saved) if in_place else 0)
    if not in_place:
        tracker.pages.cut(0)
    heap.used, heap.survived = 0, snapshot.survived
    for index in range(len(saved)):
        if not in_place:
            heap.add_segment(saved[index].size)
        segment = heap.segments[index]
        segment.used = saved[index].used
        heap.used += segment.used
        for offset in range(0, segment.used, PAGE_SIZE):
            tracker.pages.put_back(snapshot.pages, segment.start + offset)
    return in_place


def _shift_cells(world: WorldState, heap: Heap, old: Buffer[Segment]) -> None:
    for segment in heap.segments:
        offset = 0
        while offset < segment.used:
            for place in cell_places(segment.start + offset):
                _shift(place, old, heap)
            offset += size_in_heap(segment.start + offset)
    for table in world.tables:
        for number in table.components:
            for leaf in world.game.components[number].leaves:
                if leaf.cells and not leaf.local:
                    data = column(table.blocks[number].data, table, leaf)
                    for place in item_places(leaf.info, data, table.count):
                        _shift(place, old, heap)


def _shift(place: Ptr[Bytes], old: Buffer[Segment], heap: Heap) -> None:
    index = find_segment(old, place[0])
    if index >= 0:
        place[0] = heap.segments[index].start + (place[0].address - old[index].start.address)
