"""Freeing a heap's dead cells, a little at each collection, so that none pauses for long.

A cycle begins when the heap has doubled. It marks what the roots reach, and then sweeps the rest
into gaps. The game runs in between, and may hide an unmarked cell behind one that has been scanned.
But each collection already visits every place that was written since the last, and while a marking
is under way it marks what it finds there. New cells are born marked. So when a collection ends, no
root and no scanned cell leads to an unmarked one, and the marking is over once none is unscanned.

A mark is the cycle's number, so marks are never cleared and a cycle can be given up at any point.
"""

from tidemill.engine.core.memory.cell_header import CYCLE_SHIFT, Header, gap_at
from tidemill.engine.core.memory.cells import size_of_cell
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.raw import Bytes, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.type_queries import (
    as_array,
    cell_places,
    has_cells,
    info_of,
    item_places,
)
from tidemill.engine.world.state.heap import Heap, Phase

SLACK = 1 << 18  # What a heap may grow by, beyond doubling, before a cycle.
ITEMS_AT_ONCE = 128
CYCLES = 1 << 22  # The numbers that fit in a header.


@inline
def is_due(heap: Heap) -> bool:
    return heap.state.phase == Phase.RESTING and heap.state.used > 2 * heap.state.marked + SLACK


def begin_cycle(heap: Heap) -> None:
    """Start to mark, giving up any cycle in hand. The caller then marks every root."""
    state = heap.state
    state.phase, state.cycle = Phase.MARKING, (state.cycle + 1) % CYCLES
    state.marked, state.used_at_start = 0, state.used
    heap.unscanned.clear()


def abandon_cycle(heap: Heap) -> None:
    heap.state.phase = Phase.RESTING
    heap.unscanned.release()


@inline
def mark_cell(heap: Heap, cell: Bytes) -> None:
    """Keep what a place holds. It may be null or a constant."""
    if cell:
        state = cell.cast(Header)[0].state
        if state & heap.owner and state >> CYCLE_SHIFT != heap.state.cycle:
            _mark(heap, cell)


def _mark(heap: Heap, cell: Bytes) -> None:
    header, info = cell.cast(Header)[0], info_of(cell)[0]
    if has_cells(info.item) if info.kind == Kind.ARRAY else info.ref_count > 0:
        _postpone(heap, cell, 0)
    header.state = header.state & (1 << CYCLE_SHIFT) - 1 | heap.state.cycle << CYCLE_SHIFT
    heap.stamp(cell, size_of(Header))
    heap.state.marked += size_of_cell(cell)


@inline
def _postpone(heap: Heap, cell: Bytes, first_item: int) -> None:
    entry = heap.unscanned.extend(1)[0]
    entry.cell, entry.first_item = cell, first_item


def advance_cycle(heap: Heap, work: int) -> None:
    """Visit about so many places and cells. If it raises, the cycle must be abandoned."""
    state = heap.state
    while state.phase == Phase.MARKING and work > 0:
        if len(heap.unscanned) > 0:
            entry = heap.unscanned.pop()
            work -= _scan(heap, entry.cell, entry.first_item)
        else:
            heap.unscanned.release()
            state.phase, state.sweep_segment, state.sweep_offset = Phase.SWEEPING, 0, 0
    while state.phase == Phase.SWEEPING and work > 0:
        if state.sweep_segment < len(heap.segments):
            work = _sweep(heap, work)
        else:
            state.phase = Phase.RESTING
            _shrink(heap)


def _scan(heap: Heap, cell: Bytes, first: int) -> int:
    """Mark what a cell holds, or some items of an array, and return the work that took."""
    info = info_of(cell)[0]
    if info.kind != Kind.ARRAY:
        for place in cell_places(cell):
            mark_cell(heap, place[0])
        return 1 + info.ref_count
    count = least(as_array(cell).used - first, ITEMS_AT_ONCE)
    if count <= 0:
        return 1
    if first + count < as_array(cell).used:
        _postpone(heap, cell, first + count)
    for place in item_places(info.item, as_array(cell).items() + first * info.item[0].size, count):
        mark_cell(heap, place[0])
    return count


def _sweep(heap: Heap, work: int) -> int:
    """Go on through the segment in hand, and return the work that is left."""
    state = heap.state
    segment = heap.segments[state.sweep_segment]
    offset = state.sweep_offset
    while offset < segment.size and work > 0:
        start, work = segment.start + offset, work - 1
        size = gap_at(start) or size_of_cell(start)
        is_last = offset + size == segment.size
        if _is_alive(heap, start) or (gap_at(start) and (is_last or _is_alive(heap, start + size))):
            offset += size
            continue
        size = _take(heap, start)  # The gap that this run becomes is the next block to look at.
        while offset + size < segment.size and not _is_alive(heap, start + size):
            size, work = size + _take(heap, start + size), work - 1
            if work <= 0:
                break
        heap.add_gap(start, size)
    is_done = offset == segment.size
    state.sweep_segment += int(is_done)
    state.sweep_offset = 0 if is_done else offset
    return work


@inline
def _is_alive(heap: Heap, block: Bytes) -> bool:
    return gap_at(block) == 0 and block.cast(Header)[0].state >> CYCLE_SHIFT == heap.state.cycle


@inline
def _take(heap: Heap, block: Bytes) -> int:
    """Take a gap or a dead cell for a new gap, and return its size."""
    if gap := gap_at(block):
        heap.take_gap(block)
        return gap
    heap.state.used -= size_of_cell(block)
    return size_of_cell(block)


def _shrink(heap: Heap) -> None:
    """Free the last segments while they are empty and far from being needed."""
    while len(heap.segments) > 1:
        last = heap.segments[len(heap.segments) - 1]
        needed = 2 * (heap.state.used + SLACK)
        if gap_at(last.start) < last.size or last.size < 2 * needed:
            return
        heap.take_gap(last.start)
        heap.drop_segments(len(heap.segments) - 1)
