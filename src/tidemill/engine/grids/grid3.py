"""`Grid3`: plain values by position in space, for voxels and stacked levels."""

from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.grids.chunks import REACH, reachable
from tidemill.engine.grids.grid2 import is_zero, require_plain, zero_cell
from tidemill.engine.math.vectors import int3

T = TypeVar("T")
Corner = tuple[int, int, int]  # Of a chunk, as z, y and x, so that corners sort in row order.
SIDE = 16


@inline
def _corner(x: int, y: int, z: int) -> Corner:
    return z & -SIDE, y & -SIDE, x & -SIDE


@inline
def _is_along(coordinate: int, size: int) -> bool:
    return size == 0 or 0 <= coordinate < size


def _across_chunk(start: int, size: int) -> range:
    return range(start, least(start + SIDE, size if size else REACH))


@mark(axes=3)
class Grid3(Generic[T]):
    """A `Grid2` with a third axis, indexed as `grid[x, y, z]` or `grid[at]`."""

    width: int32
    height: int32
    depth: int32
    cells: list[T]  # Empty until the first write. In row order when every axis is sized.
    starts: dict[Corner, int]  # With an open axis, where each chunk's cells are.

    def __init__(self, width: int = 0, height: int = 0, depth: int = 0) -> None:
        require_plain(T)  # type: ignore[misc]
        self.width = least(greatest(width, 0), REACH - 1)
        self.height = least(greatest(height, 0), REACH - 1)
        self.depth = least(greatest(depth, 0), REACH - 1)
        self.clear()

    @property
    @inline
    def size(self) -> int3:
        """The width, height and depth, with 0 for an open axis."""
        return int3(self.width, self.height, self.depth)

    @inline
    def contains(self, at: Iterable[int]) -> bool:
        """Say whether a position is inside the grid."""
        x, y, z = at
        inside = _is_along(x, self.width) and _is_along(y, self.height) and _is_along(z, self.depth)
        return inside and reachable(x, y) and reachable(z, 0)

    @inline
    def __getitem__(self, at: Iterable[int]) -> T:
        x, y, z = at
        index = self._find(x, y, z)
        return self.cells[index] if 0 <= index < len(self.cells) else zero_cell(T)  # type: ignore[misc]

    @inline
    def __setitem__(self, at: Iterable[int], value: T) -> None:
        x, y, z = at
        index = self._find(x, y, z)
        if 0 <= index < len(self.cells):
            self.cells[index] = value
        elif self.contains((x, y, z)) and not is_zero(value):
            self._make_room(x, y, z)
            self.cells[self._find(x, y, z)] = value

    def __iter__(self) -> Iterator[int3]:
        """Go row by row and layer by layer. Along an open axis, visit each 16-cube that was set."""
        for z, y, columns in self._rows():
            for x in columns:
                yield int3(x, y, z)

    def clear(self) -> None:
        """Make every cell zero, and keep the size."""
        self.cells, self.starts = [], {}

    def copy(self) -> "Grid3[T]":
        """Return a grid of its own with the same cells."""
        twin: Grid3[T] = Grid3(self.width, self.height, self.depth)
        twin.cells, twin.starts = self.cells.copy(), self.starts.copy()
        return twin

    @inline
    def _is_sized(self) -> bool:
        return self.width > 0 and self.height > 0 and self.depth > 0

    @inline
    def _find(self, x: int, y: int, z: int) -> int:
        """Return where a cell is or would be, or else -1."""
        if 0 <= x < self.width and 0 <= y < self.height and 0 <= z < self.depth:
            return (z * self.height + y) * self.width + x
        return self._find_in_chunk(x, y, z) if self.starts else -1

    def _find_in_chunk(self, x: int, y: int, z: int) -> int:
        start = self.starts.get(_corner(x, y, z), -1) if self.contains((x, y, z)) else -1
        return -1 if start < 0 else start + (z % SIDE * SIDE + y % SIDE) * SIDE + x % SIDE

    @cold
    def _make_room(self, x: int, y: int, z: int) -> None:
        zeros: list[T] = [zero_cell(T)]  # type: ignore[misc]
        if self._is_sized():
            self.cells = zeros * (least(self.width * self.height, REACH) * self.depth)
        else:
            self.starts[_corner(x, y, z)] = len(self.cells)
            self.cells += zeros * SIDE**3

    def _rows(self) -> list[tuple[int, int, range]]:
        """List the stretches to visit, each as its z, its y and its columns."""
        if self._is_sized():
            across = range(self.width)
            return [(z, y, across) for z in range(self.depth) for y in range(self.height)]
        starts = [
            (z, y, left)
            for near, top, left in self.starts
            for z in _across_chunk(near, self.depth)
            for y in _across_chunk(top, self.height)
        ]
        return [(z, y, _across_chunk(left, self.width)) for z, y, left in sorted(starts)]
