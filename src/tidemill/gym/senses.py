"""All that a task reads from its matches, in arrays with a row for each player of each."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tidemill.engine.world.host import probes
from tidemill.engine.world.host.episodes import END, FIRST_OBSERVED, REWARD
from tidemill.gym.probing import Planner
from tidemill.gym.task import Column, Observed, Pixels, Task, columns_of
from tidemill.runtime.match.match import Match
from tidemill.runtime.native.mirror import mirror

LARGEST = float(np.finfo(np.float32).max)
Rows = int | slice


class Reading:
    """Some columns side by side, and the array that the engine reads them into."""

    def __init__(
        self,
        planners: Sequence[Planner],
        columns: Sequence[Column],
        shape: Sequence[int],
        rows: int,
    ) -> None:
        widths = [math.prod(each.shape) for each in planners]
        for index, planner in enumerate(planners):
            planner.source.first = sum(widths[:index])
        self._planners, self._columns, self._widths = planners, columns, widths
        self._sources = (mirror(probes.Source) * len(planners))(*(p.source for p in planners))
        self.values = np.zeros((rows, *shape))
        self.sensor = mirror(probes.Sensor)(
            ctypes.addressof(self._sources),
            len(planners),
            math.prod(shape),
            self.values.ctypes.data,
        )
        self._is_bounded = any(math.isfinite(c.low) or math.isfinite(c.high) for c in columns)

    def _bounds(self, name: str) -> NDArray[np.float64]:
        each = np.array([getattr(column, name) for column in self._columns], np.float64)
        return each.repeat(self._widths).clip(-LARGEST, LARGEST).reshape(self.values.shape[1:])

    @cached_property
    def space(self) -> spaces.Box:
        low, high = (self._bounds(name).astype(np.float32) for name in ("low", "high"))
        return spaces.Box(low, high, dtype=np.float32)

    def take(self, rows: Rows, dtype: Any = np.float32) -> Any:
        """Return a copy of some rows, within their bounds."""
        values = self.values[rows]
        return (
            values.clip(self.space.low, self.space.high) if self._is_bounded else values
        ).astype(dtype)


class Picture:
    """The pictures of one size."""

    def __init__(self, pixels: Pixels, rows: int) -> None:
        self.size = pixels.width, pixels.height
        self.space = spaces.Box(0, 255, (pixels.height, pixels.width, 3), np.uint8)
        self.values = np.zeros((rows, *self.space.shape), np.uint8)

    def take(self, rows: Rows) -> NDArray[np.uint8]:
        return self.values[rows].copy()


class Senses:
    """A task's readings. `match` has just begun, and gives lists and grids their sizes."""

    def __init__(self, task: Task, match: Match, rows: int) -> None:
        self._task, self._rows = task, rows
        self._readings: list[Reading] = []
        self.pictures: list[Picture] = []
        self._rewards = self._total(match, task.reward).values
        self._ends = self._total(match, task.end).values
        self._seen: Reading | Picture | dict[str, Reading | Picture]
        self.space: spaces.Space[Any]
        if isinstance(task.observe, Mapping):
            self._seen = {key: self._observed(match, each) for key, each in task.observe.items()}
            self.space = spaces.Dict([(key, each.space) for key, each in self._seen.items()])
        else:
            self._seen = self._observed(match, task.observe)
            self.space = self._seen.space
        self._info = {
            key: self._reading(match, columns_of(each, mine=True))
            for key, each in task.info.items()
        }
        self._mask = None
        if task.action_mask is not None:
            self._mask = self._reading(match, columns_of(task.action_mask, mine=True), flat=True)
            if (count := self._mask.values.shape[1]) != len(task.actions):
                raise ValueError(
                    f"`action_mask` has {count} numbers for {len(task.actions)} actions"
                )
        self.sensors = (mirror(probes.Sensor) * len(self._readings))(
            *(each.sensor for each in self._readings)
        )

    def _total(self, match: Match, given: object) -> Reading:
        """Plan a reward or an end. A Python function has nothing for the engine to read."""
        columns = columns_of(given, mine=True) if isinstance(given, str | Column) else []
        if columns and columns[0] != Column(columns[0].field, mine=columns[0].mine):
            raise ValueError(f"`{columns[0].name}` is summed, so it takes no rows, shape or bounds")
        planners = [Planner(self._task, each, match, summed=True) for each in columns]
        self._readings.append(Reading(planners, columns, (), self._rows))
        return self._readings[-1]

    def _observed(self, match: Match, given: Observed) -> Reading | Picture:
        if isinstance(given, Pixels):
            self.pictures.append(Picture(given, self._rows))
            return self.pictures[-1]
        is_list = isinstance(given, Sequence) and not isinstance(given, str)
        return self._reading(match, columns_of(given), flat=is_list, scalar=(1,))

    def _reading(
        self, match: Match, columns: list[Column], flat: bool = False, scalar: tuple[int, ...] = ()
    ) -> Reading:
        planners = [Planner(self._task, each, match) for each in columns]
        width = sum(math.prod(each.shape) for each in planners)
        shape = (width,) if flat or len(planners) != 1 else planners[0].shape or scalar
        self._readings.append(Reading(planners, columns, shape, self._rows))
        return self._readings[-1]

    def _sense(self, match: Match, number: int, player: int) -> None:
        sensor = ctypes.addressof(self.sensors[number])
        match.thread.call(probes.sense, match.world, sensor, player, player)

    def score(self, match: Match, player: int) -> tuple[float, bool]:
        """Return a player's reward for the newest tick of one match, and whether that ended it."""
        reward, end = self._task.reward, self._task.end
        self._sense(match, REWARD, player)
        self._sense(match, END, player)
        return (
            float(reward(match, player) if callable(reward) else self._rewards[player]),
            bool(end(match, player) if callable(end) else self._ends[player]),
        )

    def read(self, match: Match, player: int) -> None:
        """Fill in a player's row from one match, but for its pictures."""
        for number in range(FIRST_OBSERVED, len(self.sensors)):
            self._sense(match, number, player)

    def draw(self, match: Match, player: int, row: int) -> None:
        """Fill in a row's pictures, as a player sees what the match's thread shows."""
        for picture in self.pictures:
            match.thread.runner.player = player
            picture.values[row] = match.render(*picture.size)[..., :3]

    def observation(self, rows: Rows) -> Any:
        if isinstance(self._seen, dict):
            return {key: each.take(rows) for key, each in self._seen.items()}
        return self._seen.take(rows)

    def info(self, rows: Rows) -> dict[str, Any]:
        found = {key: each.take(rows, np.float64) for key, each in self._info.items()}
        if self._mask:
            found["action_mask"] = self._mask.take(rows, bool).view(np.int8)
        return found
