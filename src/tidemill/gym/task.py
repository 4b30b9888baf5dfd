"""What a learner sees, does and is rewarded for."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

from tidemill.runtime.match.game import Game, load
from tidemill.runtime.match.match import Match


@dataclass(frozen=True)
class Column:
    """A field, such as `"Coin.position"`, of the first `rows` entities. Missing rows are zeros.

    With `mine`, entities that another player owns are left out.
    """

    field: str
    rows: int = 1
    mine: bool = False


@dataclass(frozen=True)
class Pixels:
    """The game's own picture, as (height, width, 3) bytes."""

    width: int = 84
    height: int = 84


@dataclass(frozen=True)
class Task:
    """A game, and what makes it an environment.

    `reward` and `end` each name a field, which is summed over the entities that no other player
    owns, or are a function of the match and the player's number. `actions` is either a list of
    inputs to choose among, or the range of each field of the input that the learner sets.
    """

    game: Game | str | os.PathLike[str] | ModuleType
    observe: Sequence[str | Column] | Pixels
    actions: Sequence[object] | Mapping[str, tuple[float, float]]
    reward: str | Callable[[Match, int], float]
    end: str | Callable[[Match, int], bool]
    ticks: int = 1  # To each step, all with the same input.
    most_steps: int | None = None  # After these, an episode is truncated.

    def __post_init__(self) -> None:
        if self.ticks < 1 or (self.most_steps is not None and self.most_steps < 1):
            raise ValueError("`ticks` and `most_steps` must be at least 1")
        if isinstance(self.observe, str) or not self.actions:
            raise ValueError(
                "`observe` is a list of fields or `Pixels`, and `actions` is not empty"
            )

    @cached_property
    def loaded(self) -> Game:
        """Return the game, compiling it if it was given as a path or a module."""
        return self.game if isinstance(self.game, Game) else load(self.game)
