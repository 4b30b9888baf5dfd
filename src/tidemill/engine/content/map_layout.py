"""Where a map's cells are in its picture, whose pixels go right and down from the top left."""

from dataclasses import dataclass
from enum import IntEnum

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.functions import floor
from tidemill.engine.math.vectors import float2, int2


class MapOrientation(IntEnum):
    """How a map's cells are laid out."""

    ORTHOGONAL = 0
    ISOMETRIC = 1
    STAGGERED = 2
    HEXAGONAL = 3


@dataclass(frozen=True)
class MapLayout:
    """The geometry of a map's grid. A staggered map is a hexagonal one whose `side` is 0."""

    orientation: MapOrientation
    cells: int2
    tile: float2  # The box around a cell.
    step: float2  # From a cell to the next column and row, if it is not isometric.
    side: float32  # Of a hexagon, along the staggered axis.
    shifts_columns: bool  # Every other column is half a cell lower, rather than a row to the right.
    shifted: int  # 1 if the odd ones are shifted, or 0.

    @property
    @inline
    def is_staggered(self) -> bool:
        return self.orientation >= MapOrientation.STAGGERED

    @property
    def size(self) -> float2:
        """The size of the picture."""
        if self.orientation == MapOrientation.ISOMETRIC:
            return self.tile * 0.5 * (self.cells.x + self.cells.y)
        size = float2(self.cells - 1) * self.step + self.tile
        if self.is_staggered and (self.cells.x if self.shifts_columns else self.cells.y) > 1:
            return size + self._shift()
        return size

    @inline
    def _shift(self) -> float2:
        return self.tile * (float2(0.0, 0.5) if self.shifts_columns else float2(0.5, 0.0))

    @inline
    def corner(self, x: int, y: int) -> float2:
        """Return the top left of the box around a cell."""
        if self.orientation == MapOrientation.ISOMETRIC:
            return float2(x - y + self.cells.y - 1, x + y) * self.tile * 0.5
        if self.is_staggered and (x if self.shifts_columns else y) & 1 == self.shifted:
            return float2(x, y) * self.step + self._shift()
        return float2(x, y) * self.step

    def to_pixels(self, place: float2) -> float2:
        """Return the pixel at a place that is measured in tiles, as an object's is."""
        if self.orientation != MapOrientation.ISOMETRIC:
            return place * self.tile
        return float2(place.x - place.y + self.cells.y, place.x + place.y) * self.tile * 0.5

    def to_tiles(self, pixel: float2) -> float2:
        """Undo `to_pixels`."""
        at = pixel / self.tile
        if self.orientation != MapOrientation.ISOMETRIC:
            return at
        across = at.x - float32(self.cells.y) * 0.5
        return float2(at.y + across, at.y - across)

    def cell_at(self, pixel: float2) -> int2:
        """Return the cell that holds a pixel. It may be outside the map."""
        if not self.is_staggered:
            return int2(floor(self.to_tiles(pixel)))
        guess = int2(floor(pixel / self.step))
        best, least = guess, float32(1e30)
        for y in range(guess.y - 1, guess.y + 1):
            for x in range(guess.x - 1, guess.x + 1):
                distance = self._gauge(pixel - self.corner(x, y) - self.tile * 0.5)
                if distance < least:
                    best, least = int2(x, y), distance
        return best

    def _gauge(self, offset: float2) -> float32:
        """Return how far a point is from a staggered cell's centre, where its outline is at 1."""
        tile = self.tile if self.shifts_columns else float2(self.tile.y, self.tile.x)
        offset = offset if self.shifts_columns else float2(offset.y, offset.x)
        along, across = abs(offset.x) * 2.0 / tile.x, abs(offset.y) * 2.0 / tile.y
        return max(across, along + across * (1.0 - self.side / tile.x))

    def outline(self) -> list[float2]:
        """Return a cell's corners, from the top left of the box around it."""
        if self.orientation == MapOrientation.ORTHOGONAL:
            return box_corners(self.tile)
        half, side = self.tile * 0.5, self.side * 0.5
        tip = float2(half.x, 0.0) if self.shifts_columns else float2(0.0, half.y)
        flank = half - tip
        if side == 0.0:
            return [half + tip, half + flank, half - tip, half - flank]
        along = float2(side, 0.0) if self.shifts_columns else float2(0.0, side)
        corners = [tip, flank + along, flank - along]
        return [half + each for each in corners] + [half - each for each in corners]


def box_corners(size: float2) -> list[float2]:
    """Return the corners of a box whose top left is at zero."""
    return [float2(0.0), float2(size.x, 0.0), size, float2(0.0, size.y)]
