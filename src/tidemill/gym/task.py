"""What a learner sees, does and is rewarded for."""

import importlib
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from types import ModuleType
from typing import Any

from tidemill.gym.functions import Function, ObservedGame
from tidemill.runtime.build.sources import tide_files
from tidemill.runtime.match.game import Game, load
from tidemill.runtime.match.match import Match


@dataclass(frozen=True)
class Column:
    """A field, such as `"Coin.position"`, of the first `rows` entities, or a function to compile.

    Missing rows and items are zeros. With `mine`, entities that another player owns are left out.
    `shape` is that of one value, and gives a list its room. Values are clipped to `low` and `high`.
    """

    field: str | Function
    rows: int = 1
    mine: bool = False
    shape: tuple[int, ...] | None = None
    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if not isinstance(self.field, str) and not callable(self.field):
            raise TypeError(f"{self.field!r} is neither the name of a field nor a function")
        if self.rows < 1:
            raise ValueError(f"`{self.name}` needs at least one row")
        if self.shape is not None and (isinstance(self.shape, int) or min((1, *self.shape)) < 1):
            raise ValueError(f"the `shape` of `{self.name}` is a tuple of sizes from 1, as `(8,)`")
        if not self.low <= self.high:
            raise ValueError(f"the `low` of `{self.name}` is above its `high`")

    @property
    def name(self) -> str:
        """The field, or the function's name."""
        return self.field if isinstance(self.field, str) else self.field.__name__


@dataclass(frozen=True)
class Pixels:
    """The game's own picture, as (height, width, 3) bytes."""

    width: int = 84
    height: int = 84


Numbers = str | Function | Column
Observed = Numbers | Sequence[Numbers] | Pixels


def columns_of(given: Numbers | Sequence[Numbers], mine: bool = False) -> list[Column]:
    """Spell out one field or several. `mine` is for those that are not yet a `Column`."""
    listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    return [each if isinstance(each, Column) else Column(each, mine=mine) for each in listed]


@dataclass(frozen=True)
class Task:
    """A game, and what makes it an environment.

    `reward` and `end` each name a field, which is summed over the entities that no other player
    owns, or are a function of the match and the player's number. `actions` is either a list of
    inputs to choose among, or the range of each field of the input that the learner sets.
    """

    game: Game | str | os.PathLike[str] | ModuleType
    observe: Observed | Mapping[str, Observed]
    actions: Sequence[object] | Mapping[str, tuple[float, float]]
    reward: str | Column | Callable[[Match, int], float]
    end: str | Column | Callable[[Match, int], bool]
    ticks: int = 1  # To each step, all with the same input. Their rewards are summed.
    most_steps: int | None = None  # After these, an episode is truncated.
    action_mask: Numbers | None = None  # A number for each action, which is 0 if it is not allowed.
    info: Mapping[str, Numbers] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.ticks < 1 or (self.most_steps is not None and self.most_steps < 1):
            raise ValueError("`ticks` and `most_steps` must be at least 1")
        if not self.actions:
            raise ValueError("`actions` must not be empty")
        if self.action_mask is not None and isinstance(self.actions, Mapping):
            raise ValueError("an `action_mask` needs `actions` to be a list to choose among")

    def _columns(self) -> Iterator[Column]:
        seen = self.observe.values() if isinstance(self.observe, Mapping) else [self.observe]
        scores = [each for each in (self.reward, self.end) if isinstance(each, str | Column)]
        for given in (*seen, *scores, self.action_mask, *self.info.values()):
            if given is not None and not isinstance(given, Pixels):
                yield from columns_of(given)

    @cached_property
    def observed(self) -> ObservedGame:
        """The game together with the functions that the task compiles into it."""
        return ObservedGame(self.game, [column.field for column in self._columns()])

    @property
    def loaded(self) -> Game:
        """Return the game, compiling it if it was given as a path or a module."""
        return self.observed.game

    def __reduce__(self) -> tuple[Any, ...]:
        """Native code and modules cannot be pickled, so say where to find the game again."""
        rest = [getattr(self, each.name) for each in fields(self)[1:]]
        return type(self), (_portable(self.game), *rest)


class _Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


def _portable(game: Game | str | os.PathLike[str] | ModuleType) -> object:
    if isinstance(game, ModuleType):
        return _Call(importlib.import_module, game.__name__)
    if not isinstance(game, Game):
        return os.path.abspath(game)
    sources, defines, scene = game.request
    source: object
    if sources.modules and sys.modules.get(sources.modules[0].__name__) is sources.modules[0]:
        source = _portable(sources.modules[0])
    else:
        is_folder = not sources.modules and sources.files == tide_files(sources.folder)
        source = sources.folder if is_folder else sources.files[0]
    return _Call(_load, source, defines, scene)


def _load(source: str | ModuleType, defines: tuple[str, ...], scene: str | None) -> Game:
    return load(source, defines=defines, scene=scene)
