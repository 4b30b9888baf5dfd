"""What a task observes, and that one match and a batch of them give a learner the same."""

import pickle

import numpy as np
import pytest

pytest.importorskip("pettingzoo")
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector.utils import batch_space, iterate
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from pettingzoo.test import parallel_api_test

import tidemill
from tests.gym import maze_game
from tests.gym.maze_game import Maze, Walker
from tidemill.gym import Column, Env, ParallelEnv, Pixels, Task, VectorEnv
from tidemill.runtime.native.library import Failure

BACK, STAY, AHEAD, OFF = range(4)
MOVES = [{"move": -1}, {"move": 0}, {"move": 1}]


@pytest.fixture(scope="module")
def maze():
    game = tidemill.load(maze_game)

    def task(observe=("Walker.to_goal", "Maze.luck"), game=game, **changes):
        parts = {"actions": MOVES, "reward": "Walker.reward", "end": "Walker.done"}
        return Task(game, observe, **parts | changes)

    return task


def trail_length(maze: Maze) -> int:
    return len(maze.trail)


@pytest.fixture(scope="module")
def rich(maze):
    observe = {
        "visits": Column("Maze.visits", low=0, high=2),
        "blocks": "Maze.blocks",
        "board": "Maze.board",
        "trail": Column("Maze.trail", shape=(60, 2)),
        "places": Column("Walker.place", rows=3),
        "distances": "distances",
        "picture": Pixels(8, 6),
    }
    info = {"length": trail_length, "luck": "Maze.luck"}
    return maze(observe, action_mask="Walker.allowed", info=info, ticks=2, most_steps=8)


def test_lists_grids_and_functions_are_observed_in_their_shapes(rich):
    env = Env(rich)
    first, info = env.reset(seed=1)
    assert first["distances"].tolist() == [5, 0]
    assert info["action_mask"].tolist() == [0, 1, 1]
    seen, reward, *_, info = env.step(AHEAD)
    assert seen["visits"].tolist() == [[0] * 6, [0, 1, 1, 0, 0, 0]]
    assert (seen["blocks"].shape, seen["blocks"][3, 2, 1]) == ((4, 3, 2), 2)
    assert seen["board"].tolist() == [[1, 2, 3], [4, 5, 0]]
    assert seen["trail"][:3].tolist() == [[1, 9], [2, 9], [0, 0]]
    assert seen["places"].tolist() == [2, 0, 0]
    assert (seen["distances"].tolist(), reward, info["length"]) == ([3, 2], 2, 2)
    assert env.action_space.sample(mask=info["action_mask"]) in range(3)
    assert [env.step(BACK) for _ in range(4)][-1][0]["visits"].max() == 2


def test_the_checkers_accept_it_all(rich):
    check_env(Env(rich), skip_render_check=True)
    parallel_api_test(ParallelEnv(rich, 2), num_cycles=20)


@pytest.mark.parametrize(
    "reward", ["Walker.reward", lambda match, _: match.column(Walker, "reward")[0]]
)
def test_a_step_sums_its_ticks_and_stops_at_the_end(maze, reward):
    env = Env(maze(ticks=3, reward=reward))
    env.reset(seed=1)
    assert [env.step(AHEAD)[1:3] for _ in range(2)] == [(3, False), (2, True)]
    assert env.match.tick == 2 + 5


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_of_several_players_agrees_with_single_matches(rich, threads):
    many, chance = VectorEnv(rich, 5, players=2, threads=threads), np.random.default_rng(threads)
    singles, seeds = [ParallelEnv(rich, 2) for _ in range(5)], [9, 4, 7, 7, 1]
    rows = list(iterate(many.observation_space, many.reset(seed=seeds)[0]))
    firsts = [seen for env, seed in zip(singles, seeds) for seen in env.reset(seed)[0].values()]
    assert data_equivalence(rows, firsts, exact=True)
    while any(env.agents for env in singles):
        actions = chance.choice(3, 10, p=[0.2, 0.2, 0.6])
        seen, *results, infos = many.step(actions)
        assert seen in many.observation_space
        rows = list(iterate(many.observation_space, seen))
        for index, env in enumerate(singles):
            places = {name: 2 * index + int(name[-1]) for name in env.agents}
            alone = env.step({name: actions[row] for name, row in places.items()})
            for name, row in places.items():
                assert data_equivalence(rows[row], alone[0][name], exact=True)
                assert [part[row] for part in results] == [part[name] for part in alone[1:4]]
                assert infos["playing"][row]
                assert infos["length"][row] == alone[4][name]["length"]


def test_a_batchs_space_is_what_gymnasium_would_make(rich):
    many = VectorEnv(rich, 3)
    expected = batch_space(many.single_observation_space, 3)
    assert many.observation_space == expected
    assert many.observation_space.sample() in expected


def test_threads_change_nothing_over_many_restarts(maze):
    task, actions = maze(most_steps=12), np.random.default_rng(1).integers(3, size=(60, 200))
    runs = []
    for threads in (1, 4):
        many = VectorEnv(task, 200, threads=threads)
        runs.append([many.reset(seed=3), *map(many.step, actions)])
    assert data_equivalence(*runs, exact=True)


def test_a_mask_restarts_only_its_matches(maze):
    many = VectorEnv(maze(info={"luck": "Maze.luck"}), 3)
    first, _ = many.reset(seed=10)
    before, *_ = many.step([AHEAD] * 3)
    mask = np.array([True, False, True])
    after, infos = many.reset(seed=[12, 0, None], options={"reset_mask": mask})
    assert np.array_equal(after[:2], [first[2], before[1]])
    assert after[2, 0] == 5
    assert infos["_luck"].tolist() == mask.tolist()
    wrapped = DictInfoToList(RecordEpisodeStatistics(many))
    wrapped.reset()
    assert [wrapped.step([AHEAD] * 3) for _ in range(5)][-1][4][1]["episode"]["r"] == 5


def test_a_failure_names_its_system_and_the_batch_can_start_again(maze):
    many = VectorEnv(maze(actions=[*MOVES, {"move": 99}]), 40, threads=3)
    first, _ = many.reset(seed=1)
    with pytest.raises(Failure, match="off the map") as caught:
        many.step([AHEAD] * 30 + [OFF] * 10)
    assert "walk" in caught.value.during
    assert np.array_equal(many.reset(seed=1)[0], first)


@pytest.mark.parametrize("form", ["game", "module", "path", "game of a path"])
def test_a_used_task_pickles(maze, form):
    game = maze_game.__file__ if "path" in form else maze_game
    task = maze(game=tidemill.load(game) if "game" in form else game)
    first = Env(task).reset(seed=1)
    assert data_equivalence(Env(pickle.loads(pickle.dumps(task))).reset(seed=1), first)


def of_each(walker: Walker) -> int:
    return walker.place


def lucky(maze: Maze) -> float:
    maze.luck = 1.0
    return maze.luck


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"observe": "Maze.trail"}, "give its largest size"),
        ({"observe": "Maze.names"}, "observe a list"),
        ({"observe": Column("Maze.visits", shape=(5,))}, "has 12 numbers"),
        ({"observe": lambda maze: 1}, "annotate its `maze`"),
        ({"observe": of_each}, r"Query\[Walker\]"),
        ({"observe": lucky}, "changes the match"),
        ({"action_mask": "Maze.luck"}, "1 numbers for 3 actions"),
    ],
)
def test_mistakes_say_their_fix(maze, changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Env(maze(**changes))


def test_a_list_that_outgrows_its_shape_is_not_cut_silently(maze):
    env = Env(maze(Column("Maze.trail", shape=(1, 2))))
    env.step(AHEAD)
    with pytest.raises(Failure, match=r"`Maze\.trail` has 2 items"):
        env.step(AHEAD)
