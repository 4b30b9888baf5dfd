"""`Date`: the calendar and the clock of this machine, for local code."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import Effect, effect, foreign, struct
from tidemill.engine.core.primitives.numbers import double, int32
from tidemill.engine.core.primitives.raw import compiled_only

DAY = 86_400  # Seconds.
ERA = 146_097  # Days in the 400 years after which the calendar repeats.
EPOCH = 719_468  # Days from 1 March of the year 0 to 1 January 1970, a Thursday.


@foreign
def host_time() -> double:
    """Return the seconds since 1970 began in UTC."""
    compiled_only()


@foreign
def host_utc_offset(timestamp: double) -> int32:
    """Return how many seconds this machine's clocks were ahead of UTC at some time."""
    compiled_only()


@struct
@dataclass(frozen=True)
class Date:
    """A moment, and what this machine's calendar and clock show for it."""

    timestamp: int = 0  # Seconds since 1970 began in UTC. Compare and subtract these.
    year: int32 = 1970
    month: int32 = 1  # From 1.
    day: int32 = 1  # From 1.
    hour: int32 = 0
    minute: int32 = 0
    second: int32 = 0
    weekday: int32 = 3  # Monday is 0.

    @staticmethod
    @effect(Effect.LOCAL)
    def now() -> "Date":
        """Return the present date and time."""
        return Date.from_timestamp(int(host_time()))

    @staticmethod
    @effect(Effect.LOCAL)
    def from_timestamp(timestamp: int) -> "Date":
        """Return the date and time of a `timestamp`, in this machine's time zone."""
        local = timestamp + host_utc_offset(double(timestamp))
        days, seconds = local // DAY, local % DAY
        # Years are counted from March here, which puts each leap day last.
        era, in_era = (days + EPOCH) // ERA, (days + EPOCH) % ERA
        years = (in_era - in_era // 1460 + in_era // 36_524 - in_era // (ERA - 1)) // 365
        in_year = in_era - (365 * years + years // 4 - years // 100)
        months = (5 * in_year + 2) // 153
        return Date(
            timestamp,
            int32(400 * era + years + months // 10),
            int32((months + 2) % 12 + 1),
            int32(in_year - (153 * months + 2) // 5 + 1),
            int32(seconds // 3600),
            int32(seconds // 60 % 60),
            int32(seconds % 60),
            int32((days + 3) % 7),
        )

    @property
    def text(self) -> str:
        """The date and time as `2030-01-31 09:05`, which is also how it prints."""
        return f"{self.year:04}-{self.month:02}-{self.day:02} {self.hour:02}:{self.minute:02}"

    def __str__(self) -> str:
        return self.text
