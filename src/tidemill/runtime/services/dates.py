"""The host's side of `Date`: the system's clock and its time zone."""

import time

from tidemill.engine import dates
from tidemill.runtime.native.library import provide


def _utc_offset(timestamp: float) -> int:
    try:
        return time.localtime(timestamp).tm_gmtoff
    except (OverflowError, OSError, ValueError):  # Windows knows of no time before 1970.
        return time.localtime().tm_gmtoff


provide(dates.host_time, time.time)
provide(dates.host_utc_offset, _utc_offset)
