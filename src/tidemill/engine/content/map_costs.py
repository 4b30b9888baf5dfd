"""A map as a grid of path costs.

This also runs in CPython, at a game's top level, where it takes no step of Python for each cell.
"""

from array import array
from dataclasses import dataclass
from functools import cache
from math import ceil, floor
from typing import Any

from tidemill.engine.content.map_layout import MapLayout
from tidemill.engine.content.map_obstacles import NEAR, bounds_of, wall_layers
from tidemill.engine.content.map_scenery import Obstacle, Scenery, SceneryLayer
from tidemill.engine.content.packed import PackedList
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.reflect import is_compiled
from tidemill.engine.draw.api.sprite_calls import TILE_BITS
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.precision import Single
from tidemill.engine.math.vectors import float2

UNPRICED = -1.0


def costs_of(scenery: Scenery, wanted: list[str] | None) -> Grid2[float32]:
    """Return each cell's topmost `cost`, or 1, or 0 if it is blocked."""
    layout, tiles = scenery.layout, scenery.obstacles
    costs: Grid2[float32] = Grid2(layout.cells.x, layout.cells.y)
    costs[0, 0] = 1.0  # A grid has no room for its cells until the first write.
    _fill(costs, 0, costs.width * costs.height, 1, 1.0)
    priced = {tile: each.cost for tile, each in tiles.items() if each.cost >= 0.0}
    for layer in scenery.layers:
        _price_tiles(costs, layer, priced, UNPRICED)
        for obstacle in layer.obstacles:
            if obstacle.cost >= 0.0:
                _cover(costs, layout, obstacle, obstacle.cost)
    solid = {tile: float32(0.0) for tile, each in tiles.items() if each.is_solid}
    for layer, is_all in wall_layers(scenery, wanted):
        _price_tiles(costs, layer, solid, 0.0 if is_all else UNPRICED)
        for obstacle in layer.obstacles:
            if is_all or obstacle.is_solid:
                _cover(costs, layout, obstacle, 0.0)
    if not is_compiled():
        _pack(costs)
    return costs


@cache
@mark(host=True)
def _shared(cost: float) -> Single:
    """Make each cost once, since reading one cell in CPython unpacks them all."""
    return Single(cost)


@mark(host=True)
def _pack(costs: Any) -> None:
    costs.cells = PackedList.from_rows(array("f", costs.cells).tobytes(), "f", _shared)


def _fill(costs: Grid2[float32], start: int, stop: int, step: int, cost: float32) -> None:
    """Set a range of a grid's cells, which are counted in row order."""
    if is_compiled():
        for index in range(start, stop, step):
            costs.cells[index] = cost
    else:
        cells: Any = costs.cells
        cells[start:stop:step] = [cost] * len(range(start, stop, step))


@inline
def _price(number: int, prices: dict[int, float32], other: float32) -> float32:
    return prices.get(number & TILE_BITS, other) if number else UNPRICED


def _price_tiles(
    costs: Grid2[float32], layer: SceneryLayer, prices: dict[int, float32], other: float32
) -> None:
    """Give each cell the price of a layer's tile there, or `other` if the tile has none."""
    cells = layer.cells
    if cells is None or (not prices and other == UNPRICED):
        return
    if not is_compiled():
        _price_in_bulk(costs, cells.cells, prices, other)
        return
    for index in range(cells.cells.used):
        price = _price(cells.cells[index], prices, other)
        if price != UNPRICED:
            costs.cells[index] = price


@mark(host=True)
def _price_in_bulk(costs: Any, numbers: Any, prices: dict[int, float32], other: float32) -> None:
    if isinstance(numbers, PackedList) and numbers.is_packed:
        numbers = memoryview(numbers.rows).cast("q")
    found = ((number, _price(number, prices, other)) for number in set(numbers))
    if table := {number: price for number, price in found if price != UNPRICED}:
        costs.cells = list(map(table.get, numbers, costs.cells))


@dataclass(frozen=True)
class _Slab:
    """The points whose dot product with `(x, y)` is from `low` to `high`."""

    x: float
    y: float
    low: float
    high: float


def _slabs(piece: list[float2], outline: list[float2]) -> list[_Slab]:
    """Return the slabs that a cell's corner is in if it overlaps a piece by more than a touch.

    Two convex shapes overlap unless they are apart across an edge of one of them.
    """
    slabs: list[_Slab] = []
    for shape in (piece, outline):
        for index in range(len(shape)):
            edge = shape[index] - shape[index - 1]
            x, y = -float(edge.y), float(edge.x)
            own = [x * float(point.x) + y * float(point.y) for point in piece]
            cell = [x * float(point.x) + y * float(point.y) for point in outline]
            slack = (abs(x) + abs(y)) * NEAR
            slabs.append(_Slab(x, y, min(own) - max(cell) + slack, max(own) - min(cell) - slack))
    return slabs


def _steps_within(slabs: list[_Slab], start: float2, stride: float2, count: int) -> tuple[int, int]:
    """Return the range of those of `count` points along a line that are in every slab."""
    x, y, across, down = float(start.x), float(start.y), float(stride.x), float(stride.y)
    first, last = float(0), float(count - 1)
    for slab in slabs:
        at, rate = slab.x * x + slab.y * y, slab.x * across + slab.y * down
        if rate != 0.0:
            entering, leaving = (slab.low - at) / rate, (slab.high - at) / rate
            first = max(first, entering if rate > 0.0 else leaving)
            last = min(last, leaving if rate > 0.0 else entering)
        elif not slab.low <= at <= slab.high:
            return 0, 0
    return (ceil(first), floor(last) + 1) if first <= last else (0, 0)


def _cover(costs: Grid2[float32], layout: MapLayout, obstacle: Obstacle, cost: float32) -> None:
    """Set the cost of each cell that an object overlaps."""
    outline, width = layout.outline(), costs.width
    # A row is taken as every other cell, twice, since its columns may be staggered.
    stride = layout.corner(2, 0) - layout.corner(0, 0)
    for piece in obstacle.pieces:
        slabs = _slabs(piece, outline)
        low, high = bounds_of([float2(layout.cell_at(point)) for point in piece])
        for y in range(max(int(low.y) - 1, 0), min(int(high.y) + 2, costs.height)):
            for x in range(2):
                first, end = _steps_within(slabs, layout.corner(x, y), stride, (width - x + 1) // 2)
                _fill(costs, y * width + x + first * 2, y * width + x + end * 2, 2, cost)
