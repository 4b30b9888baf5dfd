"""Numbers as Python writes them."""

from tidemill.engine.core.containers.text import between, code_at
from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.instructions import (
    leading_zeros,
    magnitude,
    quotient,
    with_sign,
)
from tidemill.engine.core.primitives.numbers import double, uint64
from tidemill.engine.library.text.digits import ZERO, Digits, shortest_digits, write_unsigned


def write_int(builder: TextBuilder, value: int) -> None:
    """Write an integer in decimal."""
    if value < 0:
        builder.write("-")
    write_unsigned(builder, uint64(magnitude(value)))


def write_digits(builder: TextBuilder, value: uint64, bits: int, upper: bool) -> None:
    """Write an integer in the base whose digits have `bits` bits, up to 4."""
    symbols = "0123456789ABCDEF" if upper else "0123456789abcdef"
    for place in range(quotient(63 - int(leading_zeros(value | 1)), bits), -1, -1):
        digit = int(value >> (place * bits & 63)) & (1 << (bits & 63)) - 1
        builder.write_code(code_at(symbols, digit))


def is_negative(value: double) -> bool:
    """Say whether a number is written with a minus, as -0.0 is and no NaN is."""
    return value == value and with_sign(1.0, value) < 0.0


def write_float(builder: TextBuilder, value: double, single: bool) -> None:
    """Write the fewest digits that read back as the same `float`, if `single`, or `double`."""
    if is_negative(value):
        builder.write("-")
    if value - value != 0.0:
        builder.write("inf" if value == value else "nan")
        return
    number = shortest_digits(magnitude(value), single)
    if -4 < number.point <= 16:
        places = len(number.digits) - number.point
        write_fixed(builder, number, places if places > 0 else 1)
    else:
        write_scientific(builder, number, len(number.digits) - 1, False, "e")


def write_fixed(builder: TextBuilder, number: Digits, places: int) -> None:
    """Write digits with `places` of them after the point, which must be room for them all."""
    if number.point > 0:
        _write_stretch(builder, number.digits, 0, number.point)
    else:
        builder.write("0")
    if places > 0:
        builder.write(".")
        _write_stretch(builder, number.digits, number.point, number.point + places)


def write_scientific(
    builder: TextBuilder, number: Digits, places: int, keep_point: bool, letter: str
) -> None:
    """Write one digit, `places` more after a point, and an exponent of at least two digits."""
    _write_stretch(builder, number.digits, 0, 1)
    if places > 0 or keep_point:
        builder.write(".")
        _write_stretch(builder, number.digits, 1, 1 + places)
    builder.write(letter)
    builder.write("-" if number.point < 1 else "+")
    if magnitude(number.point - 1) < 10:
        builder.write("0")
    write_int(builder, magnitude(number.point - 1))


def _write_stretch(builder: TextBuilder, digits: str, start: int, stop: int) -> None:
    """Write the digits from `start` to `stop`, with zeros for those beyond either end."""
    if start < 0:
        builder.write_repeated(ZERO, (stop if stop < 0 else 0) - start)
        start = 0
    if start < len(digits) and start < stop:
        end = stop if stop < len(digits) else len(digits)
        builder.write(between(digits, start, end))
        start = end
    if start < stop:
        builder.write_repeated(ZERO, stop - start)
