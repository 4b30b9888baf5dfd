"""A world's heap: segments that cells are appended to, with a stamp for each page."""

from tidemill.engine.core.memory.buffer import Buffer, allocate_native
from tidemill.engine.core.memory.cells import LOCAL, MATCH
from tidemill.engine.core.primitives.instructions import greatest, unlikely
from tidemill.engine.core.primitives.marks import cold, inline, native, record
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, host_free
from tidemill.engine.world.storage.world_state import WorldState

PAGE_SIZE = 1 << 13
SMALLEST_SEGMENT = 1 << 16


@record
class Segment:
    """Cells side by side."""

    start: Bytes
    used: int
    size: int  # A whole number of pages.
    first_page: int


@native
class Heap:
    """The cells that one world can reach, and some that it no longer can."""

    owner: int  # MATCH or LOCAL.
    segments: Buffer[Segment]
    stamps: Buffer[int]  # By page: the world's clock when it was last written.
    used: int
    survived: int  # What `used` was after the last major collection.
    collected: int  # The world's clock just after the last collection.
    moved: int  # The world's clock when every cell last moved.
    tracker: Bytes  # What snapshots and hashes remember about the world.
    origins: Buffer[Bytes]  # The cells that the collection in hand has moved here, for undoing it.

    @inline
    def allocate(self, size: int) -> Bytes:
        """Return room at the end, for a size that is a multiple of 8."""
        count = len(self.segments)
        if unlikely(
            count == 0 or self.segments[count - 1].used + size > self.segments[count - 1].size
        ):
            self.add_segment(greatest(size, greatest(self.used, SMALLEST_SEGMENT)))
        last = self.segments[len(self.segments) - 1]
        last.used += size
        self.used += size
        return last.start + (last.used - size)

    @cold
    def add_segment(self, size: int) -> None:
        """Start a new segment of at least `size` bytes."""
        size = (size + PAGE_SIZE - 1) & -PAGE_SIZE
        self.segments.reserve(len(self.segments) + 1)  # First, so that a failure changes nothing.
        self.stamps.reserve(len(self.stamps) + size // PAGE_SIZE)
        start = allocate_native(size)
        segment = self.segments.extend(1)[0]
        segment.start, segment.used, segment.size = start, 0, size
        segment.first_page = len(self.stamps)
        self.stamps.resize(len(self.stamps) + size // PAGE_SIZE)

    def drop_segments(self, kept: int) -> None:
        """Free every segment after the first `kept`."""
        while len(self.segments) > kept:
            last = self.segments[len(self.segments) - 1]
            host_free(last.start)
            self.used -= last.used
            self.stamps.resize(last.first_page)
            self.segments.resize(len(self.segments) - 1)

    def stamp(self, segment: Segment, start: int, end: int, clock: int) -> None:
        """Note that a range of a segment has changed."""
        for page in range(start // PAGE_SIZE, (end + PAGE_SIZE - 1) // PAGE_SIZE):
            self.stamps[segment.first_page + page] = clock


def find_segment(segments: Buffer[Segment], cell: Bytes) -> int:
    """Return the index of the segment that holds a cell, or -1. Later ones are larger."""
    for index in range(len(segments) - 1, -1, -1):
        if 0 <= cell.address - segments[index].start.address < segments[index].used:
            return index
    return -1


@inline
def heap_of(world: WorldState) -> Heap:
    """Return a world's heap, which is made on first use."""
    if unlikely(not world.heap):
        _give_heap(world)
    return bit_cast(Heap, world.heap)


@cold
def _give_heap(world: WorldState) -> None:
    heap = Heap()
    heap.owner = LOCAL if world.local else MATCH
    world.heap = bit_cast(Bytes, heap)
