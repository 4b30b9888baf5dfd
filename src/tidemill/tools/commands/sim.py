"""`tidemill sim`: ticks of a single-player match, with default input and no views."""

from typing import TYPE_CHECKING

from tidemill.runtime.problems import UsageProblem
from tidemill.tools.options.arguments import (
    LARGEST_INT,
    Options,
    Parser,
    add_game,
    add_match_flags,
    number,
)
from tidemill.tools.options.debug_flags import add_debug_flags, attach_debug_tools
from tidemill.tools.progress import progress

if TYPE_CHECKING:
    from tidemill.runtime.match.match import Match
    from tidemill.runtime.match.replays import Replay


def add_arguments(parser: Parser) -> None:
    add_game(parser)
    add_match_flags(parser)
    parser.add_argument(
        "--ticks",
        type=number(int, 0, LARGEST_INT),
        metavar="N",
        help="how many ticks to run (default: 1, or all of a replay)",
    )
    add_debug_flags(parser)
    parser.add_argument(
        "--target",
        choices=("native", "wasm32"),
        default="native",
        help="wasm32 runs the web build's code, under Node",
    )


def main(options: Options) -> int:
    if options.ticks is None and not options.replay:
        options.ticks = 1
    if options.target == "wasm32":
        return _under_node(options)
    from tidemill.tools.game_loading import load_game

    game = load_game(options)
    if options.replay:
        match: Match | Replay = game.replay(options.replay, 0, options.threads)
    else:
        match = game.match(seed=options.seed or 0, threads=options.threads)

    def describe() -> str:  # A replay's world may be replaced while another thread reads it.
        return "Replaying" if options.replay else f"Tick {match.tick} of {options.ticks}"

    with attach_debug_tools(options, match.thread), progress(describe):
        match.step(options.ticks)
    if options.hash:
        print(f"{match.hash():016x}")
    return 0


def _under_node(options: Options) -> int:
    if options.replay or options.profile:
        raise UsageProblem("`--replay` and `--profile` need the native target; remove one flag")
    from tidemill.tools.game_loading import request_for
    from tidemill.tools.web.node import simulate

    final, _ = simulate(request_for(options), options.seed or 0, options.ticks, options.self_check)
    if options.hash:
        print(f"{final:016x}")
    return 0
