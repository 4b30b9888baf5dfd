"""The optional arguments of sprites and meshes, which are told apart by their types."""

from typing import Any, TypeVar, cast

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.reflect import same_type, unroll

T = TypeVar("T")


@inline
def option(options: Any, kind: type[T], default: T) -> T:
    """Return the item of a tuple that has a type, or a default."""
    for item in unroll(options):
        if same_type(item, kind):
            return cast(T, item)
    return default
