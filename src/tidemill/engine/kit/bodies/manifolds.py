"""The closest points of two convex parts, by separating axes and clipping.

A manifold's lesser gap is never more than the distance between the parts, so it is safe to advance
by. The second part is taken to be moved by `shift`.
"""

from dataclasses import dataclass
from math import inf

from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import f32x4, select, shuffle
from tidemill.engine.kit.bodies.step_data import Manifold, Part, Step
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import clamp, dot, fabs, length, length_sq, perpendicular
from tidemill.engine.math.vectors import float2

FLAT = 0.01  # The sine of an angle that counts as none.


@struct
@dataclass
class _Hull:
    corners: Ptr[float2]
    normals: Ptr[float2]
    count: int
    radius: float32
    shift: float2

    @inline
    def corner(self, index: int) -> float2:
        return self.corners[index if index < self.count else 0] + self.shift


@inline
def _hull(step: Step, part: Part, shift: float2) -> _Hull:
    first = part.first
    return _Hull(
        step.corners.items + first, step.normals.items + first, part.count, part.radius, shift
    )


@inline
def _one_point(
    found: Manifold, on_a: float2, normal: float2, span: float32, a: _Hull, b: _Hull
) -> None:
    found.normal, found.count = normal, 1
    found.gap = found.second_gap = span - a.radius - b.radius
    found.point = found.second_point = on_a + normal * (a.radius + found.gap * 0.5)


@inline
def _between(found: Manifold, on_a: float2, on_b: float2, a: _Hull, b: _Hull) -> None:
    span = length(on_b - on_a)
    normal = (on_b - on_a) / span if span > 1e-9 else float2(0, 1)
    _one_point(found, on_a, normal, span, a, b)


@inline
def _flip(found: Manifold) -> None:
    found.normal = -found.normal
    found.point, found.second_point = found.second_point, found.point
    found.gap, found.second_gap = found.second_gap, found.gap


@inline
def _nearest(start: float2, end: float2, point: float2) -> float2:
    side = end - start
    return start + side * clamp(dot(point - start, side) / length_sq(side), 0.0, 1.0)


@inline
def _with_disc(found: Manifold, a: _Hull, disc: _Hull) -> None:
    center, face, span = disc.corner(0), 0, float32(-inf)
    for index in range(a.count):
        each = dot(center - a.corner(index), a.normals[index])
        face, span = select(each > span, index, face), greatest(each, span)
    start, end, normal = a.corner(face), a.corner(face + 1), a.normals[face]
    before, beyond = dot(center - start, end - start) < 0.0, dot(center - end, end - start) > 0.0
    if (before or beyond) and (span > 0.0 or a.count == 2):
        _between(found, start if before else end, center, a, disc)
    else:
        _one_point(found, center - normal * span, normal, span, a, disc)


@inline
def _best_face(a: _Hull, b: _Hull) -> tuple[int, float32]:
    """Return the side of `a` that `b` is furthest outside, and how far."""
    face, best = 0, float32(-inf)
    if a.count == 4 and b.count == 4:
        corners, normals = a.corners.cast(f32x4), a.normals.cast(f32x4)
        x, y = (
            shuffle(corners[0], corners[1], (0, 2, 4, 6)),
            shuffle(corners[0], corners[1], (1, 3, 5, 7)),
        )
        nx, ny = (
            shuffle(normals[0], normals[1], (0, 2, 4, 6)),
            shuffle(normals[0], normals[1], (1, 3, 5, 7)),
        )
        spans = f32x4(inf)
        for index in range(4):
            point = b.corners[index] + (b.shift - a.shift)
            each = (point.x - x) * nx + (point.y - y) * ny
            spans = select(each < spans, each, spans)
        for index in range(4):
            face, best = select(spans[index] > best, index, face), greatest(spans[index], best)
        return face, best
    for index in range(a.count):
        span = float32(inf)
        for other in range(b.count):
            span = least(span, dot(b.corner(other) - a.corner(index), a.normals[index]))
        if span > best:
            face, best = index, span
    return face, best


def _closest_ends(found: Manifold, a: _Hull, face: int, b: _Hull, side: int) -> None:
    """Give the one point at which two sides that do not cross are closest."""
    on_a, on_b = a.corner(face), b.corner(side)
    for end in range(2):
        p, q = a.corner(face + end), b.corner(side + end)
        near = _nearest(b.corner(side), b.corner(side + 1), p)
        if length_sq(near - p) < length_sq(on_b - on_a):
            on_a, on_b = p, near
        near = _nearest(a.corner(face), a.corner(face + 1), q)
        if length_sq(q - near) < length_sq(on_b - on_a):
            on_a, on_b = near, q
    _between(found, on_a, on_b, a, b)


@inline
def _clip(found: Manifold, a: _Hull, face: int, b: _Hull, span: float32) -> None:
    """Cut the side of `b` that faces a side of `a` to that side's width."""
    normal, side, lowest = a.normals[face], 0, float32(inf)
    for index in range(b.count):
        each = dot(b.normals[index], normal)
        side, lowest = select(each < lowest, index, side), least(each, lowest)
    start, along, radius = a.corner(face), perpendicular(normal), a.radius + b.radius
    p, q = b.corner(side + 1) - start, b.corner(side) - start
    width, from_p, to_q = dot(a.corner(face + 1) - start, along), dot(p, along), dot(q, along)
    is_beside = to_q < 0.0 or from_p > width
    if unlikely(is_beside or (radius > 0.0 and span > 0.0)):
        _closest_ends(found, a, face, b, side)
        if is_beside or dot(found.normal, normal) < 1.0 - FLAT * FLAT:
            return
    scale = 1.0 / greatest(to_q - from_p, 1e-9)
    first = p + (q - p) * (greatest(-from_p, 0.0) * scale)
    second = q - (q - p) * (greatest(to_q - width, 0.0) * scale)
    found.normal, found.count = normal, 2
    found.gap, found.second_gap = dot(first, normal) - radius, dot(second, normal) - radius
    found.point = start + first - normal * (b.radius + found.gap * 0.5)
    found.second_point = start + second - normal * (b.radius + found.second_gap * 0.5)


@inline
def _with_sides(found: Manifold, a: _Hull, b: _Hull) -> None:
    if a.count == 1 or b.count == 1:
        flips = a.count == 1
        _with_disc(found, b if flips else a, a if flips else b)
    else:
        face, span = _best_face(a, b)
        other_face, other_span = _best_face(b, a)
        flips = other_span > span + 5e-4  # A tie goes the same way in every step.
        face, span = (other_face, other_span) if flips else (face, span)
        _clip(found, b if flips else a, face, a if flips else b, span)
    if flips:
        _flip(found)


@inline
def _with_corners(step: Step, found: Manifold, first: Part, second: Part, shift: float2) -> None:
    a, b = _hull(step, first, ZERO), _hull(step, second, shift)
    if a.count == 4 and b.count == 4:  # As constants, so that the commonest case has no loops.
        _with_sides(
            found,
            _Hull(a.corners, a.normals, 4, 0.0, ZERO),
            _Hull(b.corners, b.normals, 4, 0.0, shift),
        )
    else:
        _with_sides(found, a, b)


@inline
def find_manifold(step: Step, found: Manifold, first: Part, second: Part, shift: float2) -> None:
    """Find where two parts are closest."""
    if first.count + second.count == 2:
        a, b = _hull(step, first, ZERO), _hull(step, second, shift)
        _between(found, a.corners[0], b.corners[0] + shift, a, b)
    else:
        _with_corners(step, found, first, second, shift)


def smooth_join(step: Step, found: Manifold, first: Part, second: Part, shift: float2) -> bool:
    """Mend a manifold with a link of a chain, and say whether it is that link's to keep.

    A normal that leans over a join is right only if it is between those of the two links.
    """
    link, other = _hull(step, first, ZERO), _hull(step, second, shift)
    if not first.is_link:
        link, other = other, link
    normal = found.normal if first.is_link else -found.normal
    lean = dot(normal, perpendicular(link.normals[0]))
    onward = link.normals[3] if lean > 0.0 else -link.normals[2]
    if fabs(lean) < FLAT or dot(normal, onward) < FLAT:
        return True
    middle = ZERO
    for index in range(other.count):
        middle += other.corner(index) - link.corner(0)
    face = 0 if dot(middle, link.normals[0]) > 0.0 else 1
    if other.count == 1 or dot(onward, link.normals[face]) < -FLAT:
        return False
    _clip(found, link, face, other, 0.0)
    if not first.is_link:
        _flip(found)
    return found.count == 2
