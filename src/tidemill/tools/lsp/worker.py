"""The child process that checks games. It reads a job a line, and answers in lines of JSON.

A Python game's top level runs here, so it may print, read, exit or hang at no cost to the server.
For each job the worker writes `null` once the top level has run, and then its notes.
"""

import faulthandler
import json
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tidemill.compiler.syntax.source import Span

TOP_LEVEL_SECONDS = 10
CHECK_SECONDS = 120


class Note(NamedTuple):
    """A mistake, or a hint beside a system. Its place counts as a `Span` does."""

    kind: str  # "error", "warning" or "hint".
    message: str
    fix: str
    path: str
    line: int = 1
    column: int = 0
    end_line: int = 1
    end_column: int = 0


def _note(kind: str, message: str, fix: str, span: Span) -> Note:
    return Note(kind, message, fix, span.source.path, *span[1:])


def _notes(game: str, with_hints: bool, on_loaded: Callable[[], None]) -> Iterator[Note]:
    from tidemill.compiler import report
    from tidemill.compiler.backend.llvm.target import host
    from tidemill.compiler.build import optimised_ir
    from tidemill.runtime.build.compiling import check_game
    from tidemill.runtime.build.manifest import ENTRY, Request
    from tidemill.runtime.build.sources import find_sources

    # The limits are kept by a thread that needs no interpreter lock, and outlast the server.
    faulthandler.dump_traceback_later(TOP_LEVEL_SECONDS, exit=True)
    try:
        sources = find_sources(game)
    finally:
        faulthandler.dump_traceback_later(CHECK_SECONDS, exit=True)
        on_loaded()
    if sources.modules and not sources.declared:
        return  # A test or a script, which is not compiled.
    unit = check_game(Request(sources, ("DEBUG",), None), host())
    for found in unit.program.diagnostics:
        yield _note(found.severity, found.message, found.fix, found.span)
    if with_hints:
        optimised = optimised_ir(unit.checked, {ENTRY: unit.entry}, host())
        for span, verdict in report.vector_verdicts(unit, optimised):
            if not span.source.engine:
                yield _note("hint", verdict, "", span)


def _check(game: str, with_hints: bool, on_loaded: Callable[[], None]) -> list[Note]:
    from tidemill.compiler.syntax.diagnostics import CompileError

    try:
        return list(_notes(game, with_hints, on_loaded))
    except CompileError as error:
        return [_note(d.severity, d.message, d.fix, d.span) for d in error.diagnostics]
    except (SystemExit, KeyboardInterrupt):
        fix = 'move that under `if __name__ == "__main__":`'
        return [Note("error", "the game's top level exits", fix, game)]
    except Exception as error:
        return [Note("error", f"the game could not be checked: {error}", "", game)]
    finally:
        faulthandler.cancel_dump_traceback_later()


def main() -> None:
    from tidemill.compiler.frontend.files import UNSAVED
    from tidemill.tools.cli import speed_up_start_and_exit

    speed_up_start_and_exit()
    jobs, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)

    def answer(notes: list[Note] | None = None) -> None:
        print(json.dumps(notes), file=answers, flush=True)

    for line in jobs:
        game, unsaved, with_hints = json.loads(line)
        UNSAVED.clear()
        UNSAVED.update(unsaved)
        os.chdir(game if os.path.isdir(game) else os.path.dirname(game))
        answer(_check(game, with_hints, answer))
    os._exit(0)  # A thread that a game started must not keep this process alive.


if __name__ == "__main__":
    main()
