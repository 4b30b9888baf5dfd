"""Large heaps: what a hash, a snapshot and a rollback cost, and the collector's worst pause."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import tidemill
from benchmarks.support.harness import Figure, duration, race, report
from tidemill import Game, Match

GAME = Path(__file__).parent / "games" / "hoard.py"
KINDS = ("OBJECTS", "ROWS", "FLAT", "DICT", "STILL", "REPLACED")  # As the game numbers them.
SMALL, LARGE = 200_000, 2_000_000
REPLACED_IN_A_TICK = 100


def filled(game: Game, kind: str, size: int) -> Match:
    match = game.match(threads=1)
    match.send(game.classes["Fill"](KINDS.index(kind), size))
    return match


def as_online(match: Match) -> Callable[[], None]:
    """Return the work of a client that guesses one tick wrongly, and then runs it again."""

    def run() -> None:
        before = match.snapshot()
        match.step()
        match.hash()
        match.restore(before)
        match.step()
        match.hash()

    match.hash()
    return run


def growth(game: Game, kind: str) -> Figure:
    contenders = {f"{size:,}": as_online(filled(game, kind, size)) for size in (SMALL, LARGE)}
    times = race(contenders, clock=time.thread_time)
    small, large = times.values()
    detail = ", ".join(f"{duration(taken)} at {size}" for size, taken in times.items())
    name = f"A snapshot, two hashed ticks and a rollback, with ten times the heap: {kind.lower()}"
    return Figure(name, large / small, "x", detail, at_most=2)


def worst_pause(game: Game, size: int) -> Figure:
    """Replace every object three times, which takes the collector through whole cycles."""
    match, ticks = filled(game, "REPLACED", size), []
    for _ in range(3 * size // REPLACED_IN_A_TICK):
        began = time.thread_time()
        match.step()
        ticks.append(time.thread_time() - began)
    name = f"The worst tick, while {REPLACED_IN_A_TICK} of {size:,} objects are replaced in each"
    detail = f"{duration(sum(ticks) / len(ticks))} on average"
    return Figure(name, max(ticks) * 1000, "ms", detail, at_most=2)


def figures() -> Iterator[Figure]:
    game = tidemill.load(GAME)
    for kind in KINDS[:-1]:
        yield growth(game, kind)
    for size in (SMALL, LARGE):
        yield worst_pause(game, size)


if __name__ == "__main__":
    sys.exit(report("Large heaps", figures()))
