"""The check behind every `sequence[index]`."""

from typing import Any, NoReturn

from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline
from tidemill.engine.core.primitives.numbers import uint64


@cold
def fail_index(index: int, length: int, subject: str) -> NoReturn:
    """Raise IndexError in Python's words, for a subject such as "list" or "pop"."""
    error: Any = IndexError(f"{subject} index out of range")
    error._detail = f" (index {index}, length {length})"
    raise error


@inline
def checked_index(index: int, length: int, subject: str) -> int:
    """Return the position that an index means. One in range costs a single comparison."""
    if unlikely(uint64(index) >= uint64(length)):
        if unlikely(uint64(index + length) >= uint64(length)):
            fail_index(index, length, subject)
        return index + length
    return index
