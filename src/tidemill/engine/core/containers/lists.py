"""`list`."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, Self, overload

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import untyped
from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.sequences import Items, T, array_of, fail_absent
from tidemill.engine.core.containers.slices import Slice, clip_index
from tidemill.engine.core.containers.sorting import sorted_array
from tidemill.engine.core.memory.cells import (
    MOST_ITEMS,
    Array,
    new_array,
    set_used,
    touch,
    touch_item,
)
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.raw import bit_cast, compiled_only
from tidemill.engine.core.primitives.reflect import Container, same_type


@cold
def _fail_empty() -> NoReturn:
    raise IndexError("pop from empty list")


@cold
def _fail_modified() -> NoReturn:
    raise ValueError("list modified during sort")


@mark(name="list", container=Container.LIST, indexed=True)
class List(Items[T]):
    """Growing swaps `items` for a larger array."""

    @classmethod
    def with_room(cls, count: int) -> "List[T]":
        """Return an empty list that takes `count` items without growing."""
        return cls._around(untyped(new_array(T, count)))  # type: ignore[misc]

    @overload
    @inline
    def __getitem__(self, index: int) -> T:
        items = self.items
        return items[checked_index(index, items.used, "list")]

    @overload
    def __getitem__(self, index: Slice) -> "List[T]":
        return self._around(arrays.sliced(untyped(self.items), index))

    def __getitem__(self, index: Any) -> Any:
        compiled_only()

    @overload
    @inline
    def __setitem__(self, index: int, value: T) -> None:
        items = self.items
        items[checked_index(index, items.used, "list assignment")] = value

    @overload
    def __setitem__(self, index: Slice, value: Iterable[T]) -> None:
        source = untyped(array_of(T, value))  # type: ignore[misc]
        self.items = bit_cast(Array[T], arrays.assign_slice(untyped(self.items), index, source))

    def __setitem__(self, index: Any, value: Any) -> None:
        compiled_only()

    @overload
    def __delitem__(self, index: int) -> None:
        position = checked_index(index, len(self), "list assignment")
        self._remove_at(position)

    @overload
    def __delitem__(self, index: Slice) -> None:
        touch(self.items)
        arrays.delete_slice(untyped(self.items), index)

    def __delitem__(self, index: Any) -> None:
        compiled_only()

    @inline
    def _remove_at(self, position: int) -> None:
        touch(self.items)
        arrays.spliced(untyped(self.items), position, 1, 0)

    def __eq__(self, other: "List[Any]") -> bool:  # type: ignore[override]
        return self._equals(other)

    def __lt__(self, other: "List[T]") -> bool:
        return self._precedes(other, False)

    def __le__(self, other: "List[T]") -> bool:
        return self._precedes(other, True)

    def __gt__(self, other: "List[T]") -> bool:
        return other._precedes(self, False)

    def __ge__(self, other: "List[T]") -> bool:
        return other._precedes(self, True)

    def __iadd__(self, other: Iterable[T]) -> "List[T]":
        self.extend(other)
        return self

    def __imul__(self, times: int) -> "List[T]":
        self.items = (self * times).items
        return self

    def __brackets__(self) -> tuple[str, str]:
        return "[", "]"

    @inline
    def append(self, item: T) -> None:
        """Add an item at the end."""
        items = self.items
        used = items.used
        if unlikely(used == items.capacity):
            items = bit_cast(Array[T], arrays.grown(untyped(items), used + 1))
            self.items = items
        touch_item(items, used)
        set_used(items, used + 1)
        items.items()[used] = item

    def extend(self, source: Iterable[T]) -> None:
        """Add each item of an iterable."""
        if same_type(source, self):
            added = untyped(bit_cast(List[T], source).items)
            both = arrays.replaced(untyped(self.items), len(self), 0, added)
            self.items = bit_cast(Array[T], both)
        else:
            for item in source:
                self.append(item)

    def insert(self, index: int, item: T) -> None:
        """Put an item before the one at `index`."""
        touch(self)
        position = clip_index(index, len(self))
        self.items = bit_cast(Array[T], arrays.spliced(untyped(self.items), position, 0, 1))
        self.items[position] = item

    @overload
    @inline
    def pop(self) -> T:
        items = self.items
        if unlikely(items.used == 0):
            _fail_empty()
        touch_item(items, items.used - 1)
        set_used(items, items.used - 1)
        return items[items.used]

    @overload
    def pop(self, index: int) -> T:
        if not self:
            _fail_empty()
        position = checked_index(index, len(self), "pop")
        item = self.items[position]
        self._remove_at(position)
        return item

    def pop(self, index: int = -1) -> T:
        """Remove an item and return it."""
        compiled_only()

    def remove(self, item: T) -> None:
        """Remove the first item that equals `item`."""
        position = self._find(item, 0, MOST_ITEMS)
        if position < 0:
            fail_absent("list.remove(x): x not in list")
        if position < len(self):
            self._remove_at(position)

    def index(self, item: T, start: int = 0, stop: int = MOST_ITEMS) -> int:
        """Find the first item that equals `item`."""
        position = self._find(item, start, stop)
        if position < 0:
            fail_absent(f"{item!r} is not in list")
        return position

    def clear(self) -> None:
        """Remove every item."""
        self.items.used = 0

    def copy(self) -> Self:
        """Return a new list of the same items."""
        return self._around(arrays.copied(untyped(self.items), 0, len(self), len(self)))

    def reverse(self) -> None:
        """Turn the order around."""
        touch(self.items)
        items, last = self.items.items(), len(self) - 1
        for index in range(len(self) >> 1):
            items[index], items[last - index] = items[last - index], items[index]

    def sort(self, *, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        """Order the items, keeping that of equal ones. Meanwhile the list looks empty."""
        items, empty = self.items, new_array(T, 0)  # type: ignore[misc]
        self.items = empty
        try:
            items = sorted_array(items, key, reverse)
            if self.items is not empty:
                _fail_modified()
        finally:
            self.items = items
