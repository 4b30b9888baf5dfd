"""The members of Tide's number types: `TryParse`, and the constants of `double`."""

import math

from tidemill.engine.core.primitives.numbers import double, float32, int32, uint64
from tidemill.engine.core.primitives.raw import Out
from tidemill.engine.library.text.number_parsing import read_float
from tidemill.engine.tide.text import char_at

MINUS, PLUS, POINT, ZERO = map(ord, "-+.0")


def _after_digits(text: str, position: int) -> int:
    while 0 <= char_at(text, position) - ZERO <= 9:
        position += 1
    return position


def _read_whole(text: str, largest: int) -> int | None:
    """Read the whole of `-?[0-9]+`, if it is from `-largest - 1` to `largest`."""
    start = int(char_at(text, 0) == MINUS)
    if start == len(text) or _after_digits(text, start) != len(text):
        return None
    limit, size = uint64(largest) + start, uint64(0)
    for position in range(start, len(text)):
        digit = char_at(text, position) - ZERO
        if size > (limit - digit) // 10:
            return None
        size = size * 10 + digit
    return -int(size) if start else int(size)


def _read_real(text: str, single: bool) -> double | None:
    """Read digits with an optional minus, point and exponent, unless they overflow."""
    start = int(char_at(text, 0) == MINUS)
    position = _after_digits(text, start)
    has_point = char_at(text, position) == POINT
    position = _after_digits(text, position + has_point)
    if position - start == int(has_point):
        return None
    if char_at(text, position) | 0x20 == ord("e"):
        sign = char_at(text, position + 1)
        start = position + 1 + (sign == MINUS or sign == PLUS)
        position = _after_digits(text, start)
    if position == start or position != len(text):
        return None
    value = read_float(text, single)
    return value if value - value == 0.0 else None


class IntMembers:
    @staticmethod
    def try_parse(text: str, value: Out[int32]) -> bool:
        found = _read_whole(text, (1 << 31) - 1)
        value.value = 0 if found is None else found
        return found is not None


class LongMembers:
    @staticmethod
    def try_parse(text: str, value: Out[int]) -> bool:
        found = _read_whole(text, (1 << 63) - 1)
        value.value = 0 if found is None else found
        return found is not None


class FloatMembers:
    @staticmethod
    def try_parse(text: str, value: Out[float32]) -> bool:
        found = _read_real(text, True)
        value.value = 0.0 if found is None else float32(found)
        return found is not None


class DoubleMembers:
    PI = double(math.pi)
    TAU = double(math.tau)
    E = double(math.e)

    @staticmethod
    def try_parse(text: str, value: Out[double]) -> bool:
        found = _read_real(text, False)
        value.value = 0.0 if found is None else found
        return found is not None
