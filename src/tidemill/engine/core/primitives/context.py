"""The state of one thread, which every compiled function receives unseen.

The engine has no globals. What a call works on, such as the running world or the frame's draw
list, is installed in a slot of the context, so several games can share a process.
"""

from enum import IntEnum
from typing import Literal, TypeVar

from tidemill.engine.core.primitives.marks import inline, native, primitive
from tidemill.engine.core.primitives.numbers import int32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Fixed, bit_cast, compiled_only

T = TypeVar("T")


class Slot(IntEnum):
    """Where each part of the engine keeps its state."""

    SCRATCH = 0
    FAILURE = 1
    LOG = 2
    WORLD = 3
    QUEUE = 4
    WORKERS = 5
    FRAME = 6
    DRAW = 7
    GUI = 8
    DEVICES = 9
    AUDIO = 10
    SESSION = 11
    ASSETS = 12
    STORAGE = 13
    TASKS = 14
    PROFILE = 15
    DERIVATIVES = 16
    STEPPING = 17  # Not null while the debugger steps.


@native
class Context:
    """One thread's state. All zeros is a valid start. Generated code reads up to `sweep_holds`."""

    failure: Bytes  # The exception being raised, or null.
    depth: int32  # Of recursion.
    interrupted: int32  # Set by another thread to raise KeyboardInterrupt at the next poll.
    stack_end: Bytes  # Recursion may not pass it. The outermost recursive call sets it.
    cursor: Bytes  # The next free byte of the scratch arena.
    limit: Bytes
    writable: int32  # Which owners' cells the running code may change: `cells.MATCH`, `LOCAL`.
    wants_sweep: int32  # Set when the arena should be swept at the next safepoint.
    sweep_holds: int32  # How many running functions allow no sweep.
    random: uint64  # The generator of the running system or view.
    slots: Fixed[Bytes, Literal[24]]


@primitive
def context() -> Context:
    """Return the running thread's context."""
    compiled_only()


@inline
def current(kind: type[T], slot: Slot) -> T:
    """Return the native object in a slot."""
    return bit_cast(kind, context().slots[slot])


@inline
def install(slot: Slot, state: T) -> None:
    """Put a native object in a slot."""
    context().slots[slot] = bit_cast(Bytes, state)
