"""The builtins that make one answer of many items."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TypeVar, overload

from tidemill.engine.core.containers.equality import comparable, same_item
from tidemill.engine.core.containers.sequences import fail_absent
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.raw import compiled_only, zeroed
from tidemill.engine.core.primitives.reflect import Kind, item_type, kind_of, trait, unroll
from tidemill.engine.library.builtins.packed_arguments import Spread

T = TypeVar("T")
U = TypeVar("U")


@cold
def _fail_empty(name: str) -> NoReturn:
    raise ValueError(f"{name}() arg is an empty sequence")


@inline
def _same(item: T) -> T:
    return item


def _best_by(source: Iterable[T], key: Callable[[T], U], highest: bool) -> tuple[bool, T]:
    """Say whether there is an item, and return the first whose key is lowest or highest."""
    found, best = False, zeroed(T)  # type: ignore[misc]
    best_score: Any = zeroed(U)  # type: ignore[misc]
    for item in source:
        score: Any = key(item)
        if not found or (best_score < score if highest else score < best_score):
            found, best, best_score = True, item, score
    return found, best


@inline
def _best(source: Iterable[T], key: Any, highest: bool) -> tuple[bool, T]:
    if key is None:
        return _best_by(source, _same, highest)
    return _best_by(source, lambda item: comparable(key(item)), highest)


@inline
def _best_or_fail(source: Iterable[T], key: Any, highest: bool) -> T:
    found, best = _best(source, key, highest)
    if not found:
        _fail_empty("max" if highest else "min")
    return best


@inline
def _better(first: Any, second: Any, key: Any, highest: bool) -> Any:
    if key is None:
        return second if (first < second if highest else second < first) else first
    mine, theirs = comparable(key(first)), comparable(key(second))
    return second if (mine < theirs if highest else theirs < mine) else first


@overload
@inline
def smallest(source: Iterable[T], /, *, key: Callable[[T], Any] | None = None) -> T:
    return _best_or_fail(source, key, False)


@overload
@inline
def smallest(source: Iterable[T], /, *, key: Callable[[T], Any] | None = None, default: Any) -> Any:
    found, best = _best(source, key, False)
    return best if found else default


@overload
@inline
def smallest(first: T, second: T, /, *more: T, key: Callable[[T], Any] | None = None) -> T:
    best: T = _better(first, second, key, False)
    for other in unroll(more):
        best = _better(best, other, key, False)
    return best


@overload
@inline
def smallest(given: Spread[T], /, *, key: Callable[[T], Any] | None = None) -> T:
    return _best_or_fail(given.items, key, False)


@mark(spreads=True)
def smallest(*arguments: Any, key: Any = None, default: Any = None) -> Any:
    """`min`."""
    compiled_only()


@overload
@inline
def largest(source: Iterable[T], /, *, key: Callable[[T], Any] | None = None) -> T:
    return _best_or_fail(source, key, True)


@overload
@inline
def largest(source: Iterable[T], /, *, key: Callable[[T], Any] | None = None, default: Any) -> Any:
    found, best = _best(source, key, True)
    return best if found else default


@overload
@inline
def largest(first: T, second: T, /, *more: T, key: Callable[[T], Any] | None = None) -> T:
    best: T = _better(first, second, key, True)
    for other in unroll(more):
        best = _better(best, other, key, True)
    return best


@overload
@inline
def largest(given: Spread[T], /, *, key: Callable[[T], Any] | None = None) -> T:
    return _best_or_fail(given.items, key, True)


@mark(spreads=True)
def largest(*arguments: Any, key: Any = None, default: Any = None) -> Any:
    """`max`."""
    compiled_only()


@inline
def running_start(start: Any, source: Any) -> Any:
    """Widen the first value of a sum or a product to the type that its items will make it."""
    if kind_of(start) == Kind.INT or kind_of(start) == Kind.FLOAT:
        if kind_of(item_type(source)) == Kind.FLOAT or trait(item_type(source), "vector"):
            return start + zeroed(item_type(source))
    return start


@inline
@mark(checked=True)
def _added_up(source: Any, start: Any) -> Any:
    result = running_start(start, source)
    for item in source:
        result = result + item
    return result


@overload
def total(source: Iterable[list[T]], /, start: list[T]) -> Any:
    return _added_up(source, start)


@overload
def total(source: Iterable[T], /, start: Any = 0) -> Any:
    return _added_up(source, start)


def total(source: Any, /, start: Any = 0) -> Any:
    """`sum`."""
    compiled_only()


def any_item(source: Iterable[Any]) -> bool:
    """`any`."""
    for item in source:
        if item:
            return True
    return False


def all_items(source: Iterable[Any]) -> bool:
    """`all`."""
    for item in source:
        if not item:
            return False
    return True


def sorted_items(
    source: Iterable[T], /, *, key: Callable[[T], Any] | None = None, reverse: bool = False
) -> Any:
    """`sorted`."""
    items: Any = list(source)
    items.sort(key=key, reverse=reverse)
    return items


def tuple_count(items: Any, item: Any) -> int:
    """`tuple.count`."""
    count = 0
    for each in unroll(items):
        count += same_item(each, item)
    return count


def tuple_index(items: Any, item: Any) -> int:
    """`tuple.index`."""
    for index in unroll(range(len(items))):
        if same_item(items[index], item):
            return index
    return fail_absent("tuple.index(x): x not in tuple")
