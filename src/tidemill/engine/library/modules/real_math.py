"""The `math` module's functions of real numbers.

A `float32` argument gives a `float32`, and any other a `float`. A `float` raises where
CPython's does, and a `float32` gives IEEE's NaN or infinity.
"""

import math
from collections.abc import Iterable
from typing import Any, NoReturn, TypeVar, overload

from tidemill.engine.core.primitives.instructions import (
    greatest,
    magnitude,
    round_down,
    round_even,
    round_in,
    round_up,
    square_root,
    unlikely,
    with_sign,
)
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.core.primitives.raw import compiled_only, zeroed
from tidemill.engine.core.primitives.reflect import Kind, kind_of, same_type, unroll
from tidemill.engine.library.builtins.overflow import fail_by_zero
from tidemill.engine.math import elementary, functions

T = TypeVar("T", bound=float)


@cold
def fail_domain() -> NoReturn:
    raise ValueError("math domain error")


@cold
def fail_range() -> NoReturn:
    raise OverflowError("math range error")


@inline
def _refuse(x: Any, is_outside: bool) -> None:
    """Raise for an argument that is outside a function's domain."""
    if not same_type(x, float32) and unlikely(is_outside):
        fail_domain()


@inline
def _in_range(x: Any, result: Any) -> Any:
    """Pass on a result, unless a finite argument made it infinite."""
    if not same_type(x, float32) and unlikely(isinf(result)) and isfinite(x):
        fail_range()
    return result


@inline
def _like(argument: Any, result: double) -> Any:
    """Give a result the width that its argument calls for."""
    return float32(result) if same_type(argument, float32) else result


@inline
def _apply(x: Any, narrow: Any, wide: Any) -> Any:
    return narrow(x) if same_type(x, float32) else wide(double(x))


@inline
@mark(checked=True)
def _whole(x: Any, rounding: Any) -> int:
    return int(rounding(x)) if kind_of(x) == Kind.FLOAT else int(x)


@inline
@mark(checked=True)
def floor(x: Any) -> int:
    return _whole(x, lambda value: round_down(value))


@inline
@mark(checked=True)
def ceil(x: Any) -> int:
    return _whole(x, lambda value: round_up(value))


@inline
@mark(checked=True)
def trunc(x: Any) -> int:
    return int(x)


@inline
def sqrt(x: Any) -> Any:
    _refuse(x, x < 0)
    return square_root(x)


@inline
def fabs(x: Any) -> Any:
    return magnitude(x * 1.0)


@inline
def copysign(x: T, y: T) -> Any:
    return _like(x, with_sign(double(x), double(y)))


@inline
def fmod(x: T, y: T) -> Any:
    _refuse(x, (isinf(x) or y == 0) and x == x and y == y)
    return _like(x, elementary.fmod(double(x), double(y)))


@inline
def remainder(x: T, y: T) -> Any:
    _refuse(x, (isinf(x) or y == 0) and x == x and y == y)
    return _like(x, nearest_remainder(double(x), double(y)))


def nearest_remainder(x: double, y: double) -> double:
    """Return what is left of `x` by the nearest multiple of `y`, or the even one of two."""
    size = magnitude(y)
    rest = elementary.fmod(magnitude(x), size)
    odd = elementary.fmod(magnitude(x), size * 2.0) >= size
    if rest > size - rest or (rest == size - rest and odd):
        rest -= size
    return rest * with_sign(double(1.0), x)


@inline
def modf(x: Any) -> Any:
    whole = round_in(x * 1.0)
    return with_sign(0.0 if isinf(x) else x - whole, whole), whole


@inline
def ldexp(x: Any, i: int) -> Any:
    return _in_range(x, _like(x, elementary.scale(double(x), max(-2044, min(i, 2046)))))


def frexp(x: Any) -> Any:
    if x == 0 or not isfinite(x):
        return _like(x, double(x)), 0
    whole, twos = elementary.decompose(double(x))
    return _like(x, with_sign(double(whole) / double(1 << 53), double(x))), twos + 53


@inline
def isnan(x: Any) -> bool:
    return bool(x != x)


@inline
def isinf(x: Any) -> bool:
    return bool(magnitude(x * 1.0) == math.inf)


@inline
def isfinite(x: Any) -> bool:
    return bool(x - x == 0)


@inline
def isclose(a: T, b: T, *, rel_tol: double | None = None, abs_tol: double = 0.0) -> bool:
    """A `float32` has too few digits for the usual tolerance, so its default is 1e-6."""
    usual: double = 1e-6 if same_type(a, float32) else 1e-9
    first, second = double(a), double(b)
    scale = greatest(magnitude(first), magnitude(second))
    allowed = greatest(scale * (usual if rel_tol is None else rel_tol), abs_tol)
    return first == second or (scale < math.inf and magnitude(first - second) <= allowed)


@inline
def radians(x: Any) -> Any:
    return _like(x, double(x) * (double(math.pi) / 180.0))


@inline
def degrees(x: Any) -> Any:
    return _like(x, double(x) * (180.0 / double(math.pi)))


@inline
def sin(x: Any) -> Any:
    _refuse(x, isinf(x))
    return _apply(x, functions.sin, elementary.sin)


@inline
def cos(x: Any) -> Any:
    _refuse(x, isinf(x))
    return _apply(x, functions.cos, elementary.cos)


@inline
def tan(x: Any) -> Any:
    _refuse(x, isinf(x))
    return _apply(x, functions.tan, elementary.tan)


@inline
def asin(x: Any) -> Any:
    _refuse(x, magnitude(x) > 1)
    return _apply(x, functions.asin, elementary.asin)


@inline
def acos(x: Any) -> Any:
    _refuse(x, magnitude(x) > 1)
    return _apply(x, functions.acos, elementary.acos)


@inline
def atan(x: Any) -> Any:
    return _apply(x, functions.atan, elementary.atan)


@inline
def atan2(y: T, x: T) -> Any:
    if same_type(x, float32):
        return functions.atan2(y, x)
    return elementary.atan2(double(y), double(x))


@inline
def exp(x: Any) -> Any:
    return _in_range(x, _apply(x, functions.exp, elementary.exp))


@inline
def exp2(x: Any) -> Any:
    return _in_range(x, _apply(x, functions.exp2, elementary.exp2))


@inline
def log2(x: Any) -> Any:
    _refuse(x, x <= 0)
    return _apply(x, functions.log2, elementary.log2)


@inline
def log10(x: Any) -> Any:
    _refuse(x, x <= 0)
    return _apply(x, functions.log10, elementary.log10)


@overload
@inline
def log(x: Any) -> Any:
    _refuse(x, x <= 0)
    return _apply(x, functions.log, elementary.log)


@overload
@inline
def log(x: T, base: T) -> Any:
    _refuse(x, x <= 0 or base <= 0)
    if not same_type(x, float32) and unlikely(base == 1):
        fail_by_zero("float division by zero")
    return _like(x, elementary.log(double(x)) / elementary.log(double(base)))


def log(x: Any, base: Any = math.e) -> Any:
    compiled_only()


@inline
def power(x: T, y: T) -> Any:
    base: Any = x
    result = (base * 1.0) ** y
    if isfinite(x) and isfinite(y):
        _refuse(x, isnan(result) or (x == 0 and y < 0))
        return _in_range(x, result)
    return result


def _log1p(x: double) -> double:
    """Correct for the rounding of `1 + x`, after Kahan."""
    near = 1.0 + x
    if near == 1.0 or near == math.inf:
        return x
    return elementary.log(near) * (x / (near - 1.0))


def _expm1(x: double) -> double:
    near = elementary.exp(x)
    if near == 1.0:
        return x
    return (near - 1.0) * (x / elementary.log(near)) if magnitude(x) < 1.0 else near - 1.0


def _sinh(x: double) -> double:
    if magnitude(x) > 20.0:
        return with_sign(_cosh(x), x)
    less = _expm1(magnitude(x))
    return with_sign((less + less / (less + 1.0)) * 0.5, x)


def _cosh(x: double) -> double:
    if magnitude(x) > 700.0:
        root = elementary.exp(magnitude(x) * 0.5)
        return root * 0.5 * root
    grown = elementary.exp(magnitude(x))
    return (grown + 1.0 / grown) * 0.5


def _tanh(x: double) -> double:
    less = _expm1(-2.0 * magnitude(x))
    return with_sign(less / (less + 2.0), x)


def _cbrt(x: double) -> double:
    if x == 0.0 or not isfinite(x):
        return x
    root = with_sign(elementary.power(magnitude(x), double(1.0) / 3.0), x)
    whole = round_even(root)
    return whole if whole * whole * whole == x else root - (root - x / (root * root)) / 3.0


@inline
def log1p(x: Any) -> Any:
    _refuse(x, x <= -1)
    return _like(x, _log1p(double(x)))


@inline
def expm1(x: Any) -> Any:
    return _in_range(x, _like(x, _expm1(double(x))))


@inline
def sinh(x: Any) -> Any:
    return _in_range(x, _like(x, _sinh(double(x))))


@inline
def cosh(x: Any) -> Any:
    return _in_range(x, _like(x, _cosh(double(x))))


@inline
def tanh(x: Any) -> Any:
    return _like(x, _tanh(double(x)))


@inline
def cbrt(x: Any) -> Any:
    return _like(x, _cbrt(double(x)))


def wide_hypot(x: double, y: double) -> double:
    """Scale by a power of two, so that the squares neither overflow nor vanish."""
    large = greatest(magnitude(x), magnitude(y))
    if isinf(x) or isinf(y):
        return math.inf
    scale: double = 2.0**-600 if large > 1e150 else 2.0**600 if large < 1e-150 else 1.0
    x, y = x * scale, y * scale
    return square_root(x * x + y * y) / scale


@inline
def hypot(x: T, *others: T) -> Any:
    size = magnitude(double(x))
    if not same_type(x, float32):
        for other in unroll(others):
            size = wide_hypot(size, other)
        return size
    size *= size
    for other in unroll(others):
        size += double(other) * double(other)
    return float32(square_root(size))


def dist(p: Iterable[T], q: Iterable[Any]) -> Any:
    squares: double = 0.0
    for here, there in zip(p, q, strict=True):
        gap = double(here) - double(there)
        squares += gap * gap
    return _like(zeroed(T), square_root(squares))  # type: ignore[misc]


def fsum(source: Iterable[T]) -> Any:
    """Add with Neumaier's compensation, which is as good as twice the precision."""
    total: double = 0.0
    lost: double = 0.0
    for item in source:
        term = double(item)
        large, small = (total, term) if magnitude(total) >= magnitude(term) else (term, total)
        total += term
        lost += large - total + small
    return _like(zeroed(T), total + lost if isfinite(total) else total)  # type: ignore[misc]
