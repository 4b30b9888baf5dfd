"""The values of number, text and char tokens."""

import math
import re
import struct
from decimal import Decimal

from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Builtin

LONGEST_NUMBER = 400
RADIANS_PER_DEGREE = 0.01745329238474369  # As a 32-bit float has it.
_LARGEST_FLOAT = 2.0**128 - 2.0**104

_DIGITS = r"[0-9](?:_*[0-9])*"
_INTEGER = re.compile(rf"(0[xX](?:_*[0-9a-fA-F])+|0[bB](?:_*[01])+|{_DIGITS})([lL]?)")
_REAL = re.compile(rf"((?:{_DIGITS})?(?:\.{_DIGITS})?(?:[eE][+-]?{_DIGITS})?)(deg|[fFdD]?)")
_TEXT_ESCAPES = {'"': '"', "\\": "\\", "n": "\n"}
_CHAR_ESCAPES = _TEXT_ESCAPES | {"'": "'", "r": "\r", "t": "\t", "0": "\0"}


def typed(span: Span, value: int | float, kind: str) -> tree.Constant:
    return tree.Constant(span, value, tree.Known(span, Builtin(kind)))


def number(span: Span, text: str, negated: bool = False) -> tree.Constant:
    """Read a number. `negated` takes in a minus sign, which lets the lowest integers be written."""
    if len(text) > LONGEST_NUMBER:
        fix = "write fewer digits, or use an exponent"
        raise Refusal(span, f"this number is longer than {LONGEST_NUMBER} characters", fix)
    if found := _INTEGER.fullmatch(text):
        return _integer(span, found[1].replace("_", "").lower(), bool(found[2]), negated)
    if not (found := _REAL.fullmatch(text)):
        fix = "write it like `255`, `0xFF`, `1_000`, `5L`, `1.5`, `1e-3`, `2d` or `90deg`"
        raise Refusal(span, f"`{text}` is not a number", fix)
    digits, suffix = found[1].replace("_", ""), found[2].lower()
    value = float(digits) if suffix == "d" else _nearest_float(digits)
    if math.isinf(value):
        kind, fix = ("double", "") if suffix == "d" else ("float", "end it with `d` for a `double`")
        raise Refusal(span, f"`{text}` is too large for a `{kind}`", fix)
    if suffix == "deg":
        value = _narrow(value * RADIANS_PER_DEGREE)
    return typed(span, -value if negated else value, "float" if suffix == "d" else "float32")


def _integer(span: Span, digits: str, long: bool, negated: bool) -> tree.Constant:
    is_pattern = digits.startswith(("0x", "0b"))
    value = int(digits, 0) if is_pattern else int(digits)
    for bits, kind in ((32, "int32"), (64, "int"))[long:]:
        half = 1 << bits - 1
        if value < (2 * half if is_pattern else half + negated):
            return typed(span, ((-value if negated else value) + half) % (2 * half) - half, kind)
    raise Refusal(span, "this number does not fit in 64 bits", "write it as a float, with `.0`")


def _narrow(value: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.inf


def _nearest_float(digits: str) -> float:
    """Round once. Going by way of a double would round twice, which matters on a tie."""
    wide = float(digits)
    below, above = (_narrow(math.nextafter(wide, side)) for side in (0, math.inf))
    if below == above or wide > 2 * _LARGEST_FLOAT or Decimal(digits) == Decimal(wide):
        return _narrow(wide)
    midpoint = (below + min(above, 2.0**128)) / 2
    return below if Decimal(digits) < Decimal(midpoint) else above


def text(span: Span, written: str) -> str:
    """Read what is between the quotes of text."""
    return _unescape(span, written, _TEXT_ESCAPES)


def piece(span: Span, written: str) -> str:
    """Read a stretch of interpolated text."""
    return text(span, written).replace("{{", "{").replace("}}", "}")


def char(span: Span, written: str) -> tree.Constant:
    value = _unescape(span, written, _CHAR_ESCAPES)
    if len(value) != 1:
        raise Refusal(span, "a char holds exactly one character", "write text in double quotes")
    return typed(span, ord(value), "char")


def _unescape(span: Span, written: str, escapes: dict[str, str]) -> str:
    def replace(found: re.Match[str]) -> str:
        if found[1] not in escapes:
            known = " ".join(f"\\{letter}" for letter in escapes)
            raise Refusal(span, f"there is no escape `{found[0]}` here", f"use one of `{known}`")
        return escapes[found[1]]

    return re.sub(r"\\(.)", replace, written) if "\\" in written else written
