"""The engine's own growable array, which lives outside every heap."""

from collections.abc import Iterator
from typing import Generic, NoReturn, TypeVar

from tidemill.engine.core.primitives import errors
from tidemill.engine.core.primitives.instructions import greatest, unlikely
from tidemill.engine.core.primitives.marks import cold, inline, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    bit_cast,
    copy_bytes,
    fill_bytes,
    host_allocate,
    host_free,
    size_of,
)

T = TypeVar("T")

OUT_OF_MEMORY = errors.MemoryError("the game asked for more memory than it may use")


@cold
def too_large() -> NoReturn:
    """Raise `MemoryError` without allocating."""
    raise OUT_OF_MEMORY  # type: ignore[misc]


def allocate_native(size: int) -> Bytes:
    """Return zeroed bytes that the caller frees with `host_free`, or raise MemoryError."""
    block = host_allocate(size)
    if not block:
        too_large()
    return block


@cold
def regrow(block: Bytes, kept: int, size: int) -> Bytes:
    """Swap a block for one of `size` bytes that starts with its first `kept`."""
    grown = allocate_native(size)
    copy_bytes(grown, block, kept)
    host_free(block)
    return grown


@record
class Buffer(Generic[T]):
    """Items side by side. All zeros is an empty buffer, and its owner calls `release`.

    No collector sees inside, so a cell kept here is good only until the tick or frame ends.
    """

    items: Ptr[T]
    count: int
    capacity: int

    @inline
    def _item_size(self) -> int:
        return size_of(T)  # type: ignore[misc]

    @inline
    def __len__(self) -> int:
        return self.count

    @inline
    def __getitem__(self, index: int) -> T:
        assert 0 <= index < self.count
        return self.items[index]

    @inline
    def __setitem__(self, index: int, item: T) -> None:
        assert 0 <= index < self.count
        self.items[index] = item

    def __iter__(self) -> Iterator[T]:
        index = 0
        while index < self.count:
            yield self.items[index]
            index += 1

    @inline
    def reserve(self, capacity: int) -> None:
        """Make room for `capacity` items in all. It may move them."""
        if unlikely(capacity > self.capacity):
            capacity = greatest(capacity, self.capacity * 2)
            kept, size = self.count * self._item_size(), capacity * self._item_size()
            self.items = bit_cast(Ptr[T], regrow(self.items.cast(uint8), kept, size))
            self.capacity = capacity

    @inline
    def extend(self, count: int) -> Ptr[T]:
        """Add `count` items for the caller to fill in, and return the first."""
        self.reserve(self.count + count)
        self.count += count
        return self.items + (self.count - count)

    @inline
    def append(self, item: T) -> None:
        """Add an item, which must not be one of this buffer's own."""
        self.extend(1)[0] = item

    @inline
    def pop(self) -> T:
        """Remove the last item."""
        assert self.count > 0
        self.count -= 1
        return self.items[self.count]

    def resize(self, count: int) -> None:
        """Cut the buffer, or pad it with zero bytes."""
        if count > self.count:
            added = count - self.count
            fill_bytes(self.extend(added), 0, added * self._item_size())
        self.count = count

    @inline
    def clear(self) -> None:
        """Forget the items and keep their room."""
        self.count = 0

    def release(self) -> None:
        """Give the memory back, leaving an empty buffer."""
        host_free(self.items.cast(uint8))
        self.items = Ptr[T]()
        self.count = self.capacity = 0
