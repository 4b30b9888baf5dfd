"""Finding what is near a place, among many things that move."""

from typing import NamedTuple, TypeVar

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.kit.spatial.broad_phase import Entry, extent, in_order, is_within, small_pairs
from tidemill.engine.math.functions import clamp, floor
from tidemill.engine.math.precision import rounded, single
from tidemill.engine.math.vectors import float2, int2

Place = TypeVar("Place", Box, float2)

MOST_CELLS = 64  # A box that covers more is kept aside, and tested by every query.
FURTHEST_CELL = 1e9


class _Link(NamedTuple):
    """One entry's presence in one cell. Each bucket is a chain of these, newest first."""

    cell: int2
    entry: int32
    next: int32


class SpatialHash:
    """Boxes and points filed by the square cells that they cover.

    Clear it and insert everything again each tick. A cell about as wide as the usual search
    radius is fastest. Queries change nothing, count touching as near, and give each id once, in
    the order of insertion.
    """

    @rounded
    def __init__(self, cell: float32 = 1.0) -> None:
        if not cell > 0.0:
            raise ValueError(f"a SpatialHash needs a cell size above 0, not {cell}")
        self.cell: float32 = cell
        self._entries: list[Entry] = []
        self._links: list[_Link] = []
        self._heads: list[int32] = [int32(-1)] * 16
        self._large: list[int32] = []

    def __len__(self) -> int:
        return len(self._entries)

    @inline
    @mark(changes=True)
    def clear(self) -> None:
        """Forget everything."""
        self._entries.clear()
        self._links.clear()
        self._large.clear()
        for bucket in range(len(self._heads)):
            self._heads[bucket] = -1

    @inline
    @mark(changes=True)
    def insert(self, id: int, box: Place) -> None:
        """Add a box or a point. One that holds NaN is left out."""
        low, high = (box.low, box.high) if isinstance(box, Box) else (box, box)
        if low.x <= high.x and low.y <= high.y:
            self._entries.append(Entry(low, high, id))
            self._file(len(self._entries) - 1, low, high)

    @rounded
    def near(self, p: float2, r: float32) -> list[int]:
        """Return the ids within `r` of a point."""
        return self._ids_within(p, p, r)

    def in_box(self, box: Box) -> list[int]:
        """Return the ids that touch a box."""
        return self._ids_within(box.low, box.high, single(0.0))

    @rounded
    def pairs(self, r: float32 = 0.0) -> list[tuple[int, int]]:
        """Return each two ids that are within `r` of one another, the earlier one first."""
        if not r >= 0.0:
            return []
        entries, found = self._entries, [0]
        pairs = small_pairs(entries, self.cell, r)
        for index in range(len(entries)):
            if not extent(entries[index]) <= self.cell:
                found.clear()
                self._search(entries[index].low, entries[index].high, r, found)
                for other in found:
                    if other > index or extent(entries[other]) <= self.cell:
                        pairs.append(int2(least(index, other), greatest(index, other)))
        return in_order(pairs, entries)

    @inline
    def _cell_of(self, p: float2) -> int2:
        return int2(floor(clamp(p / self.cell, -FURTHEST_CELL, FURTHEST_CELL)))

    @inline
    def _bucket(self, x: int, y: int) -> int:
        """Scatter the rows, but keep neighbours in a row side by side in memory."""
        return x + (y * 0x9E3779B1 >> 11) & len(self._heads) - 1

    def _file(self, index: int, low: float2, high: float2) -> None:
        first, last = self._cell_of(low), self._cell_of(high)
        if (last.x - first.x + 1) * (last.y - first.y + 1) > MOST_CELLS:
            self._large.append(index)
            return
        for y in range(first.y, last.y + 1):
            for x in range(first.x, last.x + 1):
                bucket = self._bucket(x, y)
                self._links.append(_Link(int2(x, y), index, self._heads[bucket]))
                self._heads[bucket] = len(self._links) - 1
        if len(self._links) > len(self._heads):
            self._grow()

    @cold
    def _grow(self) -> None:
        self._heads = [int32(-1)] * (len(self._heads) * 2)
        for index in range(len(self._links)):
            cell, entry, _ = self._links[index]
            bucket = self._bucket(cell.x, cell.y)
            self._links[index] = _Link(cell, entry, self._heads[bucket])
            self._heads[bucket] = index

    def _ids_within(self, low: float2, high: float2, r: float32) -> list[int]:
        found: list[int] = []
        self._search(low, high, r, found)
        for place in range(len(found)):
            found[place] = self._entries[found[place]].id
        return found

    @inline
    def _is_within(self, index: int, low: float2, high: float2, r: float32) -> bool:
        entry = self._entries[index]
        return is_within(low, high, entry.low, entry.high, r)

    def _search(self, low: float2, high: float2, r: float32, found: list[int]) -> None:
        """List in order the entries that are within `r` of a box."""
        if not (r >= 0.0 and low.x <= high.x and low.y <= high.y):
            return
        first, last = self._cell_of(low - r * 1.000001), self._cell_of(high + r * 1.000001)
        if (last.x - first.x + 1) * (last.y - first.y + 1) > len(self._entries):
            found.extend(
                index for index in range(len(self._entries)) if self._is_within(index, low, high, r)
            )
            return
        for y in range(first.y, last.y + 1):
            for x in range(first.x, last.x + 1):
                at = self._heads[self._bucket(x, y)]
                while at >= 0:
                    cell, index, at = self._links[at]
                    if cell == int2(x, y) and self._is_within(index, low, high, r):
                        # Of the cells that the entry shares with the query, one reports it.
                        home = self._cell_of(self._entries[index].low)
                        if x == greatest(home.x, first.x) and y == greatest(home.y, first.y):
                            found.append(index)
        for index in self._large:
            if self._is_within(index, low, high, r):
                found.append(index)
        found.sort()
