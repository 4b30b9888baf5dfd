"""What the checker wraps an argument in, for a stand-in that takes `*items` or any keyword."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from tidemill.engine.core.primitives.marks import mark, struct

T = TypeVar("T")


@struct
@mark(spread=True)
@dataclass(frozen=True)
class Spread(Generic[T]):
    """`*items`."""

    items: list[T]


def spread(items: Iterable[T]) -> Spread[T]:
    """Take the items now, as a call does."""
    return Spread(list(items))


@struct
@mark(keyword=True)
@dataclass(frozen=True)
class Keyword(Generic[T]):
    """`name=value`."""

    name: str
    value: T
