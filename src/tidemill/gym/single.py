"""A game as a Gymnasium environment."""

from typing import Any

import gymnasium

from tidemill.gym.episode import Episode, metadata_for
from tidemill.gym.task import Task
from tidemill.runtime.match.match import Match


class Env(gymnasium.Env[Any, Any]):
    """One player's matches, one after another. A seed is the next match's own."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, task: Task, render_mode: str | None = None) -> None:
        self.metadata, self.render_mode = metadata_for(task, render_mode), render_mode
        self._episode = Episode(task, players=1)
        self.observation_space = self._episode.senses.space
        self.action_space = self._episode.controls.space

    @property
    def match(self) -> Match:
        """The match being played."""
        return self._episode.match

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new match, and return its first observation and its info."""
        super().reset(seed=seed)
        self._episode.restart(seed, self.np_random)
        return self._episode.observe(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play one action. Return the observation, reward, terminated, truncated and info."""
        return self._episode.step([0], [action])[0]

    def render(self) -> Any:
        """Return the game's picture, or `None` without a `render_mode`."""
        return self._episode.picture() if self.render_mode else None
