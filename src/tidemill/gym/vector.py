"""Many matches as a Gymnasium vector environment, stepped in one native call."""

from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.vector.utils import batch_space

from tidemill.engine.world.host import episodes
from tidemill.gym.codec import Controls, Senses
from tidemill.gym.task import Pixels, Task
from tidemill.runtime.match.match import LARGEST_SEED
from tidemill.runtime.native.mirror import mirror


class VectorEnv(vector.VectorEnv[Any, Any, Any]):
    """A match that has ended starts again on the next step. Match `n` gets the seed plus `n`."""

    def __init__(self, task: Task, count: int) -> None:
        if callable(task.reward) or callable(task.end) or isinstance(task.observe, Pixels):
            raise TypeError(
                "a VectorEnv reads only fields; for pixels or functions, "
                "give `Env`s to gymnasium.vector.SyncVectorEnv"
            )
        if count < 1:
            raise ValueError("`count` must be at least 1")
        self.metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}
        self.num_envs = count
        self._host = host = task.loaded.match(threads=1)  # It lends its thread.
        self._senses, self._controls = Senses(task, host), Controls(task, host)
        self.single_observation_space = self._senses.space
        self.single_action_space = self._controls.space
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._outputs = np.zeros((count, self._senses.width), np.float32)
        self._states = np.full(count, episodes.TERMINATED, np.uint8)
        self._address = host.thread.call(episodes.open_episodes, count)
        host.closing.callback(host.thread.call, episodes.close_episodes, self._address)
        batch = mirror(episodes.Episodes).from_address(self._address)
        batch.probes, batch.probe_count = self._senses.arguments
        batch.width, batch.ticks, batch.most_steps = (
            self._senses.width,
            task.ticks,
            task.most_steps or 0,
        )
        batch.outputs, batch.states = self._outputs.ctypes.data, self._states.ctypes.data

    def _run(self, inputs: int | None) -> Any:
        if self.closed:
            raise RuntimeError("the environment is closed")
        self._host.thread.call(episodes.step_episodes, self._address, inputs)
        return self._outputs[:, episodes.FIRST_OBSERVED :].copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start every match anew, and return their first observations and an empty dict."""
        super().reset(seed=seed)
        first = int(self.np_random.integers(LARGEST_SEED)) if seed is None else seed
        for index in range(0 if self.closed else self.num_envs):
            self._host.thread.call(
                episodes.seed_episode, self._address, index, first + index & LARGEST_SEED
            )
        self._states[:] = episodes.TERMINATED
        return self._run(None), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Play an action in each match, and return `Env.step`'s results as arrays."""
        inputs = self._controls.encode(actions)
        if len(inputs) != self.num_envs:
            raise ValueError(f"there are {self.num_envs} matches, but {len(inputs)} actions")
        observations = self._run(inputs.ctypes.data)
        ended = self._states == episodes.TERMINATED, self._states == episodes.TRUNCATED
        return observations, self._outputs[:, episodes.REWARD].astype(np.float64), *ended, {}

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_host"):
            self._host.closing.close()
