"""The elementary functions of 32-bit floats.

Each takes a float that was widened to a double, and gives a double good to about 32 bits, for the
caller to round once. There are no tables, calls or loops, so a row loop that uses them still
vectorises.
"""

from math import factorial

from tidemill.engine.core.primitives.instructions import (
    greatest,
    least,
    magnitude,
    round_even,
    square_root,
    with_sign,
)
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import double
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.core.primitives.simd import select
from tidemill.engine.math.extended import (
    FIXED_LN2,
    FIXED_LN10,
    FIXED_PI,
    INFINITY,
    NAN,
    ONE,
    pieces,
    polynomial,
    series,
)
from tidemill.engine.math.precision import double_bits, double_from_bits

PI = double(FIXED_PI / ONE)
LN2 = double(FIXED_LN2 / ONE)
LOG2_E = double(ONE / FIXED_LN2)
LOG10_2 = double(FIXED_LN2 / FIXED_LN10)

SINE = series((-1) ** (k // 2) * FIXED_PI**k / (ONE**k * factorial(k)) for k in range(1, 15, 2))
EXP2 = series(FIXED_LN2**k / ONE**k / factorial(k) for k in range(10))
LOG2 = series(2 * LOG2_E / (2 * k + 1) for k in range(7))
ATAN = series((-1) ** k / (2 * k + 1) for k in range(12))

# A float of at least 2^(k + 23) is a multiple of 2^k, so the bits of 1/pi above 2^-k add only
# whole turns. Each window drops them. A float times 29 bits is exact in a double.
INVERSE_PI = pieces(ONE * ONE // FIXED_PI, 29, 29)
WINDOWS = tuple(
    (double(1 << k + 23), *pieces(ONE * ONE // FIXED_PI % (ONE >> k - 1), 29, 29))
    for k in (27, 54, 81)
)

ROUNDER = double(3 << 51)  # Adding it leaves a small number's nearest integer in the low bits.
HALF_ROOT_BITS = double_bits(square_root(0.5))
ROUNDER_BITS = double_bits(ROUNDER)


@inline
def _sine(size: double, phase: double) -> double:
    """Return the sine of a positive angle plus `phase` half turns."""
    high: double = INVERSE_PI[0]
    middle: double = INVERSE_PI[1]
    low: double = INVERSE_PI[2]
    for window in unroll(WINDOWS):
        within = size >= window[0]
        high = select(within, window[1], high)
        middle = select(within, window[2], middle)
        low = select(within, window[3], low)
    high, middle, low = high * size, middle * size, low * size
    high -= 2.0 * round_even(high * 0.5)
    halves = round_even(high + middle + low + phase)
    rest = high - (halves - phase) + middle + low
    value = rest * polynomial(rest * rest, SINE)
    return select(round_even(halves * 0.5) == halves * 0.5, value, -value)


@inline
def sin(x: double) -> double:
    """Return the sine."""
    return _sine(magnitude(x), 0.0) * with_sign(double(1.0), x)


@inline
def cos(x: double) -> double:
    """Return the cosine."""
    return _sine(magnitude(x), 0.5)


@inline
def atan2(y: double, x: double) -> double:
    """Return the angle of the point (x, y), from -pi to pi."""
    # Both limits are far outside a float's range. They stand in for infinity and zero.
    rise, run = least(double(1e100), magnitude(y)), least(double(1e100), magnitude(x))
    steep = rise > run
    small, large = select(steep, run, rise), greatest(double(1e-100), select(steep, rise, run))
    wide = small > large * 0.41421356237309503
    ratio = select(wide, small - large, small) / select(wide, small + large, large)
    angle = ratio * polynomial(ratio * ratio, ATAN)
    angle = select(wide, angle + PI * 0.25, angle)
    angle = select(steep, PI * 0.5 - angle, angle)
    return with_sign(select(double_bits(x) < 0, PI - angle, angle), y)


@inline
def other_side(x: double) -> double:
    """Return the root of `1 - x * x`."""
    return square_root((1.0 - x) * (1.0 + x))


@inline
def exp2(x: double) -> double:
    """Return 2 to the power `x`."""
    x = greatest(double(-200.0), least(double(200.0), x))
    shifted = x + ROUNDER
    factor = double_from_bits((double_bits(shifted) + 1023 & 2047) << 52)
    return polynomial(x - (shifted - ROUNDER), EXP2) * factor


@inline
def log2(x: double) -> double:
    """Return the logarithm in base 2."""
    bits = double_bits(magnitude(x))
    exponent = bits - HALF_ROOT_BITS >> 52
    mantissa = double_from_bits(bits - (exponent << 52))
    s = (mantissa - 1.0) / (mantissa + 1.0)
    whole = double_from_bits(ROUNDER_BITS + exponent) - ROUNDER
    value = select(x == INFINITY, x, whole + s * polynomial(s * s, LOG2))
    return select(x > 0.0, value, select(x == 0.0, -INFINITY, NAN))


@inline
def power(x: double, y: double) -> double:
    """Return `x` to the power `y`, as C's `pow` does."""
    size, whole = magnitude(x), round_even(y) == y
    value = select(y == 0.0 or size == 1.0, double(1.0), exp2(y * log2(size)))
    value = select(whole and round_even(y * 0.5) != y * 0.5, with_sign(value, x), value)
    return select(-INFINITY < x < 0.0 and not whole, NAN, value)
