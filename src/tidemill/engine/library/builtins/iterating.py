"""The builtins that give the items of other iterables."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, NoReturn, TypeVar, overload

from tidemill.engine.core.failure import fail_unpacking, poll
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import (
    Kind,
    cases,
    has_member,
    kind_of,
    refuse,
    same_type,
    trait,
    type_name,
)
from tidemill.engine.library.builtins.packed_arguments import Spread
from tidemill.engine.library.builtins.stored import lazily

T = TypeVar("T")
U = TypeVar("U")
S = TypeVar("S")


@cold
def _fail_exhausted() -> NoReturn:
    raise StopIteration


@cold
def _fail_uneven(comparison: str) -> NoReturn:
    raise ValueError(f"zip() argument 2 is {comparison} than argument 1")


@mark(name="iterator", iterator=True)
class Cursor(Generic[S]):
    """A place in a sequence, a dict or a set. A loop over it carries on from there."""

    source: S
    position: int

    def __init__(self, source: S) -> None:
        self.source = source

    def __iter__(self) -> Iterator[Any]:
        source: Any = self.source
        if has_member(source, "item_at"):
            while (position := source.seek(self.position)) >= 0:
                self.position = position + 1
                yield source.item_at(position)
        else:
            while self.position < len(source):
                self.position += 1
                yield source[self.position - 1]


def items_by_next(iterator: Any) -> Iterator[Any]:
    """Loop over what has a `__next__`."""
    while True:
        poll()
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def items_by_index(source: Any) -> Iterator[Any]:
    """Loop over what has only a `__getitem__`."""
    index = 0
    while True:
        poll()
        try:
            item = source[index]
        except IndexError:
            return
        yield item
        index += 1


def items_of_either(source: Any) -> Iterator[Any]:
    """Loop over whichever iterable a union holds."""
    for member in cases(source):
        for item in member:  # noqa: UP028
            yield item


def iterator_of(source: Any) -> Any:
    """`iter`. What is no generator, yet can only be looped over, has its items put in a list."""
    if trait(source, "iterator") or has_member(source, "__next__"):
        return source
    if trait(source, "indexed") or has_member(source, "item_at"):
        return Cursor(source)
    if (generator := lazily(source)) is not None:
        return generator
    return Cursor(list(source))


@overload
def next_item(source: Iterable[T]) -> T:
    for item in source:
        return item
    _fail_exhausted()


@overload
def next_item(source: Iterable[T], default: T) -> T:
    for item in source:
        return item
    return default


@overload
def next_item(source: Iterable[T], default: Any) -> Any:
    for item in source:
        return item
    return default


def next_item(source: Any, default: Any = None) -> Any:
    """`next`."""
    compiled_only()


def enumerated(source: Iterable[T], start: int = 0) -> Iterator[tuple[int, T]]:
    """`enumerate`."""
    for item in source:
        start += 1
        yield start - 1, item


@inline
def reversed_items(source: Any) -> Any:
    """`reversed`. It starts from where a sequence ends now, and not when the loop begins."""
    if has_member(source, "__getitem__") and not has_member(source, "__reversed__"):
        return _items_before(source, len(source))
    return _in_reverse(source)


def _items_before(source: Any, index: int) -> Iterator[Any]:
    while 0 < index <= len(source):
        index -= 1
        yield source[index]


def _in_reverse(source: Any) -> Iterator[Any]:
    if kind_of(source) == Kind.UNION:
        for member in cases(source):
            for item in reversed_items(member):
                yield item
    elif has_member(source, "__reversed__"):
        for item in source.__reversed__():
            yield item
    elif kind_of(source) == Kind.TUPLE:
        for item in _items_before(source, len(source)):
            yield item
    elif kind_of(source) == Kind.ENUM:
        for item in list(source)[::-1]:
            yield item
    else:
        refuse("`", type_name(source), "` cannot be reversed\nMake a list of it first.")


def _columns(rows: list[Any], strict: bool) -> Any:
    """Return `zip(*rows)`. Columns of different types, which are for unpacking, are a tuple."""
    if kind_of(rows[0]) == Kind.TUPLE or trait(rows[0], "named_tuple"):
        columns = _tuple_columns(rows)
        if same_type(columns, (columns[0],) * len(columns)):
            return list(columns)[: len(columns) if rows else 0]
        if not rows:
            fail_unpacking(len(columns), 0, False)
        return columns
    lists = [list(row) for row in rows]
    length = min((len(row) for row in lists), default=0)
    if strict and any(len(row) > length for row in lists):
        raise ValueError("zip() arguments have different lengths")
    return [tuple(row[index] for row in lists) for index in range(length)]


def _tuple_columns(rows: list[Any]) -> Any:
    first = tuple(row[0] for row in rows)
    return (first,) if len(rows[0]) == 1 else (first, *_tuple_columns([row[1:] for row in rows]))


@overload
def zipped(rows: Spread[T], /, *, strict: bool = False) -> Any:
    return _columns(rows.items, strict)


@overload
def zipped(first: Iterable[T], /, *, strict: bool = False) -> Iterator[tuple[T]]:
    for item in first:
        yield (item,)


@overload
def zipped(
    first: Iterable[T], second: Iterable[U], /, *, strict: bool = False
) -> Iterator[tuple[T, U]]:
    if trait(second, "indexed") or kind_of(second) == Kind.TUPLE:
        others: Any = second
        index = 0
        for item in first:
            if index >= len(others):
                if strict:
                    _fail_uneven("shorter")
                return
            index += 1
            yield item, others[index - 1]
        if strict and index < len(others):
            _fail_uneven("longer")
    else:
        rest = iterator_of(second)
        for item in first:
            for other in rest:
                yield item, other
                break
            else:
                if strict:
                    _fail_uneven("shorter")
                return
        if strict:
            for _ in rest:
                _fail_uneven("longer")


@overload
def zipped(
    first: Any, second: Any, third: Any, /, *more: Any, strict: bool = False
) -> Iterator[Any]:
    for row in zipped(zipped(first, second, strict=strict), third, *more, strict=strict):
        yield (*row[0], *row[1:])


@mark(spreads=True)
def zipped(*sources: Any, strict: bool = False) -> Iterator[Any]:
    """`zip`. Loops cannot take turns, so only the first source is run as one."""
    compiled_only()


@overload
def mapped(function: Callable[[T], U], source: Iterable[T]) -> Iterator[U]:
    for item in source:
        yield function(item)


@overload
def mapped(function: Any, first: Any, second: Any, *more: Any) -> Iterator[Any]:
    for row in zipped(first, second, *more):
        yield function(*row)


def mapped(function: Any, *sources: Any) -> Iterator[Any]:  # type: ignore[misc]
    """`map`."""
    compiled_only()


def filtered(test: Callable[[T], Any] | None, source: Iterable[T]) -> Iterator[Any]:
    """`filter`."""
    for item in source:
        if test is None:
            if item:
                yield item
        elif test(item):
            yield item
