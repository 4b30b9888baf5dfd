"""Games as environments pass their libraries' own checkers, and agree with one another."""

import numpy as np
import pytest

pytest.importorskip("pettingzoo")
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import tidemill
from tidemill.gym import Column, Env, ParallelEnv, Pixels, Task, VectorEnv
from tidemill.tools.commands.examples import examples

PUSHES = [{"push": -1}, {"push": 1}]


@pytest.fixture(scope="module")
def cartpole():
    game = tidemill.load(examples()["cartpole"])

    def task(**changes):
        parts = {
            "observe": ["Cart"],
            "actions": PUSHES,
            "reward": "Score.reward",
            "end": "Score.fallen",
        }
        return Task(game, **parts | changes)

    return task


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"observe": Pixels(48, 32)},
        {"actions": {"push": (-1, 1)}, "reward": lambda match, _: match.tick},
    ],
    ids=["columns", "pixels", "continuous"],
)
def test_an_env_passes_the_checker(cartpole, changes):
    check_env(Env(cartpole(**changes), render_mode="rgb_array"), skip_render_check=True)


def test_a_vector_env_plays_each_match_as_an_env_would_and_then_restarts_it(cartpole):
    task = cartpole(most_steps=15, ticks=2)
    many, chance = VectorEnv(task, 6), np.random.default_rng(1)
    singles = {index: Env(task) for index in range(6)}
    seen, _ = many.reset(seed=40)
    assert np.array_equal(seen, [env.reset(seed=40 + index)[0] for index, env in singles.items()])
    restarting = []
    while singles:
        actions = chance.integers(2, size=6)
        seen, rewards, terminated, truncated, _ = many.step(actions)
        assert (abs(seen[restarting]) < 0.1).all()
        assert not rewards[restarting].any()
        for index, env in singles.items():
            alone = env.step(actions[index])
            assert np.array_equal(seen[index], alone[0])
            assert (rewards[index], terminated[index], truncated[index]) == alone[1:4]
        restarting = np.flatnonzero(terminated | truncated)
        singles = {index: env for index, env in singles.items() if index not in restarting}
    many.close()


def test_each_agent_sees_and_steers_its_own_entities():
    task = Task(
        tidemill.load(examples()["tag"]),
        observe=[Column("Runner.position", mine=True), Column("Coin.position", rows=30)],
        actions={"move": (-1, 1)},
        reward="Runner.coins",
        end=lambda match, _: match.count("Coin") == 0,
        most_steps=20,
    )
    parallel_api_test(env := ParallelEnv(task, players=2), num_cycles=30)
    parallel_seed_test(lambda: ParallelEnv(task, players=2), num_cycles=5)
    before, _ = env.reset(seed=3)
    after, *_ = env.step({"player_0": (1, 0), "player_1": (0, -1)})
    moves = [np.sign(after[name] - before[name])[:2].tolist() for name in env.agents]
    assert moves == [[1, 0], [0, -1]]
    assert after["player_0"].shape == (62,)


def test_a_field_inside_an_object_is_observed():
    game = tidemill.load(examples()["platformer"])
    env = Env(Task(game, ["Hero.body.position"], [{}], "Hero.body.since_ground", lambda *_: False))
    env.reset(seed=1)
    seen, *_ = env.step(0)
    match = game.match(seed=1)
    match.step(env.match.tick)
    assert seen.tolist() == match.column("Hero", "body.position")[0].tolist() != [0, 0]


def test_mistakes_name_what_is_wrong(cartpole):
    with pytest.raises((ValueError, AttributeError, KeyError), match="speed"):
        Env(cartpole(observe=["Cart.sped"]))
    with pytest.raises(TypeError, match="SyncVectorEnv"):
        VectorEnv(cartpole(end=lambda *_: False), 2)
    with pytest.raises(ValueError, match="from 0 to 1"):
        VectorEnv(cartpole(), 2).step([0, -1])
