"""The shapes that a collider can have, beside those of the kit's geometry."""

from dataclasses import dataclass
from math import tau

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.geometry.flat_shapes import Box, Circle, Polygon
from tidemill.engine.math.functions import perpendicular, rint
from tidemill.engine.math.precision import rounded_fields
from tidemill.engine.math.vectors import float2


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Capsule:
    """All that is within `radius` of the segment from `start` to `end`."""

    start: float2
    end: float2
    radius: float32


@dataclass
class Chain:
    """A line through points, for terrain. Bodies slide over its joins without a bump."""

    points: list[float2]
    closed: bool = False


Simple = Box | Circle | Capsule | Polygon | Chain


@dataclass
class Compound:
    """Several shapes on one body."""

    shapes: list[Simple]


Shape = Box | Circle | Capsule | Polygon | Chain | Compound


@inline
def wedge(a: float2, b: float2) -> float32:
    """Return the cross product of two flat vectors."""
    return a.x * b.y - a.y * b.x


@inline
def rotated(v: float2, turn: float2) -> float2:
    """Turn a vector by the angle whose cosine and sine are `turn`."""
    return turn * v.x + perpendicular(turn) * v.y


@inline
def wrapped(angle: float32) -> float32:
    """Return the same direction as an angle within half a turn of zero."""
    return angle - rint(angle * (1 / tau)) * tau


def signed_area(points: list[float2]) -> float32:
    """Return the area within some points, which is negative if they go clockwise."""
    area = float32(0.0)
    for index in range(2, len(points)):
        area += wedge(points[index - 1] - points[0], points[index] - points[0])
    return area * 0.5
