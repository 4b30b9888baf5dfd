"""The first bytes of every cell, and the states that they record."""

from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.reflect import TypeInfo

GUARDED = 1  # The next write must call `note_write`.
MATCH = 2  # In a match's heap.
LOCAL = 4  # In a machine's local heap.
CONSTANT = 8  # In an object file. With an owner as well, it is a heap's copy of a constant.
MOVED = 16  # Added during a collection: `info` is the cell's new address.


@record
class Header:
    """The first bytes of every cell."""

    info: Ptr[TypeInfo]
    state: int32  # GUARDED and an owner, or 0 in the scratch arena.
    identity: int32  # A hash of the instance itself, or 0 until one is asked for.
