"""Writing a value by a format specification."""

from typing import Any, NoReturn

from tidemill.engine.core.containers.text import between, from_code
from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.primitives.instructions import least, magnitude, quotient
from tidemill.engine.core.primitives.marks import cold, inline
from tidemill.engine.core.primitives.numbers import double, uint64
from tidemill.engine.core.primitives.reflect import (
    Kind,
    cases,
    has_member,
    kind_of,
    parts,
    same_type,
    trait,
    type_name,
    unroll,
)
from tidemill.engine.library.text.digits import (
    ZERO,
    Digits,
    fixed_digits,
    shortest_digits,
    significant_digits,
    write_unsigned,
)
from tidemill.engine.library.text.format_spec import ABSENT, Spec, parse_spec
from tidemill.engine.library.text.numerals import (
    is_negative,
    write_digits,
    write_fixed,
    write_scientific,
)
from tidemill.engine.library.text.printing import str_of, write_str

LEFT, RIGHT, CENTER, AFTER_SIGN = b"<>^="
PLUS, SPACE, PERCENT = b"+ %"
BINARY, CHARACTER, DECIMAL, SCIENTIFIC, FIXED, GENERAL, NUMBER, OCTAL, STRING, HEX = b"bcdefgnosx"
LOWER_CASE = 0x20  # The bit that tells a letter's cases apart.


@cold
def _fail_kind(spec: Spec, name: str) -> NoReturn:
    raise ValueError(f"Unknown format code '{from_code(spec.kind)}' for object of type '{name}'")


@cold
def _fail_unsupported(name: str) -> NoReturn:
    raise TypeError(f"unsupported format string passed to {name}.__format__")


def format_value(value: Any, spec: str = "") -> str:
    """`format`."""
    builder = TextBuilder()
    write_formatted(builder, value, parse_spec(spec))
    return builder.finish()


@inline
def write_formatted(builder: TextBuilder, value: Any, spec: Spec) -> None:
    """Write `format(value, spec)`."""
    for member in cases(value):
        _write_exact(builder, member, spec)


@inline
def _write_exact(builder: TextBuilder, value: Any, spec: Spec) -> None:
    if kind_of(value) == Kind.TEXT:
        format_text(builder, value, spec)
    elif kind_of(value) == Kind.FLOAT:
        format_float(builder, double(value), not same_type(value, double), spec)
    elif same_type(value, uint64):
        format_integer(builder, value, False, spec)
    elif kind_of(value) == Kind.INT or kind_of(value) == Kind.UNSIGNED:
        format_integer(builder, uint64(magnitude(int(value))), value < 0, spec)
    elif has_member(value, "__format__"):
        builder.write(value.__format__(spec.source))
    elif not spec.source:
        write_str(builder, value)
    elif kind_of(value) == Kind.BOOL or (trait(value, "int_enum") and trait(value, "shows_value")):
        _write_exact(builder, int(value), spec)
    elif kind_of(value) == Kind.ENUM:
        format_text(builder, str_of(value), spec)
    elif trait(value, "vector"):
        builder.write(type_name(value))
        for index in unroll(range(len(parts(value)))):
            builder.write(", " if index > 0 else "(")
            _write_exact(builder, parts(value)[index], spec)
        builder.write(")")
    else:
        _fail_unsupported("NoneType" if value is None else type_name(value))


def _pad(builder: TextBuilder, start: int, body: int, spec: Spec, align: int) -> None:
    """Fill out what was written from `start`. A number's digits begin at `body`."""
    missing = spec.width - (len(builder) - start)
    if missing > 0:
        before = 0 if align == LEFT else missing >> 1 if align == CENTER else missing
        builder.insert(body if align == AFTER_SIGN else start, spec.fill, before)
        builder.write_repeated(spec.fill, missing - before)


def format_text(builder: TextBuilder, text: str, spec: Spec) -> None:
    """Write text, cut to the precision and filled to the width."""
    if spec.kind != 0 and spec.kind != STRING:
        _fail_kind(spec, "str")
    if spec.sign or spec.alternate or spec.grouping or spec.align == AFTER_SIGN:
        raise ValueError(f"Invalid format specifier '{spec.source}' for object of type 'str'")
    start = len(builder)
    if spec.precision != ABSENT:
        text = between(text, 0, least(len(text), int(spec.precision)))
    builder.write(text)
    _pad(builder, start, start, spec, spec.align or LEFT)


def _write_sign(builder: TextBuilder, negative: bool, spec: Spec) -> None:
    if negative:
        builder.write("-")
    elif spec.sign == PLUS or spec.sign == SPACE:
        builder.write_code(spec.sign)


def _finish_number(
    builder: TextBuilder, start: int, body: int, count: int, group: int, spec: Spec
) -> None:
    """Group the `count` whole digits at `body`, and fill out the number."""
    align = spec.align or (AFTER_SIGN if spec.zero_padded else RIGHT)
    if spec.grouping and count:
        if align == AFTER_SIGN and spec.fill == ZERO:  # Such zeros are grouped too.
            room, written = spec.width - (len(builder) - start - count), count
            while count + quotient(count - 1, group) < room:
                count += 1
            builder.insert(body, ZERO, count - written)
        for position in range(body + count - group, body, -group):
            builder.insert(position, spec.grouping, 1)
    _pad(builder, start, body, spec, align)


def format_integer(builder: TextBuilder, size: uint64, negative: bool, spec: Spec) -> None:
    """Write an integer, given as its magnitude and its sign."""
    kind, start = spec.kind | LOWER_CASE, len(builder)
    if SCIENTIFIC <= kind <= GENERAL or kind == PERCENT:
        format_float(builder, -double(size) if negative else double(size), False, spec)
        return
    if kind == STRING:
        _fail_kind(spec, "int")
    if spec.precision != ABSENT:
        raise ValueError("Precision not allowed in integer format specifier")
    if kind == CHARACTER:
        builder.write(from_code(-1 if negative else int(size)))
        _finish_number(builder, start, start, 0, 3, spec)
        return
    _write_sign(builder, negative, spec)
    bits = 1 if kind == BINARY else 3 if kind == OCTAL else 4 if kind == HEX else 0
    if bits and spec.alternate:
        builder.write("0")
        builder.write_code(spec.kind)
    body = len(builder)
    if bits:
        write_digits(builder, size, bits, spec.kind != kind)
    else:
        write_unsigned(builder, size)
    _finish_number(builder, start, body, len(builder) - body, 4 if bits else 3, spec)


def _chosen_digits(size: double, single: bool, spec: Spec) -> tuple[Digits, int, bool]:
    """Return a magnitude's digits, the places after the point, and whether it has an exponent."""
    kind = spec.kind | LOWER_CASE
    precision = 6 if spec.precision == ABSENT else int(spec.precision)
    if kind == FIXED or kind == PERCENT:
        return fixed_digits(size, precision), precision, False
    if kind == SCIENTIFIC:
        return significant_digits(size, precision + 1), precision, True
    if spec.kind == 0 and spec.precision == ABSENT:
        number, widest = shortest_digits(size, single), 16
        shown = len(number.digits)
    else:
        precision = precision or 1
        number, widest = significant_digits(size, precision), precision - (spec.kind == 0)
        shown = precision if spec.alternate else len(number.digits)
    if not -4 < number.point <= widest:
        return number, shown - 1, True
    return number, max(shown - number.point, int(spec.kind == 0)), False


def format_float(builder: TextBuilder, value: double, single: bool, spec: Spec) -> None:
    """Write a number that is a `float`, if `single`, or a `double`."""
    kind, start = spec.kind | LOWER_CASE, len(builder)
    if not (spec.kind == 0 or SCIENTIFIC <= kind <= GENERAL or kind == PERCENT or kind == NUMBER):
        _fail_kind(spec, "float")
    upper = spec.kind != 0 and spec.kind != kind
    size = magnitude(value) * 100.0 if kind == PERCENT else magnitude(value)
    count = 0
    if size - size != 0.0:
        _write_sign(builder, is_negative(value), spec)
        body = len(builder)
        builder.write(("INF" if upper else "inf") if size == size else "NAN" if upper else "nan")
    else:
        number, places, scientific = _chosen_digits(size, single, spec)
        unsigned = spec.drops_zero_sign and not number.digits
        _write_sign(builder, is_negative(value) and not unsigned, spec)
        body = len(builder)
        if scientific:
            write_scientific(builder, number, places, spec.alternate, "E" if upper else "e")
        else:
            write_fixed(builder, number, places)
            if spec.alternate and places == 0:
                builder.write(".")
        count = 1 if scientific or number.point < 1 else number.point
    if kind == PERCENT:
        builder.write("%")
    _finish_number(builder, start, body, count, 3, spec)
