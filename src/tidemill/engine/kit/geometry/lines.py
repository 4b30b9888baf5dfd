"""Rays, segments and lines in two or three dimensions, and constructions made of them."""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.functions import (
    clamp,
    cross,
    distance,
    dot,
    fabs,
    length,
    length_sq,
    lerp,
    maximum,
    normalize,
    perpendicular,
    saturate,
    sqrt,
)
from tidemill.engine.math.precision import rounded
from tidemill.engine.math.quaternions import least_aligned_axis
from tidemill.engine.math.vectors import float2, float3

Point = TypeVar("Point", float2, float3)


class RayHit(NamedTuple, Generic[Point]):
    """Where a ray first meets a shape. One that starts inside hits at distance 0."""

    distance: float32
    point: Point
    normal: Point


@inline
def _share(offset: Point, direction: Point) -> float32:
    """Return the multiple of `direction` that is nearest to `offset`, or 0 if it has no length."""
    square = length_sq(direction)
    return dot(offset, direction) / square if square > 0.0 else 0.0


@struct
@dataclass(unsafe_hash=True)
class Ray(Generic[Point]):
    """Half a line. `direction` may have any length, and distances are in world units."""

    origin: Point
    direction: Point

    @rounded
    def at(self, distance: float32) -> Point:
        """Return the point so far along."""
        return self.origin + normalize(self.direction) * distance

    def closest(self, p: Point) -> Point:
        """Return the point of the ray that is nearest to `p`."""
        return self.origin + self.direction * maximum(_share(p - self.origin, self.direction), 0.0)


@struct
@dataclass(unsafe_hash=True)
class Line(Generic[Point]):
    """An endless line through `origin`."""

    origin: Point
    direction: Point

    def closest(self, p: Point) -> Point:
        """Return the point of the line that is nearest to `p`."""
        return self.origin + self.direction * _share(p - self.origin, self.direction)


@struct
@dataclass(unsafe_hash=True)
class Segment(Generic[Point]):
    """The straight way between two points."""

    start: Point
    end: Point

    def closest(self, p: Point) -> Point:
        """Return the point of the segment that is nearest to `p`."""
        return lerp(self.start, self.end, saturate(_share(p - self.start, self.end - self.start)))


@inline
def _any_perpendicular(v: Point) -> Any:
    return perpendicular(v) if isinstance(v, float2) else normalize(cross(v, least_aligned_axis(v)))


@rounded
def two_bone(
    root: Point, target: Point, upper: float32, lower: float32, pole: Point
) -> tuple[Point, Point]:
    """Return the elbow and the hand of a limb that reaches for `target`, or as near as it can.

    The elbow bends toward the direction `pole`.
    """
    ahead = normalize(target - root)
    if length_sq(ahead) == 0.0:
        ahead = _any_perpendicular(normalize(pole if length_sq(pole) > 0.0 else ahead + 1.0))
    side = normalize(pole) - ahead * dot(normalize(pole), ahead)
    side = normalize(side) if length_sq(side) > 1e-8 else _any_perpendicular(ahead)
    reach = clamp(distance(root, target), fabs(upper - lower), upper + lower)
    along = ((upper - lower) * (upper + lower) / reach + reach) * 0.5 if reach > 0.0 else reach
    bend = sqrt(maximum((upper - along) * (upper + along), 0.0))
    return root + ahead * along + side * bend, root + ahead * reach


class Reflection(NamedTuple):
    """Where a sound bounces, and by how many seconds it trails the direct sound."""

    point: float2
    delay: float32


@rounded
def echo(
    source: float2, listener: float2, wall: Segment[float2], speed: float32 = 343.0
) -> Reflection | None:
    """Bounce a sound off a wall. There is no echo past its ends, or from its other side."""
    along = wall.end - wall.start
    normal = normalize(perpendicular(along))
    near, far = dot(source - wall.start, normal), dot(listener - wall.start, normal)
    if not (near * far > 0.0 and speed > 0.0):
        return None
    image = source - normal * (2.0 * near)
    point = lerp(image, listener, near / (near + far))
    if not 0.0 <= _share(point - wall.start, along) <= 1.0:
        return None
    return Reflection(point, (length(listener - image) - length(listener - source)) / speed)
