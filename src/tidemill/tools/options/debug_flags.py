"""The flags that look into a match as it runs: `--profile` and `--self-check`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tidemill.tools.options.arguments import Options, Parser

if TYPE_CHECKING:
    from argparse import _ArgumentGroup

    from tidemill.runtime.native.threads import GameThread


def add_debug_flags(parser: Parser) -> "_ArgumentGroup":
    """Add `--profile`, `--self-check` and `--replay`, and return their group."""
    group = parser.add_argument_group("debugging")
    group.add_argument("--replay", metavar="FILE", help="play the match that a file recorded")
    group.add_argument(
        "--profile", action="store_true", help="print the time by system and view at the end"
    )
    group.add_argument(
        "--self-check",
        action="store_true",
        help="run each tick again from a snapshot, and fail if the result differs",
    )
    return group


@contextmanager
def attach_debug_tools(options: Options, thread: "GameThread") -> Iterator[None]:
    """Probe a game's thread meanwhile. The profile goes to standard error."""
    if options.self_check:
        from tidemill.engine.debug import self_check

        thread.call(self_check.check_every_tick)
    if not options.profile:
        yield
        return
    from tidemill.runtime.debug.profiling import Stopwatch

    stopwatch = Stopwatch(thread)
    try:
        yield
    finally:
        print(stopwatch.table(), file=sys.stderr)
        stopwatch.close()
