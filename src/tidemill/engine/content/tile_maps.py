"""`TileMap`: a level made in the Tiled editor.

Places are in tiles from the map's top left, with y down, as the cells of a layer are.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from os import PathLike

from tidemill.engine.assets import AssetKind, read_asset
from tidemill.engine.content.map_costs import costs_of
from tidemill.engine.content.map_drawing import draw_scenery
from tidemill.engine.content.map_layout import MapOrientation
from tidemill.engine.content.map_obstacles import level_of, shapes_of
from tidemill.engine.content.map_scenery import Scenery, no_scenery
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.sprite_calls import TILE_BITS
from tidemill.engine.draw.images.textures import Texture
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.draw.list.modes import Filter
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.kit.geometry.flat_shapes import Polygon
from tidemill.engine.kit.physics.level import Level
from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2, int2

ZERO = float2(0, 0)


class MapShape(IntEnum):
    """What an object is."""

    RECTANGLE = 0
    ELLIPSE = 1
    POINT = 2
    POLYGON = 3
    POLYLINE = 4
    TILE = 5
    TEXT = 6
    CAPSULE = 7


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

    def integer(self, name: str, default: int = 0) -> int:
        """Return a property that is an int, or the `id` of the object that one refers to."""
        return int(self.properties[name]) if name in self.properties else default

    def color(self, name: str, default: Color = Color.WHITE) -> Color:
        """Return a property that is a colour, or the default if it is not set."""
        written = self.properties.get(name, "")
        if not written:
            return default
        if len(written) != 9 or written[0] != "#":
            raise ValueError(f"the property {name!r} is {written!r}, which is no colour")
        rgba = int(written[1:], 16)
        return Color.hex(rgba >> 8).with_alpha(float32(rgba & 255) / 255.0)


@dataclass
class MapPart(Described):
    """A tile of a tileset, or a layer."""

    kind: str  # Tiled's "Class".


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
    id: int = 0
    shape: MapShape = MapShape.RECTANGLE
    rotation: float32 = 0.0  # Clockwise, in radians. `position` and `points` are already turned.
    visible: bool = True
    text: str = ""  # Of a text object.
    _center_shift: float2 = ZERO  # How far turning has moved its middle.

    @property
    def center(self) -> float2:
        """The middle."""
        return self.position + self.size * 0.5 + self._center_shift


@dataclass
class TileMap(Described):
    """A map's layers, objects and tilesets. `Draw.map` draws it."""

    width: int
    height: int
    tile_size: int2  # In pixels.
    origin: int2  # Where Tiled shows the top left cell. Only an infinite map's is not (0, 0).
    layers: list[str]  # The names of the tile layers, from the bottom up.
    objects: list[MapObject]
    _grids: dict[tuple[str, str], Grid2[int]]
    kind: str = ""  # Tiled's "Class".
    background: Color = Color.CLEAR  # It is not drawn: give it to `Draw.clear`.
    _tiles: dict[int, MapPart] = field(default_factory=dict)
    _layers: dict[str, MapPart] = field(default_factory=dict)
    _scenery: Scenery = field(default_factory=no_scenery)

    @staticmethod
    @mark(host=True)
    def load(path: str | PathLike[str]) -> "TileMap":
        """Read a `.tmj` or `.tmx` file. Call it at the top level of a game."""
        loaded: TileMap = read_asset(path, AssetKind.TILE_MAP).map
        return loaded

    @mark(lends=True)
    def layer(self, name: str, tileset: str = "") -> Grid2[int]:
        """Return a tile layer, in which 0 is empty and 1 is the first tile.

        Naming a tileset keeps only its tiles, numbered from 1 as its own sheet has them.
        """
        if (name, tileset) not in self._grids:
            wanted = f"{name!r} of the tileset {tileset!r}" if tileset else repr(name)
            raise ValueError(f"the map has no tile layer {wanted}; it has {self.layers}")
        return self._grids[name, tileset]

    @mark(lends=True)
    def layer_info(self, name: str) -> MapPart:
        """Return the class and properties of a layer of any sort, or of a group."""
        if name not in self._layers:
            raise ValueError(f"the map has no layer {name!r}; it has {list(self._layers)}")
        return self._layers[name]

    @mark(lends=True)
    def tile_info(self, tile: int) -> MapPart:
        """Return the class and properties of a tile, by its number in a whole layer."""
        found = self._tiles.get(tile & TILE_BITS)
        return MapPart({}, "") if found is None else found

    def texture(self, tile: int = 1) -> Texture:
        """Return the image that a tile is part of, as for `Draw.normal_map`."""
        arts = self._scenery.arts
        if not 0 < tile & TILE_BITS < len(arts):
            raise ValueError(f"the map has no tile {tile & TILE_BITS}")
        return Texture(arts[tile & TILE_BITS].image)

    def find_object(self, id: int) -> MapObject | None:
        """Return the object with an `id`, if there is one."""
        for each in self.objects:
            if each.id == id:
                return each
        return None

    @property
    def orientation(self) -> MapOrientation:
        """How its cells are laid out."""
        return self._scenery.layout.orientation

    @property
    def pixel_size(self) -> float2:
        """The size of its picture."""
        return self._scenery.layout.size

    def to_pixels(self, place: float2) -> float2:
        """Return where one of an object's places is in the picture."""
        return self._scenery.layout.to_pixels(place)

    def cell_center(self, cell: int2) -> float2:
        """Return where the middle of a cell is in the picture."""
        layout = self._scenery.layout
        return layout.corner(cell.x, cell.y) + layout.tile * 0.5

    def cell_at(self, pixel: float2) -> int2:
        """Return the cell at a place in the picture. It may be outside the map."""
        return self._scenery.layout.cell_at(pixel)

    @inline
    def level(
        self, position: float2 = ZERO, scale: float32 = 1.0, layers: list[str] | None = None
    ) -> Level:
        """Return what is solid, for bodies to move through, where a camera shows `Draw.map`."""
        return level_of(self._scenery, position, scale, layers)

    @inline
    def shapes(
        self, position: float2 = ZERO, scale: float32 = 1.0, layers: list[str] | None = None
    ) -> list[Polygon]:
        """Return what is solid as convex polygons, where a camera shows `Draw.map`."""
        return shapes_of(self._scenery, position, scale, layers)

    @inline
    def costs(self, layers: list[str] | None = None) -> Grid2[float32]:
        """Return each cell's `cost` property, or 1, or 0 where it is solid, for finding paths."""
        return costs_of(self._scenery, layers)

    @inline
    def _draw(
        self,
        state: DrawState,
        position: float2,
        scale: float32,
        layers: list[str] | None,
        color: Color,
        filter: Filter,
        time: float,
    ) -> None:
        draw_scenery(state, self._scenery, position, scale, layers, color, filter, time)
