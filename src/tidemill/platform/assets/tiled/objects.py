"""The objects of a map, with what they take from their templates, tiles and classes."""

import math
from dataclasses import dataclass

from tidemill.engine.content.map_layout import MapLayout, MapOrientation, box_corners
from tidemill.engine.content.map_scenery import Decal, Label, SceneryLayer
from tidemill.engine.content.tile_maps import MapObject, MapPart, MapShape
from tidemill.engine.draw.api.sprite_calls import TILE_BITS
from tidemill.engine.draw.list.affine import Affine, scaling
from tidemill.engine.draw.list.modes import Anchor
from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2
from tidemill.platform.assets.nodes import Node
from tidemill.platform.assets.tiled.outlines import (
    Piece,
    pieces_of,
    points_of,
    shape_of,
    turned_about,
)
from tidemill.platform.assets.tiled.properties import Properties, class_defaults, own_properties
from tidemill.platform.assets.tiled.reading import Reading
from tidemill.platform.assets.tiled.tilesets import ALIGNMENTS, Tiles, obstacle_of

SHAPES = ("ellipse", "point", "capsule", "polygon", "polyline")
COLUMNS = {"left": 0, "justify": 0, "center": 1, "right": 2}
ROWS = {"top": 0, "center": 1, "bottom": 2}
UNUSED_STYLES = ("fontfamily", "italic", "underline", "strikeout")
LINE_HEIGHT = 1.21  # Of the engine's font, in ems.


@dataclass
class ObjectReader:
    """Reads the object layers of one map."""

    reading: Reading
    tiles: Tiles
    layout: MapLayout
    projection: Affine  # From the pixels that objects are saved in to the picture's.

    def read(self, node: Node, layer: SceneryLayer) -> list[MapObject]:
        """Return a layer's objects, and give it their decals and obstacles."""
        objects, decals = [], []
        for each in node.children("objects", "object"):
            whole, properties = self._with_template(each)
            item, decal = self._object(whole, properties, node.text("name", ""), layer)
            objects.append(item)
            if decal and item.visible:
                decals.append((whole.number("y", 0), decal))
        if node.choice("draworder", ("topdown", "index"), "topdown") == "topdown":
            decals.sort(key=lambda pair: pair[0])
        layer.decals = [decal for _, decal in decals]
        return objects

    def _with_template(self, node: Node) -> tuple[Node, Properties]:
        own = own_properties(self.reading, node)
        if "template" not in node:
            return node, own
        template = self.reading.open(node.path("template"), "template")
        base = template.child("object")
        fields = base.fields | {"type": base.kind, "class": ""}
        if any(shape in node for shape in SHAPES):
            fields = {name: value for name, value in fields.items() if name not in SHAPES}
        if number := base.whole("gid", 0):
            tileset = template.child("tileset")
            firsts = [each.first for each in self.tiles.sets if each.path == tileset.path("source")]
            if not firsts:
                raise ValueError(
                    f"{template.what} has a tileset that the map lacks; add it in Tiled"
                )
            fields["gid"] = number - tileset.whole("firstgid") + firsts[0]
        whole = Node(fields | node.fields, node.what, node.folder)
        return whole, own_properties(self.reading, base) | own

    def _object(
        self, node: Node, own: Properties, layer_name: str, layer: SceneryLayer
    ) -> tuple[MapObject, Decal | None]:
        number, shape, size = node.whole("gid", 0), shape_of(node), node.pair("width", "height")
        tile = number & TILE_BITS
        inherited = self.tiles.parts.get(tile, MapPart({}, ""))
        kind = node.kind or inherited.kind
        properties = class_defaults(self.reading, kind) | inherited.properties | own
        turn = turned_about(node, self.projection.point(node.pair("x", "y")))
        x_axis, y_axis = turn.vector(self.projection.x_axis), turn.vector(self.projection.y_axis)
        placement, corner, decal = (
            Affine(x_axis, y_axis, turn.origin + layer.offset),
            float2(0),
            None,
        )
        if shape == MapShape.TILE:
            natural = self.tiles.art(tile).size
            size = float2(size.x or natural.x, size.y or natural.y)
            corner = -size * self._alignment(tile)
        if shape in (MapShape.TILE, MapShape.TEXT):
            decal = self._decal(
                node, turn.after(scaling(float2(1), corner + size * float2(0, 1))), size
            )
        pieces, has_shapes = pieces_of(node, placement), False
        if decal and shape == MapShape.TILE:
            pieces, has_shapes = self._tile_pieces(decal, layer.offset)
        if pieces:
            layer.obstacles.append(obstacle_of(properties, pieces, has_shapes))

        def place(point: float2) -> float2:
            return self.layout.to_tiles(placement.point(point))

        is_isometric = self.layout.orientation == MapOrientation.ISOMETRIC
        extent = size / (float2(self.layout.tile.y) if is_isometric else self.layout.tile)
        rotation = math.radians(node.number("rotation", 0))
        shift = place(corner + size * 0.5) - place(corner) - extent * 0.5 if rotation else float2(0)
        item = MapObject(
            properties,
            node.text("name", ""),
            kind,
            layer_name,
            place(corner),
            extent,
            tile,
            [place(point) for point in points_of(node)],
            node.whole("id", 0),
            shape,
            rotation,
            node.flag("visible", True),
            node.child("text").text("text", ""),
            shift,
        )
        return item, decal

    def _alignment(self, tile: int) -> float2:
        tileset = self.tiles.set_of(tile)
        if tileset and tileset.alignment is not None:
            return tileset.alignment
        is_isometric = self.layout.orientation == MapOrientation.ISOMETRIC
        return ALIGNMENTS["bottom" if is_isometric else "bottomleft"]

    def _decal(self, node: Node, placement: Affine, size: float2) -> Decal | None:
        color = Color(1, 1, 1, node.number("opacity", 1))
        if number := node.whole("gid", 0):
            if number & TILE_BITS in self.tiles:
                return Decal(number, placement, size, color)
            self.reading.skip(f"{node.what} is not drawn, since no tileset has its tile")
            return None
        text = node.child("text")
        if any(text.fields.get(style) not in (None, False, "0") for style in UNUSED_STYLES):
            self.reading.skip("text is drawn in the engine's font, with no italics or lines")
        column = COLUMNS[text.choice("halign", COLUMNS, "left")]
        anchor = Anchor(3 * ROWS[text.choice("valign", ROWS, "top")] + column)
        height = text.number("pixelsize", 16) * LINE_HEIGHT
        label = Label(text.text("text", ""), height, anchor, text.flag("bold"), text.flag("wrap"))
        return Decal(0, placement, size, color * text.color("color", Color.BLACK), label)

    def _tile_pieces(self, decal: Decal, offset: float2) -> tuple[list[Piece], bool]:
        """Return a tile object's collision shapes and true, or else its box and false."""
        tile = decal.tile & TILE_BITS
        is_hexagonal = self.layout.orientation == MapOrientation.HEXAGONAL
        pose = self.tiles.art(tile).pose(decal.tile, decal.size, is_hexagonal)
        placement = scaling(float2(1), offset).after(decal.placement).after(pose)
        own = self.tiles.obstacles[tile].pieces if tile in self.tiles.obstacles else []
        pieces = own or [[point - 1 for point in box_corners(float2(2))]]
        return [[placement.point(point) for point in piece] for piece in pieces], bool(own)
