"""A DEFLATE (RFC 1951) compressor for pictures that change every frame.

It looks for a match in just two places, the pixel before and the row above, and uses the fixed
Huffman codes. That finds most of what zlib would in a game's picture, several times faster.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import leading_zeros, least, trailing_zeros
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import int32, uint8, uint32
from tidemill.engine.core.primitives.raw import Bytes, Fixed
from tidemill.engine.terminal.escapes import close_at, room

PIXEL = 3
SHORTEST, LONGEST = 4, 258
FURTHEST = 32768
LAST_FIXED_BLOCK = 0b011
END_OF_BLOCK_BITS = 7  # All zeros.

# A code is its bits, first in the lowest place, shifted up over their count.
COUNT_BITS = 5


@inline
def _code(bits: int, count: int) -> int:
    return bits << COUNT_BITS | count


@inline
def _then(first: int, bits: int, count: int) -> int:
    return first + _code(bits << (first & 31), count)


def _huffman(bits: int, count: int) -> int:
    """Return a Huffman code, which unlike other numbers is sent from its highest bit."""
    mirrored = 0
    for place in range(count):
        mirrored = mirrored << 1 | bits >> place & 1
    return _code(mirrored, count)


def _symbol(symbol: int) -> int:
    if symbol < 144:
        return _huffman(0x30 + symbol, 8)
    if symbol < 256:
        return _huffman(0x190 + symbol - 144, 9)
    return _huffman(symbol - 256, 7) if symbol < 280 else _huffman(0xC0 + symbol - 280, 8)


def _length_code(length: int) -> int:
    over = length - 3
    if over < 8 or length == LONGEST:
        return _symbol(257 + least(over, 28))
    extra = 61 - leading_zeros(over)
    return _then(_symbol(257 + 4 * extra + (over >> extra)), over & (1 << extra) - 1, extra)


def _distance_code(distance: int) -> int:
    over = distance - 1
    extra = 62 - leading_zeros(over | 2)
    return _then(_huffman(2 * extra + (over >> extra), 5), over & (1 << extra) - 1, extra)


@inline
def _match_length(here: Bytes, distance: int, most: int) -> int:
    length = 0
    while length < most:
        difference = (here + length).cast(int)[0] ^ (here + length - distance).cast(int)[0]
        if difference != 0:
            return least(length + trailing_zeros(difference) // 8, most)
        length += 8
    return most


@record
class Deflater:
    """The codes, made on first use."""

    literals: Fixed[int32, Literal[256]]
    lengths: Fixed[int32, Literal[259]]

    def compress(self, data: Bytes, size: int, row_size: int, output: Buffer[uint8]) -> None:
        """Append `data` as one block. It is read up to 8 bytes past its end."""
        if self.literals[0] == 0:
            self._make_codes()
        above = row_size if row_size <= FURTHEST else PIXEL
        near, far = _distance_code(PIXEL), _distance_code(above)
        out = room(output, size + size // 8)
        bits, count, at = LAST_FIXED_BLOCK, 3, 0
        while at < size:
            here, most = data + at, least(size - at, LONGEST)
            word = here.cast(uint32)[0]
            run = copy = 0
            if at >= above and word == (here - above).cast(uint32)[0]:
                copy = _match_length(here, above, most)
            if at >= PIXEL and copy < most and word == (here - PIXEL).cast(uint32)[0]:
                run = _match_length(here, PIXEL, most)
            if run >= SHORTEST or copy >= SHORTEST:
                length, distance = (run, near) if run >= copy else (copy, far)
                bits, count = _add(bits, count, self.lengths[length])
                bits, count = _add(bits, count, distance)
                at += length
            else:
                for offset in range(least(most, PIXEL)):
                    bits, count = _add(bits, count, self.literals[here[offset]])
                at += PIXEL
            out.cast(int)[0] = bits
            out += count >> 3
            bits >>= count & 56
            count &= 7
        out.cast(int)[0] = bits
        close_at(output, out + (count + END_OF_BLOCK_BITS + 7) // 8)

    def _make_codes(self) -> None:
        for value in range(256):
            self.literals[value] = _symbol(value)
        for length in range(3, LONGEST + 1):
            self.lengths[length] = _length_code(length)


@inline
def _add(bits: int, count: int, code: int) -> tuple[int, int]:
    return bits | code >> COUNT_BITS << (count & 63), count + (code & 31)
