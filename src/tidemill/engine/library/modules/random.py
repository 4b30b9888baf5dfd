"""`random`. The module's functions roll the running system's or view's generator.

`random.Random` is the Mersenne Twister, and each method draws as CPython's does, so a seed gives
CPython's numbers.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import uint32, uint64
from tidemill.engine.random import Random

T = TypeVar("T")

WORDS, MIDDLE = 624, 397  # The twister's state, and how far apart the words that it mixes are.
RATIO_BOUND = 4 * math.exp(-0.5) / math.sqrt(2.0)


class Distributions:
    """What can be rolled, given a source of 32 bits."""

    def _word(self) -> int:
        return 0

    def getrandbits(self, k: int) -> int:
        if k < 0:
            raise ValueError("number of bits must be non-negative")
        if k > 63:
            raise OverflowError("getrandbits() gives at most 63 bits")
        if k <= 32:
            return self._word() >> 32 - k if k else 0
        low = self._word()
        return low | self._word() >> 64 - k << 32

    def _below(self, limit: int) -> int:
        bits = limit.bit_length()
        number = self.getrandbits(bits)
        while number >= limit:
            number = self.getrandbits(bits)
        return number

    def random(self) -> float:
        high = self._word() >> 5
        return float(high << 26 | self._word() >> 6) / float(1 << 53)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if step == 0:
            raise ValueError("zero step for randrange()")
        if stop is None:
            if start <= 0:
                raise ValueError("empty range for randrange()")
            return self._below(start)
        count = -((start - stop) // step)
        if count <= 0:
            shown = f" ({start}, {stop}, {stop - start})" if step == 1 else ""
            raise ValueError(f"empty range for randrange(){shown}")
        return start + step * self._below(count)

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def choice(self, seq: Sequence[T]) -> T:
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def shuffle(self, x: Any) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = self._below(last + 1)
            x[last], x[other] = x[other], x[last]

    def sample(self, population: Sequence[T], k: int) -> list[T]:
        count = len(population)
        if not 0 <= k <= count:
            raise ValueError("Sample larger than population or is negative")
        picked: list[T] = []
        if count <= _largest_pool(k):
            pool = list(population)
            for left in range(count, count - k, -1):
                place = self._below(left)
                picked.append(pool[place])
                pool[place] = pool[left - 1]
            return picked
        taken: set[int] = set()
        while len(picked) < k:
            if (place := self._below(count)) not in taken:
                taken.add(place)
                picked.append(population[place])
        return picked

    def choices(
        self, population: Sequence[T], weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[T]:
        if weights is not None:
            if cum_weights is not None:
                raise TypeError("Cannot specify both weights and cumulative weights")
            return self._weighted(population, accumulate(weights), k)
        if cum_weights is not None:
            return self._weighted(population, cum_weights, k)
        return [population[int(self.random() * len(population))] for _ in range(k)]

    def _weighted(self, population: Sequence[T], sums: Iterable[Any], count: int) -> list[T]:
        ends = [float(each) for each in sums]
        if len(ends) != len(population):
            raise ValueError("The number of weights does not match the population")
        total, last = ends[-1], len(ends) - 1
        if total <= 0:
            raise ValueError("Total of weights must be greater than zero")
        if not math.isfinite(total):
            raise ValueError("Total of weights must be finite")
        return [
            population[bisect_right(ends, self.random() * total, 0, last)] for _ in range(count)
        ]

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def triangular(self, low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
        share = self.random()
        if mode is not None and high == low:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if share > peak:
            return high + (low - high) * math.sqrt((1.0 - share) * (1.0 - peak))
        return low + (high - low) * math.sqrt(share * peak)

    def _normal_pair(self) -> tuple[float, float]:
        angle = self.random() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return math.cos(angle) * radius, math.sin(angle) * radius

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + self._normal_pair()[0] * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        while True:
            first = self.random()
            second = 1.0 - self.random()
            deviation = RATIO_BOUND * (first - 0.5) / second
            if deviation * deviation / 4.0 <= -math.log(second):
                return mu + deviation * sigma

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return math.exp(self.normalvariate(mu, sigma))

    def expovariate(self, lambd: float = 1.0) -> float:
        return -math.log(1.0 - self.random()) / lambd


def _largest_pool(count: int) -> int:
    """Return the size of population up to which CPython samples from a copy, and not by retries."""
    table = 1
    while table < count * 3:
        table *= 4
    return 21 + table if count > 5 else 21


@struct
class Shared(Distributions):
    """The module itself. It has no state, so two calls of `gauss` are independent."""

    @inline
    def _word(self) -> int:
        return Random.next_bits()


@mark(name="random.Random")
class Twister(Distributions):
    """`random.Random`. Without a seed, it takes one from the running generator."""

    words: list[uint32]
    position: int
    spare: float | None  # `gauss` makes two numbers at a time.

    def __init__(self, x: Any = None) -> None:
        self.seed(x)

    @staticmethod
    def __capture__(value: Any) -> dict[str, object]:
        _, (*words, position), spare = value.getstate()
        return {"words": words, "position": position, "spare": spare}

    def seed(self, a: Any = None) -> None:
        self.words = _seeded(Shared().getrandbits(63) if a is None else a)
        self.position, self.spare = WORDS, None

    @inline
    def _word(self) -> int:
        if self.position >= WORDS:
            _twist(self.words)
            self.position = 0
        word = int(self.words[self.position])
        self.position += 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C5680
        word ^= word << 15 & 0xEFC60000
        return word ^ word >> 18

    @inline
    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        deviation, self.spare = self.spare, None
        if deviation is None:
            deviation, self.spare = self._normal_pair()
        return mu + deviation * sigma


def _stirred(word: int, factor: int) -> int:
    return (word ^ word >> 30) * factor & 0xFFFFFFFF


def _seeded(seed: int) -> list[uint32]:
    """Spread a seed's magnitude over the state, as the twister's `init_by_array` does."""
    size = uint64(-seed if seed < 0 else seed)
    key = [int(size & 0xFFFFFFFF), int(size >> 32)][: 2 if size >> 32 else 1]
    words: list[uint32] = [19650218]
    for index in range(1, WORDS):
        words.append(_stirred(words[-1], 1812433253) + index)
    place = 1
    for step in range(2 * WORDS - 1):
        if step < WORDS:
            turn = step % len(key)
            words[place] = (words[place] ^ _stirred(words[place - 1], 1664525)) + key[turn] + turn
        else:
            words[place] = (words[place] ^ _stirred(words[place - 1], 1566083941)) - place
        place += 1
        if place == WORDS:
            words[0], place = words[-1], 1
    words[0] = 0x80000000
    return words


def _twist(words: list[uint32]) -> None:
    for index in range(WORDS):
        joined = words[index] & 0x80000000 | words[(index + 1) % WORDS] & 0x7FFFFFFF
        words[index] = words[(index + MIDDLE) % WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
