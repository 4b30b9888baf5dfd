"""Square matrices, stored as columns. Vectors are columns too, so `mul(a, b)` applies `b` first.

A constructor takes the columns, or the elements row by row, or another matrix of its size.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Generic, Self, TypeVar

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.reflect import map_parts, parts, unroll
from tidemill.engine.math.functions import cross, dot, lanes_of, tan
from tidemill.engine.math.precision import in_cpython, rounded
from tidemill.engine.math.quaternions import forward, quaternion, right, up
from tidemill.engine.math.vectors import double2, double3, double4, float2, float3, float4

Column = TypeVar("Column")
Factor = TypeVar("Factor", int, float32)
M = TypeVar("M", bound="Matrix[Any]")


@in_cpython(lambda m: tuple(vars(m).values()))
@inline
def columns(m: M) -> Any:
    """Return a matrix's columns as a tuple."""
    return parts(m)


@in_cpython(lambda function, *ms: type(ms[0])(*map(function, *map(columns, ms))))
@inline
def each_column(function: Callable[..., Any], first: M, *others: M) -> M:
    """Build a matrix from a function of the matching columns of others."""
    return map_parts(function, first, *others)


@mark(matrix=True)
class Matrix(Generic[Column]):
    """What matrices of every size share. `+`, `-` and scaling work on each element."""

    def __init__(self, *items: Any) -> None:
        raise TypeError("make a matrix of one size, such as `float3x3`")

    @inline
    def __add__(self, other: Self) -> Self:
        return each_column(lambda a, b: a + b, self, other)

    @inline
    def __sub__(self, other: Self) -> Self:
        return each_column(lambda a, b: a - b, self, other)

    @inline
    def __neg__(self) -> Self:
        return each_column(lambda column: -column, self)

    @inline
    def __mul__(self, factor: Factor) -> Self:
        return each_column(lambda column: column * factor, self)

    @inline
    def __rmul__(self, factor: Factor) -> Self:
        return self * factor

    @inline
    def __truediv__(self, divisor: Factor) -> Self:
        return each_column(lambda column: column / divisor, self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{columns(self)}"


@inline
def _columns2(column: Any, a: Any) -> Any:
    if len(a) == 1:
        return column(a[0].c0), column(a[0].c1)
    if len(a) == 4:
        return column(a[0], a[2]), column(a[1], a[3])
    c0, c1 = a
    return column(c0), column(c1)


@inline
def _columns3(column: Any, a: Any) -> Any:
    if len(a) == 1 and isinstance(a[0], quaternion):
        return column(right(a[0])), column(up(a[0])), column(forward(a[0]))
    if len(a) == 1:
        return column(a[0].c0), column(a[0].c1), column(a[0].c2)
    if len(a) == 9:
        return column(a[0], a[3], a[6]), column(a[1], a[4], a[7]), column(a[2], a[5], a[8])
    c0, c1, c2 = a
    return column(c0), column(c1), column(c2)


@inline
def _columns4(column: Any, a: Any) -> Any:
    if len(a) == 1:
        return column(a[0].c0), column(a[0].c1), column(a[0].c2), column(a[0].c3)
    if len(a) == 2 and isinstance(a[0], quaternion):
        return _columns4(column, (float3x3(a[0]), a[1]))
    if len(a) == 2:
        return column(a[0].c0, 0), column(a[0].c1, 0), column(a[0].c2, 0), column(a[1], 1)
    if len(a) == 16:
        first, second = column(a[0], a[4], a[8], a[12]), column(a[1], a[5], a[9], a[13])
        return first, second, column(a[2], a[6], a[10], a[14]), column(a[3], a[7], a[11], a[15])
    c0, c1, c2, c3 = a
    return column(c0), column(c1), column(c2), column(c3)


@struct
class float2x2(Matrix[float2]):
    """A 2 by 2 matrix."""

    c0: float2
    c1: float2

    identity: ClassVar["float2x2"]

    @inline
    def __init__(self, *items: Any) -> None:
        self.c0, self.c1 = _columns2(float2, items)


@struct
class float3x3(Matrix[float3]):
    """A 3 by 3 matrix. It can also be made from a `quaternion`."""

    c0: float3
    c1: float3
    c2: float3

    identity: ClassVar["float3x3"]

    @inline
    def __init__(self, *items: Any) -> None:
        self.c0, self.c1, self.c2 = _columns3(float3, items)


@struct
class float4x4(Matrix[float4]):
    """A 4 by 4 matrix. It can also be made from a rotation or a 3 by 3 one, and a translation."""

    c0: float4
    c1: float4
    c2: float4
    c3: float4

    identity: ClassVar["float4x4"]

    @inline
    def __init__(self, *items: Any) -> None:
        self.c0, self.c1, self.c2, self.c3 = _columns4(float4, items)

    @staticmethod
    @inline
    def translate(offset: float3) -> "float4x4":
        """Move by `offset`."""
        return float4x4(float3x3.identity, offset)

    @staticmethod
    @inline
    def scale(*factors: float32 | float3) -> "float4x4":
        """Scale by one factor, or by one for each axis."""
        x, y, z = float3(*factors)
        return float4x4(x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1)

    @staticmethod
    def trs(translation: float3, rotation: quaternion, scale: float3) -> "float4x4":
        """Scale, then rotate, then translate."""
        axes = float3x3(rotation)
        scaled = float3x3(axes.c0 * scale.x, axes.c1 * scale.y, axes.c2 * scale.z)
        return float4x4(scaled, translation)

    @staticmethod
    @rounded
    def perspective_fov(fov_y: float32, aspect: float32, near: float32, far: float32) -> "float4x4":
        """Project down -z, with depth from -1 to 1."""
        k, depth = 1.0 / tan(fov_y * 0.5), near - far
        a, b = (far + near) / depth, 2.0 * near * far / depth
        return float4x4(k / aspect, 0, 0, 0, 0, k, 0, 0, 0, 0, a, b, 0, 0, -1, 0)

    @staticmethod
    @rounded
    def ortho(width: float32, height: float32, near: float32, far: float32) -> "float4x4":
        """Project down -z without perspective, with depth from -1 to 1."""
        m = float4x4.scale(2.0 / width, 2.0 / height, -2.0 / (far - near))
        m.c3.z = -(far + near) / (far - near)
        return m


@struct
class double2x2(Matrix[double2]):
    """A 2 by 2 matrix of doubles."""

    c0: double2
    c1: double2

    identity: ClassVar["double2x2"]

    @inline
    def __init__(self, *items: Any) -> None:
        self.c0, self.c1 = _columns2(double2, items)


@struct
class double3x3(Matrix[double3]):
    """A 3 by 3 matrix of doubles. It can also be made from a `quaternion`."""

    c0: double3
    c1: double3
    c2: double3

    identity: ClassVar["double3x3"]

    @inline
    def __init__(self, *items: Any) -> None:
        self.c0, self.c1, self.c2 = _columns3(double3, items)


@struct
class double4x4(Matrix[double4]):
    """A 4 by 4 matrix of doubles. It can also be made from a 3 by 3 one and a translation."""

    c0: double4
    c1: double4
    c2: double4
    c3: double4

    identity: ClassVar["double4x4"]

    @inline
    def __init__(self, *items: Any) -> None:
        self.c0, self.c1, self.c2, self.c3 = _columns4(double4, items)

    @staticmethod
    @inline
    def translate(offset: double3) -> "double4x4":
        """Move by `offset`."""
        return double4x4(double3x3.identity, offset)

    @staticmethod
    @inline
    def scale(*factors: float | double3) -> "double4x4":
        """Scale by one factor, or by one for each axis."""
        x, y, z = double3(*factors)
        return double4x4(x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1)

    @staticmethod
    @inline
    def trs(translation: double3, rotation: quaternion, scale: double3) -> "double4x4":
        """Scale, then rotate, then translate."""
        turn = double3x3(rotation)
        return double4x4(
            double3x3(turn.c0 * scale.x, turn.c1 * scale.y, turn.c2 * scale.z), translation
        )


float2x2.identity = float2x2(1, 0, 0, 1)
float3x3.identity = float3x3(1, 0, 0, 0, 1, 0, 0, 0, 1)
float4x4.identity = float4x4.scale(1)
double2x2.identity = double2x2(float2x2.identity)
double3x3.identity = double3x3(float3x3.identity)
double4x4.identity = double4x4(float4x4.identity)


@inline
def apply(m: M, v: Any) -> Any:
    """Multiply a matrix by a column."""
    total = columns(m)[0] * v.x
    for index in unroll(range(1, len(columns(m)))):
        total = total + columns(m)[index] * lanes_of(v)[index]
    return total


@inline
def transpose(m: M) -> M:
    """Swap rows and columns."""
    c = columns(m)
    if len(c) == 2:
        return type(m)(*c[0], *c[1])
    if len(c) == 3:
        return type(m)(*c[0], *c[1], *c[2])
    return type(m)(*c[0], *c[1], *c[2], *c[3])


@inline
def _minors(c: Any) -> Any:
    """Return the four cross terms from which a 4 by 4 determinant and inverse follow."""
    s, t = cross(c[0].xyz, c[1].xyz), cross(c[2].xyz, c[3].xyz)
    return s, t, c[0].xyz * c[1].w - c[1].xyz * c[0].w, c[2].xyz * c[3].w - c[3].xyz * c[2].w


def determinant(m: M) -> Any:
    """Return the determinant."""
    c = columns(m)
    if len(c) == 2:
        return c[0].x * c[1].y - c[1].x * c[0].y
    if len(c) == 3:
        return dot(c[0], cross(c[1], c[2]))
    s, t, u, v = _minors(c)
    return dot(s, v) + dot(t, u)


def invert(m: M) -> M:
    """Return the inverse. That of a singular matrix holds infinities or NaN."""
    c = columns(m)
    if len(c) == 2:
        adjugate = type(m)(c[1].y, -c[1].x, -c[0].y, c[0].x)
    elif len(c) == 3:
        adjugate = transpose(type(m)(cross(c[1], c[2]), cross(c[2], c[0]), cross(c[0], c[1])))
    else:
        s, t, u, v = _minors(c)
        first = type(c[0])(cross(c[1].xyz, v) + t * c[1].w, -dot(c[1].xyz, t))
        second = type(c[0])(cross(v, c[0].xyz) - t * c[0].w, dot(c[0].xyz, t))
        third = type(c[0])(cross(c[3].xyz, u) + s * c[3].w, -dot(c[3].xyz, s))
        fourth = type(c[0])(cross(u, c[2].xyz) - s * c[2].w, dot(c[2].xyz, s))
        adjugate = transpose(type(m)(first, second, third, fourth))
    inverse: M = adjugate / determinant(m)
    return inverse
