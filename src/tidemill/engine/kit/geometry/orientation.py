"""Frames of reference, and rotations named by the plane that they turn in."""

from dataclasses import dataclass
from typing import NamedTuple

from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math import quaternions
from tidemill.engine.math.functions import cross, dot, length_sq, normalize
from tidemill.engine.math.precision import rounded
from tidemill.engine.math.quaternions import UP, quaternion
from tidemill.engine.math.vectors import float3


@struct
@dataclass(init=False, unsafe_hash=True)
class Basis:
    """Three axes of length 1, at right angles."""

    right: float3
    up: float3
    forward: float3

    def __init__(self, forward: float3, up: float3 = UP) -> None:
        """Face `forward`, and stand as near to `up` as `quaternion.look_rotation` does."""
        rotation = quaternion.look_rotation(forward, up)
        self.right = quaternions.right(rotation)
        self.up = quaternions.up(rotation)
        self.forward = quaternions.forward(rotation)

    def to_world(self, local: float3) -> float3:
        """Turn (right, up, forward) amounts into a vector of the world."""
        return self.right * local.x + self.up * local.y + self.forward * local.z

    def to_local(self, world: float3) -> float3:
        """Undo `to_world`."""
        return float3(dot(world, self.right), dot(world, self.up), dot(world, self.forward))


class Bivector(NamedTuple):
    """An area with a sense of turning, as its shadows on the three planes of the axes."""

    xy: float32
    yz: float32
    zx: float32


def wedge(a: float3, b: float3) -> Bivector:
    """Return the area that two vectors span, turning from `a` toward `b`."""
    normal = cross(a, b)
    return Bivector(normal.z, normal.x, normal.y)


@rounded
def rotor(plane: Bivector, angle: float32) -> quaternion:
    """Return the rotation by `angle` within a plane, or the identity if it has no area."""
    axis = normalize(float3(plane.yz, plane.zx, plane.xy))
    return quaternion.axis_angle(axis, angle) if length_sq(axis) > 0.0 else quaternion.identity
