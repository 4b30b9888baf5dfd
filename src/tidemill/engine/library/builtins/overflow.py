"""What the checks on a game's arithmetic call: their failures, and remainders of large results."""

import math
from typing import Any, NoReturn

from tidemill.engine.core.primitives.instructions import leading_zeros, magnitude, remainder
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.reflect import same_type


@cold
def fail_overflow() -> NoReturn:
    raise OverflowError("an int has 64 bits, and this needs more; use a float, or mask it at once")


@cold
def fail_unsigned() -> NoReturn:
    raise OverflowError("this is 2**63 or more, which an int cannot hold; declare it as uint64")


@cold
def fail_by_zero(message: str) -> NoReturn:
    raise ZeroDivisionError(message)


@cold
def fail_truncation(number: float) -> NoReturn:
    if number != number:
        raise ValueError("cannot convert float NaN to integer")
    if magnitude(number) == math.inf:
        raise OverflowError("cannot convert float infinity to integer")
    raise OverflowError(f"an int has 64 bits, and {number} needs more")


@cold
def fail_if_no_power(base: float, exponent: float, result: float) -> None:
    """Raise for a power that is not finite, unless an operand was not."""
    if not (magnitude(base) < math.inf and magnitude(exponent) < math.inf):
        return
    if base == 0.0:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    if result != result:
        raise ValueError("a negative number to a fractional power is complex")
    raise OverflowError("(34, 'Numerical result out of range')")


@inline
@mark(checked=True)
def negated(number: Any) -> Any:
    """`-number`, which the lowest `int` does not have."""
    return -number


@inline
def power_overflows(base: int, exponent: int) -> bool:
    bits = 64 - leading_zeros(magnitude(base))
    return (exponent > 63 or bits * exponent > 63) and large_power_overflows(base, exponent)


def large_power_overflows(base: int, exponent: int) -> bool:
    size = uint64(magnitude(base))
    if size <= 1:
        return False
    room = uint64((1 << 63) - 1) + (base < 0 and exponent & 1 == 1)
    for _ in range(exponent):
        room //= size
        if room == 0:
            return True
    return False


# A residue is a remainder by a modulus, and has its sign. These take and give residues.


@inline
def residue(number: Any, modulus: int) -> int:
    if same_type(number, uint64) and modulus != 0:
        return int(remainder(number, uint64(magnitude(modulus)))) % modulus
    return int(number) % modulus


def modular_add(a: int, b: int, modulus: int) -> int:
    return (a - (modulus - b)) % modulus


def modular_sub(a: int, b: int, modulus: int) -> int:
    return (a - b) % modulus


def modular_mul(a: int, b: int, modulus: int) -> int:
    size = magnitude(modulus)
    return modular_product(a % size, b % size, size) % modulus


def modular_lshift(a: int, count: int, modulus: int) -> int:
    return modular_mul(a, modular_pow(2, count, modulus), modulus)


def modular_pow(base: int, exponent: int, modulus: int) -> int:
    if exponent < 0:
        fail_negative_power()
    return modular_power(base, uint64(exponent), magnitude(modulus)) % modulus


@cold
def fail_negative_power() -> NoReturn:
    raise ValueError("an int to a negative power is not an int; make the base a float")


@inline
def modular_power(base: int, exponent: uint64, modulus: int) -> int:
    """Raise by repeated squaring. The modulus is positive."""
    result, factor = 1 % modulus, base % modulus
    while exponent:
        if exponent & 1:
            result = modular_product(result, factor, modulus)
        factor = modular_product(factor, factor, modulus)
        exponent >>= 1
    return result


def modular_product(a: int, b: int, modulus: int) -> int:
    """Multiply two numbers that are below a positive modulus, and not negative."""
    if modulus <= 1 << 32:
        return int(remainder(uint64(a) * uint64(b), uint64(modulus)))
    result, size = uint64(0), uint64(modulus)
    for place in range(62, -1, -1):
        result = result * 2 - size if result * 2 >= size else result * 2
        if b >> (place & 63) & 1:
            result = result + a - size if result + a >= size else result + a
    return int(result)
