"""A map's tilesets: each tile's picture, animation, collision shapes and properties."""

import os
import struct
from dataclasses import dataclass
from typing import Any

from PIL import Image, ImageChops

from tidemill.engine.assets import ASSETS, AssetError, AssetKind, load_asset
from tidemill.engine.content.map_scenery import Obstacle, TileArt, TileFrame
from tidemill.engine.content.packed import PackedList
from tidemill.engine.content.tile_maps import MapPart
from tidemill.engine.draw.list.affine import Affine, identity, scaling
from tidemill.engine.math.vectors import float2
from tidemill.platform.assets.images import Picture, decode_image
from tidemill.platform.assets.nodes import Node
from tidemill.platform.assets.tiled.outlines import Piece, pieces_of, turned_about
from tidemill.platform.assets.tiled.properties import Properties, class_defaults, own_properties
from tidemill.platform.assets.tiled.reading import Reading

MOST_TILES = 1 << 20
LARGEST_TILE = 16_384
LONGEST_FRAME = 1 << 24  # Milliseconds.
ART_CODES = "iffffffffiii"
ART = struct.Struct(f"<{ART_CODES}")
NO_ART = (0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0)
# How much of a tile object is left of its place, and above it.
ALIGNMENTS = {
    f"{row}{column}" or "center": float2(x / 2, y / 2)
    for y, row in enumerate(["top", "", "bottom"])
    for x, column in enumerate(["left", "", "right"])
}


@dataclass
class Tileset:
    name: str
    path: str  # Or "" if it is in the map.
    first: int
    alignment: float2 | None


def obstacle_of(properties: Properties, pieces: list[Piece], is_solid: bool) -> Obstacle:
    """Return how something blocks, by its `solid`, `one_way` and `cost` properties."""
    is_one_way = properties.get("one_way") == "true"
    is_solid = properties["solid"] == "true" if "solid" in properties else is_solid or is_one_way
    try:
        cost = max(float(properties["cost"]), 0.0)
    except (KeyError, ValueError):  # A game may have a `cost` of its own, such as "3 gems".
        cost = -1.0
    return Obstacle(pieces, is_solid, is_one_way, cost)


class Tiles:
    """The tiles of all of a map's tilesets, by their numbers in the map."""

    def __init__(self, reading: Reading, cell: float2) -> None:
        self.sets: list[Tileset] = []
        self.parts: dict[int, MapPart] = {}
        self.obstacles: dict[int, Obstacle] = {}
        self.frames: list[TileFrame] = []
        self._reading, self._cell = reading, cell
        self._arts: dict[int, tuple[float, ...]] = {}  # The numbers of each `TileArt`.
        self._images: dict[tuple[str, str], int] = {}

    def __contains__(self, tile: int) -> bool:
        return tile in self._arts

    def art(self, tile: int) -> TileArt:
        return _art_of(*self._arts.get(tile, NO_ART))

    def packed_arts(self) -> PackedList:
        tiles = range(max(self._arts, default=0) + 1)
        rows = b"".join(ART.pack(*self._arts.get(tile, NO_ART)) for tile in tiles)
        return PackedList.from_rows(rows, ART_CODES, _art_of)

    def set_of(self, tile: int) -> Tileset | None:
        return next((each for each in reversed(self.sets) if each.first <= tile), None)

    def add_picture(self, layer: Node, after: int) -> int:
        """Give an image layer's picture a number above all others and `after`, and return it."""
        handle, width, height = self._image(layer)
        tile = max(max(self._arts, default=0), after) + 1
        self._arts[tile] = (handle, 0, 0, width or 1, height or 1, *NO_ART[5:])
        return tile

    def add_set(self, node: Node) -> None:
        """Add a tileset, whose first number is above those of the others."""
        first, path = node.whole("firstgid", None, 1, MOST_TILES), ""
        if "source" in node:
            node = self._reading.open(path := node.path("source"), "tileset")
        alignment = node.choice("objectalignment", ["unspecified", *ALIGNMENTS], "unspecified")
        self.sets.append(Tileset(node.text("name", ""), path, first, ALIGNMENTS.get(alignment)))
        listed = {tile.whole("id", most=MOST_TILES): tile for tile in _listed_tiles(node)}
        regions = self._sheet(node)
        for index, tile in listed.items():
            if "image" in tile:
                handle, width, height = self._image(tile)
                size = tile.whole("width", 0) or width, tile.whole("height", 0) or height
                regions[index] = handle, tile.whole("x", 0), tile.whole("y", 0), *size
        offset = node.child("tileoffset").pair("x", "y")
        fits_grid = node.choice("tilerendersize", ("tile", "grid"), "tile") == "grid"
        keeps = node.choice("fillmode", ("stretch", "preserve-aspect-fit"), "stretch") != "stretch"
        for index, (handle, x, y, width, height) in regions.items():
            size = width or 1, height or 1
            drawn = self._cell if fits_grid else size
            self._arts[first + index] = (handle, x, y, *size, *offset, *drawn, keeps, 0, 0)
        for index, tile in listed.items():
            self._describe(node, tile, first, first + index)

    def _sheet(self, node: Node) -> dict[int, tuple[int, int, int, int, int]]:
        """Return the image, corner and size of each tile that is cut from a tileset's one image."""
        if "image" not in node and not node.whole("columns", 0):
            return {}
        width, height = (node.whole(n, None, 1, LARGEST_TILE) for n in ("tilewidth", "tileheight"))
        margin, spacing = node.whole("margin", 0), node.whole("spacing", 0)
        handle, across, down = self._image(node)
        columns = max((across - margin + spacing) // (width + spacing), 0)
        count = columns * max((down - margin + spacing) // (height + spacing), 0)
        if not handle:
            columns, count = columns or 1, count or node.whole("tilecount", 0)
        if count > MOST_TILES:
            raise ValueError(f"{node.what} has {count:,} tiles, and the most is {MOST_TILES:,}")
        corners = (
            (
                margin + index % columns * (width + spacing),
                margin + index // columns * (height + spacing),
            )
            for index in range(count)
        )
        return {index: (handle, x, y, width, height) for index, (x, y) in enumerate(corners)}

    def _describe(self, tileset: Node, node: Node, first: int, tile: int) -> None:
        properties = class_defaults(self._reading, node.kind) | own_properties(self._reading, node)
        if properties or node.kind:
            self.parts[tile] = MapPart(properties, node.kind)
        art = self._arts.setdefault(tile, NO_ART)
        pieces = _collision_pieces(tileset, node, self.art(tile).size)
        obstacle = obstacle_of(properties, pieces, bool(pieces))
        if pieces or obstacle.is_solid or obstacle.cost >= 0:
            self.obstacles[tile] = obstacle
        start, end = len(self.frames), 0
        for frame in node.children("animation", "frame"):
            shown, duration = (
                first + frame.whole("tileid"),
                frame.whole("duration", most=LONGEST_FRAME),
            )
            if shown not in self._arts:
                self._reading.skip(f"a frame of {node.what} is no tile, and was skipped")
            elif duration:
                end = min(end + duration, (1 << 31) - 1)
                self.frames.append(TileFrame(shown, end))
        self._arts[tile] = (*art[:-2], start, len(self.frames) - start)

    def _image(self, node: Node) -> tuple[int, int, int]:
        """Load an image, and return its handle and size. One that is unusable has the handle 0."""
        handle = 0
        if node.text("image", ""):
            key = node.path("image"), node.rgba("transparentcolor")
            if key not in self._images:
                self._images[key] = self._load(*key)
            handle = self._images[key]
        if handle:
            return handle, ASSETS[handle].value.width, ASSETS[handle].value.height
        return 0, node.whole("imagewidth", 0), node.whole("imageheight", 0)

    def _load(self, path: str, clear: str) -> int:
        try:
            handle = load_asset(os.path.abspath(path), AssetKind.IMAGE, clear)
        except AssetError as error:
            self._reading.skip(f"the tiles of one image are not drawn, since {error}")
            return 0
        self._reading.files[path] = None
        if clear:
            ASSETS[handle].value = Picture(_without(decode_image(path), bytes.fromhex(clear[1:7])))
            ASSETS.version += 1
        return handle


def _art_of(image: Any, *rest: Any) -> TileArt:
    x, y, width, height, offset_x, offset_y, across, down, keeps, first, count = rest
    pairs = float2(x, y), float2(width, height), float2(offset_x, offset_y), float2(across, down)
    return TileArt(image, *pairs, keeps, first, count)


def _without(image: Image.Image, rgb: bytes) -> Image.Image:
    """Make one colour of an image clear."""
    keyed = image.convert("RGB")
    keyed.info["transparency"] = tuple(rgb)
    image.putalpha(ImageChops.darker(image.getchannel("A"), keyed.convert("RGBA").getchannel("A")))
    return image


def _listed_tiles(tileset: Node) -> list[Node]:
    if isinstance(tileset.fields.get("tiles"), list):
        return tileset.children("tiles", "tile")
    # Before Tiled 1.2, JSON had tiles by their IDs, and their properties apart.
    tiles, values, types = map(tileset.child, ("tiles", "tileproperties", "tilepropertytypes"))
    listed = [
        tiles.child(key).fields
        | {
            "id": key,
            "properties": values.child(key).fields,
            "propertytypes": types.child(key).fields,
        }
        for key in tiles.fields | values.fields
    ]
    return Node({"tiles": listed}, tileset.what, tileset.folder).children("tiles", "tile")


def _collision_pieces(tileset: Node, tile: Node, size: float2) -> list[Piece]:
    """Return what Tiled's collision editor drew on a tile, in the square from -1 to 1."""
    projection, grid = identity(), tileset.child("grid")
    if grid.text("orientation", "") == "isometric":
        width, height = grid.whole("width", least=1), grid.whole("height", least=1)
        slant = width / height / 2
        top = float2(width / 2, size.y - height)
        projection = Affine(float2(slant, 0.5), float2(-slant, 0.5), top)
    to_square, pieces = scaling(2 / size, float2(-1)), []
    for shape in tile.child("objectgroup").children("objects", "shape"):
        turn = turned_about(shape, projection.point(shape.pair("x", "y")))
        placement = turn.after(Affine(projection.x_axis, projection.y_axis, float2(0)))
        pieces += pieces_of(shape, to_square.after(placement))
    return pieces
