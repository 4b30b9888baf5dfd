"""Saves and launches as a game grows, beside Numba compiling one loop in a warm process.

Each game is copied to a new folder, so that none of it is cached. A save changes a number in
another of its functions, moves that file's lines down by one, and changes what a view prints.
Given the folders of other games, it measures those.
"""

import ast
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

from benchmarks.support.harness import Figure, duration, report
from benchmarks.support.long_game import write_long_game
from tidemill.runtime.build.sources import find_sources
from tidemill.tools.commands.examples import examples

SAVES = 8
REST = 1.5  # Seconds between saves.
LONGEST_WAIT = 120
FRAME = 1 / 60
LARGE = 5000  # Lines, past which a game has the looser targets.
MARKER = """

import tidemill as _t

@_t.view
def _edited() -> None:
    print("edit 0")
"""
SYSTEM = """
@_t.system
def _added(time: _t.Time) -> None:
    assert time.dt > 0
"""
CONSTANT = re.compile(r"^[A-Z_]+ = \d+\.\d+", re.MULTILINE)
NUMBA = """
import time, numba, numpy as np

def move(position, velocity, dt):
    for index in range(len(position)):
        position[index] += velocity[index] * dt

values = np.zeros(1000, np.float32)
for _ in range(6):
    began = time.perf_counter()
    numba.njit(move)(values, values, 0.1)
    print(time.perf_counter() - began)
"""

Change = tuple[Path, Callable[[str], str]]


def modules_of(folder: Path) -> list[Path]:
    """List a game's own files, without any script beside them that makes its assets."""
    return sorted(map(Path, find_sources(folder).files))


def body_edits(files: list[Path]) -> list[Change]:
    """List an edit of each function that has a float."""
    found: list[Change] = []
    for path in files:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.FunctionDef) and _float_in(node):
                found.append((path, partial(_with_other_number, node.name)))
    return found


def _float_in(function: ast.FunctionDef) -> ast.Constant | None:
    nodes = (node for statement in function.body for node in ast.walk(statement))
    return next((n for n in nodes if isinstance(n, ast.Constant) and type(n.value) is float), None)


def _with_other_number(name: str, source: str) -> str:
    functions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef))
    number = next(filter(None, (_float_in(each) for each in functions if each.name == name)))
    lines = source.splitlines(keepends=True)
    line, end = lines[number.lineno - 1], number.end_col_offset
    lines[number.lineno - 1] = f"{line[:end]}1{line[end:]}"
    return "\n" + "".join(lines)


def _with_field(source: str) -> str:
    body = r"(@component\nclass \w+:\n(?:    .*\n|\n(?=    \w+:))+)"
    return re.sub(body, r"\1    added: int = 0\n", source, count=1)


class Session:
    """A live run of a game whose view prints the number of the last edit in each frame."""

    def __init__(self, folder: Path) -> None:
        self.main, self.number = folder / "main.py", 0
        self.frames: list[tuple[float, str]] = []
        self.main.write_text(self.main.read_text("utf-8") + MARKER, "utf-8")

    @contextmanager
    def running(self) -> Iterator[float]:
        """Give the seconds to the first frame."""
        words = [sys.executable, "-u", "-m", "tidemill", "run", str(self.main), "--display", "none"]
        environment = os.environ | {"SDL_AUDIODRIVER": "dummy", "PYTHONDONTWRITEBYTECODE": ""}
        self.frames, began = [], time.perf_counter()
        with subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
        ) as game:
            reader = threading.Thread(target=self._read, args=[game])
            reader.start()
            try:
                yield self._first_new_frame() - began
            finally:
                game.terminate()
                reader.join()

    def _read(self, game: subprocess.Popen[str]) -> None:
        for line in game.stdout or ():
            if line.startswith("edit "):
                self.frames.append((time.perf_counter(), line))

    def _first_new_frame(self) -> float:
        for _ in range(LONGEST_WAIT * 20):
            if found := [when for when, line in self.frames if line == f"edit {self.number}\n"]:
                return found[0]
            time.sleep(0.05)
        raise RuntimeError("the game did not show its edit")

    def write(self, path: Path, change: Callable[[str], str]) -> float:
        """Edit a file and the marker, and return the time at which they were saved."""
        texts = {each: each.read_text("utf-8") for each in (path, self.main)}
        texts[path] = change(texts[path])
        old, self.number = self.number, self.number + 1
        texts[self.main] = texts[self.main].replace(f'"edit {old}"', f'"edit {self.number}"')
        began = time.perf_counter()
        for each, text in texts.items():
            each.write_text(text, "utf-8")
        return began

    def save(self, path: Path, change: Callable[[str], str]) -> tuple[float, float]:
        """Return the seconds to the new frame, and the longest between two frames meanwhile."""
        time.sleep(REST)
        began = self.write(path, change)
        shown = self._first_new_frame()
        times = [when for when, _ in self.frames if began - 2 * FRAME < when <= shown]
        return shown - began, max((late - early for early, late in pairwise(times)), default=0)


def figures_of(name: str, folder: Path, numba: float) -> Iterator[Figure]:
    files = modules_of(folder)
    lines = sum(len(each.read_text("utf-8").splitlines()) for each in files)
    game, is_large = f"{name}, {lines:,} lines", lines > LARGE
    edits, session = body_edits(files), Session(folder)
    with session.running() as first:
        yield Figure(f"First frame of {game}", first, "s", at_most=10 if is_large else 2)
    words = [sys.executable, "-m", "tidemill", "sim", str(session.main), "--ticks", "1"]
    subprocess.run(words, check=True, capture_output=True)  # It finishes optimising.
    with session.running() as cached:
        chosen = (edits[(index * len(edits) // SAVES + 1) % len(edits)] for index in range(SAVES))
        times, gaps = zip(*(session.save(*edit) for edit in chosen))
        usual = statistics.median(times)
        detail = f"first {duration(times[0])}, slowest {duration(max(times))}"
        detail += f", {usual / numba:.1f} times Numba's"
        yield Figure("… a function's body", usual, "s", detail, at_most=0.25 if is_large else 0.15)
        stall = (statistics.median(gaps) - FRAME) * 1000
        detail = f"at worst {duration(max(gaps) - FRAME)}"
        yield Figure("… the latest frame meanwhile", stall, "ms late", detail, at_most=16.7)
        for path in [each for each in files if CONSTANT.search(each.read_text("utf-8"))][:1]:
            taken, gap = session.save(path, partial(CONSTANT.sub, r"\g<0>1", count=1))
            yield Figure("… a constant", taken, "s", f"a frame {duration(gap - FRAME)} late")
        home = next(each for each in files if "@component\n" in each.read_text("utf-8"))
        for what, change in (
            ("field", (home, _with_field)),
            ("system", (session.main, lambda source: source + SYSTEM)),
        ):
            taken, gap = session.save(*change)
            detail = f"a frame {duration(gap - FRAME)} late"
            yield Figure(f"… a new {what}", taken, "s", detail, at_most=None if is_large else 0.5)
        time.sleep(REST)
    session.write(*edits[-1])
    with session.running() as edited:
        detail = f"{duration(edited)}, cached {duration(cached)}"
        target = 2 if is_large else None
        yield Figure("… a run after an edit", edited / cached, "x", detail, at_most=target)


def figures(others: list[str]) -> Iterator[Figure]:
    times = subprocess.check_output([sys.executable, "-c", NUMBA], text=True).split()
    numba = statistics.median(map(float, times[1:]))
    yield Figure("Numba compiles one loop in a warm process", numba * 1000, "ms")
    copy = partial(shutil.copytree, dirs_exist_ok=True)
    games: list[tuple[str, Callable[[Path], object]]] = [
        ("`raycast`", partial(copy, Path(examples()["raycast"]))),
        ("`quest`", partial(copy, Path(examples()["quest"]))),
        ("`hop`", partial(copy, Path(examples()["hop"]))),
        ("ten modules", partial(write_long_game, lines=1000, modules=10)),
        ("one module", partial(write_long_game, lines=10_000, modules=1)),
    ]
    given = [(f"`{path}`", partial(copy, path)) for path in others]
    for name, write in given or games:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            yield from figures_of(name, Path(folder), numba)


if __name__ == "__main__":
    sys.exit(report("Edits and launches", figures(sys.argv[1:])))
