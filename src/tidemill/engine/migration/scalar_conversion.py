"""Converting a stored number, enum or flag to another type."""

from enum import IntEnum

from tidemill.engine.core.primitives.numbers import double, float32, uint64
from tidemill.engine.core.primitives.raw import Bytes, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.type_queries import (
    Info,
    find_member,
    find_part,
    read_integer,
    write_integer,
)

TWO_TO_THE_63 = 9223372036854775808.0


class Fit(IntEnum):
    """How much of a value reached its place."""

    NONE = 0  # The place is as it was.
    PART = 1
    WHOLE = 2


def convert_integer(number: int, unsigned: bool, info: Info, place: Bytes) -> Fit:
    """Store an integer as any kind of number. With `unsigned`, its top bit is not a sign."""
    huge = unsigned and number < 0
    if info[0].kind == Kind.FLOAT:
        real = double(uint64(number)) if huge else double(number)
        fit = convert_real(real, info, place)
        exact = _is_integer(real, huge) and _integer_of(real) == number
        return fit if exact else Fit.PART
    if info[0].kind == Kind.BOOL and number != 0 and number != 1:
        return Fit.NONE
    if number < 0 and huge != (info[0].kind == Kind.UNSIGNED):
        return Fit.NONE
    before = read_integer(info, place)
    write_integer(info, place, number)
    if read_integer(info, place) == number:
        return Fit.WHOLE
    write_integer(info, place, before)
    return Fit.NONE


def convert_real(real: double, info: Info, place: Bytes) -> Fit:
    """Store a float as any kind of number. Only a narrower float may round it."""
    if info[0].kind != Kind.FLOAT:
        huge = real >= TWO_TO_THE_63
        if not _is_integer(real, huge):
            return Fit.NONE
        return convert_integer(_integer_of(real), huge, info, place)
    if info[0].size != size_of(float32):
        place.cast(double)[0] = real
        return Fit.WHOLE
    narrow = float32(real)
    if narrow - narrow != 0 and real - real == 0:  # It overflows.
        return Fit.NONE
    place.cast(float32)[0] = narrow
    return Fit.WHOLE if double(narrow) == real or real != real else Fit.PART


def _is_integer(real: double, huge: bool) -> bool:
    """Say whether a float is a signed integer of 64 bits, or with `huge` a larger unsigned one."""
    low = real - TWO_TO_THE_63 if huge else real
    return -TWO_TO_THE_63 <= low < TWO_TO_THE_63 and double(int(low)) == low


def _integer_of(real: double) -> int:
    if real < TWO_TO_THE_63:
        return int(real)
    return int(uint64(int(real - TWO_TO_THE_63)) | uint64(1) << 63)


def convert_member(number: int, stored: Info, info: Info, place: Bytes) -> Fit:
    """Store an enum's member, or each of some flags, by name."""
    for index in range(stored[0].part_count):
        member = _namesake(stored, index, info) if stored[0].parts[index].offset == number else -1
        if member >= 0 and (not info[0].is_flag or _is_one_bit(info[0].parts[member].offset)):
            write_integer(info, place, info[0].parts[member].offset)
            return Fit.WHOLE
    if info[0].is_flag:
        return _convert_flags(number, stored, info, place)
    if find_member(stored, number) >= 0 or number != 0:
        return Fit.NONE
    write_integer(info, place, 0)  # No member, as in a grid's unset cell.
    return Fit.WHOLE


def _convert_flags(number: int, stored: Info, info: Info, place: Bytes) -> Fit:
    """Single flags go first, so that one such as `ALL` does not bring in those that it gained."""
    flags, left = 0, number
    for single in (True, False):
        for index in range(stored[0].part_count):
            bits, member = stored[0].parts[index].offset, _namesake(stored, index, info)
            if member >= 0 and _is_one_bit(bits) == single and bits != 0 and left & bits == bits:
                flags, left = flags | info[0].parts[member].offset, left & ~bits
    write_integer(info, place, flags)
    return Fit.WHOLE if left == 0 else Fit.PART


def _namesake(stored: Info, index: int, info: Info) -> int:
    return find_part(info, stored[0].parts[index].name, index)


def _is_one_bit(bits: int) -> bool:
    return bits != 0 and bits & bits - 1 == 0
