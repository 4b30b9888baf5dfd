"""Unchecked arrays in the scratch arena, which last for one step.

A sweep of the arena keeps one only while the stack points into it.
"""

from collections.abc import Iterator
from typing import Generic, TypeVar

from tidemill.engine.core.memory.cells import new_array
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Ptr, bit_cast, copy_bytes, fill_bytes, size_of

T = TypeVar("T")

ALIGNMENT = 32  # Of the widest lanes.


def _aligned(size: int) -> Ptr[uint8]:
    start = new_array(uint8, size + 2 * ALIGNMENT).items()
    return start + (-start.address & (ALIGNMENT - 1))


@inline
def room_for(kind: type[T], count: int) -> Ptr[T]:
    """Return room for some items, which are not set. Lanes may be read past the last."""
    return _aligned(count * size_of(kind)).cast(kind)


@inline
def zeros_of(kind: type[T], count: int) -> Ptr[T]:
    """Return some items whose bytes are all zero."""
    items = room_for(kind, count)
    fill_bytes(items, 0, count * size_of(kind))
    return items


@mark(contiguous=True)
@record
class ScratchList(Generic[T]):
    """Items side by side. All zeros is an empty list."""

    items: Ptr[T]
    count: int
    capacity: int

    @inline
    def __getitem__(self, index: int) -> T:
        assert 0 <= index < self.count
        return self.items[index]

    def __iter__(self) -> Iterator[T]:
        for index in range(self.count):
            yield self.items[index]

    def reserve(self, capacity: int) -> None:
        """Make room for `capacity` items in all, which must be no fewer than it has."""
        size = size_of(T)  # type: ignore[misc]
        grown = _aligned(capacity * size)
        copy_bytes(grown, self.items, self.count * size)
        self.items, self.capacity = bit_cast(Ptr[T], grown), capacity

    @inline
    def add(self) -> Ptr[T]:
        """Add an item for the caller to fill in. It may move the others."""
        if unlikely(self.count == self.capacity):
            self.reserve(self.count * 2 + 16)
        self.count += 1
        return self.items + (self.count - 1)
