"""Lines, planes, spheres, frusta, bases and limbs."""

from tidemill.engine.kit.geometry.lines import (
    Line,
    Ray,
    RayHit,
    Reflection,
    Segment,
    echo,
    two_bone,
)
from tidemill.engine.kit.geometry.orientation import Basis, Bivector, rotor, wedge
from tidemill.engine.kit.geometry.volumes import Box3, Frustum, Plane, Sphere

__all__ = [
    "Basis",
    "Bivector",
    "Box3",
    "Frustum",
    "Line",
    "Plane",
    "Ray",
    "RayHit",
    "Reflection",
    "Segment",
    "Sphere",
    "echo",
    "rotor",
    "two_bone",
    "wedge",
]
