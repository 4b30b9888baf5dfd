"""The `math` module's functions of integers. A result that is too large raises `OverflowError`."""

from collections.abc import Iterable
from typing import Any, TypeVar

from tidemill.engine.core.primitives.instructions import magnitude, quotient, remainder, square_root
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import double, uint64
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.library.builtins.reducing import running_start

T = TypeVar("T")


def common_divisor(a: int, b: int) -> int:
    """Return the greatest integer that divides both."""
    larger, smaller = uint64(magnitude(a)), uint64(magnitude(b))
    while smaller:
        larger, smaller = smaller, remainder(larger, smaller)
    return int(larger)


@inline
def gcd(*numbers: int) -> int:
    result = 0
    for number in unroll(numbers):
        result = common_divisor(result, number)
    return result


@inline
@mark(checked=True)
def lcm(*numbers: int) -> int:
    result = 1
    for number in unroll(numbers):
        result = magnitude(result // common_divisor(result, number) * number) if number else 0
    return result


def isqrt(n: int) -> int:
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = int(square_root(double(n)))
    return root - (root * root > n)


def _check_counts(n: int, k: int) -> None:
    if n < 0 or k < 0:
        raise ValueError(f"{'n' if n < 0 else 'k'} must be a non-negative integer")


def factorial(n: int) -> int:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    return perm(n, n)


@mark(checked=True)
def perm(n: int, k: int | None = None) -> int:
    count = n if k is None else k
    _check_counts(n, count)
    result = int(count <= n)
    while count > 0 and result != 0:
        result, n, count = result * n, n - 1, count - 1
    return result


@mark(checked=True)
def comb(n: int, k: int) -> int:
    _check_counts(n, k)
    result = int(k <= n)
    for step in range(1, min(k, n - k) + 1):
        # Dividing first keeps every product within the result's own size.
        shared = common_divisor(result, step)
        result = quotient(result, shared) * quotient(n - step + 1, quotient(step, shared))
    return result


@mark(checked=True)
def prod(source: Iterable[T], /, *, start: Any = 1) -> Any:
    result = running_start(start, source)
    for item in source:
        result = result * item
    return result
