"""The scratch arena, where cells are born, and the write barrier for cells in a heap.

Allocating bumps `Context.cursor` towards `Context.limit`. The arena is a list of chunks that are
filled in order, and `refill` moves on to the next. Nothing is freed singly. Most cells die within
their tick, so the collector copies out the few that a world can reach, and `reset_scratch` then
drops the rest at once and keeps the chunks for reuse.

A cell in a heap can come to point into the arena only by being written. So `note_write` lists each
such cell the first time, and the collector starts from that list instead of scanning the heap.

Each thread has its own arena, so allocating takes no lock. A caller's arena leads a chain of its
workers' arenas, which are counted and reset with it.
"""

from dataclasses import dataclass
from typing import NoReturn

from tidemill.engine.core.memory.cell_header import CONSTANT, GUARDED, MATCH, Header
from tidemill.engine.core.primitives import errors
from tidemill.engine.core.primitives.context import Context, Slot, context
from tidemill.engine.core.primitives.instructions import greatest, unlikely
from tidemill.engine.core.primitives.marks import cold, export, inline, native, record, struct
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    bit_cast,
    free,
    host_allocate,
    host_free,
    size_of,
)

CHUNK_SIZE = 1 << 18
KEPT_SIZE = 1 << 26  # What an arena holds on to after a reset.
MEMORY_LIMIT = 1 << 30  # For the cells that one thread makes in a tick, and for each heap.
# Constants, since a full arena has no room to make one.
MADE_TOO_MUCH = errors.MemoryError("a tick may make up to 1 GiB of text, containers and objects")
KEPT_TOO_MUCH = errors.MemoryError("a world may keep up to 1 GiB of text, containers and objects")
OUT_OF_MEMORY = errors.MemoryError("the game asked for more memory than it may use")


@record
class Chunk:
    """The start of a block of the arena. Its cells follow."""

    next: "Ptr[Chunk]"
    size: int  # Of the room for cells.
    before: int  # The room in the chunks ahead of it.


@record
class Written:
    """An entry of the remembered set: a heap's cell that was written since the last collection."""

    cell: Bytes
    next: "Ptr[Written]"


@native
class Arena:
    """One thread's chunks."""

    thread: Context
    first: Ptr[Chunk]
    filling: Ptr[Chunk]  # Null while the arena is empty.
    written: Ptr[Written]
    helper: "Arena | None"  # The next in the chain.


@struct
@dataclass(frozen=True)
class ScratchMark:
    """A place in the arena that it can be wound back to."""

    cursor: Bytes
    limit: Bytes


@cold
def too_large() -> NoReturn:
    """Raise `MemoryError` without allocating."""
    raise OUT_OF_MEMORY  # type: ignore[misc]


def arena_of(thread: Context) -> Arena:
    """Return a thread's arena, which is made on first use."""
    if unlikely(not thread.slots[Slot.SCRATCH]):
        arena = Arena()
        arena.thread = thread
        thread.slots[Slot.SCRATCH] = bit_cast(Bytes, arena)
    return bit_cast(Arena, thread.slots[Slot.SCRATCH])


@inline
def _own_arena() -> Arena | None:
    address = context().slots[Slot.SCRATCH]
    return bit_cast(Arena, address) if address else None


def share_scratch(helper: Context) -> None:
    """Chain another thread's arena to this one's."""
    own, other = arena_of(context()), arena_of(helper)
    other.helper, own.helper = own.helper, other


@inline
def _room_of(chunk: Ptr[Chunk]) -> Bytes:
    return (chunk + 1).cast(uint8)


@cold
def refill(size: int) -> Bytes:
    """Move the arena to a chunk with room for `size` bytes, and return its start."""
    arena = arena_of(context())
    last = arena.filling
    before = last[0].before + last[0].size if last else 0
    if size > MEMORY_LIMIT - before:
        raise MADE_TOO_MUCH  # type: ignore[misc]
    chunk = last[0].next if last else arena.first
    if not chunk or chunk[0].size < size:
        chunk = _replace_chunk(chunk, greatest(size, CHUNK_SIZE))
        if last:
            last[0].next = chunk
        else:
            arena.first = chunk
    chunk[0].before = before
    arena.filling = chunk
    context().cursor = _room_of(chunk)
    context().limit = _room_of(chunk) + chunk[0].size
    return _room_of(chunk)


def _replace_chunk(old: Ptr[Chunk], size: int) -> Ptr[Chunk]:
    chunk = host_allocate(size_of(Chunk) + size).cast(Chunk)
    if not chunk:
        too_large()
    chunk[0].size = size
    if old:
        chunk[0].next = old[0].next
        host_free(old.cast(uint8))
    return chunk


@cold
def note_write(cell: Bytes) -> None:
    """The write barrier: check the right to change a guarded cell, and remember the change."""
    header = cell.cast(Header)[0]
    thread = context()
    if header.state & CONSTANT:
        raise RuntimeError("a module-level value cannot change; keep it in a singleton")
    if not header.state & thread.writable:
        if header.state & MATCH:
            raise RuntimeError(
                "local code cannot change an object of the match; "
                "send a command, or change a `deepcopy` of it"
            )
        raise RuntimeError("this code cannot change local state; do it in a view")
    if thread.cursor.address + size_of(Written) > thread.limit.address:
        refill(size_of(Written))
    note = thread.cursor.cast(Written)
    thread.cursor += size_of(Written)
    arena = arena_of(thread)
    note[0].cell, note[0].next = cell, arena.written
    arena.written = note
    header.state &= ~GUARDED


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
    if arena.written:  # Those entries are in the arena, and their cells may hold new ones.
        return
    if limit.address != context().limit.address:
        chunk = arena.first if limit else Ptr[Chunk]()
        while chunk and (_room_of(chunk) + chunk[0].size).address != limit.address:
            chunk = chunk[0].next
        arena.filling = chunk
    context().cursor, context().limit = cursor, limit


def scratch_in_use() -> bool:
    """Say whether this thread or a worker has made or written a cell since the last reset."""
    arena = _own_arena()
    while arena is not None:
        if arena.filling:
            return True
        arena = arena.helper
    return False


@export
def reset_scratch() -> None:
    """Drop every cell in this thread's arena and its workers'. `collect` ends with this."""
    arena = _own_arena()
    while arena is not None:
        if arena.filling:
            _empty(arena, KEPT_SIZE)
        arena = arena.helper


def _empty(arena: Arena, kept: int) -> None:
    last, chunk = Ptr[Chunk](), arena.first
    while chunk and chunk[0].size <= kept:
        kept -= chunk[0].size
        last, chunk = chunk, chunk[0].next
    if last:
        last[0].next = Ptr[Chunk]()
    else:
        arena.first = Ptr[Chunk]()
    while chunk:
        spent, chunk = chunk, chunk[0].next
        host_free(spent.cast(uint8))
    arena.filling, arena.written = Ptr[Chunk](), Ptr[Written]()
    arena.thread.cursor = arena.thread.limit = Bytes()


@export
def release_scratch() -> None:
    """Free this thread's arena and its workers'."""
    arena = _own_arena()
    while arena is not None:
        spent, arena = arena, arena.helper
        _empty(spent, 0)
        spent.thread.slots[Slot.SCRATCH] = Bytes()
        free(spent)
