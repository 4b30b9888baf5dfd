"""The first bytes of every cell, and the states that they record."""

from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Bytes, Ptr
from tidemill.engine.core.primitives.reflect import TypeInfo

GUARDED = 1  # The next write must call `note_write`.
MATCH = 2  # In a match's heap.
LOCAL = 4  # In a machine's local heap.
CONSTANT = 8  # In an object file. With an owner as well, it is a heap's copy of a constant.
MOVED = 16  # Added during a collection: `info` is the cell's new address.
PARTLY_WRITTEN = 32  # A guarded array has had items written, and `identity` counts the writes.
CYCLE_SHIFT = 8  # The bits from here on say which marking of its heap last reached it.


@record
class Header:
    """The first bytes of every cell."""

    info: Ptr[TypeInfo]  # Null for a boxed value, whose `identity` is its size.
    state: int32  # GUARDED and an owner, or 0 in the scratch arena.
    identity: int32  # A hash of the instance itself, or 0 until one is asked for.


@inline
def make_gap(start: Bytes, size: int) -> None:
    """Mark a multiple of 8 bytes between cells as unused. No `TypeInfo` has an odd address."""
    start.cast(Bytes)[0] = Bytes(size + 1)


@inline
def gap_at(start: Bytes) -> int:
    """Return the size of the gap that starts here, or 0 if a cell does."""
    word = start.cast(Bytes)[0].address
    return word - 1 if word & 1 else 0
