"""A 64-bit digest of bytes, the same on every machine. It detects accidents, not attacks.

Each 64-byte stripe is mixed with a key that depends on its position, and its 32-bit words are
multiplied in pairs and summed, as in NH and XXH3. That is one vector multiply for 16 bytes.
"""

from typing import Literal

from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import double, float32, uint8, uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Fixed, address_of, bit_cast, copy_bytes
from tidemill.engine.core.primitives.simd import any_lane, f32x8, shuffle, u32x8, u64x4
from tidemill.engine.serialisation.type_queries import Packing

STRIPE = 64
BLOCK = 2048
FLOAT_NAN = 0x7FC0_0000
DOUBLE_NAN = 0x7FF8_0000_0000_0000
FIRST_FACTOR = 0x3F58_476D_1CE4_E5B9
SECOND_FACTOR = 0x14D0_49BB_1331_11EB


@record
class Sums:
    """What a block adds up to."""

    products: u64x4
    more_products: u64x4
    plain: u64x4
    maybe_nan: bool


@record
class Spare:
    """Room for a block that must be changed or padded before it is summed."""

    data: Fixed[uint8, Literal[2048]]


@inline
def combine(state: uint64, word: uint64) -> uint64:
    """Fold a word into a digest."""
    mixed = (state ^ state >> 29) * uint64(FIRST_FACTOR) + word + uint64(SECOND_FACTOR)
    mixed = (mixed ^ mixed >> 32) * uint64(SECOND_FACTOR)
    return mixed ^ mixed >> 31


@inline
def _products(words: u32x8) -> u64x4:
    return u64x4(shuffle(words, words, (0, 2, 4, 6))) * u64x4(shuffle(words, words, (1, 3, 5, 7)))


@inline
def _sum_block(sums: Sums, data: Bytes, stripes: int, floats: bool) -> None:
    key = u32x8(
        0x243F_6A88, 0x85A3_08D3, 0x1319_8A2E, 0x0370_7344,
        0xA409_3822, 0x299F_31D0, 0x082E_FA98, 0xEC4E_6C89,
    )  # fmt: skip
    step = u32x8(0x9E37_79B1)
    products, more_products, plain = u64x4(0), u64x4(0), u64x4(0)
    total = f32x8(0.0)  # Any NaN makes it one.
    for stripe in range(stripes):
        first, second = data.cast(u32x8)[2 * stripe], data.cast(u32x8)[2 * stripe + 1]
        products += _products(first ^ key)
        more_products += _products(second ^ key)
        plain += bit_cast(u64x4, first + second)
        key += step
        if floats:
            total += bit_cast(f32x8, first) + bit_cast(f32x8, second)
    sums.products, sums.more_products, sums.plain = products, more_products, plain
    sums.maybe_nan = any_lane(total != total)


def _sum_exact(sums: Sums, data: Bytes, stripes: int) -> None:
    _sum_block(sums, data, stripes, False)


def _sum_floats(sums: Sums, data: Bytes, stripes: int) -> None:
    _sum_block(sums, data, stripes, True)


def _sum_tidied(sums: Sums, data: Bytes, size: int, packing: Packing) -> None:
    """Sum a copy of a block, padded with zeros and with one pattern for every NaN."""
    spare = Spare()
    copy = address_of(spare.data[0])
    copy_bytes(copy, data, size)
    if packing == Packing.FLOATS:
        for index in range(size // 4):
            single = copy.cast(float32)[index]
            copy.cast(uint32)[index] = FLOAT_NAN if single != single else bit_cast(uint32, single)
    elif packing == Packing.DOUBLES:
        for index in range(size // 8):
            wide = copy.cast(double)[index]
            copy.cast(int)[index] = DOUBLE_NAN if wide != wide else bit_cast(int, wide)
    _sum_exact(sums, copy, (size + STRIPE - 1) // STRIPE)


def _digest_short(data: Bytes, size: int, packing: Packing) -> uint64:
    digest = uint64(size)
    for offset in range(0, size, 8):
        word = uint64(0)
        if offset + 8 <= size:
            word = (data + offset).cast(uint64)[0]
        else:
            for index in range(size - offset):
                word |= uint64(data[offset + index]) << (index * 8 & 63)
        if packing == Packing.FLOATS:
            word = _tidy_float(word & 0xFFFF_FFFF) | _tidy_float(word >> 32) << 32
        elif packing == Packing.DOUBLES and word << 1 > uint64(0x7FF0_0000_0000_0000) << 1:
            word = uint64(DOUBLE_NAN)
        digest = combine(digest, word)
    return digest


@inline
def _tidy_float(bits: uint64) -> uint64:
    return uint64(FLOAT_NAN) if bits & 0x7FFF_FFFF > 0x7F80_0000 else bits


def digest_of(data: Bytes, size: int, packing: Packing) -> uint64:
    """Digest some bytes, with every NaN among them taken as one."""
    if size <= 2 * STRIPE:
        return _digest_short(data, size, packing)
    sums = Sums()
    digest, other = uint64(size), uint64(0)
    for offset in range(0, size, BLOCK):
        block, length = data + offset, least(BLOCK, size - offset)
        sums.maybe_nan = length % STRIPE != 0 or packing == Packing.DOUBLES
        if not sums.maybe_nan:
            if packing == Packing.FLOATS:
                _sum_floats(sums, block, length // STRIPE)
            else:
                _sum_exact(sums, block, length // STRIPE)
        if sums.maybe_nan:
            _sum_tidied(sums, block, length, packing)
        digest = combine(digest, _folded(sums.products + sums.plain))
        other = combine(other, _folded(sums.more_products))
    return combine(digest, other)


@inline
def _folded(lanes: u64x4) -> uint64:
    low = uint64(lanes[0]) * uint64(FIRST_FACTOR) + uint64(lanes[1]) * uint64(SECOND_FACTOR)
    return combine(low, uint64(lanes[2]) * uint64(FIRST_FACTOR) + uint64(lanes[3]))
