"""Writing escapes a word at a time.

A piece is up to 7 bytes in one integer, with their count in the top byte. Writing one stores all
8 bytes and moves on by the count, so there is no branch, and a buffer needs `SLACK` spare bytes.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes

SLACK = 64
COUNT_SHIFT = 56
ONE_BYTE = 1 << COUNT_SHIFT


@mark(host=True)
def _piece(text: str) -> int:
    encoded = text.encode()
    return int.from_bytes(encoded, "little") + len(encoded) * ONE_BYTE


CSI = _piece("\x1b[")
SEMICOLON = _piece(";")
HASH = _piece("#")
REPEAT = _piece("!")
PRIMARY_COLOR = _piece(";2;")
FOREGROUND_RGB, BACKGROUND_RGB = _piece("38;2;"), _piece("48;2;")
FOREGROUND_INDEX, BACKGROUND_INDEX = _piece("38;5;"), _piece("48;5;")
PLAIN, BOLD = _piece("22;"), _piece("1;")
BEGIN_SIXEL, SIXEL_ASPECT = _piece("\x1bP0;1q"), _piece('"1;1;')
END_STRING = _piece("\x1b\\")


@inline
def put(out: Bytes, piece: int) -> Bytes:
    """Write a piece, and return where the next one goes."""
    out.cast(int)[0] = piece
    return out + (piece >> COUNT_SHIFT)


@inline
def byte(value: int) -> int:
    """Return a piece of one byte."""
    return value + ONE_BYTE


@inline
def joined(first: int, second: int) -> int:
    """Return two pieces as one."""
    rest = second & (ONE_BYTE - 1)
    return first + (rest << ((first >> COUNT_SHIFT) * 8 & 63)) + (second - rest)


def decimal(number: int) -> int:
    """Return the digits of a number from 0 to 9,999,999."""
    piece = byte(0x30 + number % 10)
    while number >= 10:
        number //= 10
        piece = joined(byte(0x30 + number % 10), piece)
    return piece


@inline
def utf8(code: int) -> int:
    """Return a code point's bytes."""
    if code < 0x80:
        return byte(code)
    low, middle, high = code & 63, code >> 6 & 63, code >> 12 & 63
    if code < 0x800:
        return 2 * ONE_BYTE + (0x80C0 | middle | low << 8)
    if code < 0x10000:
        return 3 * ONE_BYTE + (0x8080E0 | high | middle << 8 | low << 16)
    return 4 * ONE_BYTE + (0x808080F0 | code >> 18 | high << 8 | middle << 16 | low << 24)


@inline
def room(output: Buffer[uint8], size: int) -> Bytes:
    """Return the end of `output`, with space for `size` more bytes. `close_at` keeps them."""
    output.reserve(output.count + size + SLACK)
    return output.items + output.count


@inline
def close_at(output: Buffer[uint8], end: Bytes) -> None:
    """Make `output` end where writing stopped."""
    output.count = end.address - output.items.address
    assert output.count + 8 <= output.capacity
