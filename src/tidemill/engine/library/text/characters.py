"""What kind of character a code point is, from `unicode_tables`."""

from enum import IntEnum
from itertools import accumulate

from tidemill.engine.core.containers.text import LAST_NARROW, code_at
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.library.text.unicode_tables import PROPERTY_RUNS


class Property(IntEnum):
    """A bit for each of `str`'s tests."""

    ALPHA = 1
    DECIMAL = 2
    DIGIT = 4
    NUMERIC = 8
    SPACE = 16
    PRINTABLE = 32
    LOWER = 64
    UPPER = 128


# The tables are texts, which hold code points and small numbers most compactly.
_RUNS = [[int(number, 16) for number in run.split(":")] for run in PROPERTY_RUNS.split()]
PROPERTIES = "".join(chr(bits) for _, bits in _RUNS)
PROPERTY_STARTS = "".join(map(chr, accumulate((length for length, _ in _RUNS[:-1]), initial=0)))
NARROW_PROPERTIES = "".join(chr(bits) * length for length, bits in _RUNS[:256])[:256]


def last_start(starts: str, code: int) -> int:
    """Return the position of the last of some ascending code points that is at most `code`."""
    low, high = -1, len(starts)
    while high - low > 1:
        middle = low + high >> 1
        if code_at(starts, middle) <= code:
            low = middle
        else:
            high = middle
    return low


def wide_properties(code: int) -> int:
    """Return every `Property` of any code point."""
    return code_at(PROPERTIES, last_start(PROPERTY_STARTS, code))


@inline
def has_property(code: int, wanted: int) -> bool:
    """Say whether a code point has any of some `Property` bits."""
    found = code_at(NARROW_PROPERTIES, code) if code <= LAST_NARROW else wide_properties(code)
    return found & wanted != 0


def decimal_value(code: int) -> int:
    """Return the value of a decimal digit of any script, or -1. Each has its ten in a row."""
    if not has_property(code, Property.DECIMAL):
        return -1
    return (code - code_at(PROPERTY_STARTS, last_start(PROPERTY_STARTS, code))) % 10
