"""`set` and `frozenset`, which keep the order of insertion."""

from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar, cast, overload

from tidemill.engine.core.containers.equality import Sought
from tidemill.engine.core.containers.hash_table import (
    Table,
    captured_table,
    fail_missing,
    spread_hash,
)
from tidemill.engine.core.memory.byte_runs import scramble
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import (
    Container,
    blank,
    has_member,
    item_type,
    same_type,
    unroll,
)

T = TypeVar("T")

LOPSIDED = 4  # One set is this many times another's size, before it pays to sort what they share.


def _searchable(items: Iterable[T]) -> Any:
    """Return the same items in something whose `in` and `len` are a set's."""
    if has_member(items, "isdisjoint"):
        return items
    return Set(items)


@inline
def is_much_smaller(other: Any, table: Table[Any, Any]) -> bool:
    """Say whether something is a set of far fewer keys than a table has, and of the same type."""
    if has_member(other, "isdisjoint") and same_type(item_type(other), item_type(table)):
        return len(other) * LOPSIDED < len(table)
    return False


def shared_keys(table: Table[T, Any], few: Any) -> Iterator[T]:
    """Give the keys that are also among a few, in the table's order, without visiting the rest."""
    if same_type(item_type(few), item_type(table)):
        for position in _ascending([table._position(key) for key in few]):
            if 0 <= position < table.entries.used and table.entries[position].live:
                yield table.entries[position].key


def _ascending(positions: list[int]) -> list[int]:
    positions.sort()
    return positions


class Members(Table[T, None]):
    """What both kinds of set can do."""

    @overload
    def __init__(self) -> None:
        self._open()

    @overload
    def __init__(self, source: Iterable[T]) -> None:
        self._open()
        self._include(source)

    def __init__(self, source: Any = ()) -> None:
        compiled_only()

    @staticmethod
    def __capture__(value: Iterable[Any]) -> dict[str, object]:
        try:
            items = sorted(value)
        except TypeError:  # An address differs from run to run, so ties stay as they were given.
            items = sorted(value, key=lambda item: repr(item).partition(" at 0x")[0])
        return captured_table((item, None) for item in items)

    @overload
    @inline
    def __contains__(self, item: Sought[T]) -> bool:
        return self._position(item) >= 0

    @overload
    @inline
    def __contains__(self, item: object) -> bool:
        return self._position(item) >= 0

    def __contains__(self, item: object) -> bool:
        compiled_only()

    def __eq__(self, other: "Members[T]") -> bool:  # type: ignore[override]
        return len(self) == len(other) and self.issubset(other)

    def __le__(self, other: "Members[T]") -> bool:
        return self.issubset(other)

    def __lt__(self, other: "Members[T]") -> bool:
        return len(self) < len(other) and self.issubset(other)

    def __ge__(self, other: "Members[T]") -> bool:
        return other.issubset(self)

    def __gt__(self, other: "Members[T]") -> bool:
        return other < self

    def __or__(self, other: Iterable[T]) -> Self:
        return self.union(other)

    def __and__(self, other: Iterable[Sought[T]]) -> Self:
        return self.intersection(other)

    def __sub__(self, other: Iterable[Sought[T]]) -> Self:
        return self.difference(other)

    def __xor__(self, other: Iterable[T]) -> Self:
        return self.symmetric_difference(other)

    def copy(self) -> Self:
        """Return a new set of the same items."""
        made = blank(type(self))
        made._copy_from(self)
        return made

    def union(self, *others: Iterable[T]) -> Self:
        """Return the items that are in any."""
        made = self.copy()
        for other in unroll(others):
            made._include(other)
        return made

    def intersection(self, *others: Iterable[Sought[T]]) -> Self:
        """Return the items that are in all."""
        made = self
        for other in unroll(others):
            made = made._filtered(_searchable(other), True)
        return made if len(others) > 0 else self.copy()

    def difference(self, *others: Iterable[Sought[T]]) -> Self:
        """Return the items that are in none of the others."""
        made = self
        for other in unroll(others):
            made = made._filtered(_searchable(other), False)
        return made if len(others) > 0 else self.copy()

    def symmetric_difference(self, other: Iterable[T]) -> Self:
        """Return the items that are in just one of the two."""
        made = self.copy()
        made._toggle(other)
        return made

    def issubset(self, other: Iterable[Sought[T]]) -> bool:
        """Say whether `other` has every item."""
        searchable = _searchable(other)
        for item in self:
            if item not in searchable:
                return False
        return True

    def issuperset(self, other: Iterable[Sought[T]]) -> bool:
        """Say whether this has every item of `other`."""
        for item in other:
            if item not in self:
                return False
        return True

    def isdisjoint(self, other: Iterable[Sought[T]]) -> bool:
        """Say whether the two share no item."""
        if has_member(other, "_filtered") and same_type(item_type(other), item_type(self)):
            if len(self) < len(cast(Any, other)):
                return not any(item in other for item in self)
        for item in other:
            if item in self:
                return False
        return True

    def _add(self, item: T) -> None:
        hashed = spread_hash(item)
        if self._find(item, hashed) < 0:
            self._append(item, hashed, None)

    def _include(self, source: Iterable[T]) -> None:
        if self._took_whole(source):
            return
        for item in source:
            self._add(item)

    def _filtered(self, other: Any, shared: bool) -> Self:
        made = blank(type(self))
        made._open()
        if shared and is_much_smaller(other, self):
            for item in shared_keys(self, other):
                made._add(item)
            return made
        for item in self:
            if (item in other) == shared:
                made._add(item)
        return made

    def _toggle(self, other: Iterable[T]) -> None:
        for item in Set[T](other):
            if (position := self._position(item)) >= 0:
                self._remove(position)
            else:
                self._add(item)


@mark(name="frozenset", container=Container.FROZENSET)
class FrozenSet(Members[T]):
    """A set that cannot change, and so can be a key."""

    def __hash__(self) -> int:
        total = uint64(0)
        for item in self:
            total += scramble(uint64(1), uint64(spread_hash(item))) >> 16
        return int(total)

    def __brackets__(self) -> tuple[str, str]:
        return ("frozenset({", "})") if self else ("frozenset(", ")")


@mark(name="set", container=Container.SET)
class Set(Members[T]):
    """A set that can change."""

    def __ior__(self, other: Iterable[T]) -> "Set[T]":
        self._include(other)
        return self

    def __iand__(self, other: Iterable[Sought[T]]) -> "Set[T]":
        self.intersection_update(other)
        return self

    def __isub__(self, other: Iterable[Sought[T]]) -> "Set[T]":
        self.difference_update(other)
        return self

    def __ixor__(self, other: Iterable[T]) -> "Set[T]":
        self._toggle(other)
        return self

    def __brackets__(self) -> tuple[str, str]:
        return ("{", "}") if self else ("set(", ")")

    @inline
    def add(self, item: T) -> None:
        """Add an item, unless it is there."""
        self._add(item)

    def discard(self, item: Sought[T] | None) -> None:
        """Remove an item, if it is there."""
        if (position := self._position(item)) >= 0:
            self._remove(position)

    def remove(self, item: Sought[T]) -> None:
        """Remove an item, or raise KeyError."""
        if (position := self._position(item)) < 0:
            fail_missing(item)
        self._remove(position)

    def pop(self) -> T:
        """Remove the oldest item and return it."""
        if not self:
            fail_missing("pop from an empty set")
        position = self.seek(0)
        item = self.item_at(position)
        self._remove(position)
        return item

    def clear(self) -> None:
        """Remove every item."""
        self._clear()

    def update(self, *others: Iterable[T]) -> None:
        """Add the items of each."""
        for other in unroll(others):
            self._include(other)

    def intersection_update(self, *others: Iterable[Sought[T]]) -> None:
        """Keep only the items that are in all."""
        self._copy_from(self.intersection(*others))

    def difference_update(self, *others: Iterable[Sought[T]]) -> None:
        """Remove the items of each."""
        for other in unroll(others):
            for item in list(other):
                self.discard(item)

    def symmetric_difference_update(self, other: Iterable[T]) -> None:
        """Remove the items that `other` has too, and add the rest of its items."""
        self._toggle(other)
