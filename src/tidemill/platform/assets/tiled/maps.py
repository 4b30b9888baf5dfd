"""A whole map: its grid, and its tree of layers."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from tidemill.engine.content.map_layout import MapLayout, MapOrientation
from tidemill.engine.content.map_scenery import Decal, Scenery, SceneryLayer
from tidemill.engine.content.tile_maps import MapObject, MapPart, TileMap
from tidemill.engine.draw.api.sprite_calls import TILE_BITS
from tidemill.engine.draw.list.affine import Affine, scaling
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2, int2
from tidemill.platform.assets.nodes import Node
from tidemill.platform.assets.tiled.cells import extent, grid_of, read_cells
from tidemill.platform.assets.tiled.objects import ObjectReader
from tidemill.platform.assets.tiled.properties import class_defaults, own_properties, read_project
from tidemill.platform.assets.tiled.reading import Reading
from tidemill.platform.assets.tiled.tilesets import LARGEST_TILE, MOST_TILES, Tiles
from tidemill.runtime.problems import say

ORIENTATIONS = {each.name.lower(): each for each in MapOrientation}
DIRECTIONS = {
    "right-down": int2(1, 1),
    "right-up": int2(1, -1),
    "left-down": int2(-1, 1),
    "left-up": int2(-1, -1),
}


@dataclass
class MapFile:
    """A map, and the files that it was read from."""

    map: TileMap
    files: list[str]


def read_map(path: str) -> MapFile:
    """Read a map and all that it names, and say what was skipped, or raise ValueError."""
    reading = Reading(path)
    try:
        level = reading.open(path, "map")
        read_project(reading)
        loaded = _MapReader(reading, level).read()
    except RecursionError:
        raise ValueError("it is not a map that Tiled saved: it nests too deeply") from None
    for message in reading.skipped:
        say(f"{path}: {message}")
    return MapFile(loaded, list(reading.files))


def _all_layers(group: Node) -> Iterator[Node]:
    for layer in group.children("layers", "layer"):
        yield layer
        yield from _all_layers(layer)


def _layout_of(level: Node, tile_size: int2, origin: int2, size: int2) -> MapLayout:
    orientation = ORIENTATIONS[level.choice("orientation", ORIENTATIONS)]
    if orientation < MapOrientation.STAGGERED:
        return MapLayout(orientation, size, float2(tile_size), float2(tile_size), 0.0, False, 1)
    columns = level.choice("staggeraxis", ("x", "y"), "y") == "x"
    is_odd = level.choice("staggerindex", ("odd", "even"), "odd") == "odd"
    width, height = (max(side & ~1, 2) for side in tile_size)  # Tiled rounds these down too.
    side = level.whole("hexsidelength", 0) if orientation == MapOrientation.HEXAGONAL else 0
    step = ((width + side) // 2, height) if columns else (width, (height + side) // 2)
    shifted = (is_odd + (origin.x if columns else origin.y)) & 1
    tile = float2(width, height)
    return MapLayout(orientation, size, tile, float2(*step), float(side), columns, shifted)


class _MapReader:
    def __init__(self, reading: Reading, level: Node) -> None:
        self.reading, self.level = reading, level
        if "layers" not in level:
            raise ValueError("it is not a map that Tiled saved: it has no `layers`")
        sides = (level.whole(name, None, 1, LARGEST_TILE) for name in ("tilewidth", "tileheight"))
        self.tile_size = int2(*sides)
        self.origin, self.size = extent(level, list(_all_layers(level)))
        self.layout = _layout_of(level, self.tile_size, self.origin, self.size)
        self.tiles = Tiles(reading, float2(self.tile_size))
        self.object_reader = ObjectReader(reading, self.tiles, self.layout, self._projection())
        self.layers: list[SceneryLayer] = []
        self.names: list[str] = []
        self.objects: list[MapObject] = []
        self.grids: dict[tuple[str, str], Grid2[int]] = {}
        self.parts: dict[str, MapPart] = {}
        self.image_layers: list[tuple[Node, SceneryLayer]] = []
        self.highest = 0  # Of the numbers in its cells.

    def _projection(self) -> Affine:
        layout, origin = self.layout, float2(self.origin)
        if layout.orientation != MapOrientation.ISOMETRIC:
            return scaling(float2(1), -origin * layout.step)
        slant = layout.tile.x / layout.tile.y / 2  # Tiled measures both axes in tile heights.
        return Affine(float2(slant, 0.5), float2(-slant, 0.5), layout.to_pixels(-origin))

    def read(self) -> TileMap:
        level, tiles = self.level, self.tiles
        for node in sorted(
            level.children("tilesets", "tileset"), key=lambda n: n.whole("firstgid")
        ):
            tiles.add_set(node)
        root = SceneryLayer([], [], True, False, False, float2(0), float2(1), Color.WHITE)
        self._read_group(level, root, "")
        for node, layer in self.image_layers:
            tile = tiles.add_picture(node, self.highest)
            size = tiles.art(tile).size
            layer.decals = [Decal(tile, scaling(float2(1), size * float2(0, 1)), size, Color.WHITE)]
        direction = DIRECTIONS[level.choice("renderorder", DIRECTIONS, "right-down")]
        arts: Any = tiles.packed_arts()
        scenery = Scenery(
            self.layout,
            direction if self.layout.orientation == MapOrientation.ORTHOGONAL else int2(1, 1),
            self._scene_origin() + level.pair("parallaxoriginx", "parallaxoriginy"),
            self.layers,
            arts,
            tiles.frames,
            tiles.obstacles,
        )
        whole = self._described(level)
        return TileMap(
            whole.properties,
            self.size.x,
            self.size.y,
            self.tile_size,
            self.origin,
            self.names,
            self.objects,
            self.grids,
            whole.kind,
            level.color("backgroundcolor", Color.CLEAR),
            tiles.parts,
            self.parts,
            scenery,
        )

    def _scene_origin(self) -> float2:
        """Return where the zero of Tiled's own picture is, which differs if a map is infinite."""
        zero = self.object_reader.projection.origin
        if self.layout.orientation == MapOrientation.ISOMETRIC:
            return zero - float2(self.level.whole("height") * self.layout.tile.x / 2, 0)
        return zero

    def _described(self, node: Node) -> MapPart:
        kind = node.text("class", "")
        defaults = class_defaults(self.reading, kind)
        return MapPart(defaults | own_properties(self.reading, node), kind)

    def _read_group(self, group: Node, above: SceneryLayer, prefix: str) -> None:
        for node in group.children("layers", "layer"):
            name, part = node.text("name", ""), self._described(node)
            layer = self._layer_under(above, node, [name, prefix + name], part)
            match node.text("type"):
                case "group":
                    inside = replace(layer, groups=layer.groups + layer.names)
                    self._read_group(node, inside, f"{prefix}{name}/")
                case "tilelayer":
                    self._read_tiles(node, layer)
                case "objectgroup":
                    self.objects += self.object_reader.read(node, layer)
                case "imagelayer":
                    if "offsetx" not in node:  # Tiled kept it here before 0.15.
                        layer.offset += node.pair("x", "y")
                    layer.offset += self._scene_origin()
                    layer.repeats = int2(int(node.flag("repeatx")), int(node.flag("repeaty")))
                    self.image_layers.append((node, layer))
                case other:
                    self.reading.skip(
                        f"{node.what} is of the unknown type {other!r}, and was skipped"
                    )
                    continue
            if node.text("type") != "group":
                self.layers.append(layer)
            for each in layer.names:
                self.parts.setdefault(each, part)

    def _layer_under(
        self, above: SceneryLayer, node: Node, names: list[str], part: MapPart
    ) -> SceneryLayer:
        if (mode := node.text("mode", "normal")) != "normal":
            self.reading.skip(f"{node.what} is drawn normally, not in the blend mode {mode!r}")
        opacity = Color(1, 1, 1, node.number("opacity", 1))
        return SceneryLayer(
            names,
            above.groups,
            node.flag("visible", True),
            above.is_in_hidden_group or not above.is_visible,
            above.is_solid or part.flag("solid"),
            above.offset + node.pair("offsetx", "offsety"),
            above.parallax * node.pair("parallaxx", "parallaxy", 1),
            above.color * node.color("tintcolor", Color.WHITE) * opacity,
        )

    def _read_tiles(self, node: Node, layer: SceneryLayer) -> None:
        numbers = read_cells(node, self.origin, self.size, self.level.flag("infinite"))
        used = {number & TILE_BITS for number in set(numbers)} - {0}
        self.highest = max([self.highest, *(tile for tile in used if tile <= 2 * MOST_TILES)])
        if unknown := [tile for tile in used if tile not in self.tiles]:
            self.reading.skip(
                f"no tileset has tile {min(unknown)} of {node.what}, so it is not drawn"
            )
        x, y = node.whole("x", 0, -LARGEST_TILE), node.whole("y", 0, -LARGEST_TILE)
        layer.offset += self.layout.corner(x, y) - self.layout.corner(0, 0)
        layer.cells = grid_of(numbers, self.size)
        for art in map(self.tiles.art, used):
            offset = max(abs(art.offset * art.size_in_layer / art.size))
            layer.reach = max(layer.reach, sum(art.size_in_layer) + offset + self.layout.tile.y)
        name, path = layer.names
        free = [each for each in (name, path) if (each, "") not in self.grids]
        numbered = (f"{path}#{n}" for n in count(2) if (f"{path}#{n}", "") not in self.grids)
        layer.names = list(dict.fromkeys(free)) or [next(numbered)]
        self.names.append(layer.names[0])
        for tileset, grid in self._by_tileset(numbers, used, layer.cells):
            self.grids |= {(each, tileset): grid for each in layer.names}

    def _by_tileset(
        self, numbers: "array[int]", used: set[int], whole: Grid2[int]
    ) -> Iterator[tuple[str, Grid2[int]]]:
        """Give a layer's grid for each tileset, numbered from 1, and last all of it."""
        sets = self.tiles.sets
        for tileset, stop in zip(sets, [*(each.first for each in sets[1:]), TILE_BITS]):
            first = tileset.first
            own = {tile for tile in used if first <= tile < stop}
            if first == 1 and own == used:
                yield tileset.name, whole
            else:
                kept = (
                    [n - first + 1 if n & TILE_BITS in own else 0 for n in numbers] if own else []
                )
                yield tileset.name, grid_of(kept, self.size)
        yield "", whole
