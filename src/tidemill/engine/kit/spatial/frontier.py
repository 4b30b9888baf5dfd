"""A queue of cells by cost, for searches in which the least cost never falls."""

from collections.abc import Iterator
from typing import NamedTuple

from tidemill.engine.core.primitives.instructions import leading_zeros, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.math.vectors import int2


class Waiting(NamedTuple):
    """A cell and its place in the order."""

    key: int
    cell: int2


class Frontier:
    """A radix heap. A key is filed by the highest bit in which it differs from the last one out.

    Equal keys come out newest first, so a search runs along a tie instead of widening it.
    """

    def __init__(self) -> None:
        self.buckets: list[list[Waiting]] = [[] for _ in range(64)]
        self.last: int = 0

    @inline
    def push(self, key: int, cell: int2) -> None:
        """Add a cell, whose key must be no less than the last one out."""
        self.buckets[64 - leading_zeros(key ^ self.last)].append(Waiting(key, cell))

    @inline
    def has_more(self) -> bool:
        """Say whether `pop` may be called."""
        return len(self.buckets[0]) > 0 or self._advance()

    @inline
    def pop(self) -> Waiting:
        """Remove a cell with the least key."""
        return self.buckets[0].pop()

    def pop_ties(self, most: int) -> Iterator[Waiting]:
        """Remove up to `most` cells with the least key."""
        ties = self.buckets[0]
        for _ in range(least(most, len(ties))):
            yield ties.pop()

    def _advance(self) -> bool:
        for bucket in self.buckets:
            if len(bucket) > 0:
                lowest = bucket[0].key
                for item in bucket:
                    lowest = least(lowest, item.key)
                self.last = lowest
                for item in bucket:
                    self.push(item.key, item.cell)
                bucket.clear()
                return True
        return False
