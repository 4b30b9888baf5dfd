"""`Grid2`: plain values by position, for tile maps, heat maps and pictures."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar, cast

from tidemill.engine.core.memory.cells import Array, new_array
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import copy_bytes, fill_bytes, size_of, zeroed
from tidemill.engine.core.primitives.reflect import (
    Kind,
    holds_cells,
    is_compiled,
    kind_of,
    parts,
    refuse,
    type_name,
    unroll,
)
from tidemill.engine.grids.chunks import AREA, REACH, Chunks, reachable, runs
from tidemill.engine.math.vectors import int2

T = TypeVar("T")


def is_zero(value: Any) -> bool:
    """Say whether a plain value is what an unset cell holds."""
    if not is_compiled():
        return bool(value == 0)
    if kind_of(value) == Kind.STRUCT or kind_of(value) == Kind.TUPLE:
        for part in unroll(parts(value)):
            if not is_zero(part):
                return False
        return True
    if kind_of(value) == Kind.FIXED:
        return all(is_zero(value[index]) for index in range(len(value)))
    if kind_of(value) == Kind.UNION:
        return value is None
    return bool(value == zeroed(type(value)))


@inline
def require_plain(kind: Any) -> None:
    if is_compiled() and holds_cells(kind):
        refuse(
            "a grid's cells are plain values, and `",
            type_name(kind),
            "` holds text or an object\nkeep those in a list, and their indexes in the grid",
        )


@inline
def zero_cell(kind: type[T]) -> T:
    return zeroed(kind) if is_compiled() else cast(T, 0)


@mark(axes=2)
class Grid2(Generic[T]):
    """Cells by position, as `grid[x, y]` or `grid[at]`. Iterating gives the positions.

    An unset cell, or one outside the grid, reads as zero, and a write outside does nothing.
    An axis of size 0 is open: it takes any 32-bit coordinate, negative ones too.
    """

    width: int32
    height: int32
    cells: Array[T]  # Empty until the first write. In row order when both axes are sized.
    chunks: Chunks | None  # Only with an open axis, from the first write.

    def __init__(self, width: int = 0, height: int = 0) -> None:
        require_plain(T)  # type: ignore[misc]
        self.width = least(greatest(width, 0), REACH - 1)
        self.height = least(greatest(height, 0), REACH - 1)
        self.clear()

    @staticmethod
    def from_rows(rows: Sequence[Sequence[T]]) -> "Grid2[T]":
        """Make a sized grid whose cell (x, y) is `rows[y][x]`. Short rows end in zeros."""
        width = 0
        for row in rows:
            width = greatest(width, len(row))
        grid: Grid2[T] = Grid2(width, len(rows))
        for y in range(len(rows)):
            for x in range(len(rows[y])):
                grid[x, y] = rows[y][x]
        return grid

    @property
    @inline
    def size(self) -> int2:
        """The width and height, with 0 for an open axis."""
        return int2(self.width, self.height)

    @inline
    def contains(self, at: Iterable[int]) -> bool:
        """Say whether a position is inside the grid."""
        x, y = at
        across = self.width == 0 or 0 <= x < self.width
        return across and (self.height == 0 or 0 <= y < self.height) and reachable(x, y)

    @inline
    def __getitem__(self, at: Iterable[int]) -> T:
        x, y = at
        index = self._find(x, y)
        if 0 <= index < self._stored():
            return self.cells[index]
        return zero_cell(T)  # type: ignore[misc, no-any-return]

    @inline
    def __setitem__(self, at: Iterable[int], value: T) -> None:
        x, y = at
        index = self._find(x, y)
        if 0 <= index < self._stored():
            self.cells[index] = value
        elif self.contains((x, y)):
            self._set_first(x, y, value)

    def __iter__(self) -> Iterator[int2]:
        """Go row by row. Along an open axis, visit each 64 by 64 chunk that was ever set."""
        for y, start, stop in runs(self.width, self.height, self.chunks):
            for x in range(start, stop):
                yield int2(x, y)

    def clear(self) -> None:
        """Make every cell zero, and keep the size."""
        self.cells = new_array(T, 0) if is_compiled() else cast(Array[T], [])  # type: ignore[misc]
        self.chunks = None

    def copy(self) -> "Grid2[T]":
        """Return a grid of its own with the same cells."""
        twin: Grid2[T] = Grid2(self.width, self.height)
        twin.cells = self.cells
        twin._reallocate(self._stored())
        twin.chunks = None if self.chunks is None else self.chunks.copy()
        return twin

    @inline
    def _stored(self) -> int:
        return self.cells.used if is_compiled() else len(self.cells)  # type: ignore[arg-type]

    @inline
    def _find(self, x: int, y: int) -> int:
        """Return where a cell is or would be. Callers check it against what is stored."""
        if 0 <= x < self.width and 0 <= y < self.height:
            return y * self.width + x
        chunks = self.chunks
        return chunks.find(x, y) if chunks is not None and self.contains((x, y)) else -1

    @cold
    def _set_first(self, x: int, y: int, value: T) -> None:
        """Set a cell that has no room yet."""
        if self.width > 0 and self.height > 0:
            self._reallocate(self.width * self.height)
            self.cells[y * self.width + x] = value
        elif not is_zero(value):
            chunks = self.chunks
            if chunks is None:
                chunks = self.chunks = Chunks()
            index = chunks.make(x, y)
            if index >= self._stored():
                self._reallocate(greatest(index - index % AREA + AREA, self._stored() * 2))
            self.cells[index] = value

    def _reallocate(self, count: int) -> None:
        """Move the cells to a new array of `count`, cut or padded with zeros."""
        kept = least(self._stored(), count)
        if not is_compiled():
            self.cells = cast(Array[T], cast(list[Any], self.cells)[:kept] + [0] * (count - kept))
            return
        cells, size = new_array(T, count), size_of(T)  # type: ignore[misc]
        cells.used = count
        copy_bytes(cells.items(), self.cells.items(), kept * size)
        fill_bytes((cells.items() + kept).cast(uint8), 0, (count - kept) * size)
        self.cells = cells
