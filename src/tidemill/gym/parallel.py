"""A game of several players as a PettingZoo parallel environment."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pettingzoo

from tidemill.gym.episode import Episode, Outcome, metadata_for
from tidemill.gym.task import Task
from tidemill.runtime.match.match import Match

ByAgent = dict[str, Any]


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """The agents are `player_0` and so on. One that has ended stays in the match, idle."""

    def __init__(self, task: Task, players: int, render_mode: str | None = None) -> None:
        self.metadata, self.render_mode = metadata_for(task, render_mode), render_mode
        self._episode = episode = Episode(task, players)
        self._numbers = {f"player_{number}": number for number in range(players)}
        self._chance = np.random.default_rng()
        self.possible_agents = list(self._numbers)
        self.agents: list[str] = []
        self.observation_spaces = {name: deepcopy(episode.senses.space) for name in self._numbers}
        self.action_spaces = {name: deepcopy(episode.controls.space) for name in self._numbers}

    @property
    def match(self) -> Match:
        """The match being played."""
        return self._episode.match

    def observation_space(self, agent: str) -> Any:
        """Return the space of an agent's observations."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """Return the space of an agent's actions."""
        return self.action_spaces[agent]

    def _by_agent(self, rows: Sequence[Sequence[Any]], width: int) -> tuple[ByAgent, ...]:
        return tuple(dict(zip(self.agents, (row[part] for row in rows))) for part in range(width))

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        """Start a new match, and return each agent's first observation and info."""
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        self._episode.restart(seed, self._chance)
        self.agents = list(self.possible_agents)
        seen = [self._episode.observe(player) for player in self._numbers.values()]
        observations, infos = self._by_agent(seen, 2)
        return observations, infos

    def step(self, actions: ByAgent) -> tuple[ByAgent, ...]:
        """Play an action for each live agent, and return `Env.step`'s results by agent."""
        players = [self._numbers[name] for name in self.agents]
        rows = self._episode.step(players, [actions[n] for n in self.agents]) if players else []
        outcomes = _, _, terminated, truncated, _ = self._by_agent(rows, len(Outcome._fields))
        self.agents = [name for name in self.agents if not (terminated[name] or truncated[name])]
        return outcomes

    def render(self) -> Any:
        """Return the game's picture, or `None` without a `render_mode`."""
        return self._episode.picture() if self.render_mode else None
