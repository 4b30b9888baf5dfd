"""The order of a system's rows, when it can run several at once."""

from collections.abc import Iterator

from tidemill.engine.core.primitives.instructions import count_ones, least, trailing_zeros
from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.raw import Ptr

BATCH = 64  # Rows that are tried before those that gave up are run: a bit for each.
TOO_MANY = 40  # When more than this give up, the next batches are not tried.
RESTING = 15


@mark(rolled=True)
def rows_in_lanes(begin: int, end: int, count: int, done: Ptr[int]) -> Iterator[tuple[int, bool]]:
    """Yield a row, and whether to try `count` rows from there or to run it alone.

    After a try, `done` must have a bit for each of the rows that need not run again.
    """
    start, resting = begin, 0
    while start < end:
        size = least(end - start, BATCH)
        left, offset = ~(-2 << (size - 1 & 63)), 0
        while resting == 0 and offset + count <= size:
            yield start + offset, True
            left ^= done[0] << (offset & 63)
            offset += count
        if resting > 0:
            resting -= 1
        elif count_ones(left) > TOO_MANY:
            resting = RESTING
        while left:
            yield start + trailing_zeros(left), False
            left &= left - 1
        start += size
