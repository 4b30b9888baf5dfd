"""Overlaps, sweeps and rays between convex shapes.

Every shape is some corners and a radius round them, so one test of separating axes serves all.
Any axis gives a bound, and the set of axes tried is sure to hold the one that gives the answer.
"""

from math import inf
from typing import NamedTuple, TypeVar

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.geometry.flat_shapes import Box, Circle, Polygon
from tidemill.engine.kit.geometry.lines import Ray, RayHit, Segment
from tidemill.engine.kit.numeric.solvers import is_finite
from tidemill.engine.math.functions import (
    csum,
    dot,
    fabs,
    length,
    length_sq,
    maximum,
    minimum,
    normalize,
    sqrt,
)
from tidemill.engine.math.precision import rounded, single, wide
from tidemill.engine.math.vectors import double2, float2

Shape = Box | Circle | Segment[float2] | Polygon
A = TypeVar("A", bound=Shape)
B = TypeVar("B", bound=Shape)


class Penetration(NamedTuple):
    """Moving the first shape `depth` along `normal` is the shortest way to part the two."""

    normal: float2
    depth: float32


class Impact(NamedTuple):
    """How much of a move is made before a touch, where, and the way back off the obstacle."""

    fraction: float32
    point: float2
    normal: float2


class Hull(NamedTuple):
    """Any convex shape, as some corners and a radius round them."""

    corners: list[double2]
    radius: double


class Touch(NamedTuple):
    """How far a hull goes before it meets another, where, and the way back off that."""

    distance: double
    point: double2
    normal: double2


def _hull(shape: A) -> Hull:
    if isinstance(shape, Circle):
        return Hull([double2(shape.center)], wide(shape.radius))
    if isinstance(shape, Box):
        low, high = double2(shape.low), double2(shape.high)
        return Hull([low, double2(high.x, low.y), high, double2(low.x, high.y)], wide(0.0))
    if isinstance(shape, Polygon):
        return Hull([double2(point) for point in shape.points], wide(0.0))
    return Hull([double2(shape.start), double2(shape.end)], wide(0.0))


def _is_sound(hull: Hull) -> bool:
    total = hull.radius
    for corner in hull.corners:
        total += csum(corner)
    return is_finite(total) and hull.radius >= 0.0 and len(hull.corners) > 0


@inline
def _across(v: double2) -> double2:
    return double2(-v.y, v.x)


def shadow(hull: Hull, axis: double2) -> tuple[double, double]:
    """Return the span that a hull covers along an axis."""
    low, high = wide(inf), wide(-inf)
    for corner in hull.corners:
        low, high = minimum(low, dot(corner, axis)), maximum(high, dot(corner, axis))
    return low - hull.radius, high + hull.radius


def _room(a: Hull, b: Hull, axis: double2) -> tuple[double, double]:
    """Return between which two shifts along an axis the shadow of `a` lies over that of `b`."""
    first, second = shadow(a, axis), shadow(b, axis)
    return second[0] - first[1], second[1] - first[0]


def _add_axis(axes: list[double2], direction: double2) -> None:
    if length_sq(direction) > 0.0:
        axes.append(direction / length(direction))


def _edge_normals(a: Hull, b: Hull) -> list[double2]:
    axes: list[double2] = []
    for hull in (a, b):
        for index in range(len(hull.corners)):
            _add_axis(axes, _across(hull.corners[index] - hull.corners[index - 1]))
    return axes


def overlap_hulls(a: Hull, b: Hull) -> Penetration | None:
    """Return how to push `a` out of `b`, if they overlap."""
    if not (_is_sound(a) and _is_sound(b)):
        return None
    axes = _edge_normals(a, b)
    if a.radius + b.radius > 0.0:
        for p in a.corners:
            for q in b.corners:
                _add_axis(axes, p - q)
    axes.append(double2(0.0, 1.0))
    normal, depth = axes[0], wide(inf)
    for axis in axes:
        back, forth = _room(a, b, axis)
        if not back < 0.0 < forth:
            return None
        if minimum(forth, -back) < depth:
            normal, depth = (axis, forth) if forth <= -back else (-axis, -back)
    return Penetration(float2(normal), single(depth))


def _face(hull: Hull, outward: double2) -> tuple[double, double]:
    """Return the span, across `outward`, of the corners that reach furthest along it."""
    back, front = shadow(hull, outward)
    least = front - hull.radius - (front - back + fabs(front)) * 1e-7
    tips = [corner for corner in hull.corners if dot(corner, outward) >= least]
    return shadow(Hull(tips, wide(0.0)), _across(outward))


def _contact_point(a: Hull, moved: double2, b: Hull, normal: double2) -> double2:
    mine, theirs = _face(a, -normal), _face(b, normal)
    shift = dot(moved, _across(normal))
    middle = (maximum(shift - mine[1], theirs[0]) + minimum(shift - mine[0], theirs[1])) * 0.5
    return normal * shadow(b, normal)[1] + _across(normal) * middle


def sweep_hull(a: Hull, heading: double2, reach: double, b: Hull) -> Touch | None:
    """Move `a` up to `reach` along a `heading` of length 1."""
    left, right = _room(a, b, _across(heading))
    # A point that grazes does hit, or it could slip between two segments that share an end.
    is_point = len(a.corners) == 1 and a.radius == 0.0
    if not (left <= 0.0 <= right if is_point else left < 0.0 < right):
        return None
    if not (_is_sound(a) and _is_sound(b)):
        return None
    axes, radius = _edge_normals(a, b), a.radius + b.radius
    axes.append(heading)
    for p in a.corners:
        for q in b.corners:
            aside = dot(p - q, _across(heading))
            if fabs(aside) < radius:
                chord = heading * sqrt(radius * radius - aside * aside)
                _add_axis(axes, _across(heading) * aside - chord)
                _add_axis(axes, _across(heading) * aside + chord)
    normal, entry, leaving = -heading, wide(-inf), wide(inf)
    for axis in axes:
        speed = dot(heading, axis)
        if fabs(speed) > 1e-9:
            back, forth = _room(a, b, axis)
            first, last = (back, forth) if speed > 0.0 else (forth, back)
            if first / speed > entry:
                normal, entry = -axis if speed > 0.0 else axis, first / speed
            leaving = minimum(leaving, last / speed)
    if not (leaving > 0.0 and entry <= reach):
        return None
    if entry < 0.0:
        return _stuck(a, b, normal)
    return Touch(entry, _contact_point(a, heading * entry, b, normal), normal)


def _stuck(a: Hull, b: Hull, normal: double2) -> Touch:
    """Describe a sweep that starts inside its obstacle."""
    inside = overlap_hulls(a, b)
    if inside is not None:
        normal = double2(inside.normal)
    return Touch(wide(0.0), _contact_point(a, double2(0.0), b, normal), normal)


def _impact(a: Hull, delta: float2, b: Hull) -> Impact | None:
    reach = length(double2(delta))
    touch: Touch | None = None
    if reach > 0.0 and is_finite(reach):
        touch = sweep_hull(a, double2(delta) / reach, reach, b)
    elif reach == 0.0 and overlap_hulls(a, b) is not None:
        touch = _stuck(a, b, double2(0.0, 1.0))
    if touch is None:
        return None
    fraction = touch.distance / reach if reach > 0.0 else reach
    return Impact(single(fraction), float2(touch.point), float2(touch.normal))


def _ray_hit(ray: Ray[float2], b: Hull, reach: float32) -> RayHit[float2] | None:
    origin, heading = double2(ray.origin), normalize(double2(ray.direction))
    if not length_sq(heading) > 0.0:
        return None
    touch = sweep_hull(Hull([origin], wide(0.0)), heading, wide(reach), b)
    if touch is None:
        return None
    point = float2(origin + heading * touch.distance)
    return RayHit(single(touch.distance), point, float2(touch.normal))


@inline
def overlap(a: A, b: B) -> Penetration | None:
    """Return how to push `a` out of `b`. Shapes that only touch do not overlap."""
    return overlap_hulls(_hull(a), _hull(b))


@inline
def sweep(a: A, delta: float2, b: B) -> Impact | None:
    """Return where `a`, moved by `delta`, first meets `b`. From inside, the fraction is 0."""
    return _impact(_hull(a), delta, _hull(b))


@rounded
@inline
def raycast(ray: Ray[float2], b: B, reach: float32 = inf) -> RayHit[float2] | None:
    """Return where a ray first meets a shape, within `reach`."""
    return _ray_hit(ray, _hull(b), reach)
