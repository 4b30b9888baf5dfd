"""Functions of numbers, which also work on each lane of a vector, and functions of vectors.

Integers convert to `float32` unless a function says otherwise. A `float` makes a call 64-bit,
unless it has a vector of 32-bit lanes.
"""

from typing import Any, TypeVar

from tidemill.engine.core.primitives import instructions
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.core.primitives.reflect import parts, unroll
from tidemill.engine.core.primitives.simd import select
from tidemill.engine.math import elementary, singles
from tidemill.engine.math.lanewise import (
    lanewise,
    lanewise_numbers,
    measure,
    real_measure,
    reshaping,
)
from tidemill.engine.math.precision import in_cpython, is_wide, real, single
from tidemill.engine.math.vector_base import Vector
from tidemill.engine.math.vectors import float2

N = TypeVar("N", int, float32)
AnyVector = TypeVar("AnyVector", bound=Vector[Any, Any, Any])
Real = Any  # A `float32` or a `float`, as the arguments are.

PI = 3.141592653589793  # Half a turn, in radians. It takes the precision of what it meets.
TAU = 6.283185307179586  # A whole turn, in radians.
E = 2.718281828459045  # The base of natural logarithms.
SMALLEST_NORMAL = 1.1754943508222875e-38


@lanewise_numbers
def fabs(x: N) -> N:
    """Return the magnitude. Integers stay integers."""
    return instructions.magnitude(x)


@lanewise_numbers
def sign(x: N) -> N:
    """Return -1, 0 or 1, and 0 for NaN. Integers stay integers."""
    return int(x > 0) - int(x < 0)


@lanewise_numbers
def minimum(a: N, b: N) -> N:
    """Return the smaller, or the one that is not NaN. Integers stay integers."""
    return select((a < b) | (b != b), a, b)


@lanewise_numbers
def maximum(a: N, b: N) -> N:
    """Return the larger, or the one that is not NaN. Integers stay integers."""
    return select((a > b) | (b != b), a, b)


@lanewise_numbers
def clamp(x: N, low: N, high: N) -> Any:
    """Limit `x`. It gives `low` for NaN, and if `low > high`. Integers stay integers."""
    return select(x == x, maximum(low, minimum(high, x)), low)


@lanewise
def saturate(x: N) -> Real:
    """Limit `x` to 0..1, with 0 for NaN."""
    return clamp(real(x), 0.0, 1.0)


@lanewise
def floor(x: N) -> Real:
    """Round down, to a float."""
    return instructions.round_down(real(x))


@lanewise
def ceil(x: N) -> Real:
    """Round up, to a float."""
    return instructions.round_up(real(x))


@lanewise
def trunc(x: N) -> Real:
    """Round toward zero, to a float."""
    return instructions.round_in(real(x))


@lanewise
def rint(x: N) -> Real:
    """Round to the nearest whole float, ties to even."""
    return instructions.round_even(real(x))


@lanewise
def frac(x: N) -> Real:
    """Return `x - floor(x)`."""
    return x - floor(x)


@lanewise
def sqrt(x: N) -> Real:
    """Return the square root, or NaN below zero."""
    return instructions.square_root(real(x))


@lanewise
def rsqrt(x: N) -> Real:
    """Return `1 / sqrt(x)`."""
    return 1.0 / sqrt(x)


@lanewise
def radians(x: N) -> Real:
    """Convert degrees to radians."""
    return real(x) * 0.017453292519943295


@lanewise
def degrees(x: N) -> Real:
    """Convert radians to degrees."""
    return real(x) * 57.29577951308232


@inline
def _wide(x: N) -> double:
    """Convert to a float, and then to the plain double that `singles` takes."""
    return double(single(x))


@lanewise
def sin(x: N) -> Real:
    """Return the sine of an angle in radians."""
    if is_wide(x):
        return elementary.sin(double(x))
    return single(singles.sin(_wide(x)))


@lanewise
def cos(x: N) -> Real:
    """Return the cosine of an angle in radians."""
    if is_wide(x):
        return elementary.cos(double(x))
    return single(singles.cos(_wide(x)))


@lanewise
def tan(x: N) -> Real:
    """Return the tangent of an angle in radians."""
    if is_wide(x):
        return elementary.tan(double(x))
    return single(singles.sin(_wide(x)) / singles.cos(_wide(x)))


@lanewise
def asin(x: N) -> Real:
    """Return the inverse sine, or NaN outside -1..1."""
    if is_wide(x):
        return elementary.asin(double(x))
    return single(singles.atan2(_wide(x), singles.other_side(_wide(x))))


@lanewise
def acos(x: N) -> Real:
    """Return the inverse cosine, or NaN outside -1..1."""
    if is_wide(x):
        return elementary.acos(double(x))
    return single(singles.atan2(singles.other_side(_wide(x)), _wide(x)))


@lanewise
def atan(x: N) -> Real:
    """Return the inverse tangent."""
    if is_wide(x):
        return elementary.atan(double(x))
    return single(singles.atan2(_wide(x), 1.0))


@lanewise
def exp(x: N) -> Real:
    """Return e to the power `x`."""
    if is_wide(x):
        return elementary.exp(double(x))
    return single(singles.exp2(_wide(x) * singles.LOG2_E))


@lanewise
def exp2(x: N) -> Real:
    """Return 2 to the power `x`."""
    if is_wide(x):
        return elementary.exp2(double(x))
    return single(singles.exp2(_wide(x)))


@lanewise
def log(x: N) -> Real:
    """Return the natural logarithm: minus infinity at 0, and NaN below."""
    if is_wide(x):
        return elementary.log(double(x))
    return single(singles.log2(_wide(x)) * singles.LN2)


@lanewise
def log2(x: N) -> Real:
    """Return the logarithm in base 2."""
    if is_wide(x):
        return elementary.log2(double(x))
    return single(singles.log2(_wide(x)))


@lanewise
def log10(x: N) -> Real:
    """Return the logarithm in base 10."""
    if is_wide(x):
        return elementary.log10(double(x))
    return single(singles.log2(_wide(x)) * singles.LOG10_2)


@lanewise
def atan2(y: N, x: N) -> Real:
    """Return the angle of the point (x, y), from -pi to pi."""
    if is_wide(x) or is_wide(y):
        return elementary.atan2(double(y), double(x))
    return single(singles.atan2(_wide(y), _wide(x)))


@lanewise
def power(x: N, y: N) -> Real:
    """Return `x` to the power `y`, or NaN for a negative `x` and a fractional `y`."""
    if is_wide(x) or is_wide(y):
        return elementary.power(double(x), double(y))
    return single(singles.power(_wide(x), _wide(y)))


@lanewise
def step(edge: N, x: N) -> Real:
    """Return 1 from `edge` up, and otherwise 0."""
    if is_wide(x) or is_wide(edge):
        return double(x >= edge)
    return single(real(x) >= edge)


@lanewise
def lerp(a: N, b: N, t: N) -> Real:
    """Blend from `a` to `b`. `t` is not clamped."""
    return a + t * (real(b) - a)


@lanewise
def unlerp(a: N, b: N, x: N) -> Real:
    """Return how far `x` is from `a` toward `b`."""
    return (real(x) - a) / (real(b) - a)


@lanewise
def smooth_step(a: N, b: N, x: N) -> Real:
    """Rise smoothly from 0 to 1 as `x` goes from `a` to `b`."""
    t = saturate(unlerp(a, b, x))
    return t * t * (3.0 - 2.0 * t)


@in_cpython(tuple)
@inline
def lanes_of(v: AnyVector) -> Any:
    """Return a vector's lanes as a tuple."""
    return parts(v)


@measure
def csum(v: AnyVector) -> Any:
    """Add up the components."""
    lanes = lanes_of(v)
    total = lanes[0]
    for index in unroll(range(1, len(lanes))):
        total = total + lanes[index]
    return total


@measure
def cmin(v: AnyVector) -> Any:
    """Return the least component."""
    least = lanes_of(v)[0]
    for lane in unroll(lanes_of(v)):
        least = minimum(least, lane)
    return least


@measure
def cmax(v: AnyVector) -> Any:
    """Return the greatest component."""
    greatest = lanes_of(v)[0]
    for lane in unroll(lanes_of(v)):
        greatest = maximum(greatest, lane)
    return greatest


@measure
def dot(a: Any, b: Any) -> Any:
    """Return the dot product."""
    return csum(a * b)


@real_measure
def length_sq(v: Any) -> Real:
    """Return the square of the length."""
    return dot(v * 1.0, v)


@real_measure
def length(v: Any) -> Real:
    """Return the length."""
    return sqrt(length_sq(v))


@real_measure
def distance_sq(a: Any, b: Any) -> Real:
    """Return the square of the distance between two points."""
    return length_sq(b * 1.0 - a)


@real_measure
def distance(a: Any, b: Any) -> Real:
    """Return the distance between two points."""
    return sqrt(distance_sq(a, b))


@lanewise
def _if_directed(square: N, lane: N) -> Real:
    return lane if square > SMALLEST_NORMAL else 0.0


@reshaping
def normalize(v: Any) -> Any:
    """Return `v` at length 1, or zero if it is too short to have a direction."""
    square = length_sq(v)
    return _if_directed(square, v * rsqrt(square))


@reshaping
def cross(a: Any, b: Any) -> Any:
    """Return the cross product of two vectors of three lanes. x cross y is z."""
    return a.yzx * 1.0 * b.zxy - a.zxy * 1.0 * b.yzx


@reshaping
def reflect(v: Any, normal: Any) -> Any:
    """Bounce `v` off a surface whose `normal` has length 1."""
    return v - 2.0 * normal * dot(v * 1.0, normal)


@inline
def direction(angle: float32) -> float2:
    """Return the unit vector at an angle from +x toward +y."""
    return float2(cos(angle), sin(angle))


@inline
def perpendicular(v: float2) -> float2:
    """Turn `v` a quarter turn from +x toward +y."""
    return float2(-v.y, v.x)
