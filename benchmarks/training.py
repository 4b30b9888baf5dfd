"""Stepping many cart-pole matches, beside Gymnasium's own and, if it is installed, EnvPool's."""

import importlib.util
import mmap
from pathlib import Path

import gymnasium
import numpy as np

from benchmarks.support.harness import Figure, race, report, speedup
from tidemill.examples import cartpole
from tidemill.gym import Pixels, Task, VectorEnv

STEPS = 30
PLAYING = ([{"push": -1}, {"push": 1}], "Score.reward", "Score.fallen")


def player(env, actions):
    env.reset()
    return lambda: [env.step(each) for each in actions]


def speeds(count, targets):
    task = Task(cartpole, ["Cart"], *PLAYING, most_steps=500)
    envs = {
        "Tidemill": VectorEnv(task, count),
        "Tidemill on one thread": VectorEnv(task, count, threads=1),
        "CartPoleVectorEnv": gymnasium.make_vec("CartPole-v1", count),
        "SyncVectorEnv": gymnasium.make_vec("CartPole-v1", count, vectorization_mode="sync"),
    }
    if importlib.util.find_spec("envpool"):
        import envpool

        envs["EnvPool"] = envpool.make("CartPole-v1", "gymnasium", num_envs=count)
    actions = np.random.default_rng(1).integers(2, size=(STEPS, count))
    times = race({name: player(env, actions) for name, env in envs.items()}, rounds=5)
    for peer in list(envs)[2:]:
        shown = ["Tidemill", *["Tidemill on one thread"] * (peer == "CartPoleVectorEnv"), peer]
        title = f"{STEPS} steps of {count:,} cart-poles"
        yield speedup(title, {name: times[name] for name in shown}, peer, targets.get(peer))


def resident_bytes():
    return int(Path("/proc/self/statm").read_text("ascii").split()[1]) * mmap.PAGESIZE


def picture_memory(count=4096):
    task = Task(cartpole, Pixels(84, 84), *PLAYING)
    VectorEnv(task, 1).reset()
    before = resident_bytes()
    env = VectorEnv(task, count)
    env.reset()
    results = env.step(env.action_space.sample())
    each = (resident_bytes() - before) / len(results[0]) / 1000
    return Figure("Memory for each 84 x 84 environment", each, "KB", f"of {count:,}", at_most=100)


def figures():
    yield picture_memory()
    yield from speeds(16, {})
    yield from speeds(4096, {"CartPoleVectorEnv": 1, "SyncVectorEnv": 20})


if __name__ == "__main__":
    raise SystemExit(report("Training", figures()))
