"""What bodies move through: tiles, and solids that may move."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.math.functions import floor
from tidemill.engine.math.precision import rounded, rounded_fields
from tidemill.engine.math.vectors import float2, int2

ZERO = float2(0, 0)


class Tile(IntEnum):
    """What fills a cell or a solid's box. A slope fills the half on one side of a diagonal."""

    EMPTY = 0
    SOLID = 1
    ONE_WAY = 2  # Holds what lands on it, and lets the rest through.
    SLOPE_UP = 3  # A floor that rises toward +x.
    SLOPE_DOWN = 4
    CEILING_UP = 5  # A ceiling that rises toward +x.
    CEILING_DOWN = 6


SYMBOLS = {"#": Tile.SOLID, "-": Tile.ONE_WAY, "/": Tile.SLOPE_UP, "\\": Tile.SLOPE_DOWN}


def _no_tiles() -> Grid2[Tile]:
    return Grid2(1, 1)


@rounded_fields
@dataclass
class TileMap:
    """Square tiles. Cell (0, 0) has its least corner at `origin`, and rows go up."""

    cells: Grid2[Tile] = field(default_factory=_no_tiles)
    origin: float2 = ZERO
    cell_size: float32 = 1.0
    layer: int = 1

    @staticmethod
    @rounded
    def from_text(
        rows: Sequence[str], origin: float2 = ZERO, cell_size: float32 = 1.0
    ) -> "TileGrid":
        r"""Read a picture, top row first: `#` is solid, `-` one-way, `/` and `\` slopes.

        Any other character is empty, and free to mark things of your own.
        """
        return TileGrid(_tiles_of(list(rows)), origin, cell_size)

    @inline
    def cell_at(self, p: float2) -> int2:
        """Return the cell that holds a point."""
        return int2(floor((p - self.origin) / self.cell_size))

    @inline
    def box_of(self, cell: int2) -> Box:
        """Return the square that a cell covers."""
        return Box(self.origin + (cell + 0.5) * self.cell_size, float2(self.cell_size))


# Saves know the class by its first name, and games by this one.
TileGrid = TileMap


def _tiles_of(rows: list[str]) -> Grid2[Tile]:
    width = 1
    for row in rows:
        width = max(width, len(row))
    cells: Grid2[Tile] = Grid2(width, max(len(rows), 1))
    for y in range(len(rows)):
        for x in range(len(rows[y])):
            cells[x, len(rows) - 1 - y] = SYMBOLS.get(rows[y][x], Tile.EMPTY)
    return cells


@rounded_fields
@dataclass
class Solid:
    """A platform, a wall or a trigger, of any size and off the grid."""

    box: Box
    velocity: float2 = ZERO  # How it came to `box` during this tick. See `Level.advance`.
    conveyor: float32 = 0.0  # The speed of its surface, to the right of whoever stands on it.
    grip: float32 = 1.0  # 0 is ice.
    trigger: bool = False  # Reports a body that enters, and never blocks.
    shape: Tile = Tile.SOLID
    layer: int = 1  # Bits, which a body's mask must share for the two to meet.


@dataclass
class Level:
    """Tiles and solids. Every move looks at each solid, so build the bulk of a level of tiles."""

    tiles: TileGrid = field(default_factory=TileGrid)
    solids: list[Solid] = field(default_factory=list)

    @rounded
    @inline
    @mark(changes=True)
    def advance(self, dt: float32) -> None:
        """Move each solid by its velocity. Call it each tick, before the bodies move."""
        for solid in self.solids:
            if solid.velocity != ZERO:
                solid.box = Box(solid.box.center + solid.velocity * dt, solid.box.size)
