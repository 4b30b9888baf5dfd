"""What a world's columns and slots were when they were last looked at.

`review` brings it up to date from the write stamps, and copies and hashes nothing. Columns are
listed table by table: the handles, then each component's leaves that are not local.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, free, size_of
from tidemill.engine.serialisation.encoding import Encoder
from tidemill.engine.serialisation.type_queries import Packing, packing_of
from tidemill.engine.world.state.blobs import BlobCache, BlobPool
from tidemill.engine.world.state.field_plans import Field, Plans, Role
from tidemill.engine.world.state.graph_reader import GraphReader
from tidemill.engine.world.state.heap import Heap, heap_of
from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import (
    FIRST_ENTITY_TABLE,
    SLOTS_PER_PAGE,
    EntitySlot,
    WorldState,
)


@record
class Memo:
    """A digest, and a key made of the serials of the blobs that it came from."""

    key: uint64
    digest: uint64


@native
class ChangeTracker:
    pool: BlobPool
    plans: Plans
    columns: BlobCache
    slots: BlobCache
    reviewed: int  # The world's clock just after the last review.

    # The hash's own.
    encoder: Encoder
    row: Buffer[uint8]
    alone: Buffer[Memo]  # For each field of each table whose role is ALONE.
    cells: GraphReader

    def put_rows(
        self, encoder: Encoder, component: ComponentInfo, table: Table, field: Field
    ) -> None:
        """Encode a field of each row."""
        self.row.reserve(self.plans.largest)
        for row in range(table.count):
            encoder.put(field.info, field.gather(component, table, row, self.row.items))


@inline
def tracker_of(world: WorldState) -> ChangeTracker:
    """Return a world's tracker, which is made on first use."""
    heap = heap_of(world)
    if unlikely(not heap.tracker):
        _open(world, heap)
    return bit_cast(ChangeTracker, heap.tracker)


def _open(world: WorldState, heap: Heap) -> None:
    tracker = ChangeTracker()
    tracker.pool = BlobPool()
    tracker.plans.make(world.game)
    heap.tracker = bit_cast(Bytes, tracker)


def release_tracker(heap: Heap) -> None:
    if heap.tracker:
        tracker = bit_cast(ChangeTracker, heap.tracker)
        tracker.columns.release()
        tracker.slots.release()
        tracker.pool.free_spares()
        free(tracker.pool)
        tracker.plans.release()
        tracker.encoder.release()
        tracker.row.release()
        tracker.alone.release()
        tracker.cells.release()
        free(tracker)


def review(world: WorldState) -> ChangeTracker:
    """Give each run of bytes that has changed a new blob. The world must have been collected."""
    tracker, heap = tracker_of(world), heap_of(world)
    for table in world.tables:
        _review_table(tracker, world, table, heap.moved)
        if table.number >= FIRST_ENTITY_TABLE and table.stamp >= tracker.reviewed:
            _stamp_slots(world, table)
    for first in range(0, len(world.slots), SLOTS_PER_PAGE):
        data = (world.slots.items + first).cast(uint8)
        size = least(SLOTS_PER_PAGE, len(world.slots) - first) * size_of(EntitySlot)
        stamp = world.page_stamps[first // SLOTS_PER_PAGE % len(world.page_stamps)]
        tracker.slots.refresh(tracker.pool, data, size, Packing.EXACT, stamp)
    world.clock += 1
    tracker.reviewed = world.clock
    tracker.columns.close(world.clock)
    tracker.slots.close(world.clock)
    return tracker


def _stamp_slots(world: WorldState, table: Table) -> None:
    """Stamp the pages that hold a table's slots, or all of them if that is quicker."""
    if table.count * 4 < len(world.slots):
        for row in range(table.count):
            world.stamp_slot(table.handles[row])
    else:
        for first in range(0, len(world.slots), SLOTS_PER_PAGE):
            world.stamp_slot(first)


def _review_table(tracker: ChangeTracker, world: WorldState, table: Table, moved: int) -> None:
    cache, pool = tracker.columns, tracker.pool
    cache.refresh(pool, table.handles.cast(uint8), table.count * 8, Packing.EXACT, table.stamp)
    for number in table.components:
        leaves, block = world.game.components[number].leaves, table.blocks[number].data
        for field in tracker.plans.fields_of(number):
            for index in range(field.first_leaf, field.end_leaf):
                leaf = leaves[index]
                stamp = greatest(world.stamp_of(table, number, leaf), moved if leaf.cells else 0)
                packing = Packing.MIXED
                if field.role == Role.COLUMNS:
                    packing = packing_of(leaf.info) if leaf.info else Packing.EXACT
                data, size = column(block, table, leaf), table.count * leaf.size
                cache.refresh(pool, data, size, packing, stamp)
