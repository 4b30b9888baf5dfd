"""`tidemill sweep`: play many seeds or replays, and tabulate singleton fields and hashes."""

import argparse
import csv
import os
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from tidemill.runtime.problems import Problem, UsageProblem
from tidemill.tools.options.arguments import LARGEST_INT, Options, Parser, add_game, number
from tidemill.tools.progress import progress

if TYPE_CHECKING:
    from tidemill.tools.sweep.trials import Result, Trial

MOST_SEEDS = 1_000_000


def _seeds(text: str) -> range:
    first, _, last = text.partition("-")
    seed = number(int, 0, LARGEST_INT)
    seeds = range(seed(first), seed(last or first) + 1)
    if not 0 < len(seeds) <= MOST_SEEDS:
        raise argparse.ArgumentTypeError(
            f"`{text}` is not from 1 to {MOST_SEEDS:,} seeds, as in 0-99"
        )
    return seeds


def add_arguments(parser: Parser) -> None:
    add_game(parser)
    add = parser.add_argument
    add(
        "--seeds",
        type=_seeds,
        metavar="A-B",
        help="the seeds to play (default: 0-9, unless there are replays)",
    )
    add(
        "--ticks",
        type=number(int, 0, LARGEST_INT),
        default=600,
        metavar="N",
        help="for each seed (default: 600)",
    )
    add("--replays", nargs="+", default=[], metavar="FILE", help="replays to play to their ends")
    add(
        "--field",
        action="append",
        default=[],
        metavar="NAME",
        help="a column, as in Score.best; repeatable",
    )
    add("--csv", action="store_true", help="print CSV, not an aligned table")
    add(
        "--jobs",
        type=number(int, 1, 1024),
        metavar="N",
        help="runs at once (default: this machine's cores)",
    )
    add("--ray", metavar="ADDRESS", help="run on a Ray cluster")


def _trials(options: Options) -> "list[Trial]":
    from tidemill.tools.sweep.trials import Trial

    seeds = options.seeds or range(0 if options.replays else 10)
    trials = [Trial(str(seed), seed, options.ticks) for seed in seeds]
    for path in options.replays:
        try:
            with open(path, "rb") as file:
                trials.append(Trial(path, replay=file.read() or b"\0"))
        except OSError as error:
            raise Problem(f"cannot read {path}: {error.strerror}") from None
    return trials


def main(options: Options) -> int:
    from tidemill.runtime.native.workers import usable_cores
    from tidemill.tools.game_loading import load_game
    from tidemill.tools.sweep import cluster
    from tidemill.tools.sweep.trials import play_here

    game, trials, results = load_game(options), _trials(options), list["Result"]()
    for field in options.field:
        name, _, path = field.partition(".")
        try:
            game.classes.find(name, "singleton").datatype.at(path)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise UsageProblem(f"--field {field}: {error.args[0]}") from None
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        progress(lambda: f"Run {len(results)} of {len(trials)}"),
        redirect_stdout(nowhere),
    ):
        if options.ray:
            played = cluster.play_on_ray(options.ray, game, options.game, trials, options.field)
        else:
            played = play_here(game, trials, options.field, options.jobs or usable_cores())
        results.extend(played)
    _print_table(options, results)
    return int(any(result.problem for result in results))


def _print_table(options: Options, results: "list[Result]") -> None:
    from tidemill.compiler.syntax.diagnostics import printable

    blank = [""] * len(options.field)
    rows = [["run", "tick", "hash", *options.field, "problem"]]
    rows += [[r.name, r.tick, r.hash, *(r.values or blank), r.problem] for r in results]
    rows = [[printable(cell) for cell in row] for row in rows]
    if options.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        return
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
