"""Saves and launches as a game grows, beside Numba compiling one loop in a warm process.

Each game is copied to a new folder, so that none of it is cached. A save changes a number in
another of its functions, moves that file's lines down by one, and changes what a view prints.
Given the folders of other games, it measures those.
"""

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

from benchmarks.support.edits import PYTHON, TIDE, Change
from benchmarks.support.harness import Figure, duration, report
from benchmarks.support.long_game import write_long_game, write_long_tide_game
from tidemill.runtime.build.sources import find_sources
from tidemill.tools.commands.examples import examples

SAVES = 8
REST = 1.5  # Seconds between saves.
LONGEST_WAIT = 120
FRAME = 1 / 60
LARGE = 5000  # Lines, past which a game has the looser targets.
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


class Session:
    """A live run of a game whose view prints the number of the last edit in each frame."""

    def __init__(self, folder: Path) -> None:
        sources = find_sources(folder)  # It leaves out any script that makes the game's assets.
        self.files = sorted(map(Path, sources.files))
        self.edits = PYTHON if sources.modules else TIDE
        self.main, self.number = Path(sources.files[0]), 0
        self.frames: list[tuple[float, str]] = []
        self.lines = sum(len(each.read_text("utf-8").splitlines()) for each in self.files)
        self.main.write_text(self.main.read_text("utf-8") + self.edits.marker, "utf-8")

    def first_with(self, pattern: re.Pattern[str]) -> Path | None:
        return next((each for each in self.files if pattern.search(each.read_text("utf-8"))), None)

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

    def write(self, path: Path, change: Change) -> float:
        """Edit a file and the marker, and return the time at which they were saved."""
        texts = {each: each.read_text("utf-8") for each in (path, self.main)}
        texts[path] = change(texts[path])
        old, self.number = self.number, self.number + 1
        texts[self.main] = texts[self.main].replace(f'"edit {old}"', f'"edit {self.number}"')
        began = time.perf_counter()
        for each, text in texts.items():
            each.write_text(text, "utf-8")
        return began

    def save(self, path: Path, change: Change) -> tuple[float, float]:
        """Return the seconds to the new frame, and the longest between two frames meanwhile."""
        time.sleep(REST)
        began = self.write(path, change)
        shown = self._first_new_frame()
        times = [when for when, _ in self.frames if began - 2 * FRAME < when <= shown]
        return shown - began, max((late - early for early, late in pairwise(times)), default=0)


def figures_of(name: str, folder: Path, numba: float) -> Iterator[Figure]:
    session = Session(folder)
    game, is_large = f"{name}, {session.lines:,} lines", session.lines > LARGE
    kinds = session.edits
    edits = [
        (path, each) for path in session.files for each in kinds.bodies(path.read_text("utf-8"))
    ]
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
        if path := session.first_with(kinds.constant):
            taken, gap = session.save(path, kinds.with_constant)
            yield Figure("… a constant", taken, "s", f"a frame {duration(gap - FRAME)} late")
        for what, change in (
            ("field", (session.first_with(kinds.component) or session.main, kinds.with_field)),
            ("system", (session.main, lambda source: source + kinds.system)),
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
        ("Tide", partial(write_long_tide_game, lines=1000)),
        ("Tide", partial(write_long_tide_game, lines=10_000)),
    ]
    given = [(f"`{path}`", partial(copy, path)) for path in others]
    for name, write in given or games:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder))
            yield from figures_of(name, Path(folder), numba)


if __name__ == "__main__":
    sys.exit(report("Edits and launches", figures(sys.argv[1:])))
