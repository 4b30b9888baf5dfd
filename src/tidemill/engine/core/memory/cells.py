"""Cells: the storage of lists, text and instances of mutable classes.

A cell is born in its thread's scratch arena. Between ticks, those that a world can reach move to
its heap and the arena is reset. No cell moves while a game's function runs, so nothing counts
references or scans a stack. A cell in a heap is guarded: the first write to it after each
collection calls `note_write`, which checks the writer's rights and remembers the cell.
"""

from typing import Generic, TypeVar

from tidemill.engine.core.memory.cell_header import (
    CONSTANT as CONSTANT,
    GUARDED as GUARDED,
    LOCAL as LOCAL,
    MATCH as MATCH,
    Header as Header,
)
from tidemill.engine.core.memory.scratch import note_write, refill, too_large
from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import inline, mark, primitive
from tidemill.engine.core.primitives.numbers import int32, uint64
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    bit_cast,
    compiled_only,
    instance_size,
    size_of,
)
from tidemill.engine.core.primitives.reflect import TypeInfo, type_info

T = TypeVar("T")

MOST_ITEMS = (1 << 31) - 1


@mark(array=True)
class Array(Generic[T]):
    """A cell with room for `capacity` items after it. Only the first `used` mean anything."""

    used: int32
    capacity: int32

    @primitive
    def __getitem__(self, index: int) -> T:
        """Read an item, unchecked."""
        compiled_only()

    @primitive
    def __setitem__(self, index: int, value: T) -> None:
        """Write an item, unchecked but guarded."""
        compiled_only()

    @primitive
    def items(self) -> Ptr[T]:
        """Return the first item's address. Call `touch` before writing through it."""
        compiled_only()


@inline
def header_of(cell: T) -> Header:
    """Return a cell's header."""
    return bit_cast(Ptr[Header], cell)[0]


@inline
def touch(cell: T) -> None:
    """Get ready to write to a cell. The compiler does this before each store to a field."""
    if unlikely(header_of(cell).state & GUARDED != 0):
        note_write(bit_cast(Bytes, cell))
        header_of(cell).state &= ~GUARDED  # Here, so that LLVM drops the next test of this cell.


@inline
def allocate(info: Ptr[TypeInfo], size: int) -> Bytes:
    """Return a new cell of `size` bytes, of which only the header is set."""
    thread = context()
    size = (size + 7) & ~7
    cell = thread.cursor
    if unlikely(cell.address + size > thread.limit.address):
        cell = refill(size)
    thread.cursor = cell + size
    header = cell.cast(Header)[0]
    header.info = info
    header.state = 0
    header.identity = 0
    return cell


@inline
def new_array(item: type[T], capacity: int) -> Array[T]:
    """Return an array with none of its room used."""
    if unlikely(not 0 <= capacity <= MOST_ITEMS):
        too_large()
    size = instance_size(Array[T]) + capacity * size_of(item)
    array = bit_cast(Array[T], allocate(type_info(Array[T]), size))
    array.used = 0
    array.capacity = capacity
    return array


def is_instance(cell: Bytes, key: uint64) -> bool:
    """Say whether a cell's class, or a base of it, has this `TypeInfo.key`."""
    info = cell.cast(Header)[0].info
    while info:
        if info[0].key == key:
            return True
        info = info[0].base
    return False
