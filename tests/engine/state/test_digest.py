"""The digest notices any change, and no difference between NaNs."""

import random
import struct

import pytest

from tests.support import compiled
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.serialisation.digest import digest_of
from tidemill.engine.serialisation.type_queries import Packing

SIZES = [8, 16, 120, 128, 136, 192, 2048, 2056, 5000]


def digest_bytes(data: Bytes, size: int, packing: int) -> int:
    return int(digest_of(data, size, Packing(packing)))


@pytest.fixture(scope="module")
def digest():
    function = compiled(digest_bytes)
    return lambda data, packing=Packing.EXACT: function(bytes(data), len(data), packing)


def test_runs_of_zeros_differ_by_length(digest):
    assert len({digest(bytes(size)) for size in range(4200)}) == 4200


@pytest.mark.parametrize("size", [3, 64, 200, 2100])
def test_every_bit_counts_in_its_own_place(digest, size):
    flipped = ((1 << bit).to_bytes(size, "little") for bit in range(size * 8))
    assert len(set(map(digest, flipped))) == size * 8


def test_swapping_two_values_changes_it(digest):
    chance = random.Random(1)
    for _ in range(300):
        values = chance.sample(range(3000), 1500)
        before = digest(struct.pack("1500i", *values))
        a = chance.randrange(1500)
        b = (a + chance.choice([1, 2, 8, 16, 512])) % 1500
        values[a], values[b] = values[b], values[a]
        assert digest(struct.pack("1500i", *values)) != before


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("packing", "code", "nans", "infinity"),
    [
        (Packing.FLOATS, "I", (0x7FC0_0000, 0xFFC0_0000, 0x7F80_0001), 0x7F80_0000),
        (Packing.DOUBLES, "Q", (0x7FF8 << 48, 0xFFF8 << 48, (0x7FF << 52) + 1), 0x7FF << 52),
    ],
)
def test_all_nans_are_one(digest, size, packing, code, nans, infinity):
    count = size // struct.calcsize(code)
    for at in (0, count // 2, count - 1):
        runs = [
            struct.pack(f"{count}{code}", *[0] * at, bits, *[0] * (count - at - 1))
            for bits in (*nans, infinity)
        ]
        assert len({digest(run, packing) for run in runs[:-1]}) == 1
        assert digest(runs[-1], packing) != digest(runs[0], packing)
        assert len({digest(run) for run in runs}) == len(runs)
