"""What blocks the way on a map: as convex shapes, and as a `Level`.

With no names, a thing blocks if it or its layer is `solid`, or if it is a tile with collision
shapes. With names, all that is in those layers blocks, and nothing else does.
"""

from tidemill.engine.content.map_layout import MapOrientation
from tidemill.engine.content.map_scenery import Obstacle, Scenery, SceneryLayer
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.sprite_calls import TILE_BITS
from tidemill.engine.draw.list.affine import Affine, scaling
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.kit.geometry.flat_shapes import Box, Polygon
from tidemill.engine.kit.physics.level import Level, Solid, Tile, TileGrid
from tidemill.engine.math.functions import maximum, minimum
from tidemill.engine.math.vectors import float2

NEAR = 0.01  # Pixels. Corners that are this close are the same.
NARROWEST = 1.0  # Pixels. A sliver is cut no finer than this.
MOST_HALVINGS = 12  # Of a strip, so that a thin shape of any length is at most 4,096 of them.


def wall_layers(scenery: Scenery, wanted: list[str] | None) -> list[tuple[SceneryLayer, bool]]:
    """List the layers that may block, each with whether all that is in it does."""
    if wanted is None:
        return [(layer, layer.is_solid) for layer in scenery.layers]
    scenery.check_names(wanted)
    return [(it, True) for it in scenery.layers if it.is_named(wanted) or it.is_in_group(wanted)]


def _solid_cells(scenery: Scenery, layer: SceneryLayer, is_all: bool) -> list[tuple[int, int, int]]:
    """List the x, y and number of each of a layer's tiles that blocks."""
    found: list[tuple[int, int, int]] = []
    solid = {tile for tile, obstacle in scenery.obstacles.items() if obstacle.is_solid}
    cells = layer.cells
    if cells is not None and (is_all or solid):
        for y in range(cells.height):
            for x in range(cells.width):
                number = cells[x, y]
                if number != 0 and (is_all or number & TILE_BITS in solid):
                    found.append((x, y, number))
    return found


def _tile_obstacle(scenery: Scenery, layer: SceneryLayer, number: int) -> Obstacle:
    """Return a tile's shapes, or else its cell's outline, from the corner of its cell."""
    own = scenery.obstacles.get(number & TILE_BITS)
    is_one_way = own is not None and own.is_one_way
    if own is None or not own.pieces:
        return Obstacle([_moved(scenery.layout.outline(), layer.offset)], True, is_one_way, -1.0)
    art = scenery.arts[number & TILE_BITS]
    pose = art.pose(number, art.size_in_layer, scenery.is_hexagonal)
    shift = layer.offset + float2(0.0, scenery.layout.tile.y)
    pieces = [[pose.point(point) + shift for point in piece] for piece in own.pieces]
    return Obstacle(pieces, True, is_one_way, -1.0)


def _moved(piece: list[float2], shift: float2) -> list[float2]:
    return [point + shift for point in piece]


def bounds_of(piece: list[float2]) -> tuple[float2, float2]:
    """Return the least and the greatest corner of the box round some points."""
    low, high = piece[0], piece[0]
    for point in piece:
        low, high = minimum(low, point), maximum(high, point)
    return low, high


def to_world_of(position: float2, scale: float32) -> Affine:
    if not scale > 0.0:
        raise ValueError(f"a map's scale must be above 0, not {scale}")
    return scaling(float2(scale, -scale), position)


def shapes_of(
    scenery: Scenery, position: float2, scale: float32, wanted: list[str] | None
) -> list[Polygon]:
    """Return all that blocks as convex polygons, with y up."""
    pieces: list[list[float2]] = []
    for layer, is_all in wall_layers(scenery, wanted):
        for x, y, number in _solid_cells(scenery, layer, is_all):
            for piece in _tile_obstacle(scenery, layer, number).pieces:
                pieces.append(_moved(piece, scenery.layout.corner(x, y)))
        for obstacle in layer.obstacles:
            if is_all or obstacle.is_solid:
                pieces.extend(obstacle.pieces)
    to_world = to_world_of(position, scale)
    return [Polygon([to_world.point(point) for point in piece]) for piece in pieces]


def sorted_obstacles(
    scenery: Scenery, to_world: Affine, wanted: list[str] | None
) -> tuple[TileGrid, list[Obstacle]]:
    """Return what fills a square cell as a grid of tiles, and all else that blocks, in pixels."""
    layout = scenery.layout
    has_squares = layout.orientation == MapOrientation.ORTHOGONAL and layout.tile.x == layout.tile.y
    grid: Grid2[Tile] = Grid2(layout.cells.x, layout.cells.y)
    others: list[Obstacle] = []
    for layer, is_all in wall_layers(scenery, wanted):
        known: dict[int, tuple[Tile, Obstacle]] = {}
        for x, y, number in _solid_cells(scenery, layer, is_all):
            if number not in known:
                own = _tile_obstacle(scenery, layer, number)
                parts = _solids_of(own)
                fills = has_squares and len(parts) == 1 and _fills(parts[0].box, layout.tile)
                known[number] = parts[0].shape if fills else Tile.EMPTY, own
            tile, own = known[number]
            row = layout.cells.y - 1 - y
            if tile == Tile.SOLID or (tile != Tile.EMPTY and grid[x, row] == Tile.EMPTY):
                grid[x, row] = tile
            elif grid[x, row] != Tile.SOLID or tile == Tile.EMPTY:
                pieces = [_moved(piece, layout.corner(x, y)) for piece in own.pieces]
                others.append(Obstacle(pieces, True, own.is_one_way, -1.0))
        others.extend([each for each in layer.obstacles if is_all or each.is_solid])
    origin = to_world.point(float2(0.0, layout.size.y))
    return TileGrid(grid, origin, layout.tile.x * to_world.x_axis.x), others


def level_of(scenery: Scenery, position: float2, scale: float32, wanted: list[str] | None) -> Level:
    """Return all that blocks as a level, with y up."""
    to_world = to_world_of(position, scale)
    tiles, others = sorted_obstacles(scenery, to_world, wanted)
    solids = [
        Solid(Box(to_world.point(part.box.center), part.box.size * scale), shape=part.shape)
        for obstacle in others
        for part in _solids_of(obstacle)
    ]
    return Level(tiles, solids)


def _fills(box: Box, cell: float2) -> bool:
    gap = maximum(abs(box.low), abs(box.high - cell))
    return gap.x < NEAR and gap.y < NEAR


def _solids_of(obstacle: Obstacle) -> list[Solid]:
    """Cut an obstacle into boxes and slopes, still in pixels. A one-way piece is its box."""
    solids: list[Solid] = []
    for piece in obstacle.pieces:
        if obstacle.is_one_way:
            low, high = bounds_of(piece)
            _add_solid(solids, low, high, Tile.ONE_WAY)
            continue
        cuts = sorted([point.x for point in piece])
        for index in range(len(cuts) - 1):
            if cuts[index + 1] - cuts[index] > NEAR:
                _add_strip(solids, piece, cuts[index], cuts[index + 1], MOST_HALVINGS)
    return solids


def _add_strip(
    solids: list[Solid], piece: list[float2], left: float32, right: float32, halvings: int
) -> None:
    """Add a piece's part between two x, with no corner between them: a floor, a box, a ceiling."""
    (top_left, bottom_left), (top_right, bottom_right) = _span(piece, left), _span(piece, right)
    top, highest = max(top_left, top_right), min(top_left, top_right)
    bottom, lowest = min(bottom_left, bottom_right), max(bottom_left, bottom_right)
    if top > bottom + NEAR and right - left > NARROWEST and halvings > 0:  # The slopes would cross.
        _add_strip(solids, piece, left, (left + right) * 0.5, halvings - 1)
        _add_strip(solids, piece, (left + right) * 0.5, right, halvings - 1)
        return
    floor = Tile.SLOPE_UP if top_right < top_left else Tile.SLOPE_DOWN
    ceiling = Tile.CEILING_UP if bottom_right < bottom_left else Tile.CEILING_DOWN
    _add_solid(solids, float2(left, highest), float2(right, top), floor)
    _add_solid(solids, float2(left, top), float2(right, bottom), Tile.SOLID)
    _add_solid(solids, float2(left, bottom), float2(right, lowest), ceiling)


def _add_solid(solids: list[Solid], low: float2, high: float2, shape: Tile) -> None:
    if high.y - low.y > NEAR:
        solids.append(Solid(Box.between(low, high), shape=shape))


def _span(piece: list[float2], x: float32) -> tuple[float32, float32]:
    """Return the least and the greatest y of a convex piece at some x."""
    heights = [point.y for point in piece if abs(point.x - x) <= NEAR]
    for index in range(len(piece)):
        start, end = piece[index - 1], piece[index]
        if min(start.x, end.x) + NEAR < x < max(start.x, end.x) - NEAR:
            heights.append(start.y + (end.y - start.y) * (x - start.x) / (end.x - start.x))
    return min(heights), max(heights)
