"""The decimal digits of a float: the fewest that name it, or correctly rounded to a place.

The fewest come from Giulietti's Schubfach method. Rounding uses 128-bit arithmetic where that is
exact, and otherwise the number's full expansion.
"""

from dataclasses import dataclass

from tidemill.engine.core.containers.text import between, code_at
from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.instructions import leading_zeros, quotient, remainder
from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import double, float32, uint32, uint64
from tidemill.engine.core.primitives.raw import bit_cast

ZERO = ord("0")
LIMB = 10**9
LOWEST_POWER, HIGHEST_POWER = -292, 324
TENS = [10**power for power in range(19)]


def _leading_bits(power: int) -> tuple[int, int]:
    """Return the first 128 bits of a power of ten, rounded up, as two signed halves."""
    above, below = 10 ** max(power, 0), 10 ** max(-power, 0)
    shift = 127 - (power * 1741647 >> 19)
    bits = -(-(above << max(shift, 0)) // (below << max(-shift, 0)))
    return (bits >> 64) - (1 << 64), (bits + (1 << 63)) % (1 << 64) - (1 << 63)


POWERS = [_leading_bits(power) for power in range(LOWEST_POWER, HIGHEST_POWER + 1)]


@struct
@dataclass(frozen=True)
class Digits:
    """The number 0.digits times ten to the `point`. No digit at either end is a zero.

    Zero has no digits, and its point is 1.
    """

    digits: str
    point: int


def write_unsigned(builder: TextBuilder, value: uint64) -> None:
    """Write an integer in decimal."""
    count = (64 - int(leading_zeros(value | 1))) * 1233 >> 12
    count += value | 1 >= (uint64(TENS[count]) if count < 19 else uint64(TENS[18]) * 10)
    start = len(builder)
    builder.skip(count)
    for position in range(start + count - 1, start - 1, -1):
        builder.put(position, ZERO + int(remainder(value, uint64(10))))
        value = quotient(value, uint64(10))


def trimmed(digits: str, point: int) -> Digits:
    """Drop the zeros at the end of some digits."""
    length = len(digits)
    while length > 0 and code_at(digits, length - 1) == ZERO:
        length -= 1
    return Digits(between(digits, 0, length), point if length else 1)


def _scaled(value: uint64, exponent: int) -> Digits:
    """Return the digits of `value` times ten to the `exponent`."""
    builder = TextBuilder()
    write_unsigned(builder, value)
    return trimmed(builder.finish(), len(builder) + exponent)


def split_float(value: double, single: bool) -> tuple[int, int]:
    """Return a finite magnitude as a whole number and the power of two of its last bit."""
    if single:
        bits, width, lowest = int(bit_cast(uint32, float32(value))), 23, -149
    else:
        bits, width, lowest = bit_cast(int, value), 52, -1074
    raised = bits >> (width & 63)
    raised -= raised > 0
    return bits - (raised << (width & 63)), lowest + raised


@inline
def wide_product(a: uint64, b: uint64) -> tuple[uint64, uint64]:
    """Return the high and the low half of `a * b`."""
    a_low, b_low = a & 0xFFFF_FFFF, b & 0xFFFF_FFFF
    middle = (a >> 32) * b_low + (a_low * b_low >> 32)
    carry = (a_low * (b >> 32) + (middle & 0xFFFF_FFFF)) >> 32
    return (a >> 32) * (b >> 32) + (middle >> 32) + carry, a * b


def _times_power(power: tuple[int, int], factor: int) -> int:
    """Return the top 64 bits of the product, made odd if what they leave out is not nothing."""
    carried, _ = wide_product(uint64(power[1]), uint64(factor))
    high, low = wide_product(uint64(power[0]), uint64(factor))
    low += carried
    return int(high) + (low < carried) | (low > 1)


def shortest_digits(value: double, single: bool) -> Digits:
    """Return the fewest digits that read back as a finite magnitude of that width."""
    whole, twos = split_float(value, single)
    if whole == 0:
        return Digits("", 1)
    # Just below a power of two, the next number down is half as far away.
    lopsided = int(whole == (1 << 23 if single else 1 << 52) and twos > (-149 if single else -1074))
    tens = twos * 1262611 - lopsided * 524031 >> 22
    shift = twos + (-tens * 1741647 >> 19) + 1
    power = POWERS[-tens - LOWEST_POWER]
    low = _times_power(power, whole * 4 - 2 + lopsided << (shift & 63)) + (whole & 1)
    exact = _times_power(power, whole * 4 << (shift & 63))
    high = _times_power(power, whole * 4 + 2 << (shift & 63)) - (whole & 1)
    below = exact >> 2
    coarse = quotient(below, 10) * 10
    if below >= 10 and (low <= coarse * 4) != (coarse * 4 + 40 <= high):
        return _scaled(uint64(coarse if low <= coarse * 4 else coarse + 10), tens)
    if (low <= below * 4) != (below * 4 + 4 <= high):
        return _scaled(uint64(below + (low > below * 4)), tens)
    return _scaled(uint64(below + (exact + (below & 1) > below * 4 + 2)), tens)


def exact_digits(whole: int, twos: int) -> Digits:
    """Return every digit of `whole`, which is below 2 ** 59, times two to the `twos`."""
    limbs = [remainder(whole, LIMB), quotient(whole, LIMB)]
    # Halving is multiplying by five and moving the point.
    base, left = (2, twos) if twos >= 0 else (5, -twos)
    while left > 0:
        factor, carry = 1, 0
        while left > 0 and factor * base < LIMB:
            factor, left = factor * base, left - 1
        for index in range(len(limbs)):
            carry += limbs[index] * factor
            limbs[index], carry = remainder(carry, LIMB), quotient(carry, LIMB)
        if carry:
            limbs.append(carry)
    builder = TextBuilder()
    while limbs:
        limb, start = limbs.pop(), len(builder)
        if limb or start:
            write_unsigned(builder, uint64(limb))
        if start:
            builder.insert(start, ZERO, start + 9 - len(builder))
    return trimmed(builder.finish(), len(builder) + (twos if twos < 0 else 0))


def _rounded(number: Digits, count: int) -> Digits:
    """Keep the first `count` digits, with a tie going to the even one."""
    digits = number.digits
    if count >= len(digits):
        return number
    if count < 0:
        return Digits("", 1)
    odd = count > 0 and code_at(digits, count - 1) & 1 == 1
    if code_at(digits, count) - ZERO + (odd or count + 1 < len(digits)) <= 5:
        return trimmed(between(digits, 0, count), number.point)
    while count > 0 and code_at(digits, count - 1) == ZERO + 9:
        count -= 1
    if count == 0:
        return Digits("1", number.point + 1)
    builder = TextBuilder()
    builder.write(between(digits, 0, count - 1))
    builder.write_code(code_at(digits, count - 1) + 1)
    return Digits(builder.finish(), number.point)


def fixed_digits(value: double, places: int) -> Digits:
    """Round a finite magnitude to `places` after the point, which may be negative."""
    whole, twos = split_float(value, False)
    if whole == 0:
        return Digits("", 1)
    if 0 <= places < len(TENS) and -126 < twos < 0 and value * double(TENS[places]) < 4e18:
        high, low = wide_product(uint64(whole), uint64(TENS[places]))
        shift = -twos
        if shift >= 64:  # Of the low half, only its top bit and whether it has more can matter.
            high, low, shift = uint64(0), high << 2 | low >> 63 << 1 | (low << 1 != 0), shift - 62
        kept = high << (64 - shift & 63) | low >> (shift & 63)
        lost = low << (64 - shift & 63)
        return _scaled(kept + ((lost | kept & 1) > uint64(1) << 63), -places)
    number = exact_digits(whole, twos)
    return _rounded(number, number.point + places)


def significant_digits(value: double, count: int) -> Digits:
    """Round a finite magnitude to `count` digits."""
    whole, twos = split_float(value, False)
    if 1e-4 <= value < 1e15:
        # The shortest digits have the true point, unless they rounded up to a power of ten.
        shortest = shortest_digits(value, False)
        if shortest.digits != "1":
            return fixed_digits(value, count - shortest.point)
    return _rounded(exact_digits(whole, twos), count) if whole else Digits("", 1)
