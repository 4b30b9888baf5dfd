"""The members of Tide's grids, and where the steps of a `parallel` loop start."""

from collections.abc import Iterator
from typing import Any

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.reflect import unroll


class GridMembers:
    @staticmethod
    @inline
    @mark(getter=True)
    def size(grid: Any) -> Any:
        return grid.size

    @staticmethod
    @mark(changes=True)
    def clear(grid: Any) -> None:
        grid.clear()


def grid_blocks(grid: Any, size: int, offset: Any) -> Iterator[Any]:
    """Give the corner of each block that lies wholly inside a grid."""
    for at in grid:
        aligned = True
        for axis in unroll(range(len(at))):
            aligned &= (at[axis] - offset[axis]) % size == 0
        if aligned and grid.contains(at + (size - 1)):
            yield at


def list_blocks(items: Any, size: int, offset: int) -> Iterator[int]:
    """Give the first index of each block that lies wholly inside a list."""
    for index in range(offset % size, len(items) - size + 1, size):  # noqa: UP028
        yield index
