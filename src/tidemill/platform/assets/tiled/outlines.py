"""The shapes of objects, and their convex pieces."""

import math
from itertools import pairwise

from tidemill.engine.content.map_layout import box_corners
from tidemill.engine.content.tile_maps import MapShape
from tidemill.engine.draw.list.affine import Affine, quarter_turn, wedge
from tidemill.engine.math.vectors import float2
from tidemill.platform.assets.nodes import Node

Piece = list[float2]

ROUND_CORNERS = 16  # That stand for an ellipse.
LINE_WIDTH = 1.0  # Pixels.
_DESCRIBED = {"polygon": MapShape.POLYGON, "polyline": MapShape.POLYLINE, "text": MapShape.TEXT}
_FLAGGED = {"ellipse": MapShape.ELLIPSE, "point": MapShape.POINT, "capsule": MapShape.CAPSULE}


def shape_of(node: Node) -> MapShape:
    if node.whole("gid", 0):
        return MapShape.TILE
    for name, shape in _DESCRIBED.items():
        if name in node:
            return shape
    return next((shape for name, shape in _FLAGGED.items() if node.flag(name)), MapShape.RECTANGLE)


def points_of(node: Node) -> Piece:
    """Return a polygon's or a polyline's points, from the object's own place."""
    listed = node.children("polygon", "point") + node.children("polyline", "point")
    return [float2(point.number("x"), point.number("y")) for point in listed]


def turned_about(node: Node, pivot: float2) -> Affine:
    """Return the map that turns by an object's rotation, and then moves zero to `pivot`."""
    angle = math.radians(node.number("rotation", 0))
    x_axis = float2(round(math.cos(angle), 7), round(math.sin(angle), 7))  # Alike on any machine.
    return Affine(x_axis, quarter_turn(x_axis), pivot)


def pieces_of(node: Node, placement: Affine) -> list[Piece]:
    """Return the convex pieces of an object that is no tile. One with no area has none."""
    return [[placement.point(point) for point in piece] for piece in _own_pieces(node)]


def _own_pieces(node: Node) -> list[Piece]:
    size = node.pair("width", "height")
    match shape_of(node):
        case MapShape.POLYGON:
            return _convex_pieces(points_of(node))
        case MapShape.POLYLINE:
            return [_stroke(a, b) for a, b in pairwise(points_of(node)) if a != b]
        case MapShape.RECTANGLE if size.x * size.y:
            return [box_corners(size)]
        case MapShape.ELLIPSE if size.x * size.y:
            return [_rounded(size, size * 0.5)]
        case MapShape.CAPSULE if size.x * size.y:
            return [_rounded(size, float2(min(size.x, size.y) * 0.5))]
    return []


def _stroke(start: float2, end: float2) -> Piece:
    side = quarter_turn(end - start) * (LINE_WIDTH * 0.5 / math.dist(start, end))
    return [start - side, end - side, end + side, start + side]


def _rounded(size: float2, radii: float2) -> Piece:
    """Return a box whose corners are quarters of an ellipse."""
    points, steps = [], ROUND_CORNERS // 4
    for quarter, signs in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        center = size * 0.5 + (size * 0.5 - radii) * float2(*signs)
        for step in range(steps + 1):
            angle = math.tau * (quarter * steps + step) / ROUND_CORNERS
            points.append(
                center + radii * float2(round(math.cos(angle), 7), round(math.sin(angle), 7))
            )
    return [point for point, last in zip(points, [points[-1], *points]) if point != last]


def _convex_pieces(points: Piece) -> list[Piece]:
    """Keep a convex polygon whole, and cut any other into trapezoids with upright sides."""
    edges = list(pairwise(points + points[:1]))
    turns = [wedge(b - a, d - c) for (a, b), (c, d) in pairwise(edges + edges[:1])]
    if not any(turns):
        return []
    if min(turns) >= 0 or max(turns) <= 0:
        return [points]
    pieces = []
    for left, right in pairwise(sorted({point.x for point in points})):
        crossing = [(a, b) for a, b in edges if min(a.x, b.x) <= left and right <= max(a.x, b.x)]
        sides = [(_at(a, b, left), _at(a, b, right)) for a, b in crossing]
        sides.sort(key=lambda side: side[0].y + side[1].y)
        for top, bottom in zip(sides[::2], sides[1::2]):
            corners = [*top, *reversed(bottom)]
            pieces.append(
                [each for index, each in enumerate(corners) if each != corners[index - 1]]
            )
    return [piece for piece in pieces if len(piece) > 2]


def _at(start: float2, end: float2, x: float) -> float2:
    return float2(x, start.y + (end.y - start.y) * (x - start.x) / (end.x - start.x))
