"""Chance that no player can foresee. The match's own follows from a seed that they all have."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from tidemill.engine.core.primitives.marks import Effect, effect, mark, record
from tidemill.engine.core.primitives.numbers import float32, uint8
from tidemill.engine.core.primitives.raw import Fixed, address_of, bit_cast, copy_bytes
from tidemill.engine.math.sha256 import sha256
from tidemill.engine.random import Random
from tidemill.engine.referee.judging import referee_at_work
from tidemill.engine.world.storage.referee import KEY_SIZE
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import WorldState

T = TypeVar("T")


@record
class Roll:
    """What is hashed for one roll: the referee's key, the match's seed and a count."""

    words: Fixed[int, Literal[6]]


def _next_seed() -> int:
    """Each roll has a generator of its own, so one says nothing of the others."""
    referee, roll = referee_at_work(), Roll()
    block = address_of(roll.words[0]).cast(uint8)
    referee.rolls += 1
    copy_bytes(block, address_of(referee.key[0]), KEY_SIZE)
    roll.words[4], roll.words[5] = bit_cast(WorldState, runner().match).seed, referee.rolls
    sha256(block, block, KEY_SIZE + 16)
    return roll.words[0]


class SecretRandom:
    """A referee's rolls, keyed by the operating system's randomness wherever others can join."""

    @staticmethod
    @effect(Effect.SECRET)
    def next_int(limit: int, end: int | None = None) -> int:
        """Roll from 0 up to but excluding `limit`, or from `limit` up to but excluding `end`."""
        return Random(_next_seed()).next_int(limit, end)

    @staticmethod
    @effect(Effect.SECRET)
    def next_float(limit: float32 = 1.0, end: float32 | None = None) -> float32:
        """Roll from 0 up to but excluding `limit`, or from `limit` up to but excluding `end`."""
        return Random(_next_seed()).next_float(limit, end)

    @staticmethod
    @effect(Effect.SECRET)
    def next_bool() -> bool:
        """Toss a coin."""
        return Random(_next_seed()).next_bool()

    @staticmethod
    @effect(Effect.SECRET)
    @mark(lends=True)
    def choice(items: Sequence[T]) -> T:
        """Pick one item."""
        return Random(_next_seed()).choice(items)

    @staticmethod
    @effect(Effect.SECRET)
    @mark(alters="items")
    def shuffle(items: list[T]) -> None:
        """Put a list in a random order, in place."""
        for count in range(len(items), 1, -1):
            other = SecretRandom.next_int(count)
            items[count - 1], items[other] = items[other], items[count - 1]
