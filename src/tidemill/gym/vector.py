"""Many matches as a Gymnasium vector environment, stepped in one native call."""

import copy
import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces, vector
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from tidemill.engine.core.primitives.context import Slot
from tidemill.engine.world.host import episodes
from tidemill.engine.world.schedule import views
from tidemill.engine.world.storage.runner import Runner
from tidemill.gym.controls import Controls
from tidemill.gym.senses import Senses
from tidemill.gym.task import Task
from tidemill.runtime.match.editing import show_as_playing
from tidemill.runtime.match.match import LARGEST_SEED
from tidemill.runtime.native.mirror import mirror

ALL = slice(None)
Seeds = int | Sequence[int | None] | None


def _batched(space: Any, rows: int) -> spaces.Space[Any]:
    """Do as `batch_space` does, but share the rows' bounds, which take four times a picture."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict([(key, _batched(each, rows)) for key, each in space.items()])
    box: spaces.Box = copy.deepcopy(space)
    shape = (rows, *space.shape)
    spaces.Space.__init__(box, shape, space.dtype)
    for bound in ("low", "high", "bounded_below", "bounded_above"):
        setattr(box, bound, np.broadcast_to(getattr(space, bound), shape))
    return box


class VectorEnv(vector.VectorEnv[Any, Any, Any]):
    """`count` matches, with a row for each of their `players`, match by match.

    A match whose players have all ended starts again on the next step. `threads` is the machine's
    cores by default, and never changes a result.
    """

    def __init__(
        self, task: Task, count: int, players: int = 1, threads: int | None = None
    ) -> None:
        if callable(task.reward) or callable(task.end):
            raise TypeError(
                "a VectorEnv calls no Python for a reward or an end; name a field, compile a "
                "function with `Column(function)`, or give `Env`s to gymnasium.vector.SyncVectorEnv"
            )
        if count < 1 or players < 1:
            raise ValueError("`count` and `players` must be at least 1")
        self.metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}
        self.num_envs = rows = count * players
        self._count, self._players, self._has_begun = count, players, False
        # It lends its threads and its canvas.
        self._host = host = task.loaded.match(players=players, threads=threads)
        host.step(host.thread.call(episodes.opening_ticks))
        self._senses, self._controls = senses, _ = Senses(task, host, rows), Controls(task, host)
        self.single_observation_space = senses.space
        self.single_action_space = self._controls.space
        self.observation_space = _batched(self.single_observation_space, rows)
        self.action_space = batch_space(self.single_action_space, rows)
        senses.draw(host, 0, 0)  # This opens the canvas while the host's own match is shown.
        self._all_rows = np.ones(rows, bool)
        self._states, self._rewards = np.zeros(rows, np.uint8), np.zeros(rows)
        self._address = host.thread.call(
            episodes.open_episodes, count, players, bool(senses.pictures)
        )
        host.closing.callback(host.thread.call, episodes.close_episodes, self._address)
        batch = mirror(episodes.Episodes).from_address(self._address)
        batch.ticks, batch.most_steps = task.ticks, task.most_steps or 0
        batch.sensors, batch.sensor_count = ctypes.addressof(senses.sensors), len(senses.sensors)
        batch.states, batch.rewards = self._states.ctypes.data, self._rewards.ctypes.data
        batch.idle = ctypes.addressof(self._controls.idle)
        self._episodes = (mirror(episodes.Episode) * count).from_address(batch.episodes.items)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start every match anew, or those that `options["reset_mask"]` marks.

        `seed` is a list with one for each match, or a number to which each adds its index.
        """
        marked = self._marked((options or {}).get("reset_mask"))
        if not (self._has_begun or marked.all()):
            raise RuntimeError("reset every match before giving a `reset_mask`")
        seeds = np.where(marked, self._seeds(seed), episodes.KEEP_MATCH)
        rows = marked.repeat(self._players)
        self._run(episodes.restart_episodes, seeds, rows)
        self._has_begun = True
        return self._senses.observation(ALL), self._infos(rows, self._states == episodes.ONGOING)

    def _marked(self, mask: Any) -> NDArray[np.bool_]:
        if mask is None:
            return np.ones(self._count, bool)
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"`reset_mask` is an array of {self.num_envs} booleans")
        by_match: NDArray[np.bool_] = mask.reshape(self._count, self._players)
        if (by_match != by_match[:, :1]).any():
            raise ValueError("`reset_mask` must mark all of a match's players, or none")
        return by_match[:, 0]

    def _seeds(self, seed: Seeds) -> NDArray[np.int64]:
        """Without a seed, a match takes the next of the series that its last seed began."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            return (np.arange(self._count, dtype=np.int64) + int(seed) % (1 << 31)) & LARGEST_SEED
        seeds = np.full(self._count, episodes.NEXT_SEED, np.int64)
        if not self._has_begun:
            seeds = self.np_random.integers(LARGEST_SEED, size=self._count)
        if seed is not None and len(seed) != self._count:
            raise ValueError(f"there are {self._count} matches, but {len(seed)} seeds")
        for index, each in enumerate(() if seed is None else seed):
            if each is not None:
                if not isinstance(each, int | np.integer) or each < 0:
                    raise ValueError(f"a seed is a whole number from 0, not {each!r}")
                seeds[index] = int(each) & LARGEST_SEED
        return seeds

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Play an action in each row, and return `Env.step`'s results as arrays."""
        inputs = self._controls.encode(actions)
        if len(inputs) != self.num_envs:
            raise ValueError(f"there are {self.num_envs} rows, but {len(inputs)} actions")
        if not self._has_begun:
            self.reset()
        playing = self._states == episodes.ONGOING
        self._run(episodes.step_episodes, inputs, playing)
        return (
            self._senses.observation(ALL),
            self._rewards.copy(),
            self._states == episodes.TERMINATED,
            self._states == episodes.TRUNCATED,
            self._infos(self._all_rows, playing),
        )

    def _infos(self, known: NDArray[np.bool_], playing: NDArray[np.bool_]) -> dict[str, Any]:
        """As in Gymnasium's own classes, `_key` marks the rows that have each `key`."""
        infos = self._senses.info(ALL)
        if self._players > 1:
            infos["playing"] = playing
        return infos | {f"_{key}": known.copy() for key in infos}

    def _run(self, entry: Callable[..., None], given: NDArray[Any], rows: NDArray[Any]) -> None:
        if self.closed:
            raise RuntimeError("the environment is closed")
        try:
            self._host.thread.call(entry, self._address, given.ctypes.data)
            if self._senses.pictures:
                self._draw(rows, is_step=entry is episodes.step_episodes)
        except BaseException:
            self._has_begun = False
            self._host.thread.call(episodes.abandon_episodes, self._address)
            raise

    def _draw(self, rows: NDArray[np.bool_], is_step: bool) -> None:
        """Draw some rows, and those that a step restarted. Each match has its own local state."""
        thread = self._host.thread
        own = thread.runner
        try:
            for index, marks in enumerate(rows.reshape(self._count, self._players).tolist()):
                episode = self._episodes[index]
                self._show(mirror(Runner).from_address(episode.viewer))
                if is_new := episode.steps == 0 and (is_step or marks[0]):
                    thread.call(views.start_local)
                    show_as_playing(self._host.game, thread)
                for player in range(self._players):
                    if is_new or marks[player]:
                        self._senses.draw(self._host, player, index * self._players + player)
        finally:
            self._show(own)

    def _show(self, runner: Any) -> None:
        thread = self._host.thread
        thread.runner, thread.context.slots[Slot.WORLD] = runner, ctypes.addressof(runner)

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_host"):
            self._host.closing.close()
