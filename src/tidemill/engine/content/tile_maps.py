"""`TileMap`: a level made in the Tiled editor.

Places are in tiles from the map's top left, with y down, as the cells of a layer are.
"""

from dataclasses import dataclass
from os import PathLike

from tidemill.engine.assets import AssetKind, read_asset
from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.vectors import float2, int2


@dataclass
class Described:
    """Something with Tiled's custom properties."""

    properties: dict[str, str]

    def number(self, name: str, default: float32 = 0.0) -> float32:
        """Return a property that is an int or a float."""
        return float32(self.properties[name]) if name in self.properties else default

    def flag(self, name: str) -> bool:
        """Return a property that is a bool, or false."""
        return self.properties.get(name, "") == "true"


@dataclass
class MapObject(Described):
    """An item of an object layer."""

    name: str
    kind: str  # Tiled's "Class".
    layer: str
    position: float2  # Of its top left corner.
    size: float2
    tile: int  # Of a tile object, or 0.
    points: list[float2]  # Of a polygon or a polyline.

    @property
    def center(self) -> float2:
        """The middle."""
        return self.position + self.size * 0.5


@dataclass
class TileMap(Described):
    """Tile layers and objects."""

    width: int
    height: int
    tile_size: int2  # In pixels.
    origin: int2  # Where Tiled shows the top left cell. Only an infinite map's is not (0, 0).
    layers: list[str]  # The names of the tile layers, from the bottom up.
    objects: list[MapObject]
    _grids: dict[tuple[str, str], Grid2[int]]

    @staticmethod
    @mark(host=True)
    def load(path: str | PathLike[str]) -> "TileMap":
        """Read a `.tmj` or `.tmx` file. Call it at the top level of a game."""
        loaded: TileMap = read_asset(path, AssetKind.TILE_MAP)
        return loaded

    def layer(self, name: str, tileset: str = "") -> Grid2[int]:
        """Return a tile layer, in which 0 is empty and 1 is the first tile.

        Naming a tileset keeps only its tiles, numbered from 1 as its own sheet has them.
        """
        if (name, tileset) not in self._grids:
            wanted = f"{name!r} of the tileset {tileset!r}" if tileset else repr(name)
            raise ValueError(f"the map has no tile layer {wanted}; it has {self.layers}")
        return self._grids[name, tileset]
