"""`heapq` and `bisect`. A heap's items end up in the very places that CPython gives them.

A game's `<` may change the list meanwhile. The array that a call began with stays valid memory
until the tick ends, so that can scramble a heap but harm nothing else.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn, TypeVar, cast

from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.memory.cells import touch
from tidemill.engine.core.primitives.marks import cold, inline
from tidemill.engine.core.primitives.raw import Ptr

T = TypeVar("T")


@cold
def _fail_empty() -> NoReturn:
    raise IndexError("index out of range")


@inline
def _places(heap: list[T]) -> Ptr[T]:
    items = cast(List[T], heap).items
    touch(items)
    return items.items()


def _raise(items: Ptr[Any], top: int, position: int, item: Any) -> None:
    """Put `item` in the hole at `position`, or as far above it as it belongs."""
    while position > top and item < items[position - 1 >> 1]:
        items[position] = items[position - 1 >> 1]
        position = position - 1 >> 1
    items[position] = item


def _sink(items: Ptr[Any], count: int, top: int, item: Any) -> None:
    """Move the hole at `top` down to a leaf, where `item` most likely belongs, and fill it."""
    position = top
    while (child := position * 2 + 1) < count:
        if child + 1 < count:
            child += not items[child] < items[child + 1]
        items[position] = items[child]
        position = child
    _raise(items, top, position, item)


def heappush(heap: list[T], item: T) -> None:
    """Add an item."""
    heap.append(item)
    _raise(_places(heap), 0, len(heap) - 1, item)


def heappop(heap: list[T]) -> T:
    """Remove the smallest item and return it."""
    if not heap:
        _fail_empty()
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: list[T], item: T) -> T:
    """Pop, then push."""
    if not heap:
        _fail_empty()
    items = _places(heap)
    smallest = items[0]
    _sink(items, len(heap), 0, item)
    return smallest


def heappushpop(heap: list[T], item: T) -> T:
    """Push, then pop."""
    return heapreplace(heap, item) if heap and cast(Any, heap[0]) < item else item


def heapify(heap: list[T]) -> None:
    """Make a list a heap."""
    items, count = _places(heap), len(heap)
    for top in range((count >> 1) - 1, -1, -1):
        _sink(items, count, top, items[top])


def nsmallest(n: int, iterable: Iterable[T], key: Callable[[T], Any] | None = None) -> list[T]:
    """Return the first `n` items in order."""
    return sorted(iterable, key=key)[: max(n, 0)]  # type: ignore[arg-type, type-var]


def nlargest(n: int, iterable: Iterable[T], key: Callable[[T], Any] | None = None) -> list[T]:
    """Return the first `n` items in reverse order."""
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]  # type: ignore[arg-type, type-var]


def _bisect(items: Any, sought: Any, low: int, high: int | None, key: Any, right: bool) -> int:
    if low < 0:
        raise ValueError("lo must be non-negative")
    stop = len(items) if high is None else high
    while low < stop:
        middle = low + stop >> 1
        probe = items[middle] if key is None else key(items[middle])
        if not sought < probe if right else probe < sought:
            low = middle + 1
        else:
            stop = middle
    return low


def bisect_left(
    a: Sequence[T], x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None
) -> int:
    """Return where `x` goes in a sorted sequence, before any that equal it."""
    return _bisect(a, x, lo, hi, key, False)


def bisect_right(
    a: Sequence[T], x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None
) -> int:
    """Return where `x` goes in a sorted sequence, after any that equal it."""
    return _bisect(a, x, lo, hi, key, True)


def insort_left(a: list[T], x: T, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    """Insert where `bisect_left` says."""
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, False), x)


def insort_right(a: list[T], x: T, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    """Insert where `bisect_right` says."""
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, True), x)
