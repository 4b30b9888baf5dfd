"""The parts of `functools` that make functions."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tidemill.engine.core.primitives.marks import mark, struct

F = TypeVar("F")
T = TypeVar("T")


@struct
@mark(name="key")
@dataclass(frozen=True)
class ComparedBy(Generic[F, T]):
    """An item whose order a function of two items gives."""

    compare: F
    item: T

    def __lt__(self, other: "ComparedBy[F, T]") -> bool:
        compare: Any = self.compare
        return bool(compare(self.item, other.item) < 0)


def cmp_to_key(compare: Any) -> Any:
    return lambda item: ComparedBy(compare, item)


def partial(function: Any, /, *first: Any, **named: Any) -> Any:
    return lambda *rest, **more: function(*first, *rest, **named, **more)
