"""Rays through grids, for line of sight."""

from math import inf
from typing import NamedTuple, TypeVar

from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.grids.grid2 import Grid2, is_zero
from tidemill.engine.kit.numeric.solvers import is_finite
from tidemill.engine.math.functions import (
    clamp,
    cmax,
    csum,
    floor,
    length_sq,
    maximum,
    normalize,
    sign,
)
from tidemill.engine.math.precision import rounded, single, wide
from tidemill.engine.math.vectors import double2, float2, int2

T = TypeVar("T")

MOST_STEPS = 1 << 20


class CellHit(NamedTuple):
    """The cell that stops a ray, and the face by which it enters. From inside there is no face."""

    cell: int2
    distance: float32
    normal: float2


def _span(origin: double, heading: double, size: int) -> tuple[double, double]:
    """Return between which distances a ray is within one axis of a grid."""
    if size == 0 or (heading == 0.0 and 0.0 <= origin < size):
        return wide(-inf), wide(inf)
    if heading == 0.0:
        return wide(inf), wide(-inf)
    near, far = -origin / heading, (size - origin) / heading
    return (near, far) if heading > 0.0 else (far, near)


def _to_edge(cell: int, origin: double, heading: double) -> double:
    return (cell + int(heading > 0.0) - origin) / heading if heading != 0.0 else wide(inf)


@rounded
def grid_ray(
    grid: Grid2[T], origin: float2, direction: float2, reach: float32 = inf
) -> CellHit | None:
    """Return the first cell that is not zero along a ray. Cell (x, y) spans x to x + 1.

    A ray cannot slip between two cells that meet at a corner. It looks at up to 2^20 cells.
    """
    start, heading = double2(origin), normalize(double2(direction))
    if not (length_sq(heading) > 0.0 and is_finite(csum(start))):
        return None
    across, along = _span(start.x, heading.x, grid.width), _span(start.y, heading.y, grid.height)
    # Start a cell short of the grid, so that the first step finds the face.
    distance = maximum(cmax(double2(across[0], along[0])) - 1.0, 0.0)
    limit = clamp(wide(reach), -1.0, across[1] if across[1] < along[1] else along[1])
    cell, step = int2(floor(start + heading * distance)), int2(sign(heading))
    normal = float2(0.0)
    for _ in range(MOST_STEPS):
        if not distance <= limit:
            break
        if not is_zero(grid[cell]):
            return CellHit(cell, single(distance), normal)
        to_x, to_y = _to_edge(cell.x, start.x, heading.x), _to_edge(cell.y, start.y, heading.y)
        move = int2(step.x, 0) if to_x <= to_y else int2(0, step.y)
        cell, distance, normal = cell + move, to_x if to_x <= to_y else to_y, float2(-move)
    return None
