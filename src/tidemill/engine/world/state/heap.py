"""A world's heap: segments of cells that never move, and the gaps between them.

Invariants, between collections:
- A segment is all cells and gaps, and each gap of `LISTED_GAP` bytes or more is in its size's bin.
- Every write to a segment is stamped, and all else that the heap remembers is in `state` and
  `unscanned`. So a snapshot of those three is a whole heap, even halfway through a marking.
"""

from enum import IntEnum
from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cell_header import LOCAL, MATCH, gap_at, make_gap
from tidemill.engine.core.primitives.instructions import (
    greatest,
    leading_zeros,
    trailing_zeros,
    unlikely,
)
from tidemill.engine.core.primitives.marks import cold, inline, native, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Fixed, Ptr, bit_cast
from tidemill.engine.world.state.paged_memory import PagedMemory
from tidemill.engine.world.storage.world_state import WorldState

SMALLEST_SEGMENT = 1 << 16
LISTED_GAP = 24
EXACT_BINS = 32  # Each is for one multiple of 8. The rest are each for a power of two.


@record
class Gap:
    """The first bytes of a gap that is in a bin."""

    size: Bytes  # For `gap_at`.
    next: "Ptr[Gap]"
    previous: "Ptr[Gap]"


class Phase(IntEnum):
    """Where a heap is in its cycle. See `cycles`."""

    RESTING = 0
    MARKING = 1
    SWEEPING = 2


@record
class HeapState:
    used: int  # The bytes of its cells, dead or alive.
    bins: Fixed[Ptr[Gap], Literal[64]]
    filled_bins: int  # A bit for each.
    phase: Phase
    cycle: int  # What the cells that are marked, or new, have in their headers.
    marked: int  # The bytes that the newest marking has reached.
    used_at_start: int  # Of that marking.
    sweep_segment: int
    sweep_offset: int


@record
class Unscanned:
    """A marked cell whose places have yet to be followed."""

    cell: Bytes
    first_item: int


@record
class Move:
    """A cell that the collection in hand has copied here."""

    origin: Bytes
    copy: Bytes  # Null if there was no room.
    size: int


@native
class Heap:
    """The cells that one world can reach, and some that it no longer can."""

    owner: int  # MATCH or LOCAL.
    segments: Buffer[PagedMemory]  # Later ones are larger, so there are few.
    state: HeapState
    unscanned: Buffer[Unscanned]
    collected: int  # The world's clock just after the last collection.
    moved: int  # The world's clock when a restore last moved every cell.
    tracker: Bytes  # What snapshots and hashes remember about the world.
    moves: Buffer[Move]
    # The gap that a collection is filling, until it calls `close_room`.
    room: Bytes
    cursor: Bytes
    limit: Bytes

    @inline
    def allocate(self, size: int) -> Bytes:
        """Return room for a size that is a multiple of 8. It will be stamped."""
        if unlikely(self.cursor.address + size > self.limit.address):
            self._open_room(size)
        self.cursor += size
        self.state.used += size
        return self.cursor - size

    def _open_room(self, size: int) -> None:
        self.close_room()
        number = _bin_of(size)
        gap = self.state.bins[number].cast(uint8)
        if not gap or gap_at(gap) < size:
            larger = self.state.filled_bins & -2 << (number & 63)
            gap = self.state.bins[trailing_zeros(larger)].cast(uint8) if larger else Bytes()
        gap = gap if gap else self._add_segment(size)
        self.room, self.cursor, self.limit = gap, gap, gap + gap_at(gap)
        self.take_gap(gap)

    def close_room(self) -> None:
        if self.room:
            self.stamp(self.room, self.cursor.address - self.room.address)
            if self.cursor.address < self.limit.address:
                self.add_gap(self.cursor, self.limit.address - self.cursor.address)
            self.room = self.cursor = self.limit = Bytes()

    @cold
    def _add_segment(self, size: int) -> Bytes:
        """Return a new segment, which is one gap. If that fails, nothing has changed."""
        self.segments.reserve(len(self.segments) + 1)
        segment = PagedMemory()
        segment.grow(greatest(size, greatest(self.extent() // 2, SMALLEST_SEGMENT)))
        self.segments.append(segment)
        self.add_gap(segment.start, segment.size)
        return segment.start

    def drop_segments(self, kept: int) -> None:
        """Free every segment after the first `kept`, leaving the bins as they are."""
        for index in range(kept, len(self.segments)):
            self.segments[index].release()
        self.segments.resize(kept)

    def add_gap(self, start: Bytes, size: int) -> None:
        make_gap(start, size)
        self.stamp(start, LISTED_GAP if size >= LISTED_GAP else size)
        if size >= LISTED_GAP:
            gap, number = start.cast(Gap), _bin_of(size)
            first = self.state.bins[number]
            gap[0].next, gap[0].previous = first, Ptr[Gap]()
            if first:
                self._changed(first).previous = gap
            self.state.bins[number] = gap
            self.state.filled_bins |= 1 << (number & 63)

    def take_gap(self, start: Bytes) -> None:
        """Take a gap out of its bin, if it has one, so that it can be filled or merged."""
        if gap_at(start) < LISTED_GAP:
            return
        following, previous = start.cast(Gap)[0].next, start.cast(Gap)[0].previous
        if following:
            self._changed(following).previous = previous
        if previous:
            self._changed(previous).next = following
        else:
            number = _bin_of(gap_at(start))
            self.state.bins[number] = following
            self.state.filled_bins ^= int(not following) << (number & 63)

    @inline
    def _changed(self, gap: Ptr[Gap]) -> Gap:
        self.stamp(gap.cast(uint8), LISTED_GAP)
        return gap[0]

    def stamp(self, start: Bytes, size: int) -> None:
        """Note that some bytes of a segment have changed."""
        if size > 0:
            segment = self.segments[self.find_segment(start)]
            segment.stamp(start.address - segment.start.address, size)

    @inline
    def find_segment(self, place: Bytes) -> int:
        """Return the index of the segment that holds a place, or -1."""
        for index in range(len(self.segments) - 1, -1, -1):
            if 0 <= place.address - self.segments[index].start.address < self.segments[index].size:
                return index
        return -1

    def offset_of(self, cell: Bytes) -> int:
        """Return where a cell would be if the segments lay end to end, or -1 if it is in none."""
        before = 0
        for segment in self.segments:
            if 0 <= cell.address - segment.start.address < segment.size:
                return before + cell.address - segment.start.address
            before += segment.size
        return -1

    def extent(self) -> int:
        """Return the size of all the segments."""
        return sum(segment.size for segment in self.segments)


@inline
def _bin_of(size: int) -> int:
    """Every gap in a later bin is larger."""
    return size // 8 if size < EXACT_BINS * 8 else EXACT_BINS + 55 - leading_zeros(size)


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
