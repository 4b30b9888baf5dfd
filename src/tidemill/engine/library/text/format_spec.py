"""Python's format specification, such as `>8.2f`. The checker parses a constant one in CPython."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import int32, uint8

ABSENT = -1
WIDEST = 1 << 24


@struct
@dataclass(frozen=True)
class Spec:
    """A character is held as its code point, or as 0 where none was written."""

    source: str
    fill: int32
    width: int32
    precision: int32  # Or ABSENT.
    align: uint8
    sign: uint8
    grouping: uint8
    kind: uint8
    alternate: bool  # `#`
    zero_padded: bool  # `0`
    drops_zero_sign: bool  # `z`


def _option(text: str, position: int, choices: str) -> tuple[int, int]:
    """Read one of some characters, or 0, and return the position after it."""
    if position < len(text) and text[position] in choices:
        return ord(text[position]), position + 1
    return 0, position


def read_count(text: str, position: int) -> tuple[int, int]:
    """Read some digits, or ABSENT, and return the position after them."""
    count = ABSENT
    while position < len(text) and ord("0") <= ord(text[position]) <= ord("9"):
        count = (count * 10 if count > 0 else 0) + ord(text[position]) - ord("0")
        if count > WIDEST:
            raise ValueError("Too many decimal digits in format string")
        position += 1
    return count, position


def parse_spec(text: str) -> Spec:
    """Read a specification, or raise ValueError."""
    fill = 0
    align, position = _option(text, 1, "<>=^")
    if align:
        fill = ord(text[0])
    else:
        align, position = _option(text, 0, "<>=^")
    sign, position = _option(text, position, "+- ")
    drops, position = _option(text, position, "z")
    alternate, position = _option(text, position, "#")
    zero, position = _option(text, position, "" if fill else "0")
    width, position = read_count(text, position)
    grouping, position = _option(text, position, ",_")
    point, position = _option(text, position, ".")
    precision, position = read_count(text, position) if point else (ABSENT, position)
    if point and precision == ABSENT:
        raise ValueError("Format specifier missing precision")
    kind, position = _option(text, position, "bcdeEfFgGnosxX%")
    if position < len(text):
        raise ValueError(f"Invalid format specifier '{text}'")
    if grouping and kind and chr(kind) in ("cns" if grouping == ord("_") else "bcnosxX"):
        raise ValueError(f"Cannot specify '{chr(grouping)}' with '{chr(kind)}'.")
    fill = fill or zero or ord(" ")
    return Spec(
        text,
        fill,
        width,
        precision,
        align,
        sign,
        grouping,
        kind,
        alternate > 0,
        zero > 0,
        drops > 0,
    )
