"""One match at a time, for one player or several."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidemill.engine.world.host import episodes
from tidemill.gym.codec import Controls, Senses
from tidemill.gym.task import Pixels, Task
from tidemill.runtime.match.match import LARGEST_SEED

RENDER_SIZE = (960, 540)


class Outcome(NamedTuple):
    observation: NDArray[Any]
    reward: float
    terminated: bool
    truncated: bool


class Episode:
    def __init__(self, task: Task, players: int) -> None:
        self.task = task
        self.players = players
        self.match = task.loaded.match(players=players, threads=1)
        self.senses = Senses(task, self.match)
        self.controls = Controls(task, self.match)
        self._steps = 0

    def restart(self, seed: int | None, chance: np.random.Generator) -> None:
        """Start a match, and run its first tick, in which the players join."""
        seed = int(chance.integers(LARGEST_SEED)) if seed is None else seed & LARGEST_SEED
        self.match, self._steps = self.task.loaded.match(seed, self.players, threads=1), 0
        self.match.step()

    def step(self, players: Sequence[int], actions: Sequence[Any]) -> None:
        inputs: list[object] = [None] * self.players
        for player, row in zip(players, self.controls.encode(actions)):
            inputs[player] = row.tobytes()
        self.match.step(self.task.ticks, inputs)
        self._steps += 1

    def outcome(self, player: int) -> Outcome:
        task, match, row = self.task, self.match, np.zeros(self.senses.width, np.float32)
        match.thread.call(
            episodes.sense, match.world, *self.senses.arguments, player, row.ctypes.data
        )
        seen: NDArray[Any] = row[episodes.FIRST_OBSERVED :]
        if isinstance(task.observe, Pixels):
            match.thread.runner.player = player
            seen = self.picture(task.observe.width, task.observe.height)
        reward = task.reward(match, player) if callable(task.reward) else row[episodes.REWARD]
        ended = bool(task.end(match, player) if callable(task.end) else row[episodes.END])
        return Outcome(seen, float(reward), ended, not ended and self._steps == task.most_steps)

    def picture(
        self, width: int = RENDER_SIZE[0], height: int = RENDER_SIZE[1]
    ) -> NDArray[np.uint8]:
        return np.ascontiguousarray(self.match.render(width, height)[..., :3])


def metadata_for(task: Task, render_mode: str | None) -> dict[str, Any]:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f'the only render mode is "rgb_array", not {render_mode!r}')
    rate = max(1, round(task.loaded.settings["tick_rate"] / task.ticks))
    return {"name": "tidemill", "render_modes": ["rgb_array"], "render_fps": rate}
