"""`collections.deque`, as a ring."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Generic, NoReturn, TypeVar, overload

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import is_whole, untyped
from tidemill.engine.core.containers.equality import same_item
from tidemill.engine.core.containers.hash_table import fail_changed
from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.sequences import fail_absent
from tidemill.engine.core.containers.slices import clip_index
from tidemill.engine.core.memory.cells import MOST_ITEMS, Array, header_of, new_array, touch_item
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    bit_cast,
    compiled_only,
    copy_bytes,
    fill_bytes,
    size_of,
)
from tidemill.engine.core.primitives.reflect import Container, holds_cells

T = TypeVar("T")

FIRST_SIZE = 8
UNBOUNDED = -1


@cold
def _fail_empty() -> NoReturn:
    raise IndexError("pop from an empty deque")


@mark(name="deque", container=Container.DEQUE, indexed=True)
class Deque(Generic[T]):
    """The ring's size is `ring.used`, a power of two. A free slot keeps no object alive."""

    ring: Array[T]
    head: int32
    length: int32
    limit: int

    @overload
    def __init__(self, *, maxlen: int | None = None) -> None:
        self.ring = new_array(T, 0)  # type: ignore[misc]
        _open(self._untyped(), maxlen)

    @overload
    def __init__(self, iterable: Iterable[T], maxlen: int | None = None) -> None:
        self.ring = new_array(T, 0)  # type: ignore[misc]
        _open(self._untyped(), maxlen)
        for item in iterable:
            self.append(item)

    def __init__(self, iterable: Any = (), maxlen: int | None = None) -> None:
        compiled_only()

    @staticmethod
    def __capture__(value: deque[object]) -> dict[str, object]:
        size = 1 << len(value).bit_length() if value else 0
        limit = UNBOUNDED if value.maxlen is None else value.maxlen
        return {"ring": (list(value) * 2)[:size], "head": 0, "length": len(value), "limit": limit}

    def __restored__(self) -> bool:
        return _is_sound(self._untyped())

    @property
    def maxlen(self) -> int | None:
        """The most items that it keeps."""
        return None if self.limit == UNBOUNDED else self.limit

    @inline
    def __len__(self) -> int:
        return self.length

    @inline
    def __getitem__(self, index: int) -> T:
        return self.ring[self._slot(checked_index(index, self.length, "deque"))]

    @inline
    def __setitem__(self, index: int, value: T) -> None:
        self.ring[self._slot(checked_index(index, self.length, "deque"))] = value

    def __delitem__(self, index: int) -> None:
        for position in range(checked_index(index, self.length, "deque"), self.length - 1):
            self[position] = self[position + 1]
        self.pop()

    def __iter__(self) -> Iterator[T]:
        head, length = self.head, self.length
        for index in range(length):
            yield self.ring[self._slot(index)]
            if unlikely(self.length != length or self.head != head):
                fail_changed("deque mutated during iteration")

    def __eq__(self, other: "Deque[T]") -> bool:  # type: ignore[override]
        return list(self) == list(other)

    def __lt__(self, other: "Deque[T]") -> bool:
        return list(self) < list(other)

    def __add__(self, other: "Deque[T]") -> "Deque[T]":
        made = self.copy()
        made.extend(other)
        return made

    def __iadd__(self, other: Iterable[T]) -> "Deque[T]":
        self.extend(other)
        return self

    def __brackets__(self) -> tuple[str, str]:
        return "deque([", "])" if self.limit == UNBOUNDED else f"], maxlen={self.limit})"

    def append(self, item: T) -> None:
        """Add an item on the right. A full deque loses its leftmost."""
        if unlikely(self.length == self.ring.used):
            _grow(self._untyped())
        self.ring[self._slot(self.length)] = item
        self.length += 1
        if unlikely(self.length - 1 == self.limit):
            self.popleft()

    def appendleft(self, item: T) -> None:
        """Add an item on the left. A full deque loses its rightmost."""
        if unlikely(self.length == self.ring.used):
            _grow(self._untyped())
        self.ring[self._slot(-1)] = item
        self.head = self._slot(-1)
        self.length += 1
        if unlikely(self.length - 1 == self.limit):
            self.pop()

    def pop(self) -> T:
        """Remove the rightmost item and return it."""
        if unlikely(self.length == 0):
            _fail_empty()
        self.length -= 1
        return self._take(self._slot(self.length))

    def popleft(self) -> T:
        """Remove the leftmost item and return it."""
        if unlikely(self.length == 0):
            _fail_empty()
        self.length -= 1
        self.head = self._slot(1)
        return self._take(self._slot(-1))

    def extend(self, source: Iterable[T]) -> None:
        """Add each item on the right."""
        for item in list(source):
            self.append(item)

    def extendleft(self, source: Iterable[T]) -> None:
        """Add each item on the left, which reverses them."""
        for item in list(source):
            self.appendleft(item)

    def insert(self, index: int, item: T) -> None:
        """Put an item before the one at `index`."""
        if self.length == self.limit:
            raise IndexError("deque already at its maximum size")
        position = clip_index(index, self.length)
        self.append(item)
        for later in range(self.length - 1, position, -1):
            self[later] = self[later - 1]
        self[position] = item

    def remove(self, item: T) -> None:
        """Remove the first item that equals `item`."""
        del self[self.index(item)]

    def index(self, item: T, start: int = 0, stop: int = MOST_ITEMS) -> int:
        """Find the first item that equals `item`."""
        position, stop = clip_index(start, self.length), clip_index(stop, self.length)
        while position < stop and not same_item(self[position], item):
            position += 1
        if position >= stop:
            fail_absent(f"{item!r} is not in deque")
        return position

    def count(self, item: T) -> int:
        """Count the items that equal `item`."""
        return sum(same_item(each, item) for each in self)

    def rotate(self, steps: int = 1) -> None:
        """Move the last `steps` items to the front, or the first ones to the back if negative."""
        if self.length > 1:
            steps %= self.length
            if steps * 2 <= self.length:
                for _ in range(steps):
                    self.appendleft(self.pop())
            else:
                for _ in range(self.length - steps):
                    self.append(self.popleft())

    def reverse(self) -> None:
        """Turn the order around."""
        for index in range(self.length >> 1):
            self[index], self[~index] = self[~index], self[index]

    def clear(self) -> None:
        """Remove every item."""
        self.length = self.head = self.ring.used = 0

    def copy(self) -> "Deque[T]":
        """Return a new deque of the same items."""
        return Deque[T](self, self.maxlen)

    @inline
    def _untyped(self) -> "Deque[uint8]":
        return bit_cast(Deque[uint8], self)

    @inline
    def _slot(self, index: int) -> int:
        return self.head + index & self.ring.used - 1

    @inline
    def _take(self, slot: int) -> T:
        item = self.ring[slot]
        if holds_cells(item):
            touch_item(self.ring, slot)
            fill_bytes(self.ring.items() + slot, 0, size_of(T))  # type: ignore[misc]
        return item


def _open(queue: Deque[uint8], maxlen: int | None) -> None:
    if maxlen is not None and maxlen < 0:
        raise ValueError("maxlen must be non-negative")
    queue.limit = UNBOUNDED if maxlen is None else maxlen


def _grow(queue: Deque[uint8]) -> None:
    """Double a full ring, and unwind it."""
    old, head = untyped(queue.ring), queue.head
    size, stride = old.used * 2 if old.used else FIRST_SIZE, header_of(old).info[0].item[0].size
    ring = arrays.copied(old, head, old.used - head, size)
    copy_bytes(ring.items() + ring.used * stride, old.items(), head * stride)
    fill_bytes(ring.items() + old.used * stride, 0, (size - old.used) * stride)
    ring.used = size
    queue.ring, queue.head = ring, 0


def _is_sound(queue: Deque[uint8]) -> bool:
    size, info = queue.ring.used, header_of(queue.ring).info[0].item
    if size & size - 1 or not 0 <= queue.length <= size or not 0 <= queue.head < (size or 1):
        return False
    for index in range(queue.length):
        item: Bytes = queue.ring.items() + queue._slot(index) * info[0].size
        if not is_whole(item, info):
            return False
    return queue.limit == UNBOUNDED or queue.length <= queue.limit
