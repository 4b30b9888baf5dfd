"""One run of a sweep, and a sweep on this machine's cores."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from typing import NamedTuple

from tidemill.runtime.match.game import Game
from tidemill.runtime.match.inspection import Inspection
from tidemill.runtime.match.match import Match
from tidemill.runtime.match.replays import Replay
from tidemill.runtime.native.failure import Failure
from tidemill.runtime.problems import Problem


class Trial(NamedTuple):
    """A seed to play for some ticks, or a replay's bytes."""

    name: str
    seed: int = 0
    ticks: int = 0
    replay: bytes = b""


class Result(NamedTuple):
    name: str
    tick: str = ""
    hash: str = ""
    values: tuple[str, ...] = ()
    problem: str = ""


def read_fields(match: Inspection, fields: Iterable[str]) -> tuple[str, ...]:
    """Read each `Singleton` or `Singleton.field` as text."""
    paths = (field.partition(".") for field in fields)
    wholes = ((match.singleton(name), path) for name, _, path in paths)
    return tuple(str(attrgetter(path)(whole) if path else whole) for whole, path in wholes)


def play(game: Game, trial: Trial, fields: Iterable[str]) -> Result:
    try:
        if trial.replay:
            match: Match | Replay = game.replay(trial.replay)
        else:
            match = game.match(trial.seed, threads=1)
            match.step(trial.ticks)
    except Failure as failure:
        place = f" at line {failure.lines[-1].number}" if failure.lines else ""
        return Result(trial.name, problem=f"{failure.kind}{place}: {failure.message}")
    except Problem as problem:
        return Result(trial.name, problem=str(problem))
    return Result(trial.name, str(match.tick), f"{match.hash():016x}", read_fields(match, fields))


def play_here(
    game: Game, trials: Iterable[Trial], fields: list[str], jobs: int
) -> Iterator[Result]:
    """Compiled code releases the GIL, so threads use every core and share one build."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(lambda trial: play(game, trial, fields), trials)
    finally:
        pool.shutdown(cancel_futures=True)
