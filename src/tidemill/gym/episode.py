"""One match at a time, for one player or several."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidemill.engine.world.host import episodes
from tidemill.gym.controls import Controls
from tidemill.gym.senses import Senses
from tidemill.gym.task import Task
from tidemill.runtime.match.match import LARGEST_SEED

RENDER_SIZE = (960, 540)


class Outcome(NamedTuple):
    observation: Any
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Episode:
    """Steps a `Match`, which a task's Python functions can read, as `episodes` steps its own."""

    def __init__(self, task: Task, players: int) -> None:
        self.task = task
        self.players = players
        self._start(0)
        self.senses = Senses(task, self.match, players)
        self.controls = Controls(task, self.match)

    def _start(self, seed: int) -> None:
        self.match, self._steps = self.task.loaded.match(seed, self.players, threads=1), 0
        self.match.step(self.match.thread.call(episodes.opening_ticks))

    def restart(self, seed: int | None, chance: np.random.Generator) -> None:
        """Start a match, and run it until the players have joined."""
        self._start(int(chance.integers(LARGEST_SEED)) if seed is None else seed & LARGEST_SEED)

    def step(self, players: Sequence[int], actions: Sequence[Any]) -> list[Outcome]:
        """Run a step's ticks, or fewer if all these players end. Return an outcome for each."""
        playing = {p: row.tobytes() for p, row in zip(players, self.controls.encode(actions))}
        rewards = dict.fromkeys(players, 0.0)
        for _ in range(self.task.ticks):
            self.match.step(1, [playing.get(player) for player in range(self.players)])
            for player in list(playing):
                reward, has_ended = self.senses.score(self.match, player)
                rewards[player] += reward
                if has_ended:
                    del playing[player]
            if not playing:
                break
        self._steps += 1
        is_last, outcomes = self._steps == self.task.most_steps, []
        for player, reward in rewards.items():
            (seen, info), goes_on = self.observe(player), player in playing
            outcomes.append(Outcome(seen, reward, not goes_on, goes_on and is_last, info))
        return outcomes

    def observe(self, player: int) -> tuple[Any, dict[str, Any]]:
        """Return a player's observation and info."""
        self.senses.read(self.match, player)
        self.senses.draw(self.match, player, player)
        return self.senses.observation(player), self.senses.info(player)

    def picture(self) -> NDArray[np.uint8]:
        return np.ascontiguousarray(self.match.render(*RENDER_SIZE)[..., :3])


def metadata_for(task: Task, render_mode: str | None) -> dict[str, Any]:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f'the only render mode is "rgb_array", not {render_mode!r}')
    rate = max(1, round(task.loaded.settings["tick_rate"] / task.ticks))
    return {"name": "tidemill", "render_modes": ["rgb_array"], "render_fps": rate}
