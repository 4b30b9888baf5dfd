"""How many ticks are due, and how far the next one is.

Time is counted in flicks, which divide the common frame and tick lengths exactly. So 600 frames of
1/60 s give 600 ticks at 60 a second, with no drift and no frame that gets none or two.
"""

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import double, float32

SECOND = 705_600_000
MOST_OWED = SECOND // 4


@inline
def seconds(flicks: int) -> float32:
    """Convert a length of time."""
    return float32(double(flicks) / SECOND)


@record
class TickClock:
    """All zeros is a clock at the very start of a tick."""

    most_owed: int  # Of one frame's time, the rest is dropped. 0 means a quarter of a second.
    phase: int  # The part of a tick that has passed since the last, where SECOND is a whole one.

    def advance(self, flicks: int, tick_rate: int) -> int:
        """Return the ticks that fall due in a frame."""
        self.phase += least(greatest(flicks, 0), self.most_owed or MOST_OWED) * tick_rate
        due = self.phase // SECOND
        self.phase -= due * SECOND
        return due

    @inline
    def alpha(self) -> float32:
        """Return how far views blend from the tick before the newest, from 0 to 1."""
        return seconds(self.phase)
