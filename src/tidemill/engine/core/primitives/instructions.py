"""Single machine instructions. Each works on a number, and lane by lane on `lanes` types.

The CPython bodies give the compiled answer for `int` and `double`.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tidemill.engine.core.primitives.marks import primitive
from tidemill.engine.core.primitives.simd import f32x4, f32x8, i32x4, i32x8

T = TypeVar("T")
N = TypeVar("N", int, float, i32x4, i32x8, f32x4, f32x8)
F = TypeVar("F", float, f32x4, f32x8)


def _rounded(rule: Callable[[float], int], x: Any) -> float:
    return math.copysign(rule(x), x) if math.isfinite(x) else cast(float, x)


def _like(argument: T, result: object) -> T:
    """Tell a type checker that a result is of its argument's type. CPython never sees lanes."""
    return cast(T, result)


@primitive
def square_root(x: F) -> F:
    """Return the correctly rounded root, or NaN below zero."""
    return _like(x, math.sqrt(cast(Any, x)) if x >= 0 else math.nan)


@primitive
def round_down(x: F) -> F:
    """Return the floor, as a float."""
    return _like(x, _rounded(math.floor, x))


@primitive
def round_up(x: F) -> F:
    """Return the ceiling, as a float."""
    return _like(x, _rounded(math.ceil, x))


@primitive
def round_in(x: F) -> F:
    """Round toward zero."""
    return _like(x, _rounded(math.trunc, x))


@primitive
def round_even(x: F) -> F:
    """Round to the nearest whole float, ties to even."""
    return _like(x, _rounded(round, x))


@primitive
def with_sign(x: float, sign: float) -> float:
    """Return `x` with the sign bit of `sign`."""
    return math.copysign(x, sign)


@primitive
def magnitude(x: N) -> N:
    """Return the absolute value. The lowest integer stays itself."""
    return _like(x, abs(cast(Any, x)))


@primitive
def least(a: N, b: N) -> N:
    """Return `a if a < b else b`."""
    return a if a < b else b


@primitive
def greatest(a: N, b: N) -> N:
    """Return `a if a > b else b`."""
    return a if a > b else b


@primitive
def quotient(a: int, b: int) -> int:
    """Divide toward zero. `b` must not be 0, nor -1 under the lowest integer."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@primitive
def remainder(a: int, b: int) -> int:
    """Return what `quotient` leaves, on the same conditions."""
    return a - quotient(a, b) * b


@primitive
def count_ones(x: int) -> int:
    """Count the set bits of 64."""
    return (x % (1 << 64)).bit_count()


@primitive
def leading_zeros(x: int) -> int:
    """Count the clear bits of 64 above the highest set one."""
    return 64 - (x % (1 << 64)).bit_length()


@primitive
def trailing_zeros(x: int) -> int:
    """Count the clear bits of 64 below the lowest set one."""
    return (x & -x).bit_length() - 1 if x else 64


@primitive
def unlikely(condition: bool) -> bool:
    """Return `condition`, and lay the code out for it being false."""
    return condition
