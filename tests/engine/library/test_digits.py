"""Seeded floats print with the fewest digits, round exactly and read back."""

import random
import struct

import numpy as np
import pytest

from tests.support import compile_functions, printed
from tidemill import double, float32


def show_double(x: double, places: int) -> None:
    print(x, f"{x:.{places}f} {x:.{places}e}", round(x, places - 5), double(f"{x:.{places}e}"))


def show_float(x: float32, y: float32, places: int) -> None:
    print(x, float32(str(x)) == x, x % y, x // y, round(x, places))


@pytest.fixture(scope="module")
def thread():
    return compile_functions(show_double, show_float, trusted=False)


def samples(code, bits, lowest, highest):
    """Give any bit patterns, short decimals, and both sides of each power of two."""
    chance = random.Random(bits)
    found = [struct.unpack(code, chance.randbytes(bits // 8))[0] for _ in range(3000)]
    found += [chance.randrange(10**6) / 10 ** chance.randrange(12) for _ in range(3000)]
    found += [chance.randrange(4096) / 256 for _ in range(500)]
    found += [2.0**n * near for n in range(lowest, highest) for near in (1, 1 - 2**-24, 1 - 2**-53)]
    rounded = (struct.unpack(code, struct.pack(code, x))[0] for x in found)
    return [(x, chance.randrange(22)) for x in rounded if np.isfinite(x)]


def test_doubles_agree_with_cpython(thread):
    show = thread.bind("show_double")
    for x, places in samples("d", 64, -1074, 1023):
        assert printed(lambda: show(x, places)) == printed(lambda: show_double(x, places))  # noqa: B023


def test_floats_agree_with_numpy(thread):
    def shown(x):
        with np.errstate(over="ignore"):
            return repr(float(str(np.float32(x))))

    show, cases = thread.bind("show_float"), samples("f", 32, -149, 127)
    for (x, places), (y, _) in zip(cases, cases[1:] + cases[:1]):
        if y:
            expected = [shown(x), "True", shown(x % y), shown(x // y), shown(round(x, places))]
            assert printed(lambda: show(x, y, places)).split() == expected  # noqa: B023
