"""The scratch arena, where cells are born, and the write barrier for cells in a heap.

Allocating bumps `Context.cursor` towards `Context.limit`. The arena is a list of chunks that are
filled in order, and `refill` moves on to the next. Most cells die within their tick, so the
collector copies out the few that a world can reach, and `reset_scratch` then drops the rest at once
and keeps the chunks for reuse. A tick that makes many asks for a sweep (see `sweeping`), and from
then on fills the holes that sweeps leave.

Outside the room between the cursor and the limit, a chunk in use is all cells and gaps, so that it
can be walked.

A cell in a heap can come to point into the arena only by being written. So `note_write` lists each
such cell the first time, and the collector starts from that list instead of scanning the heap.

Each thread has its own arena, so allocating takes no lock. A caller's arena leads a chain of its
workers' arenas, which are counted and reset with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tidemill.engine.core.memory.buffer import Buffer, allocate_native
from tidemill.engine.core.memory.cell_header import (
    CONSTANT,
    GUARDED,
    MATCH,
    PARTLY_WRITTEN,
    Header,
    make_gap,
)
from tidemill.engine.core.primitives import errors
from tidemill.engine.core.primitives.context import Context, Slot, context
from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import cold, export, inline, native, record, struct
from tidemill.engine.core.primitives.raw import Bytes, Code, bit_cast, free, host_free

CHUNK_SIZE = 1 << 18
KEPT_SIZE = 1 << 26  # What an arena holds on to after a reset.
FIRST_ALLOWANCE = 1 << 24  # The least that a thread makes in a tick before it asks for a sweep.
FADING_TICKS = 16  # Each tick that does not need a larger allowance takes this share off it.
SMALL_CELL = 256  # A larger one that does not fit the next hole gets a chunk of its own.
BYTES_PER_NOTE = 1 << 12  # Of an array. With more writes than that, all of it counts as written.
WHOLE = -1
MEMORY_LIMIT = 1 << 30  # For one thread's arena, and for each heap.
# Constants, since a full arena has no room to make one.
MADE_TOO_MUCH = errors.MemoryError("a tick may hold up to 1 GiB of text, containers and objects")
KEPT_TOO_MUCH = errors.MemoryError("a world may keep up to 1 GiB of text, containers and objects")


@struct
@dataclass(frozen=True)
class Extent:
    """A run of bytes."""

    start: Bytes
    size: int


@record
class Written:
    """An entry of the remembered set: a heap's cell that was written since the last collection."""

    cell: Bytes
    item: int  # The one of an array's that was written, with its `used`, or else WHOLE.


@struct
@dataclass(frozen=True)
class SweepScope:
    """A stretch of a thread's work in which its arena may be swept. All zeros allows no sweep."""

    stack_base: Bytes  # The game's frames are all below it.
    find_roots: Code[[Bytes], None]  # Gives a `Marker` all else that may hold a cell.
    pinned: int  # How many chunks were in use as it began. They are not swept.
    is_share: bool  # Other threads are running too, and no cell from before it is written.
    first_room: Extent  # Where its cells began, in a pinned chunk.


@native
class Arena:
    """One thread's chunks."""

    thread: Context
    chunks: Buffer[Extent]  # Those in use, and then spare ones.
    in_use: int
    taken: int  # Bytes that survived the last sweep, or have been given out since.
    allowance: int  # What `taken` may reach before the next sweep. Some outlasts a reset.
    joint_allowance: int  # The same, from the last sweep that was not of one share.
    sweeps: int  # Since the last reset.
    holes: Buffer[Extent]  # Gaps to fill, the last first.
    scope: SweepScope
    written: Buffer[Written]
    helper: "Arena | None"  # The next in the chain.
    is_stressed: bool  # See `stress_scratch`.


@struct
@dataclass(frozen=True)
class ScratchMark:
    """A place in the arena that it can be wound back to."""

    cursor: Bytes
    limit: Bytes


def arena_of(thread: Context) -> Arena:
    """Return a thread's arena, which is made on first use."""
    if unlikely(not thread.slots[Slot.SCRATCH]):
        arena = Arena()
        arena.thread, arena.allowance = thread, FIRST_ALLOWANCE
        thread.slots[Slot.SCRATCH] = bit_cast(Bytes, arena)
    return bit_cast(Arena, thread.slots[Slot.SCRATCH])


def arenas() -> Iterator[Arena]:
    """Visit this thread's arena and its workers'."""
    address = context().slots[Slot.SCRATCH]
    arena = bit_cast(Arena, address) if address else None
    while arena is not None:
        following = arena.helper
        yield arena
        arena = following


def share_scratch(helper: Context) -> None:
    """Chain another thread's arena to this one's."""
    own, other = arena_of(context()), arena_of(helper)
    other.helper, own.helper, other.is_stressed = own.helper, other, own.is_stressed


@export
def stress_scratch() -> None:
    """For tests: make this thread and its workers sweep at nearly every chance."""
    arena_of(context())
    for arena in arenas():
        arena.is_stressed = True


def close_room(arena: Arena) -> Extent:
    """Make a gap of the room that its thread has left, and return that."""
    thread = arena.thread
    left = Extent(thread.cursor, thread.limit.address - thread.cursor.address)
    if left.size > 0:
        make_gap(left.start, left.size)
    thread.cursor = thread.limit = Bytes()
    return left


@cold
def refill(size: int) -> Bytes:
    """Move the cursor to room for `size` bytes, and return its start."""
    thread = context()
    arena = arena_of(thread)
    if size > MEMORY_LIMIT - arena.taken:
        raise MADE_TOO_MUCH  # type: ignore[misc]
    room = _next_hole(arena, size) if arena.sweeps > 0 else _next_chunk(arena, size)
    arena.taken += room.size
    if arena.taken > arena.allowance or arena.is_stressed:
        thread.wants_sweep = 1
    thread.cursor, thread.limit = room.start, room.start + room.size
    return room.start


def _next_chunk(arena: Arena, size: int) -> Extent:
    chunks, size = arena.chunks, greatest(size, CHUNK_SIZE)
    if arena.in_use == len(chunks):
        _add_chunk(arena, size)
    elif chunks[arena.in_use].size < size:
        spare, chunks[arena.in_use] = chunks[arena.in_use], Extent(allocate_native(size), size)
        host_free(spare.start)
    close_room(arena)
    arena.in_use += 1
    return chunks[arena.in_use - 1]


def _add_chunk(arena: Arena, size: int) -> None:
    """Make a new chunk the first of the spare ones."""
    chunks = arena.chunks
    chunks.reserve(len(chunks) + 1)
    chunk = Extent(allocate_native(size), size)
    chunks.append(chunks[arena.in_use] if arena.in_use < len(chunks) else chunk)
    chunks[arena.in_use] = chunk


def _next_hole(arena: Arena, size: int) -> Extent:
    """Only small cells open shared chunks, so a few survivors cannot pin many of those."""
    holes = arena.holes
    holes.reserve(len(holes) + 1)
    left = close_room(arena)
    if left.size >= SMALL_CELL:
        arena.taken -= left.size
        holes.append(left)
    while len(holes) > 0:
        if holes[len(holes) - 1].size >= size:
            return holes.pop()
        if holes[len(holes) - 1].size >= SMALL_CELL:
            break
        arena.taken += holes.pop().size
    if size <= SMALL_CELL:
        return _next_chunk(arena, size)
    _add_chunk(arena, size)
    arena.in_use += 1
    return arena.chunks[arena.in_use - 1]


@cold
def note_write(cell: Bytes) -> None:
    """The write barrier: check the right to change a guarded cell, and remember the change."""
    _remember(cell, WHOLE)
    cell.cast(Header)[0].state &= ~GUARDED


@cold
def note_item_write(array: Bytes, index: int, size: int) -> None:
    """Do as `note_write` does, for one item of an array of `size` bytes. It may stay guarded."""
    header = array.cast(Header)[0]
    notes = header.identity if header.state & PARTLY_WRITTEN else 0
    if notes >= size // BYTES_PER_NOTE:
        note_write(array)
    else:
        _remember(array, index)
        header.state, header.identity = header.state | PARTLY_WRITTEN, notes + 1


@inline
def _remember(cell: Bytes, item: int) -> None:
    state, thread = cell.cast(Header)[0].state, context()
    if state & CONSTANT or not state & thread.writable:
        _refuse_write(state)
    note = arena_of(thread).written.extend(1)[0]
    note.cell, note.item = cell, item


@cold
def _refuse_write(state: int) -> None:
    if state & CONSTANT:
        raise RuntimeError("a module-level value cannot change; keep it in a singleton")
    if state & MATCH:
        raise RuntimeError(
            "local code cannot change an object of the match; "
            "send a command, or change a `deepcopy` of it"
        )
    raise RuntimeError("this code cannot change local state; do it in a view")


@inline
def mark_scratch() -> ScratchMark:
    """Note how far the arena is filled, for `rewind_scratch`."""
    return ScratchMark(context().cursor, context().limit)


@inline
def rewind_scratch(mark: ScratchMark) -> None:
    """Drop the cells made since `mark`. Nothing made before it may have come to hold one."""
    if unlikely(context().cursor.address != mark.cursor.address):
        _rewind(mark.cursor, mark.limit)


def _rewind(cursor: Bytes, limit: Bytes) -> None:
    arena = arena_of(context())
    if len(arena.written) > 0 or arena.sweeps > 0:  # Old cells may hold new ones, or lie past them.
        return
    while arena.in_use > 0:
        last = arena.chunks[arena.in_use - 1]
        if (last.start + last.size).address == limit.address:
            break
        arena.in_use, arena.taken = arena.in_use - 1, arena.taken - last.size
    context().cursor, context().limit = cursor, limit


def scratch_in_use() -> bool:
    """Say whether this thread or a worker has made or written a cell since the last reset."""
    return any(_is_used(arena) for arena in arenas())


@inline
def _is_used(arena: Arena) -> bool:
    return arena.in_use > 0 or arena.sweeps > 0 or len(arena.written) > 0


@export
def reset_scratch() -> None:
    """Drop every cell in this thread's arena and its workers'. `collect` ends with this."""
    for arena in arenas():
        if _is_used(arena):
            _empty(arena, KEPT_SIZE)


def _empty(arena: Arena, kept: int) -> None:
    count = 0
    for chunk in arena.chunks:
        if CHUNK_SIZE <= chunk.size <= kept:
            arena.chunks[count] = chunk
            count, kept = count + 1, kept - chunk.size
        else:
            host_free(chunk.start)
    arena.chunks.count = count
    # The next tick is likely to hold as much as this one, so it need not find that out again.
    earned = arena.allowance if arena.sweeps > 0 else 2 * arena.taken
    fading = arena.allowance - arena.allowance // FADING_TICKS
    arena.allowance = greatest(least(greatest(earned, fading), arena.allowance), FIRST_ALLOWANCE)
    arena.in_use = arena.taken = arena.sweeps = arena.joint_allowance = 0
    arena.thread.wants_sweep = 0
    arena.holes.clear()
    arena.written.clear()
    arena.thread.cursor = arena.thread.limit = Bytes()


@export
def release_scratch() -> None:
    """Free this thread's arena and its workers'."""
    for arena in arenas():
        _empty(arena, 0)
        arena.chunks.release()
        arena.holes.release()
        arena.written.release()
        arena.thread.slots[Slot.SCRATCH] = Bytes()
        free(arena)
