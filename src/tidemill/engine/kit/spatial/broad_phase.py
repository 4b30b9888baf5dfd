"""Finding all near pairs among small boxes at once, in time that grows with their number.

The boxes are sorted by cell, so that those of neighbouring cells lie side by side. Each then
needs two short runs: the rest of its own row, and three cells of the next. Rows are wound round
a table of fixed size, so far-off cells share buckets, and the test of distance sorts them out.
"""

from typing import NamedTuple

from tidemill.engine.core.primitives.instructions import greatest, leading_zeros, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.kit.spatial.unchecked import unchecked
from tidemill.engine.math.functions import floor
from tidemill.engine.math.precision import single, truncate, wide
from tidemill.engine.math.vectors import double2, float2, int2


class Entry(NamedTuple):
    """A box, and the caller's name for it."""

    low: float2
    high: float2
    id: int


class _Filed(NamedTuple):
    low: float2
    high: float2
    entry: int32
    bucket: int32


@inline
def is_within(low: float2, high: float2, other_low: float2, other_high: float2, r: float32) -> bool:
    """Say whether two boxes come within `r` of one another."""
    before, after, zero = other_low - high, low - other_high, single(0.0)
    x = greatest(greatest(before.x, after.x), zero)
    y = greatest(greatest(before.y, after.y), zero)
    return x * x + y * y <= r * r


@inline
def extent(entry: Entry) -> float32:
    """Return the longer side of a box."""
    return greatest(entry.high.x - entry.low.x, entry.high.y - entry.low.y)


def _accumulate(counts: list[int32]) -> None:
    """Turn counts into the places at which each run ends."""
    total, raw = 0, unchecked(counts)
    for index in range(len(counts)):
        total += raw[index]
        raw[index] = total


def small_pairs(entries: list[Entry], largest: float32, r: float32) -> list[int2]:
    """List by index the near pairs of entries with an extent of at most `largest`, in no order."""
    bits = greatest(64 - leading_zeros(len(entries)), 6)
    size, row = 1 << bits, (1 << bits // 2) + (bits % 2 << bits // 2 - 1) + 1
    widest = single(0.0)
    for entry in entries:
        widest = greatest(extent(entry), widest) if extent(entry) <= largest else widest
    scale = 1.0 / greatest((wide(widest) + r) * 1.00001, wide(largest) * 0.001)

    # A counting sort. The starts go on round the table a second time, as far as a run can reach.
    bucket_list, start_list = [int32(-1)] * len(entries), [int32(0)] * (size + row + 3)
    buckets, starts = unchecked(bucket_list), unchecked(start_list)
    for index in range(len(entries)):
        if extent(entries[index]) <= largest:
            x, y = floor(double2(entries[index].low) * scale)
            buckets[index] = truncate(x) + truncate(y) * row & size - 1
            starts[buckets[index]] += 1
    _accumulate(start_list)
    count: int = starts[size]
    filed = unchecked([_Filed(float2(0.0), float2(0.0), 0, 0)] * count)
    for index in range(len(entries)):
        bucket = buckets[index]
        if bucket >= 0:
            starts[bucket] -= 1
            filed[starts[bucket]] = _Filed(entries[index].low, entries[index].high, index, bucket)
    for bucket in range(row + 3):
        starts[size + bucket] = starts[bucket] + count

    pairs, found = [int2(0)] * (2 * count), 0
    for place in range(count):
        low, high, index, bucket = filed[place]
        beside = starts[bucket + 2] - place - 1
        above = starts[bucket + row - 1]
        candidates = beside + starts[bucket + row + 2] - above
        if found + candidates > len(pairs):
            pairs.extend([int2(0)] * (found + candidates))
        room = unchecked(pairs)
        for step in range(candidates):
            at = place + 1 + step if step < beside else above + step - beside
            other = filed[at if at < count else at - count]
            # Writing each candidate, and keeping only the near ones, spares a branch.
            room[found] = int2(least(index, other.entry), greatest(index, other.entry))
            found += int(is_within(low, high, other.low, other.high, r))
    del pairs[found:]
    return pairs


def in_order(pairs: list[int2], entries: list[Entry]) -> list[tuple[int, int]]:
    """Sort pairs of indexes by the first and then the second, and give their ids."""
    first_list, second_list = [int32(0)] * len(entries), [int32(0)] * len(entries)
    for pair in pairs:
        first_list[pair.x] += 1
        second_list[pair.y] += 1
    _accumulate(first_list)
    _accumulate(second_list)
    firsts, seconds = unchecked(first_list), unchecked(second_list)
    by_second = unchecked([int2(0)] * len(pairs))
    for pair in pairs:
        seconds[pair.y] -= 1
        by_second[seconds[pair.y]] = pair
    result = [(0, 0)] * len(pairs)
    ids = unchecked(result)
    for place in range(len(pairs) - 1, -1, -1):
        first, second = by_second[place]
        firsts[first] -= 1
        ids[firsts[first]] = (first, entries[second].id)
    for place in range(len(pairs)):  # Each side's ids are fetched while that side is in order.
        ids[place] = (entries[ids[place][0]].id, ids[place][1])
    return result
