"""Chars, zero values, and the result of a function that can fail."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tidemill.engine.core.primitives.marks import mark, struct
from tidemill.engine.core.primitives.raw import zeroed
from tidemill.engine.core.primitives.reflect import (
    Kind,
    holds_cells,
    kind_of,
    part_types,
    set_part,
    unroll,
)

T = TypeVar("T")
E = TypeVar("E")


@mark(builtin="char")
class char(int):
    """A code point."""


@struct
@mark(outcome=True)
@dataclass
class Outcome(Generic[T, E]):
    """A value or an error. The other one is zero bytes."""

    failed: bool
    value: T
    error: E


def zero_of(kind: type[T]) -> T:
    """Return what a read out of range gives: zero bytes, apart from new, empty collections."""
    if kind_of(kind) == Kind.CELL:
        return kind()
    value: Any = zeroed(kind)
    if holds_cells(kind) and kind_of(kind) == Kind.FIXED:
        for index in range(len(value)):
            value[index] = zero_of(type(value[0]))
    elif holds_cells(kind) and kind_of(kind) == Kind.STRUCT:
        for index in unroll(range(len(part_types(kind)))):
            set_part(value, index, zero_of(part_types(kind)[index]))
    return value  # type: ignore[no-any-return]
