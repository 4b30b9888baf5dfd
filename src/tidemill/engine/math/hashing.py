"""Hashing numbers and vectors, and reading floats as bits."""

from typing import Any

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, int32, uint32, uint64
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.math.functions import lanes_of
from tidemill.engine.math.lanewise import lanewise_bits
from tidemill.engine.math.precision import double_bits, float_bits, float_from_bits, is_wide, signed
from tidemill.engine.math.vector_base import Vector

PRIME1, PRIME2, PRIME3, PRIME4, PRIME5 = 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1
STRIPE_SEEDS = tuple(map(int32, (PRIME1 + PRIME2, PRIME2, 0, -PRIME1)))
STRIPE_TURNS = (1, 7, 12, 18)


@lanewise_bits
def as_int(x: float32) -> int32:
    """Return the 32 bits of a float, or of each component, as an integer."""
    return float_bits(x)


@lanewise_bits
def as_float(bits: int) -> float32:
    """Undo `as_int`."""
    return float_from_bits(bits)


@inline
def _rotated(word: int, count: int) -> int:
    return uint32(word << (count & 31) | uint32(word) >> (-count & 31))


@inline
def xxhash(words: Any) -> int32:
    """Return xxHash32 of a tuple of up to four 32-bit words, with the top bit cleared."""
    if len(words) == 4:
        total = 16
        for index in unroll(range(4)):
            lane = _rotated(STRIPE_SEEDS[index] + words[index] * PRIME2, 13) * PRIME1
            total += _rotated(lane, STRIPE_TURNS[index])
    else:
        total = PRIME5 + 4 * len(words)
        for word in unroll(words):
            total = _rotated(total + word * PRIME3, 17) * PRIME4
    total = (total ^ uint32(total) >> 15) * PRIME2
    total = (total ^ uint32(total) >> 13) * PRIME3
    return int32((total ^ uint32(total) >> 16) & 0x7FFFFFFF)


@inline
def hash32(value: Any) -> int32:
    """Scatter a number or a vector over 0 to 2147483647, the same way on every machine."""
    if isinstance(value, Vector):
        if isinstance(value.x, float):
            return xxhash(lanes_of(as_int(value)))
        return xxhash(lanes_of(value))
    if is_wide(value):
        return xxhash((double_bits(value), double_bits(value) >> 32))
    if isinstance(value, float):
        return xxhash((float_bits(value),))
    return xxhash((value,)) if value == int32(value) else xxhash((value, value >> 32))


@inline
def mix(seed: int) -> int:
    """Scatter a seed into a state that is never 0, by one step of SplitMix64."""
    z = uint64(uint64(seed) + 0x9E3779B97F4A7C15)
    z = uint64((z ^ z >> 30) * 0xBF58476D1CE4E5B9)
    z = uint64((z ^ z >> 27) * 0x94D049BB133111EB)
    return signed(z ^ z >> 31) if z != 0 else 1
