"""Indexing without checks, for a function's own working lists."""

from typing import Any, TypeVar, cast

from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.math.precision import in_cpython

T = TypeVar("T")


@in_cpython(lambda items: items)
@inline
def unchecked(items: list[T]) -> Any:
    """Return the items of a list that the caller has just made. It is good until the list grows."""
    return cast(List[T], items).items.items()
