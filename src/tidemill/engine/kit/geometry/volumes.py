"""Spheres, boxes, planes and view frusta."""

from dataclasses import dataclass
from math import inf
from typing import Any

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.geometry.lines import Ray, RayHit
from tidemill.engine.math.functions import (
    clamp,
    cmax,
    cmin,
    distance_sq,
    dot,
    fabs,
    length,
    length_sq,
    normalize,
    sign,
    sqrt,
)
from tidemill.engine.math.lanewise import lanewise
from tidemill.engine.math.matrices import float4x4, transpose
from tidemill.engine.math.precision import rounded_fields, single
from tidemill.engine.math.vectors import float3, float4


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Sphere:
    """A solid ball."""

    center: float3
    radius: float32

    def contains(self, p: float3) -> bool:
        """Say whether a point is inside or on the surface."""
        return distance_sq(p, self.center) <= self.radius * self.radius

    @inline
    def overlaps(self, other: "Sphere | Box3") -> bool:
        """Say whether the two share any volume. Touching is no overlap."""
        if isinstance(other, Sphere):
            reach = self.radius + other.radius
            return distance_sq(self.center, other.center) < reach * reach
        return distance_sq(other.closest(self.center), self.center) < self.radius * self.radius

    def raycast(self, ray: Ray[float3]) -> RayHit[float3] | None:
        """Return where a ray first meets the ball."""
        heading, offset = normalize(ray.direction), self.center - ray.origin
        if length_sq(heading) == 0.0:
            return None
        if self.contains(ray.origin):
            return RayHit(single(0.0), ray.origin, -heading)
        along = dot(offset, heading)
        # Measuring across the ray keeps a small, distant ball from cancelling away.
        inside = self.radius * self.radius - length_sq(offset - heading * along)
        if not (along > 0.0 and inside >= 0.0):
            return None
        distance = along - sqrt(inside)
        point = ray.origin + heading * distance
        return RayHit(distance, point, normalize(point - self.center))


@lanewise
def _entry(offset: float32, half: float32, heading: float32) -> float32:
    """Return how far a ray goes to get between two faces that are `offset` away on its axis."""
    if heading != 0.0:
        return (offset - half * sign(heading)) / heading
    return -inf if fabs(offset) <= half else inf


@struct
@dataclass(unsafe_hash=True)
class Box3:
    """A solid box along the axes."""

    center: float3
    size: float3

    def closest(self, p: float3) -> float3:
        """Return the point of the box that is nearest to `p`."""
        return clamp(p, self.center - self.size * 0.5, self.center + self.size * 0.5)

    def contains(self, p: float3) -> bool:
        """Say whether a point is inside or on the surface."""
        return self.closest(p) == p

    @inline
    def overlaps(self, other: "Sphere | Box3") -> bool:
        """Say whether the two share any volume. Touching is no overlap."""
        if isinstance(other, Sphere):
            return other.overlaps(self)
        room = (self.size + other.size) * 0.5 - fabs(self.center - other.center)
        return room.x > 0.0 and room.y > 0.0 and room.z > 0.0

    def raycast(self, ray: Ray[float3]) -> RayHit[float3] | None:
        """Return where a ray first meets the box."""
        heading, offset = normalize(ray.direction), self.center - ray.origin
        if length_sq(heading) == 0.0 or offset != offset:
            return None
        entries = _entry(offset, self.size * 0.5, heading)
        distance, leaving = cmax(entries), cmin(-_entry(-offset, self.size * 0.5, heading))
        if not (distance <= leaving and leaving >= 0.0):
            return None
        if distance < 0.0:
            return RayHit(single(0.0), ray.origin, -heading)
        if entries.x == distance:
            normal = float3(-sign(heading.x), 0.0, 0.0)
        elif entries.y == distance:
            normal = float3(0.0, -sign(heading.y), 0.0)
        else:
            normal = float3(0.0, 0.0, -sign(heading.z))
        return RayHit(distance, ray.origin + heading * distance, normal)


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Plane:
    """The plane that lies `offset` from the origin along `normal`, which may have any length."""

    normal: float3
    offset: float32 = 0.0

    @staticmethod
    def through(point: float3, normal: float3) -> "Plane":
        """Return the plane that holds a point."""
        return Plane(normalize(normal), dot(point, normalize(normal)))

    def distance(self, p: float3) -> float32:
        """Return how far a point is in front of the plane. Behind it is negative."""
        return dot(p, normalize(self.normal)) - self.offset

    def project(self, p: float3) -> float3:
        """Return the point of the plane that is nearest to `p`."""
        return p - normalize(self.normal) * self.distance(p)

    def mirror(self, p: float3) -> float3:
        """Return the image of a point in the plane."""
        return p - normalize(self.normal) * (2.0 * self.distance(p))

    def raycast(self, ray: Ray[float3]) -> RayHit[float3] | None:
        """Return where a ray meets the plane. The normal faces the ray."""
        normal = normalize(self.normal)
        closing = -dot(normalize(ray.direction), normal)
        distance = self.distance(ray.origin) / closing
        if not 0.0 <= distance < inf:
            return None
        return RayHit(distance, ray.at(distance), normal * sign(closing))


@inline
def _reaches(side: float4, shape: Any) -> bool:
    """Say whether any of a shape is inside a plane. A plane with no normal bounds nothing."""
    if isinstance(shape, Sphere):
        extent = shape.radius * length(side.xyz)
    else:
        extent = dot(fabs(side.xyz), shape.size) * 0.5
    return dot(side.xyz, shape.center) + side.w + extent >= 0.0 or length_sq(side.xyz) == 0.0


@struct
class Frustum:
    """What a camera can see: six planes, whose insides are where `dot(plane, (p, 1)) >= 0`."""

    planes: tuple[float4, float4, float4, float4, float4, float4]

    def __init__(self, world_to_clip: float4x4) -> None:
        """Take a projection times a view, with depth from -1 to 1. The far plane may be absent."""
        rows = transpose(world_to_clip)
        x, y, z, w = rows.c0, rows.c1, rows.c2, rows.c3
        self.planes = (w + x, w - x, w + y, w - y, w + z, w - z)

    @inline
    def sees(self, shape: Sphere | Box3) -> bool:
        """Say whether a shape may be in view. Near a corner it can say yes to one just outside."""
        return all(_reaches(side, shape) for side in self.planes)
