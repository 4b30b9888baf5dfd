"""Rotations in three dimensions. Space is left-handed: +x right, +y up, +z forward."""

from dataclasses import dataclass
from typing import Any, ClassVar

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.functions import (
    SMALLEST_NORMAL,
    acos,
    asin,
    cmax,
    cos,
    cross,
    dot,
    fabs,
    length,
    length_sq,
    lerp,
    minimum,
    normalize,
    rsqrt,
    sin,
    sqrt,
)
from tidemill.engine.math.precision import rounded
from tidemill.engine.math.vectors import float3, float4

RIGHT, UP, FORWARD = float3(1, 0, 0), float3(0, 1, 0), float3(0, 0, 1)


@struct
@mark(quaternion=True)
@dataclass(init=False, unsafe_hash=True)
class quaternion:
    """A rotation, with its vector part in `value.xyz`."""

    value: float4

    identity: ClassVar["quaternion"]

    @inline
    def __init__(self, *parts: Any) -> None:
        """Take four numbers or a `float4` as given, or the rotation that a `float3x3` makes."""
        if len(parts) == 1 and not isinstance(parts[0], float4):
            self.value = from_axes(parts[0].c0, parts[0].c1, parts[0].c2).value
        else:
            self.value = float4(*parts)

    @staticmethod
    @rounded
    @inline
    def axis_angle(axis: float3, angle: float32) -> "quaternion":
        """Turn about an axis of length 1."""
        return quaternion(axis * sin(angle * 0.5), cos(angle * 0.5))

    @staticmethod
    @inline
    def euler(*angles: float32 | float3) -> "quaternion":
        """Turn about the world's z, then x, then y. Takes x, y and z, or one `float3`."""
        return _from_euler(float3(*angles))

    @staticmethod
    def from_to_rotation(start: float3, end: float3) -> "quaternion":
        """Return the shortest turn between two directions, or none if either is missing."""
        a, b = _unit(start), _unit(end)
        if length_sq(a) == 0.0 or length_sq(b) == 0.0:
            return quaternion.identity
        halfway = a + b
        if length_sq(halfway) < 1e-12:
            return quaternion(normalize(cross(a, least_aligned_axis(a))), 0.0)
        # The sum keeps its precision where the two are nearly opposite. `1 + dot(a, b)` does not.
        return normalized(quaternion(cross(a, halfway), length_sq(halfway) * 0.5))

    @staticmethod
    def look_rotation(forward: float3, up: float3 = UP) -> "quaternion":
        """Take +z to `forward`, and +y as near to `up` as it can go."""
        ahead = _unit(forward)
        side = cross(_unit(up), ahead)
        if length(side) < 1e-5:
            return quaternion.from_to_rotation(FORWARD, forward)
        side = normalize(side)
        return from_axes(side, cross(ahead, side), ahead)


quaternion.identity = quaternion(0, 0, 0, 1)


def _unit(v: float3) -> float3:
    """Normalize a vector of any finite length. The rest give zero."""
    return normalize(v / cmax(fabs(v)))


def least_aligned_axis(v: float3) -> float3:
    """Return the world axis that is nearest to a right angle with `v`."""
    size = fabs(v)
    if size.x <= size.y and size.x <= size.z:
        return RIGHT
    return UP if size.y <= size.z else FORWARD


def _from_euler(angles: float3) -> quaternion:
    pitch = quaternion.axis_angle(RIGHT, angles.x)
    roll = quaternion.axis_angle(FORWARD, angles.z)
    return compose(quaternion.axis_angle(UP, angles.y), compose(pitch, roll))


def from_axes(x: float3, y: float3, z: float3) -> quaternion:
    """Return the rotation that takes the world's axes to these."""
    # Each case is a multiple of the answer. The largest loses the least to rounding.
    if x.x + y.y + z.z > 0.0:
        scaled = float4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z)
    elif x.x >= y.y and x.x >= z.z:
        scaled = float4(1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y)
    elif y.y >= z.z:
        scaled = float4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z)
    else:
        scaled = float4(z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x)
    return normalized(quaternion(scaled))


@inline
def normalized(q: quaternion) -> quaternion:
    """Return `q` at length 1, or the identity if it is too short."""
    square = length_sq(q.value)
    return quaternion(q.value * rsqrt(square)) if square > SMALLEST_NORMAL else quaternion.identity


@inline
def compose(second: quaternion, first: quaternion) -> quaternion:
    """Return the Hamilton product."""
    a, b = second.value, first.value
    return quaternion(
        a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz)
    )


@inline
def turn(q: quaternion, v: float3) -> float3:
    """Rotate a vector."""
    t = 2.0 * cross(q.value.xyz, v)
    return v + q.value.w * t + cross(q.value.xyz, t)


@inline
def forward(q: quaternion) -> float3:
    """Return where `q` takes +z."""
    return turn(q, FORWARD)


@inline
def up(q: quaternion) -> float3:
    """Return where `q` takes +y."""
    return turn(q, UP)


@inline
def right(q: quaternion) -> float3:
    """Return where `q` takes +x."""
    return turn(q, RIGHT)


@inline
def conjugate(q: quaternion) -> quaternion:
    """Return the opposite turn, if `q` has length 1."""
    return quaternion(-q.value.xyz, q.value.w)


@rounded
@inline
def nlerp(a: quaternion, b: quaternion, t: float32) -> quaternion:
    """Blend two rotations the short way round. It is cheaper than `slerp`, and less even."""
    end = -b.value if dot(a.value, b.value) < 0.0 else b.value
    return normalized(quaternion(lerp(a.value, end, t)))


@rounded
def slerp(a: quaternion, b: quaternion, t: float32) -> quaternion:
    """Blend two rotations the short way round, at a steady rate."""
    cosine = dot(a.value, b.value)
    end = -b.value if cosine < 0.0 else b.value
    cosine = fabs(cosine)
    if cosine >= 0.9995:
        return nlerp(a, b, t)
    half = acos(cosine)
    blend = a.value * sin(half * (1.0 - t)) + end * sin(half * t)
    return quaternion(blend / sqrt(1.0 - cosine * cosine))


def angle(a: quaternion, b: quaternion) -> float32:
    """Return the angle between two rotations, from 0 to pi."""
    return 2.0 * asin(minimum(length(normalized(compose(conjugate(a), b)).value.xyz), 1.0))
