"""Matches that share one world play exactly as those that have their own."""

import numpy as np
import pytest

pytest.importorskip("pettingzoo")

import tidemill
from tests.gym import dial_game
from tidemill.engine.math.hashing import mix
from tidemill.engine.world.host.episodes import LEAST_PACKED_CHUNK, Episodes
from tidemill.gym import ParallelEnv, Task, VectorEnv
from tidemill.runtime.native.library import Failure
from tidemill.runtime.native.mirror import mirror

ACTIONS = [{"turn": (x, 0), "fire": fire} for x in (-1, 1) for fire in (False, True)]
JAM = len(ACTIONS)
COUNT = LEAST_PACKED_CHUNK + 6


@pytest.fixture(scope="module")
def task():
    actions = [*ACTIONS, {"turn": (0, 1)}]
    game = tidemill.load(dial_game)
    return Task(game, ["Dial", "Time"], actions, "Dial.reward", "Dial.done", ticks=2, most_steps=9)


@pytest.mark.parametrize(("players", "threads"), [(1, 1), (1, 3), (2, 2)])
def test_a_packed_batch_agrees_with_single_matches_through_restarts(task, players, threads):
    many, chance = VectorEnv(task, COUNT, players, threads), np.random.default_rng(players)
    assert mirror(Episodes).from_address(many._address).packed
    singles = [ParallelEnv(task, players) for _ in range(COUNT)]
    seen, _ = many.reset(seed=5)
    for index, env in enumerate(singles):
        assert np.array_equal(seen[index * players], env.reset(5 + index)[0]["player_0"])
    for _ in range(25):
        actions = chance.integers(JAM, size=(COUNT, players))
        results = many.step(actions.ravel())[:4]
        for index, env in enumerate(singles):
            if env.agents:
                alone = env.step(dict(zip(env.agents, actions[index])))[:4]
            else:  # The batch chose the next seed, which `Time` holds.
                seed = mix(env.match.singleton("Time").seed) & 0x7FFFFFFF
                alone = env.reset(seed)[0], *[dict.fromkeys(env.agents, 0)] * 3
            for ours, theirs in zip(results, alone):
                rows = ours[index * players : (index + 1) * players]
                assert np.array_equal(rows, list(theirs.values()))


def test_a_packed_batch_recovers_from_a_failure(task):
    many = VectorEnv(task, COUNT, threads=2)
    many.reset(seed=1)
    first, *_ = many.step([1] * COUNT)
    with pytest.raises(Failure, match="jammed") as caught:
        many.step([1] * (COUNT - 1) + [JAM])
    assert caught.value.during == "of `turn` in tick 4"
    many.reset(seed=1)
    assert np.array_equal(many.step([1] * COUNT)[0], first)
