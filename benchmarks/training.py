"""Stepping many cart-pole matches, beside Gymnasium's own."""

import gymnasium
import numpy as np

from benchmarks.support.harness import race, report, speedup
from tidemill.examples import cartpole
from tidemill.gym import Task, VectorEnv


def figures():
    pushes = [{"push": -1}, {"push": 1}]
    task = Task(cartpole, ["Cart"], pushes, "Score.reward", "Score.fallen", most_steps=500)
    for count, target in ((16, None), (1024, 20)):
        chance = np.random.default_rng(1)
        envs = {
            "Tidemill": VectorEnv(task, count),
            "SyncVectorEnv": gymnasium.make_vec("CartPole-v1", count, vectorization_mode="sync"),
        }
        for env in envs.values():
            env.reset(seed=1)

        def play(env, count=count, chance=chance):
            return lambda: [env.step(chance.integers(2, size=count)) for _ in range(30)]

        times = race({name: play(env) for name, env in envs.items()}, rounds=3)
        yield speedup(f"30 steps of {count:,} cart-poles", times, "SyncVectorEnv", target)


if __name__ == "__main__":
    raise SystemExit(report("Training", figures()))
