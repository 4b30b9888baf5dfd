"""Loading the game that a command line names."""

import sys
from types import ModuleType

from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.match.game import Game, load
from tidemill.runtime.problems import say
from tidemill.tools.options.arguments import Options
from tidemill.tools.progress import progress


def _defines(options: Options) -> tuple[str, ...]:
    return (*options.define, *(() if options.release else ("DEBUG",)))


def request_for(options: Options) -> Request:
    """Find the game in `options`, to build for another target."""
    return Request(find_sources(options.game), _defines(options), options.scene)


def load_game(options: Options, source: str | ModuleType | Game | None = None) -> Game:
    """Build `source`, or else the game in `options`, and print its warnings."""
    if isinstance(source, Game):
        return source
    with progress(lambda: "Compiling"):
        game = load(source or options.game, defines=_defines(options), scene=options.scene)
    for warning in game.warnings:
        print(warning, file=sys.stderr)
    sources = game.request.sources
    if sources.modules and not sources.declared:
        name = sources.files[0] if sources.files else "the game"
        say(f"{name} has no system and no view, so it does nothing")
    return game
