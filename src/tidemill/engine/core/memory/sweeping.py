"""Freeing the scratch arena's garbage in the middle of a tick. No cell moves.

`refill` only asks for a sweep. It happens at a safepoint, which the compiler puts in each loop,
recursive function and routine of a game that may allocate. So linked engine code is never swept
under, except where it calls a routine, and may keep cells in native memory while it works.

A cell is kept if it is reached from:
- the stack or the registers. For wasm, the compiler keeps addresses in memory at safepoints.
- whatever the scope's `find_roots` gives: columns, queues and the like.
- a heap's cell that has been written, or a chunk that was in use before the scope began.

While a system is split, each thread sweeps only what it has made for its present share. No other
thread can hold those cells yet, since a split system writes only its own rows and its own queue,
and no cell that it did not make. At any other time the workers are idle, and the caller sweeps
their arenas with its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tidemill.engine.core.memory.cell_header import Header, make_gap
from tidemill.engine.core.memory.cells import capacity_of, size_of_cell
from tidemill.engine.core.memory.marking import MappedChunk, Marker
from tidemill.engine.core.memory.scratch import (
    CHUNK_SIZE,
    MEMORY_LIMIT,
    WHOLE,
    Arena,
    Extent,
    SweepScope,
    arena_of,
    arenas,
    close_room,
)
from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import cold, inline
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Code,
    address_of,
    bit_cast,
    fill_bytes,
    host_free,
    spill_registers,
)

LEAST_ALLOWANCE = 1 << 21  # What a thread may make between two sweeps, however little is alive.
GROWTH = 2  # And so many times what is alive, since that is what the next sweep will cost.
SMALLEST_HOLE = 32


@contextmanager
def sweeping(find_roots: Code[[Bytes], None], is_share: bool) -> Iterator[None]:
    """Allow sweeps in a block, which must call the game's code through addresses."""
    thread = context()
    arena = arena_of(thread)
    outer, sweeps = arena.scope, arena.sweeps
    room = Extent(thread.cursor, thread.limit.address - thread.cursor.address)
    base = address_of(room).cast(uint8)
    arena.holes.clear()  # They are in chunks that are now pinned.
    arena.scope = SweepScope(base, find_roots, arena.in_use, is_share, room)
    try:
        yield
        if unlikely(is_share and arena.sweeps != sweeps):  # What is left would be pinned next.
            sweep_scratch()
    finally:
        arena.scope = outer


@inline
def sweep_after_shares() -> None:
    """Free what earlier shares left pinned, if a thread has filled more than it may."""
    for arena in arenas():
        if unlikely(arena.sweeps > 0 and arena.taken > arena.joint_allowance):
            sweep_scratch()
            return


@cold
def sweep_scratch() -> None:
    """What a safepoint calls. It never fails: without the memory to mark, it frees nothing."""
    thread = context()
    thread.wants_sweep = 0
    if thread.sweep_holds > 0 or not arena_of(thread).scope.stack_base:
        return
    failure = thread.failure  # A handler may be running.
    spill_registers()
    try:
        _sweep(arena_of(thread), failure)
    except MemoryError:
        return
    finally:
        thread.failure, thread.wants_sweep = failure, int(arena_of(thread).is_stressed)


def _swept(own: Arena) -> Iterator[Arena]:
    for arena in arenas():
        if arena is own or not own.scope.is_share:
            yield arena


@inline
def _pinned(own: Arena, arena: Arena) -> int:
    return least(own.scope.pinned, own.in_use) if arena is own else 0


@cold
def _sweep(own: Arena, failure: Bytes) -> None:
    """Being out of line, this has its frame below the registers that its caller spilled."""
    marker, deepest = Marker(), failure
    try:
        for arena in _swept(own):
            _prepare(arena, marker, _pinned(own, arena))
        marker.begin()
        start = address_of(deepest).cast(uint8)
        _scan_stack(marker, start, own.scope.stack_base.address - start.address)
        _scan_roots(own, marker)
        marker.finish()
        for arena in _swept(own):
            _free_garbage(arena, marker, _pinned(own, arena))
            arena.joint_allowance = arena.joint_allowance if own.scope.is_share else arena.allowance
    finally:
        marker.release()


def _prepare(arena: Arena, marker: Marker, pinned: int) -> None:
    """Leave an arena with no room in hand and no holes, and map the chunks that may be swept."""
    close_room(arena)
    arena.holes.clear()
    arena.sweeps += 1
    arena.allowance = arena.taken + LEAST_ALLOWANCE
    for index in range(pinned, arena.in_use):
        marker.add(arena.chunks[index])


@cold
def _scan_stack(marker: Marker, start: Bytes, size: int) -> None:
    """Out of line, since LLVM would know that `start` is the address of one variable."""
    assert size > 0
    marker.scan_stack(start, size)


def _scan_roots(own: Arena, marker: Marker) -> None:
    own.scope.find_roots(bit_cast(Bytes, marker))
    if own.scope.is_share:
        marker.scan(own.scope.first_room.start, own.scope.first_room.size)
        return
    for index in range(_pinned(own, own)):
        marker.scan(own.chunks[index].start, own.chunks[index].size)
    for arena in arenas():
        for note in arena.written:
            if note.item == WHOLE:
                marker.scan_cell(note.cell)
            elif note.item < capacity_of(note.cell):
                info = note.cell.cast(Header)[0].info[0]
                size = info.item[0].size
                marker.scan(note.cell + (info.cell_size + note.item * size), size)


def _free_garbage(arena: Arena, marker: Marker, pinned: int) -> None:
    chunks, kept = arena.chunks, pinned
    room = greatest(marker.scanned, LEAST_ALLOWANCE)  # Of the empty chunks that are worth keeping.
    arena.taken = sum(chunks[index].size for index in range(pinned))
    living = 0
    for index in range(pinned, arena.in_use):
        chunk = marker.chunk_at(chunks[index].start.address)
        is_empty = marker.next_living(chunk, 0) == chunk.size
        if is_empty and (chunk.size != CHUNK_SIZE or room < 0):
            host_free(chunk.start)
            continue
        room -= chunk.size if is_empty else 0
        chunks[kept] = chunks[index]
        kept += 1
        living += _make_holes(arena, marker, chunk)
    for index in range(arena.in_use, len(chunks)):
        chunks[kept + index - arena.in_use] = chunks[index]
    chunks.count, arena.in_use = len(chunks) - (arena.in_use - kept), kept
    arena.taken += living
    earned = least(greatest(GROWTH * living, marker.scanned), (MEMORY_LIMIT - arena.taken) // 2)
    arena.allowance = arena.taken + greatest(earned, LEAST_ALLOWANCE)
    arena.thread.wants_sweep = 0


def _make_holes(arena: Arena, marker: Marker, chunk: MappedChunk) -> int:
    """Turn a chunk's dead cells into gaps, and count the bytes of the rest."""
    offset = living = 0
    while offset < chunk.size:
        end = marker.next_living(chunk, offset)
        if end > offset:
            hole = Extent(chunk.start + offset, end - offset)
            fill_bytes(hole.start, 0, hole.size)  # Or a new cell's unset bytes would keep garbage.
            make_gap(hole.start, hole.size)
            _offer(arena, hole)
        size = size_of_cell(chunk.start + end) if end < chunk.size else 0
        offset, living = end + size, living + size
    return living


@inline
def _offer(arena: Arena, hole: Extent) -> None:
    """It must not fail, as half of the chunks are swept. An unlisted gap waits for the next."""
    if hole.size >= SMALLEST_HOLE:
        try:
            arena.holes.append(hole)
        except MemoryError:
            return
