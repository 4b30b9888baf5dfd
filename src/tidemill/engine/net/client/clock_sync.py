"""A client's clock, which leads the server's, and how far its match runs behind that clock."""

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude
from tidemill.engine.core.primitives.marks import foreign, record
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.net.common.protocol import FRAME

JUMP = SECOND // 4  # A clock further than this from where it should be is set, not eased.
MEMORY = SECOND  # The slowest input of the last one or two of these decides the lead.
ROLLBACK_BUDGET = SECOND * 4 // 1000  # For each update, on average.
CALM = SECOND // 2
QUIET = 2 * SECOND


@foreign
def read_clock() -> int:
    """Return a steady time, in flicks."""
    compiled_only()


@record
class ClockSync:
    """Keeps inputs arriving about a frame before the server needs them."""

    is_set: bool
    offset: int  # From this machine's time to the match's.
    slowest: int
    slowest_before: int
    age: int
    is_settled: bool  # It has been running for a while.

    def note_lag(self, lag: int) -> None:
        """Take the server's word on how far its clock was ahead when an input arrived."""
        if not self.is_set or lag < self.slowest - 2 * JUMP:  # The server has stalled.
            self.slowest = self.slowest_before = lag
        if not self.is_set:
            self.is_set, self.is_settled, self.offset, self.age = True, False, lag, 0
        if self.age >= MEMORY:
            self.slowest_before, self.slowest, self.age = self.slowest, lag, 0
            self.is_settled = True
        self.slowest = greatest(self.slowest, lag)

    def advance(self, step: int, tick_rate: int) -> None:
        """Ease the clock toward its lead: quickly if inputs are late, and gently otherwise."""
        self.age += step
        margin = least(FRAME, SECOND // tick_rate)
        error = greatest(self.slowest, self.slowest_before) + margin - self.offset
        if magnitude(error) > JUMP or (error > 0 and not self.is_settled):
            self.offset += error
        else:
            self.offset += least(error, step // 4) if error > 0 else greatest(error, -step // 32)


@record
class InputDelay:
    """How many ticks the match runs behind the inputs, so that rollbacks stay affordable."""

    ticks: int
    average: int  # The time that rollbacks take in an update.
    calm: int  # How long they have had room to spare.
    quiet: int  # How long there has been no need of one.

    def adapt(self, cost: int, step: int, most: int) -> None:
        """Take the time that this update's rollback took, or 0."""
        self.average += (cost - self.average) // 16
        limit = greatest(step, FRAME)
        self.quiet = 0 if cost > 0 else self.quiet + step
        has_room = self.average < ROLLBACK_BUDGET // 2 and cost < limit // 2
        self.calm = 0 if not has_room else self.calm + step * (cost > 0)
        if cost > limit or self.average > ROLLBACK_BUDGET:
            self.ticks = least(self.ticks + 1, most)
            self.average = least(self.average, ROLLBACK_BUDGET * 3 // 4)
        elif self.calm >= CALM or self.quiet >= QUIET:
            self._shrink()

    def follow(self, shortfall: int, step: int, most: int) -> None:
        """With no prediction: stay just far enough behind that each tick is confirmed in time."""
        self.ticks = least(self.ticks + greatest(shortfall, 0), most)
        self.quiet = self.quiet + step if shortfall < 0 else 0
        if self.quiet >= CALM:
            self._shrink()

    def _shrink(self) -> None:
        self.ticks, self.calm, self.quiet = greatest(self.ticks - 1, 0), 0, 0
