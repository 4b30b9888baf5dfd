"""Comparing, copying, searching and hashing runs of bytes, which are mostly short.

None of these reads outside its run: a tail is covered by a word that overlaps the one before.
"""

from tidemill.engine.core.primitives.instructions import trailing_zeros
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes
from tidemill.engine.core.primitives.simd import any_lane, lane_bits, u8x16


@inline
def _word(data: Bytes, offset: int) -> uint64:
    return (data + offset).cast(uint64)[0]


@inline
def _short_word(data: Bytes, size: int) -> uint64:
    """Pack 1 to 7 bytes, so that runs of one size are equal only if their words are."""
    if size >= 4:
        return uint64(data.cast(uint32)[0] | (data + (size - 4)).cast(uint32)[0] << 32)
    return uint64(data[0] | data[size >> 1] << 8 | data[size - 1] << 16)


@inline
def scramble(state: uint64, word: uint64) -> uint64:
    """Fold a word into a hash. The high half of the result depends on every bit."""
    return ((state << 26 | state >> 38) ^ word) * uint64(0x1E37_79B9_7F4A_7C15 | 1 << 63)


def same_bytes(first: Bytes, second: Bytes, size: int) -> bool:
    """Say whether two runs are equal."""
    if size < 8:
        return size == 0 or _short_word(first, size) == _short_word(second, size)
    for offset in range(0, size - 8, 8):
        if _word(first, offset) != _word(second, offset):
            return False
    return _word(first, size - 8) == _word(second, size - 8)


def hash_bytes(data: Bytes, size: int) -> uint64:
    """Hash a run, the same way on every machine."""
    state = uint64(size)
    if size < 8:
        return scramble(state << 32, _short_word(data, size)) if size else state
    for offset in range(0, size - 8, 8):
        state = scramble(state, _word(data, offset))
    return scramble(state, _word(data, size - 8))


@inline
def copy_run(target: Bytes, source: Bytes, size: int) -> None:
    """Copy between runs that do not overlap, without a call for up to 16 bytes."""
    if size > 16:
        copy_bytes(target, source, size)
    elif size >= 8:
        copy_bytes(target, source, 8)
        copy_bytes(target + (size - 8), source + (size - 8), 8)
    elif size >= 4:
        copy_bytes(target, source, 4)
        copy_bytes(target + (size - 4), source + (size - 4), 4)
    elif size > 0:
        target[0] = source[0]
        target[size >> 1] = source[size >> 1]
        target[size - 1] = source[size - 1]


@inline
def find_byte(data: Bytes, start: int, stop: int, byte: int) -> int:
    """Return the first position of `byte` from `start`, or `stop`."""
    while start + 16 <= stop:
        found = (data + start).cast(u8x16)[0] == u8x16(byte)
        if any_lane(found):
            return start + trailing_zeros(lane_bits(found))
        start += 16
    while start < stop and data[start] != byte:
        start += 1
    return start
