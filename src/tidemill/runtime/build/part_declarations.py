"""Declaring the part of a game that a `Change` reaches, as a small game of its own."""

from typing import NamedTuple

from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.game.declaring.from_python import OPTIONS, add_routines
from tidemill.compiler.game.model.declarations import Declarations, Routine
from tidemill.compiler.game.validation import running_order
from tidemill.compiler.incremental.merging import Roster
from tidemill.compiler.incremental.record import (
    AUDIO,
    INPUT,
    Record,
    class_piece,
    require,
)
from tidemill.compiler.incremental.scope import TooNarrow
from tidemill.compiler.incremental.source.edited_file import read_edited
from tidemill.compiler.incremental.survey import asset_digests, function_key, routine_keys
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.engine.core.primitives.marks import traits_of
from tidemill.engine.world.api.declare import Declared
from tidemill.runtime.build.changes import Change
from tidemill.runtime.build.compiling import (
    declare,
    front_for,
)
from tidemill.runtime.build.engine_systems import body_systems


class DeclaredPart(NamedTuple):
    """A small game: the pieces in a scope, and those that are new."""

    declarations: Declarations
    keys: dict[Routine, str]
    roster: Roster


def declare_part(
    change: Change, record: Record, front: PythonFront, in_tide: Declarations, with_order: bool
) -> DeclaredPart:
    """Declare a small game. Only `with_order` must Python's other routines be read at all."""
    request, scope = change.request, change.scope

    def is_wanted(key: str) -> bool:
        return key in scope.pieces or key not in record.pieces

    classes = {
        each.declared for key, each in record.classes.items() if class_piece(key) in scope.pieces
    }
    takes_seat = any(
        each.takes_seat and key in scope.pieces for key, each in record.routines.items()
    )
    roles = {"scene", *["input"] * (takes_seat or INPUT in scope.pieces or change.is_structural)}
    added = body_systems() if record.has_bodies else []
    if request.sources.modules:
        entries = [*request.sources.declared, *added]
        declared = [_symbol(each) for each in entries if each.kind == "class"]
        routines = [each for each in entries if each.kind in OPTIONS]
        all_keys = routine_keys(each.target for each in routines)
        read = {key: r for key, r in zip(all_keys, routines) if with_order or is_wanted(key)}
        others = (e for e in entries if e.kind not in OPTIONS and _is_needed(e, classes, roles))
        game = declare(request, front, [*others, *read.values()], in_tide)
        read_keys = list(read)
    else:
        game = declare(request, front, [], in_tide)
        add_routines(game, added, front)
        declared = [each.symbol for each in game.classes]
        all_keys = read_keys = routine_keys(each.function for each in game.routines)
        game.classes = [c for c in game.classes if c.symbol in classes or c.traits.role in roles]
    if any(each.severity == "error" for each in game.diagnostics if request.sources.modules):
        raise CompileError(game.diagnostics)
    declared += (each.symbol for each in game.audio_functions)
    require(declared == record.declared, "the game has other components or events")
    require(game.texts.items() <= record.texts.items(), "a file has been edited meanwhile")
    assets = asset_digests(game)
    if names := {n for n, digest in assets.items() if record.assets.get(n) != digest} - scope.names:
        raise TooNarrow(names=names)
    keys = dict(zip(game.routines, read_keys, strict=True))
    order = [key for key in record.order if key.startswith("routine")]
    if with_order:
        order = [keys[each] for each in running_order(game.routines, game.diagnostics)]
    roster = Roster(all_keys, order, set(map(function_key, game.others)))
    game.audio_functions = game.audio_functions if AUDIO in scope.pieces else []
    game.others = [each for each in game.others if is_wanted(function_key(each))]
    game.routines = [each for each in game.routines if is_wanted(keys[each])]
    for routine in game.routines:
        routine.before, routine.after, routine.stage = (), (), None  # Each already has its place.
    return DeclaredPart(game, keys, roster)


def _symbol(entry: Declared) -> str:
    return f"{entry.target.__module__}.{entry.target.__qualname__}"


def _is_needed(entry: Declared, classes: set[str], roles: set[str]) -> bool:
    if entry.kind != "class":
        return True
    return _symbol(entry) in classes or traits_of(entry.target).role in roles


def part_front(change: Change, record: Record) -> PythonFront:
    """The live functions may be from an earlier text, and only what is needed is parsed."""
    front = front_for(change.request, change.capture)
    read_edited(front, record, {})
    return front
