"""Snapshots of a match, which share every column and heap page that did not change.

Columns and pages of entity slots are reference-counted blobs. `review` gives a new blob only to
what was written since it last looked, and only new blobs are copied. The heap is `PagedMemory`. So
a snapshot copies as much as the tick changed. Heap pages are copied as they lie, pointers included,
and no object is walked; `restoring` handles the addresses.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.numbers import int32, uint64
from tidemill.engine.core.primitives.raw import copy_bytes, free, size_of
from tidemill.engine.world.state.blobs import Blob, BlobPool, drop_all
from tidemill.engine.world.state.change_tracking import review
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.state.graph_reader import SavedGraph
from tidemill.engine.world.state.heap import Heap, HeapState, Unscanned, heap_of
from tidemill.engine.world.state.paged_memory import SavedMemory
from tidemill.engine.world.state.world_hash import begin_hash, finish_hash
from tidemill.engine.world.storage.world_state import WorldState


@native
class Snapshot:
    """A match between two ticks. It must be cleared before the world that it was taken of goes."""

    pool: BlobPool
    tick: int
    seed: int
    ended: bool
    first_free: int
    slot_count: int
    scenes: Buffer[int]
    shapes: Buffer[int32]  # For each table: its rows, its count of components, and their numbers.
    segments: Buffer[SavedMemory]
    heap_state: HeapState
    unscanned: Buffer[Unscanned]
    graph: SavedGraph
    columns: Buffer[Blob]
    slots: Buffer[Blob]
    begun_hash: uint64

    def take(self, world: WorldState, hashable: bool) -> None:
        """Replace the contents with a world's. If it is `hashable`, `hash` may follow later."""
        collect(world)
        self.clear()
        tracker = review(world)
        self.pool = tracker.pool
        self.tick, self.seed, self.ended = world.tick, world.seed, world.ended
        self.first_free, self.slot_count = world.first_free, len(world.slots)
        for scene in world.scenes:
            self.scenes.append(scene)
        self._take_heap(heap_of(world))
        for table in world.tables:
            count = len(table.components)
            shape = self.shapes.extend(count + 2)
            shape[0], shape[1] = table.count, count
            copy_bytes(shape + 2, table.components.items, count * size_of(int32))
        _keep_all(self.columns, tracker.columns.blobs)
        _keep_all(self.slots, tracker.slots.blobs)
        self.begun_hash = begin_hash(world, tracker) if hashable else uint64(0)
        tracker.cells.save(self.graph)

    def _take_heap(self, heap: Heap) -> None:
        self.heap_state = heap.state
        self.segments.resize(len(heap.segments))
        for index in range(len(heap.segments)):
            heap.segments[index].save(self.segments[index])
        for entry in heap.unscanned:
            self.unscanned.append(entry)

    def hash(self) -> uint64:
        """Return what `hash_world` would have given when this was taken."""
        return finish_hash(self.begun_hash, self.columns, self.slots)

    def is_empty(self) -> bool:
        return len(self.shapes) == 0

    def clear(self) -> None:
        drop_all(self.columns)
        drop_all(self.slots)
        for segment in self.segments:
            segment.release()
        self.graph.release()
        self.unscanned.clear()
        self.scenes.clear()
        self.shapes.clear()
        self.segments.clear()


def _keep_all(kept: Buffer[Blob], blobs: Buffer[Blob]) -> None:
    held = kept.extend(len(blobs))
    for index in range(len(blobs)):
        if not blobs[index].is_kept():
            blobs[index].keep()
        held[index] = blobs[index].hold()


@export
def take_snapshot(world: WorldState) -> Snapshot:
    """Return a new snapshot, for `free_snapshot`."""
    snapshot = Snapshot()
    snapshot.take(world, False)
    return snapshot


@export
def free_snapshot(snapshot: Snapshot) -> None:
    snapshot.clear()
    snapshot.scenes.release()
    snapshot.shapes.release()
    snapshot.segments.release()
    snapshot.columns.release()
    snapshot.slots.release()
    snapshot.unscanned.release()
    free(snapshot)
