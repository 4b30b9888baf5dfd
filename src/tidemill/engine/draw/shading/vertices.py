"""The built-in vertices, and what a shader can ask about its draw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.algebra import dot, normalize
from tidemill.engine.math.color import Color
from tidemill.engine.math.functions import cross
from tidemill.engine.math.matrices import float4x4
from tidemill.engine.math.vectors import float2, float3

F = TypeVar("F", bound=Callable[..., Any])


@struct
@dataclass
class Vertex:
    """A corner of a 2D mesh. Any frozen dataclass with a `position` can be one too."""

    position: float2 = float2(0.0)
    uv: float2 = float2(0.0)
    color: Color = Color.WHITE


@struct
@dataclass
class Vertex3:
    """A corner of a 3D mesh."""

    position: float3 = float3(0.0)
    uv: float2 = float2(0.0)
    color: Color = Color.WHITE


@dataclass(frozen=True)
class Pixel:
    """As a frag's parameter: the pixel that it is colouring."""

    position: float2  # In the destination's logical pixels, from its top left.
    world: float3
    depth: float32  # From 0 at the near plane to 1.


@dataclass(frozen=True)
class Instance:
    """As a shader's parameter: where this copy of the mesh is."""

    transform: float4x4

    @inline
    def normal(self, normal: float3) -> float3:
        """Return a normal of the mesh as a unit vector in the world, under any scale."""
        x, y, z = self.transform.c0.xyz, self.transform.c1.xyz, self.transform.c2.xyz
        turned = cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z
        return normalize(-turned if dot(x, cross(y, z)) < 0.0 else turned)


def frag(function: F) -> F:
    """Mark a function that colours a mesh's pixels.

    It takes the vertex first, and returns a `Color`, or `None` to leave the pixel alone.
    """
    return mark(shader="frag")(function)


def vert(function: F) -> F:
    """Mark a function that changes a mesh's vertices. It takes one first, and returns it.

    It may return a struct beside it, which the frag can take, interpolated.
    """
    return mark(shader="vert")(function)
