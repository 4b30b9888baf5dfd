"""A sweep on a Ray cluster whose nodes have Tidemill. The game's folder is sent along."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache

from tidemill.runtime.hints import command_line
from tidemill.runtime.match.game import Game, load
from tidemill.runtime.problems import Problem
from tidemill.tools.sweep.trials import Result, Trial, play

RETRIES = 3  # For a batch whose worker dies.
MOST_BATCHES = 1000


@cache
def _loaded(path: str, defines: tuple[str, ...], scene: str | None) -> Game:
    return load(path, defines=defines, scene=scene)


def _play_batch(
    build: tuple[str, tuple[str, ...], str | None],
    identity: int,
    trials: Sequence[Trial],
    fields: list[str],
) -> list[Result]:
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        game = _loaded(*build)
        if game.simulation_id != identity:
            problem = "this node builds a different game; install the same Tidemill there"
            return [Result(trial.name, problem=problem) for trial in trials]
        return [play(game, trial, fields) for trial in trials]


def play_on_ray(
    address: str, game: Game, path: str, trials: Sequence[Trial], fields: list[str]
) -> Iterator[Result]:
    try:
        import ray
    except ModuleNotFoundError:
        install = command_line("pip", "install", "tidemill[ray]")
        raise Problem(f"--ray needs the extra `ray`; run `{install}`") from None
    try:
        ray.init(
            address,
            runtime_env={"working_dir": game.folder},
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise Problem(f"cannot use the Ray cluster at {address}: {error}") from None
    try:
        remote = ray.remote(max_retries=RETRIES)(_play_batch)
        build = (
            os.path.relpath(os.path.realpath(path), os.path.realpath(game.folder)),
            game.request.defines,
            game.request.scene,
        )
        size = -(-len(trials) // MOST_BATCHES)
        batches = [trials[start : start + size] for start in range(0, len(trials), size)]
        jobs = [remote.remote(build, game.simulation_id, batch, fields) for batch in batches]
        for batch, job in zip(batches, jobs):
            try:
                yield from ray.get(job)
            except ray.exceptions.RayError as error:
                reason = str(error).strip().splitlines()[-1]
                yield from (Result(trial.name, problem=reason) for trial in batch)
    finally:
        ray.shutdown()
