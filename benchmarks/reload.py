"""From saving a 300-line game to its first new frame, beside Numba compiling one loop.

Each save changes a number in another of the game's functions, and moves all its lines down by one.
"""

import ast
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.harness import Figure, report, speedup
from tidemill.tools.commands.examples import examples

ROUNDS = 5
GAMES = {"platformer": 1, "range": 1, "asteroids": None, "swarm": None}
REST = 0.5  # Seconds between saves.
# Each edit has a number of its own, so that no build is found in the cache.
EDIT = """

import tidemill as _t

@_t.view
def _edited() -> None:
    print("edit {number}")
"""
NUMBA = """
import sys, time, numba, numpy as np

def move(position, velocity, dt):
    for index in range(len(position)):
        position[index] += velocity[index] * dt

values = np.zeros(1000, np.float32)
for _ in range(int(sys.argv[1])):
    began = time.perf_counter()
    numba.njit(move)(values, values, 0.1)
    print(time.perf_counter() - began)
"""


def edits(source: str) -> Iterator[str]:
    """Give the source after each edit. They add up, as an author's do."""
    lines = source.splitlines(keepends=True)
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    for count, function in enumerate(functions, 1):
        constants = (node for node in ast.walk(function) if isinstance(node, ast.Constant))
        if number := next((node for node in constants if type(node.value) is float), None):
            line, end = lines[number.lineno - 1], number.end_col_offset
            lines[number.lineno - 1] = f"{line[:end]}1{line[end:]}"
            yield "\n" * count + "".join(lines)


def reload_times(source: str, path: Path) -> list[float]:
    def save_and_wait(edited: str) -> float:
        assert game.stdout
        number, began = time.time_ns(), time.perf_counter()
        path.write_text(edited + EDIT.format(number=number), "utf-8")
        if not any(line == f"edit {number}\n" for line in game.stdout):
            raise RuntimeError("the game ended")
        return time.perf_counter() - began

    path.write_text(source + EDIT.format(number=0), "utf-8")
    words = [sys.executable, "-u", "-m", "tidemill", "run", str(path), "--display", "none"]
    environment = os.environ | {"SDL_AUDIODRIVER": "dummy"}
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
    ) as game:
        try:
            assert game.stdout
            game.stdout.readline()
            times = []
            for edited in [source, *edits(source)]:
                time.sleep(REST)
                times.append(save_and_wait(edited))
            return times
        finally:
            game.terminate()


def numba_times() -> tuple[float, float]:
    """Return the seconds to compile a process's first loop, and a later one."""
    words = [sys.executable, "-c", NUMBA, "2"]
    runs = [subprocess.check_output(words, text=True).split() for _ in range(ROUNDS)]
    first, later = (statistics.median(map(float, column)) for column in zip(*runs))
    return first, later


def figures() -> Iterator[Figure]:
    first, later = numba_times()
    for example, target in GAMES.items():
        source = Path(examples()[example]).read_text("utf-8")
        with tempfile.TemporaryDirectory() as folder:
            ours = reload_times(source, Path(folder, "game.py"))[1:]
        name = f"Save to new frame in `{example}`, {len(source.splitlines())} lines"
        times = {"Tidemill": statistics.median(ours), "its slowest": max(ours), "Numba": first}
        yield speedup(name, times, "Numba", at_least=target)
    yield Figure("Numba's second loop in a process", later * 1000, "ms")


if __name__ == "__main__":
    sys.exit(report("Hot reload", figures()))
