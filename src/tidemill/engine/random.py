"""Chance that is the same on every machine, and rolls back with the match."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, ParamSpec, TypeVar, cast

from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import Effect, effect, inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32, uint32, uint64
from tidemill.engine.core.primitives.raw import address_of
from tidemill.engine.math.functions import TAU, direction, sqrt
from tidemill.engine.math.hashing import mix
from tidemill.engine.math.precision import float_bits, float_from_bits, rounded, signed, single
from tidemill.engine.math.quaternions import quaternion
from tidemill.engine.math.vectors import float2, float3

if TYPE_CHECKING:
    from tidemill.engine.world.storage.runner import runner

P = ParamSpec("P")
T = TypeVar("T")

MULTIPLIER = 6364136223846793005
INCREMENT = 1442695040888963407
UNIT_SQUARE = float2(1.0)
UNIT_CUBE = float3(1.0)


@inline
def _float_below(x: float32) -> float32:
    bits = float_bits(x)
    return float_from_bits(bits - 1 if x > 0.0 else (bits | -0x80000000) + 1)


@mark(host=True)
def rolls(method: Callable[Concatenate[Any, P], T]) -> "staticmethod[P, T]":
    """Inline a method that a game may also call on the type, and tell type checkers so."""
    roll: Callable[..., T] = rounded(inline(method))

    def call(*args: Any, **keywords: Any) -> T:
        if not args or not isinstance(args[0], Random):
            raise TypeError(f"outside a game, roll a generator: Random(1).{method.__name__}(...)")
        return roll(*args, **keywords)

    return cast("staticmethod[P, T]", wraps(method)(call))


@record
@mark(random=True)
class Random:
    """A PCG32 generator. Copying one copies its sequence.

    One with no seed is seeded by the engine, if it is in a component or a singleton. Called on
    the type, as `Random.next_int(6)`, a method rolls the running system's or view's own generator.
    An empty or reversed range gives its start, and still draws.
    """

    state: int

    @inline
    def __init__(self, seed: int | uint64 | None = None) -> None:
        self.state = 0 if seed is None else mix(seed)

    @inline
    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Random) and self.state == other.state

    def __repr__(self) -> str:
        return f"Random(state={self.state})"

    @staticmethod
    @effect(Effect.RANDOM)
    @inline
    def __shared__() -> "Random":
        return address_of(context().random).cast(Random)[0]

    if TYPE_CHECKING:
        seed: ClassVar[int]
    else:

        @property
        @inline
        def seed(self) -> int:
            """The match's seed, or 0 while there is no match."""
            match = runner().match
            return 0 if match is None else match.seed

    @rolls
    def next_bits(self) -> int:
        """Draw 32 bits."""
        state = uint64(uint64(self.state) * MULTIPLIER + INCREMENT)
        self.state = signed(state)
        word = uint64(uint32((state >> 18 ^ state) >> 27))
        return uint32((word << 32 | word) >> (state >> 59))

    @inline
    def _fraction_bits(self) -> int:
        """Draw 24 bits. A shader has its own form of this and of `next_int`."""
        return self.next_bits() >> 8

    @rolls
    def next_int(self, limit: int = 0x80000000, end: int | None = None) -> int:
        """Roll from 0 up to but excluding `limit`, or from `limit` up to but excluding `end`."""
        low, high = (0, limit) if end is None else (limit, end)
        span, bits = uint64(greatest(high, low) - low), uint64(self.next_bits())
        return low + signed((span >> 32) * bits + ((span & 0xFFFFFFFF) * bits >> 32))

    @rolls
    def next_float(self, limit: float32 = 1.0, end: float32 | None = None) -> float32:
        """Roll from 0 up to but excluding `limit`, or from `limit` up to but excluding `end`."""
        low, high = (single(0.0), limit) if end is None else (limit, end)
        value = low + single(int32(self._fraction_bits())) * 5.9604644775390625e-08 * (high - low)
        if not low < high:
            return low
        return value if value < high else _float_below(high)

    @rolls
    def next_bool(self) -> bool:
        """Toss a coin."""
        return self._fraction_bits() >> 23 != 0

    @rolls
    def next_float2(self, limit: float2 = UNIT_SQUARE, end: float2 | None = None) -> float2:
        """Roll each component as `next_float` does."""
        low, high = (float2(0.0), limit) if end is None else (limit, end)
        return float2(self.next_float(low.x, high.x), self.next_float(low.y, high.y))

    @rolls
    def next_float3(self, limit: float3 = UNIT_CUBE, end: float3 | None = None) -> float3:
        """Roll each component as `next_float` does."""
        low, high = (float3(0.0), limit) if end is None else (limit, end)
        return float3(self.next_float2(low.xy, high.xy), self.next_float(low.z, high.z))

    @rolls
    def next_float2_direction(self) -> float2:
        """Pick a point on the unit circle."""
        return direction(self.next_float() * TAU)

    @rolls
    def next_float3_direction(self) -> float3:
        """Pick a point on the unit sphere."""
        z = self.next_float() * 2.0 - 1.0
        return float3(self.next_float2_direction() * sqrt(1.0 - z * z), z)

    @rolls
    def next_quaternion_rotation(self) -> quaternion:
        """Pick any rotation, each as likely as another."""
        share = self.next_float()
        first = self.next_float2_direction() * sqrt(1.0 - share)
        return quaternion(first, self.next_float2_direction() * sqrt(share))

    @rolls
    @mark(lends=True)
    def choice(self, items: Sequence[T]) -> T:
        """Pick one item."""
        if len(items) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return items[self.next_int(len(items))]

    @rolls
    @mark(alters="items")
    def shuffle(self, items: list[T]) -> None:
        """Put a list in a random order, in place."""
        for last in range(len(items) - 1, 0, -1):
            other = self.next_int(last + 1)
            items[last], items[other] = items[other], items[last]

    @rolls
    @mark(lends=True)
    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """Pick `count` items, none of them twice."""
        pool = list(items)
        if not 0 <= count <= len(pool):
            raise ValueError("Sample larger than population or is negative")
        for index in range(count):
            other = self.next_int(index, len(pool))
            pool[index], pool[other] = pool[other], pool[index]
        return pool[:count]
