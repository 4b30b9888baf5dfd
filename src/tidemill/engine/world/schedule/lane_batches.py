"""The order of a system's rows, when it can run several at once."""

from collections.abc import Iterator

from tidemill.engine.core.primitives.instructions import count_ones, least, trailing_zeros
from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.raw import Ptr, prefetch

BATCH = 64  # Rows that are tried before those that gave up are run: a bit for each.
TOO_MANY = 40  # When more than this give up, the next batches are not tried.
RESTING = 15
QUIET = 6  # Batches in which no row runs alone, after which handles are no longer prefetched.
HANDLES_IN_A_LINE = 8


@mark(rolled=True)
def rows_in_lanes(
    begin: int, end: int, count: int, done: Ptr[int], handles: Ptr[int]
) -> Iterator[tuple[int, bool]]:
    """Yield a row, and whether to try `count` rows from there or to run it alone.

    After a try, `done` must have a bit for each of the rows that need not run again. `handles` is
    null unless a row that runs alone reads its own. They are then prefetched while some rows do.
    """
    start, resting, busy = begin, 0, 0
    while start < end:
        size = least(end - start, BATCH)
        left, offset = ~(-2 << (size - 1 & 63)), 0
        if handles and busy > 0:
            for line in range(0, BATCH, HANDLES_IN_A_LINE):
                prefetch(handles + (start + 2 * BATCH + line))
        while resting == 0 and offset + count <= size:
            yield start + offset, True
            left ^= done[0] << (offset & 63)
            offset += count
        busy = QUIET if left else busy - 1
        if resting > 0:
            resting -= 1
        elif count_ones(left) > TOO_MANY:
            resting = RESTING
        while left:
            yield start + trailing_zeros(left), False
            left &= left - 1
        start += size
