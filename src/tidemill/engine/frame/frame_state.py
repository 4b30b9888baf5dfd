"""What a machine keeps from frame to frame."""

from tidemill.engine.core.primitives.context import Slot, current
from tidemill.engine.core.primitives.marks import inline, native
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import Bytes, Code
from tidemill.engine.frame.clock import TickClock


@native
class FrameState:
    """The state in `Slot.FRAME`.

    Whatever runs the match fills in `advance` to `driver`. That is `solo` unless there is a
    session, so a game for one player links no netcode.
    """

    has_quit: bool
    seed: int  # For each match that starts here.
    clock: TickClock
    advance: Code[[int], float32]  # Runs the ticks that are due in so many flicks, and gives alpha.
    settle: Code[[], None]  # Passes on what local code asked of the match in this frame.
    close: Code[[], None]
    driver: Bytes


@inline
def frame_state() -> FrameState:
    """Return this machine's."""
    return current(FrameState, Slot.FRAME)
