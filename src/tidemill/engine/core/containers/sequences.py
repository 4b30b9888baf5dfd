"""What `list` and `tuple[T, ...]` share: items in one array.

A game's `__eq__` may change a list while it is searched, so each step reads the array again.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, NoReturn, Self, TypeVar, overload

from tidemill.engine.core.containers.arrays import Untyped, grown, joined, repeated, untyped
from tidemill.engine.core.containers.equality import same_item
from tidemill.engine.core.containers.slices import clip_index
from tidemill.engine.core.memory.cells import MOST_ITEMS, Array, new_array
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline
from tidemill.engine.core.primitives.raw import bit_cast, compiled_only
from tidemill.engine.core.primitives.reflect import blank, has_member

T = TypeVar("T")


@cold
def fail_absent(message: str) -> NoReturn:
    """Raise ValueError for an item that a search did not find."""
    raise ValueError(message)


def array_of(kind: type[T], source: Iterable[Any]) -> Array[T]:
    """Return a new array of what an iterable gives."""
    sized: Any = source
    items = new_array(kind, len(sized) if has_member(source, "__len__") else 4)
    for item in source:
        used = items.used
        if unlikely(used == items.capacity):
            items = bit_cast(Array[T], grown(untyped(items), used + 1))
        items.items()[used] = item
        items.used = used + 1
    return items


class Items(Generic[T]):
    """The length is `items.used`."""

    items: Array[T]

    @overload
    def __init__(self) -> None:
        self.items = new_array(T, 4)  # type: ignore[misc]

    @overload
    def __init__(self, source: Iterable[T]) -> None:
        self.items = array_of(T, source)  # type: ignore[misc]

    def __init__(self, source: Any = ()) -> None:
        compiled_only()

    @classmethod
    def _around(cls, items: Untyped) -> Self:
        made = blank(cls)
        made.items = bit_cast(Array[T], items)
        return made

    @staticmethod
    def __capture__(value: Iterable[object]) -> dict[str, object]:
        return {"items": list(value)}

    @inline
    def __len__(self) -> int:
        return self.items.used

    def __iter__(self) -> Iterator[T]:
        index = 0
        while index < self.items.used:
            index += 1
            yield self.items[index - 1]

    def __contains__(self, item: Any) -> bool:
        return self._find(item, 0, MOST_ITEMS) >= 0

    def __add__(self, other: Self) -> Self:
        return self._around(joined(untyped(self.items), untyped(other.items)))

    def __mul__(self, times: int) -> Self:
        return self._around(repeated(untyped(self.items), times))

    def __rmul__(self, times: int) -> Self:
        return self * times

    def count(self, item: Any) -> int:
        """Count the items that equal `item`."""
        total = 0
        for each in self:
            total += same_item(each, item)
        return total

    def _find(self, item: Any, start: int, stop: int) -> int:
        index, stop = clip_index(start, len(self)), clip_index(stop, len(self))
        while index < stop and index < self.items.used:
            if same_item(self.items[index], item):
                return index
            index += 1
        return -1

    def _shared_length(self, other: "Items[Any]") -> int:
        """Count the leading items that are equal in both."""
        index = 0
        while index < len(self) and index < len(other):
            if not same_item(self.items[index], other.items[index]):
                break
            index += 1
        return index

    def _equals(self, other: "Items[Any]") -> bool:
        return len(self) == len(other) and self._shared_length(other) == len(self)

    def _precedes(self, other: "Items[Any]", or_equal: bool) -> bool:
        index = self._shared_length(other)
        if index < len(self) and index < len(other):
            return bool(self.items[index] < other.items[index])
        return len(self) < len(other) + or_equal
