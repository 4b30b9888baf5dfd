"""Steps between the cells of a grid of costs: which can be taken, and at what price.

A step costs what the cell that it enters does, times root 2 if it is diagonal. A cost of 0 or
less blocks, one below 1 counts as 1, and a diagonal step may not cut a blocked cell's corner.
Costs add up as integers, so equal routes tie exactly.
"""

from collections.abc import Iterator
from typing import TypeVar

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, trailing_zeros
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.precision import single, truncate, wide
from tidemill.engine.math.vectors import int2

Cost = TypeVar("Cost", bound=float)

STRAIGHT, DIAGONAL = 5741, 8119  # Their ratio is root 2, to eight digits.
DEAREST = 1 << 20

# A step is an index into these, and a set of steps has a bit for each. The first four are straight.
STEPS = ((0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))
PACKED_STEPS = sum(dx + 1 + 4 * (dy + 1) << 4 * step for step, (dx, dy) in enumerate(STEPS))


@inline
def offset_of(step: int) -> int2:
    packed = PACKED_STEPS >> 4 * step
    return int2(packed & 3, packed >> 2 & 3) - 1


@inline
def price_of(step: int, cost: Cost) -> int:
    unit = STRAIGHT if step < 4 else DIAGONAL
    if isinstance(cost, float):
        return truncate(least(greatest(wide(cost), wide(1.0)), wide(DEAREST)) * unit)
    return least(int(cost), DEAREST) * unit


@inline
def least_price(a: int2, b: int2, diagonal: bool) -> int:
    """Return the price of a route between two cells with nothing in the way."""
    dx, dy = magnitude(a.x - b.x), magnitude(a.y - b.y)
    saving = (2 * STRAIGHT - DIAGONAL) * int(diagonal) * least(dx, dy)
    return STRAIGHT * (dx + dy) - saving


@inline
def in_cells(price: int) -> float32:
    return single(wide(price) / STRAIGHT)


@inline
def without_cut_corners(steps: int, diagonal: bool) -> int:
    """Return which can be taken of the steps that lead to open cells."""
    columns = (steps >> 1 & 3) * 0b0101
    rows = (steps & 1) * 0b0011 | (steps >> 3 & 1) * 0b1100
    return steps & ((columns & rows) * int(diagonal) << 4 | 0b1111)


def open_steps(costs: Grid2[Cost], cell: int2, diagonal: bool) -> int:
    """Return the set of steps that can be taken from a cell."""
    steps = 0
    for step in unroll(range(8)):
        steps |= int(costs[cell + offset_of(step)] > 0) << step
    return without_cut_corners(steps, diagonal) if costs[cell] > 0 else 0


def each_step(steps: int, cell: int2) -> Iterator[tuple[int, int2]]:
    """Yield each of a set of steps, and where it leads."""
    while steps:
        step = trailing_zeros(steps) & 7
        steps &= steps - 1
        yield step, cell + offset_of(step)
