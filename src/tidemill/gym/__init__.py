"""Any game as an environment for reinforcement learning. It needs the extra `gym`.

A game needs no code for it: a `Task` names the fields that a learner sees, sets and is rewarded by.
Those are resolved to offsets once, so that a step copies bytes and builds no objects of the game's.

Read `task`, then `senses` and `controls`, which turn it into what the engine reads and is given.
`single` and `parallel` play an `episode` at a time, and `vector` many in compiled code.
"""

try:
    from tidemill.gym.parallel import ParallelEnv
    from tidemill.gym.single import Env
    from tidemill.gym.task import Column, Pixels, Task
    from tidemill.gym.vector import VectorEnv
except ModuleNotFoundError as missing:
    if missing.name not in ("gymnasium", "pettingzoo"):
        raise
    raise ModuleNotFoundError("tidemill.gym needs its extra: install `tidemill[gym]`") from None

__all__ = ["Column", "Env", "ParallelEnv", "Pixels", "Task", "VectorEnv"]
