"""The maths functions in 32 bits, for those whose own code needs 64.

A shader calls these on the GPU, where a `double` is a `float` and an `int` is an `int32`. Each
takes numbers of any type. Drivers rearrange arithmetic, so special values are told by their bits.
"""

import math
from typing import Any

from tidemill.engine.core.primitives.instructions import (
    greatest,
    least,
    magnitude,
    remainder,
    round_even,
    square_root,
    with_sign,
)
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.draw.gpu import bindings
from tidemill.engine.library.builtins.arithmetic import floor_divide_doubles, modulo_doubles
from tidemill.engine.math.precision import float_bits, float_from_bits, real

FRACTION_BITS = 23
LEADING_ONE = 1 << FRACTION_BITS
BIAS = 127
LARGEST_BITS = 0x7F7FFFFF  # Of the largest float, which is also how WGSL spells `math.inf`.
INFINITE_BITS = 0x7F800000
MOST_FACTORS = 32  # A whole power up to this is multiplied out, which keeps `2.0 ** 3` at 8.
SMALL = 0.03  # Under this, four terms of a series beat subtracting 1.


@inline
def _size_bits(x: Any) -> int:
    return float_bits(float32(x)) & 0x7FFFFFFF


@inline
def isnan(x: Any) -> bool:
    return _size_bits(x) > INFINITE_BITS


@inline
def isinf(x: Any) -> bool:
    return LARGEST_BITS <= _size_bits(x) <= INFINITE_BITS


@inline
def isfinite(x: Any) -> bool:
    return _size_bits(x) < LARGEST_BITS


@inline
def log10(x: Any) -> float32:
    return bindings.log2(float32(x)) * 0.30103


@inline
def log1p(x: Any) -> float32:
    z = float32(x)
    if magnitude(z) < SMALL:
        return z * (1.0 - z * (0.5 - z * (1.0 / 3.0 - z * 0.25)))
    return bindings.log(1.0 + z)


@inline
def expm1(x: Any) -> float32:
    z = float32(x)
    if magnitude(z) < SMALL:
        return z * (1.0 + z * (0.5 + z * (1.0 / 6.0 + z / 24.0)))
    return bindings.exp(z) - 1.0


@inline
def atan2(y: Any, x: Any) -> float32:
    """WGSL leaves the angle of a point on an axis undefined."""
    if y == 0:
        return with_sign(math.pi if float_bits(float32(x)) < 0 else 0.0, float32(y))
    return (
        with_sign(math.pi / 2.0, float32(y)) if x == 0 else bindings.atan2(float32(y), float32(x))
    )


@inline
def power(x: Any, y: Any) -> float32:
    """WGSL leaves a base of zero or less undefined."""
    base, exponent = float32(x), float32(y)
    is_whole = round_even(exponent) == exponent
    if base == 0.0 and exponent != 0.0:
        return 0.0 if exponent > 0.0 else math.inf
    if is_whole and magnitude(exponent) <= MOST_FACTORS:
        return _whole_power(base, int(exponent))
    if base < 0.0 and not is_whole:
        return math.nan
    size = bindings.pow(magnitude(base), exponent)
    return -size if base < 0.0 and round_even(exponent * 0.5) * 2.0 != exponent else size


@inline
def _whole_power(base: float32, exponent: int) -> float32:
    result, left = 1.0, magnitude(exponent)
    while left != 0:
        result *= base if left & 1 else 1.0
        base, left = base * base, left >> 1
    return 1.0 / result if exponent < 0 else result


@inline
def scale(x: Any, exponent: int) -> float32:
    """Return `x * 2**exponent`. Three factors reach from either end of the floats to the other."""
    result = float32(x)
    for _ in unroll(range(3)):
        part = least(greatest(exponent, 1 - BIAS), BIAS)
        result *= float_from_bits(part + BIAS << FRACTION_BITS)
        exponent -= part
    return result


@inline
def _decompose(x: Any) -> tuple[int, int]:
    """Return `m` of 24 bits and `e`, where a finite `x` other than zero is `m * 2**e` in size."""
    bits = _size_bits(x)
    return bits & LEADING_ONE - 1 | LEADING_ONE, (bits >> FRACTION_BITS) - BIAS - FRACTION_BITS


@inline
def frexp(x: Any) -> Any:
    """WGSL tells pairs apart by name, so this one starts with a `double` if `x` is one."""
    if x == 0 or not isfinite(x):
        return real(x), 0
    twos = _decompose(x)[1] + FRACTION_BITS + 1
    return type(real(x))(scale(x, -twos)), twos


@inline
def fmod(x: Any, y: Any) -> float32:
    """Divide in integers, since a GPU's quotient may fall on the wrong side of a whole number."""
    if not isfinite(x) or isnan(y) or y == 0:
        return math.nan
    if magnitude(x) < magnitude(y):
        return float32(x)
    rest, exponent = _decompose(x)
    divisor, target = _decompose(y)
    while True:
        shift = least(exponent - target, 7)
        rest, exponent = remainder(rest << (shift & 7), divisor), exponent - shift
        if exponent <= target:
            return with_sign(scale(rest, target), float32(x))


@inline
def modulo(a: Any, b: Any) -> float32:
    return float32(modulo_doubles(a, b))


@inline
def floor_divide(a: Any, b: Any) -> float32:
    return float32(floor_divide_doubles(a, b))


@inline
def round_to_places(number: Any, places: int, single: bool) -> float32:
    if places > 38 or places < -38:
        return float32(number) if places > 0 else 0.0
    x, unit = float32(number), _whole_power(10.0, magnitude(places))
    if places < 0:
        return round_even(x / unit) * unit
    return round_even(x * unit) / unit if magnitude(x) * unit < 2.0 * LEADING_ONE else x


@inline
def round_integer(number: int, places: int) -> int:
    if places >= 0 or places < -9:
        return number if places >= 0 else 0
    unit: int = 10**-places
    whole, rest = number // unit, number % unit
    return (whole + (rest * 2 + (whole & 1) > unit)) * unit


@inline
def isqrt(n: int) -> int:
    root = least(int(square_root(float32(greatest(n, 0)))), 46339)  # The square of one more fits.
    return root - (root * root > n) + ((root + 1) * (root + 1) <= n)


@inline
def modular_product(a: int, b: int, modulus: int) -> int:
    """Double and add, so that nothing passes the modulus."""
    result = 0
    while b != 0:
        if b & 1:
            result = _modular_sum(result, a, modulus)
        a, b = _modular_sum(a, a, modulus), b >> 1
    return result


@inline
def _modular_sum(a: int, b: int, modulus: int) -> int:
    return a - (modulus - b) if a >= modulus - b else a + b
