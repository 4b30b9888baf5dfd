"""The functions of Tide's `Math` that differ from Python's."""

from typing import Any

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.reflect import same_type
from tidemill.engine.math.hashing import hash32, xxhash


@inline
def hash_of(value: Any) -> int32:
    """A `long` is eight bytes, however small it is."""
    return xxhash((value, value >> 32)) if same_type(value, int) else hash32(value)
