"""Past each limit of docs/limits.md that a running game can meet, the refusal names it."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.games import write_game
from tests.limits.greedy import Limit
from tests.playing import TIDEMILL, tidemill

GREEDY = Path(__file__).with_name("greedy.py")
QUICK = {
    Limit.CALLS: "RecursionError: maximum recursion depth",
    Limit.CHAIN: "RecursionError: handlers of `Echo` have fired each other 100,000 times",
    Limit.SCENES: "MemoryError: at most 65,535 scenes",
    Limit.TARGETS: "MemoryError: over 4,096 textures",
    Limit.COMMAND: "OverflowError: this `Say` takes 65537 bytes, and a command may take only 65536",
    Limit.COMMAND_WITH_A_LIST: "may take only 65536",
    Limit.WAITING_COMMANDS: "OverflowError: more than 1,024 commands",
    Limit.ONE_LIST: "MemoryError: the game asked for more memory than it may use",
    Limit.SHAPES: "MemoryError: a frame can draw up to 8,388,608 shapes",
}
HUNGRY = {
    Limit.QUEUE: "MemoryError: too many spawns",
    Limit.TABLE: "MemoryError: the entities that have one set of components may take up to 4 GiB",
    Limit.MADE: "MemoryError: a tick may hold up to 1 GiB",
    Limit.KEPT: "MemoryError: a world may keep up to 1 GiB",
    Limit.MESHES: "MemoryError: a frame can draw up to 4,194,304 meshes",
    Limit.VERTICES: "MemoryError: a mesh can have up to 16,777,216 vertices",
}


@pytest.mark.parametrize("limit", Limit, ids=lambda limit: limit.name)
def test_a_game_that_goes_past_a_limit_is_told_which(limit):
    if limit in HUNGRY and not os.environ.get("TIDEMILL_TEST_HUNGRY"):
        pytest.skip("it fills up to 5 GB; set TIDEMILL_TEST_HUNGRY=1")
    outcome = tidemill("run", GREEDY, "--frames", 60, "--seed", limit.value)
    assert outcome.code == 1
    assert (QUICK | HUNGRY)[limit] in outcome.err.splitlines()[-1]


def test_recursion_stops_before_the_stack_ends_however_much_llvm_spills(tmp_path):
    before = "; ".join(f"v{n} = sin(x * {n + 1})" for n in range(100))
    after = "; ".join(f"r = r * v{n} + cos(r)" for n in range(100))
    source = f"""
        def deep(x: float) -> float:
            {before}
            r = deep(x + 1) if x < 1e6 else 0.0
            {after}
            return r

        @system
        def dive(time: Time) -> None:
            print(deep(time.t))
    """
    command = [*TIDEMILL, "sim", write_game(tmp_path, source), "--ticks", "1"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, "RecursionError" in ended.stderr) == (1, True)
