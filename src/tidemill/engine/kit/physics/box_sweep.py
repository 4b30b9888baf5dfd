"""One straight move of a box through a level.

Each obstacle is grown by the box, which leaves a point and a few faces. A move stops a thin skin
short of a face, so a resting body touches nothing and cannot snag on the seams between tiles.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.kit.geometry.lines import Ray, RayHit
from tidemill.engine.kit.numeric.solvers import is_finite
from tidemill.engine.kit.physics.level import ZERO, Level, Tile, TileGrid
from tidemill.engine.math.functions import cmax, cmin, csum, dot, fabs, maximum, minimum, normalize
from tidemill.engine.math.precision import rounded, rounded_fields, single
from tidemill.engine.math.vectors import float2, float3, int2

UP = float2(0, 1)
MOST_CELLS = 1e6  # The longest move across an open grid.
NO_SOLID = -1
WIDEST_REACH = 512.0  # In cells. It bounds the work for a box of any size.
NO_CELL = int2(-(2**31), -(2**31))

# For each solid, further faces: a normal, and its distance from the centre of the solid's box.
Cuts = list[list[float3]]


@struct
@rounded_fields
@dataclass
class Mover:
    """A box, and what it collides with."""

    center: float2
    half: float2
    up: float2
    mask: int
    drop: bool  # Through one-way floors.
    cuts: Cuts | None = None

    @property
    @inline
    def skin(self) -> float32:
        """The gap that it keeps: too small to see, but wider than a float's rounding there."""
        return maximum(cmin(self.half) * 0.002, (cmax(fabs(self.center)) + 1.0) * 1e-6)


@struct
@rounded_fields
@dataclass
class Crossing:
    """How a move passes through an obstacle, in fractions of the move."""

    entry: float32  # Infinite for a miss, and minus infinity from inside.
    leaving: float32
    stop: float32  # A skin short of `entry`.
    normal: float2
    solid: int


MISS = Crossing(inf, inf, 1.0, ZERO, NO_SOLID)


def faces(mover: Mover, box: Box, shape: Tile, solid: int) -> Iterator[tuple[float2, float32]]:
    """Yield each face's normal, and how far the mover is in front of it."""
    offset, reach = mover.center - box.center, mover.half + box.size * 0.5
    cuts = mover.cuts
    if solid != NO_SOLID and cuts is not None:
        for cut in cuts[solid]:
            yield cut.xy, dot(offset, cut.xy) - cut.z - dot(mover.half, fabs(cut.xy))
    if shape >= Tile.SLOPE_UP:
        rising = shape == Tile.SLOPE_UP or shape == Tile.CEILING_UP
        normal = normalize(float2(-box.size.y if rising else box.size.y, box.size.x))
        normal = normal if shape <= Tile.SLOPE_DOWN else -normal
        yield normal, dot(offset, normal) - dot(mover.half, fabs(normal))
    yield float2(0.0, 1.0), offset.y - reach.y
    yield float2(0.0, -1.0), -offset.y - reach.y
    yield float2(1.0, 0.0), offset.x - reach.x
    yield float2(-1.0, 0.0), -offset.x - reach.x


def crossing(
    mover: Mover, delta: float2, box: Box, shape: Tile, skin: float32, solid: int = NO_SOLID
) -> Crossing:
    """Clip a move against one obstacle."""
    found = Crossing(-inf, inf, 0.0, ZERO, NO_SOLID)
    for normal, gap in faces(mover, box, shape, solid):
        closing = -dot(delta, normal)
        if gap >= -skin * 0.5:  # Rounding must not take a body through a face that it touches.
            gap = maximum(gap, 0.0)
            if closing <= 0.0 or gap - closing >= skin * 0.5:
                return MISS
            if gap / closing > found.entry:
                found.entry, found.normal = gap / closing, normal
                found.stop = maximum((gap - skin) / closing, 0.0)
        elif closing < 0.0:
            found.leaving = minimum(found.leaving, gap / closing)
    return found if found.entry < found.leaving else MISS


@inline
def _blocks(mover: Mover, found: Crossing, shape: Tile) -> bool:
    """Say whether a crossing stops the mover. What it starts inside does not."""
    if shape == Tile.ONE_WAY:
        return not mover.drop and dot(found.normal, mover.up) > 0.7
    return found.entry >= 0.0 and shape != Tile.EMPTY


def tiles_along(tiles: TileGrid, mover: Mover, delta: float2) -> Iterator[tuple[int2, Tile]]:
    """Yield the filled cells near a move. They number no more than its length allows."""
    cells = tiles.cells
    reach = minimum(mover.half + mover.skin * 2.0, tiles.cell_size * WIDEST_REACH)
    first = tiles.cell_at(mover.center + minimum(delta, 0.0) - reach)
    last = tiles.cell_at(mover.center + maximum(delta, 0.0) + reach)
    if cells.width > 0:
        first.x, last.x = greatest(first.x, 0), least(last.x, cells.width - 1)
    if cells.height > 0:
        first.y, last.y = greatest(first.y, 0), least(last.y, cells.height - 1)
    is_long = fabs(delta.x) > tiles.cell_size * 2.0
    for x in range(first.x, last.x + 1) if tiles.layer & mover.mask else range(0):
        bottom, top = first.y, last.y
        if is_long:
            slope, middle = delta.y / delta.x, tiles.box_of(int2(x, 0)).center.x
            height = mover.center.y + (middle - mover.center.x) * slope
            spread = fabs(slope) * (reach.x + tiles.cell_size) + reach.y
            bottom = greatest(bottom, tiles.cell_at(float2(0.0, height - spread)).y)
            top = least(top, tiles.cell_at(float2(0.0, height + spread)).y)
        for y in range(bottom, top + 1):
            if cells[x, y] != Tile.EMPTY:
                yield int2(x, y), cells[x, y]


def trace(mover: Mover, delta: float2, seconds: float32, level: Level) -> Crossing:
    """Return what first blocks a move that takes the last `seconds` of the tick."""
    first, skin = MISS, mover.skin
    for cell, shape in tiles_along(level.tiles, mover, delta):
        found = crossing(mover, delta, level.tiles.box_of(cell), shape, skin)
        if found.entry < first.entry and _blocks(mover, found, shape):
            first = found
    for index in range(len(level.solids)):
        solid = level.solids[index]
        if not solid.trigger and solid.layer & mover.mask:
            travel = solid.velocity * seconds
            box = Box(solid.box.center - travel, solid.box.size)
            found = crossing(mover, delta - travel, box, solid.shape, skin, index)
            # A solid that is flush with the tiles wins, so that its surface counts.
            is_flush = found.normal == first.normal and first.solid == NO_SOLID
            margin = skin / fabs(dot(delta, found.normal)) if is_flush and travel == ZERO else 0.0
            if found.entry < first.entry + margin and _blocks(mover, found, solid.shape):
                first = found
                first.solid = index
    return first


def depth_in(mover: Mover, box: Box, shape: Tile, solid: int = NO_SOLID) -> float32:
    """Return how deep the mover is in an obstacle. It is 0 or less outside."""
    nearest = -inf
    for _, gap in faces(mover, box, shape, solid):
        nearest = maximum(nearest, gap)
    return -nearest


def _way_out(
    mover: Mover, box: Box, shape: Tile, tiles: TileGrid, cell: int2, solid: int = NO_SOLID
) -> float2 | None:
    """Return the shortest push out of an obstacle, or zero if every face is against a tile."""
    if shape == Tile.EMPTY or shape == Tile.ONE_WAY or not depth_in(mover, box, shape, solid) > 0.0:
        return None
    push, nearest = ZERO, -inf
    for normal, gap in faces(mover, box, shape, solid):
        is_hidden = cell != NO_CELL and tiles.cells[cell + int2(normal)] == Tile.SOLID
        if gap > nearest and not is_hidden:
            push, nearest = normal * (mover.skin - gap), gap
    return push


def escape(mover: Mover, seconds: float32, level: Level) -> float2 | None:
    """Return the shortest push out of what the mover starts in, or `None` if it is free."""
    best: float2 | None = None
    for cell, shape in tiles_along(level.tiles, mover, ZERO):
        best = _shorter(best, _way_out(mover, level.tiles.box_of(cell), shape, level.tiles, cell))
    for index in range(len(level.solids)):
        solid = level.solids[index]
        if not solid.trigger and solid.layer & mover.mask:
            box = Box(solid.box.center - solid.velocity * seconds, solid.box.size)
            best = _shorter(best, _way_out(mover, box, solid.shape, level.tiles, NO_CELL, index))
    return best


@inline
def _shorter(a: float2 | None, b: float2 | None) -> float2 | None:
    if b is None:
        return a
    if a is None:
        return b
    return b if a == ZERO or (b != ZERO and dot(b, b) < dot(a, a)) else a


@rounded
def raycast_level(
    ray: Ray[float2], level: Level, reach: float32, mask: int = -1
) -> RayHit[float2] | None:
    """Return where a ray first meets a level within `reach`, ignoring what it starts inside.

    Only a ray that goes down meets a one-way floor.
    """
    reach = minimum(reach, level.tiles.cell_size * MOST_CELLS)
    delta = normalize(ray.direction) * reach
    if not (is_finite(csum(ray.origin) + csum(delta)) and reach > 0.0):
        return None
    hit = trace(Mover(ray.origin, ZERO, UP, mask, False), delta, single(0.0), level)
    if hit.entry > 1.0:
        return None
    return RayHit(hit.entry * reach, ray.origin + delta * hit.entry, hit.normal)
