"""Making colliders of concave outlines and of tiles."""

from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.bodies.shapes import Chain, Compound, Simple, signed_area, wedge
from tidemill.engine.kit.geometry.flat_shapes import Polygon
from tidemill.engine.kit.physics.level import Tile, TileGrid
from tidemill.engine.math.vectors import float2

# The corners of each kind of tile that is filled, anticlockwise.
_CORNERS = {
    Tile.SOLID: [(0, 0), (1, 0), (1, 1), (0, 1)],
    Tile.SLOPE_UP: [(0, 0), (1, 0), (1, 1)],
    Tile.SLOPE_DOWN: [(0, 0), (1, 0), (0, 1)],
    Tile.CEILING_UP: [(0, 0), (1, 1), (0, 1)],
    Tile.CEILING_DOWN: [(1, 0), (1, 1), (0, 1)],
}
MOST_OUTLINE_POINTS = 1024

_Corner = tuple[int, int]


def _turn(a: float2, b: float2, c: float2) -> float32:
    return wedge(b - a, c - b)


def _crosses_itself(points: list[float2]) -> bool:
    for index in range(len(points)):
        for other in range(index):
            a, b, c, d = points[index - 1], points[index], points[other - 1], points[other]
            if _turn(a, b, c) * _turn(a, b, d) < 0.0 and _turn(c, d, a) * _turn(c, d, b) < 0.0:
                return True
    return False


def _is_ear(points: list[float2], index: int) -> bool:
    """Say whether the corner before `index` can be cut off."""
    a, b, c = points[index - 2], points[index - 1], points[index]
    if _turn(a, b, c) < 0.0:
        return False
    for p in points:
        is_inside = min(_turn(a, b, p), _turn(b, c, p), _turn(c, a, p)) >= 0.0
        if is_inside and p != a and p != b and p != c and _turn(a, b, c) > 0.0:
            return False
    return True


def outline(points: list[float2]) -> Compound:
    """Return the solid shape within some points, which may be concave but must not cross itself."""
    if not 3 <= len(points) <= MOST_OUTLINE_POINTS:
        raise ValueError(f"an outline has from 3 to {MOST_OUTLINE_POINTS} points")
    left = list(points) if signed_area(points) > 0.0 else points[::-1]
    if not signed_area(left) > 0.0 or _crosses_itself(left):
        raise ValueError("an outline must have an area, and must not cross itself")
    shapes: list[Simple] = []
    index = failures = 0
    while len(left) > 2:
        index %= len(left)
        if _is_ear(left, index):
            ear = [left[index - 2], left[index - 1], left[index]]
            if signed_area(ear) > 1e-6:
                shapes.append(Polygon(ear))
            del left[index - 1]
            failures = 0
        else:
            index, failures = index + 1, failures + 1
            if failures > len(left):
                raise ValueError("an outline must not touch itself")
    return Compound(shapes)


def _exposed_sides(tiles: TileGrid) -> dict[_Corner, list[_Corner]]:
    """Return where the sides that no two tiles share lead from each corner."""
    sides: dict[_Corner, list[_Corner]] = {}
    for y in range(tiles.cells.height):
        for x in range(tiles.cells.width):
            if tiles.cells[x, y] not in _CORNERS:
                continue
            corners = _CORNERS[tiles.cells[x, y]]
            for index in range(len(corners)):
                start = (x + corners[index - 1][0], y + corners[index - 1][1])
                end = (x + corners[index][0], y + corners[index][1])
                if end in sides and start in sides[end]:
                    sides[end].remove(start)
                elif start in sides:
                    sides[start].append(end)
                else:
                    sides[start] = [end]
    return sides


def _loop(tiles: TileGrid, sides: dict[_Corner, list[_Corner]], start: _Corner) -> Chain:
    """Take a loop of sides, and join those that are in line."""
    walked: list[float2] = []
    corner = start
    while not walked or corner != start:
        walked.append(float2(corner[0], corner[1]))
        corner = sides[corner].pop()
    points: list[float2] = []
    for index in range(len(walked)):
        if _turn(walked[index - 2], walked[index - 1], walked[index]) != 0.0:
            points.append(tiles.origin + walked[index - 1] * tiles.cell_size)
    return Chain(points, True)


def _ledges(tiles: TileGrid) -> list[Simple]:
    """Return the top of each run of one-way tiles."""
    ledges: list[Simple] = []
    for y in range(tiles.cells.height):
        run = 0
        for x in range(tiles.cells.width + 1):
            if x < tiles.cells.width and tiles.cells[x, y] == Tile.ONE_WAY:
                run += 1
            elif run:
                end = tiles.origin + float2(x, y + 1) * tiles.cell_size
                ledges.append(Chain([end - float2(run * tiles.cell_size, 0), end]))
                run = 0
    return ledges


def tile_shape(tiles: TileGrid, one_way: bool = False) -> Compound:
    """Return the outlines of a map's solid tiles and slopes, or else of its one-way tiles."""
    if one_way:
        return Compound(_ledges(tiles))
    sides = _exposed_sides(tiles)
    loops: list[Simple] = []
    for start in sides:
        while sides[start]:
            loops.append(_loop(tiles, sides, start))
    return Compound(loops)
