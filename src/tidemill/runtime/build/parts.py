"""Declaring, checking and compiling the part of a game that a `Change` reaches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.game.declaring.from_python import OPTIONS, add_routines
from tidemill.compiler.game.model.declarations import Declarations, Routine
from tidemill.compiler.game.validation import running_order
from tidemill.compiler.identity import combined
from tidemill.compiler.incremental.keeping import KeptProgram
from tidemill.compiler.incremental.merging import Roster, merged, own_diagnostics
from tidemill.compiler.incremental.record import (
    AUDIO,
    INPUT,
    CannotRevise,
    HasMistakes,
    Record,
    class_piece,
    require,
)
from tidemill.compiler.incremental.revising import Part
from tidemill.compiler.incremental.scope import TooNarrow
from tidemill.compiler.incremental.source.edited_file import read_edited
from tidemill.compiler.incremental.survey import asset_digests, function_key, routine_keys
from tidemill.compiler.pipeline import assemble
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic, Refusal
from tidemill.engine.core.primitives.marks import traits_of
from tidemill.engine.world.api.declare import Declared
from tidemill.engine.world.schedule.describe import Group
from tidemill.runtime.build.changes import Change
from tidemill.runtime.build.compiling import (
    constants_read,
    declare,
    declare_tide,
    front_for,
    vector_bits,
    without_collections,
)
from tidemill.runtime.build.engine_systems import body_systems
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.build.manifest import Manifest
from tidemill.runtime.build.sources import installed
from tidemill.runtime.problems import wants_tracebacks

T = TypeVar("T")
MOST_ATTEMPTS = 5


class _Declared(NamedTuple):
    """A small game: the pieces in a scope, and those that are new."""

    declarations: Declarations
    keys: dict[Routine, str]
    roster: Roster


@in_standard_mode
@without_collections()
def revise_game(
    change: Change, before: Manifest, target: Target, draft: bool, kept: KeptProgram | None = None
) -> tuple[Manifest, Record]:
    """Compile what a change reaches on top of a build, or raise `CannotRevise`.

    What is `kept` must already follow the change. If it does not serve, the part is checked afresh,
    and kept in its place.
    """
    with suppress(CannotRevise):
        if kept and (scope := kept.narrowed(change.scope)):
            made = _revise_kept(replace(change, scope=scope), before, target, kept)
            kept.assume(scope, (change.before, made[1]))
            return made

    def afresh(record: Record) -> tuple[Manifest, Record]:
        if kept:
            kept.clear()
        return _revise(change, before, target, draft, kept, record)

    with _giving_up_on_mistakes():
        return _widening(change, afresh)


@in_standard_mode
@without_collections()
def check_ahead(change: Change, before: Manifest, target: Target, kept: KeptProgram) -> None:
    """Check and compile a scope that no edit has reached, to keep it, or raise `CannotRevise`."""
    if (scope := kept.narrowed(change.scope)) is None:
        kept.clear()
    _, record = _revise_kept(replace(change, scope=scope or change.scope), before, target, kept)
    if record.counts != change.before.counts:  # The game will never hear of those numbers.
        kept.clear()


@in_standard_mode
@without_collections()
def is_as_recorded(change: Change, target: Target, poll: Callable[[], None]) -> bool:
    """Say whether a scope that no edit has reached comes out the same when it is checked afresh."""
    record = change.record()
    front = _front(change, record)
    front.poll = poll
    with suppress(CannotRevise), _giving_up_on_mistakes(), suppress(TooNarrow):
        with installed(change.request.sources.modules):
            part, roster = _checked_afresh(change, record, front, target)
            return merged(record, change.scope, part.survey, roster).has_code_of(record)
    return False


def _checked_afresh(
    change: Change, record: Record, front: PythonFront, target: Target
) -> tuple[Part, Roster]:
    in_tide = declare_tide(change.request, front)
    declarations, keys, roster = _declare(change, record, front, in_tide, with_order=False)
    program = new_program(target.pointer_size, front)
    return Part(program, declarations, keys, record, change.scope, vector_bits(target)), roster


def _revise_kept(
    change: Change, before: Manifest, target: Target, kept: KeptProgram
) -> tuple[Manifest, Record]:
    """Whatever goes wrong may have left half of its work in the program, which is then dropped."""
    try:
        with _giving_up_on_mistakes(), installed(change.request.sources.modules):
            try:
                return _revise(change, before, target, True, kept, change.record())
            except TooNarrow:
                raise CannotRevise("it reaches further") from None
    except BaseException:
        kept.clear()
        raise


def _revise(
    change: Change,
    before: Manifest,
    target: Target,
    draft: bool,
    kept: KeptProgram | None,
    record: Record,
) -> tuple[Manifest, Record]:
    program = (kept and kept.program) or new_program(target.pointer_size, _front(change, record))
    front, scope, drafts = program.python, change.scope, kept.drafts if kept else None
    in_tide = (kept and kept.in_tide) or declare_tide(change.request, front)
    declarations, keys, roster = _declare(change, record, front, in_tide, change.is_structural)
    try:
        part = Part(program, declarations, keys, record, scope, vector_bits(target))
    except CompileError as error:
        if change.differing is not None:
            raise
        if ties := record.ties() - scope.ties:  # The rest may teach it what it lacks.
            raise TooNarrow(ties=ties) from None
        raise HasMistakes(error) from None
    new = merged(record, scope, part.survey, roster)
    require(draft or _fuses_alike(record, new, change), "fused systems would run apart")
    part.unit.checked.listings = {form.listing for form in before.image.plan.forms}
    revision = part.compile(new, before.history, target, draft, drafts)
    if kept:
        kept.take(part, in_tide, {key: new.pieces[key] for key in scope.pieces & new.pieces.keys()})
    new.assets, start = asset_digests(declarations), part.unit.game.start
    _add_reads(new, change)
    code = (digest for each in new.pieces.values() for digest in each.code)
    return replace(
        before,
        code_id=combined(code, (new.routines[key].head for key in new.order)),
        constants=[*dict.fromkeys([*before.constants, *constants_read(front)])],
        reads=change.capture.reads,
        outline=start.outline if start else [],
        revisions=[*before.revisions, *filter(None, [revision])],
        order=new.order,
    ), new


@in_standard_mode
@without_collections()
def check_part(change: Change, target: Target) -> list[Diagnostic]:
    """Find the mistakes in what a change reaches, with the last build's warnings for the rest.

    It is quick and nearly always right, but only a whole check can be sure. It may raise
    `CannotRevise`.
    """

    def attempt(record: Record) -> list[Diagnostic]:
        kept = [each.diagnostic(record.texts) for each in record.warnings]
        try:
            front = _front(change, record)
            in_tide = declare_tide(change.request, front)
            declarations = _declare(change, record, front, in_tide, with_order=False).declarations
            program = new_program(target.pointer_size, front)
            found = own_diagnostics(assemble(program, declarations, last="tasks"), record)
        except CompileError as error:
            found = error.diagnostics
        return list({(each.span[1:], each.message): each for each in (*kept, *found)}.values())

    with _giving_up_on_mistakes():
        return _widening(change, attempt)


@in_standard_mode
@without_collections()
def rehearse(change: Change, target: Target) -> None:
    """Check a scope for nothing, so that the engine's syntax is at hand for an edit."""

    with _giving_up_on_mistakes():
        _widening(
            change, lambda record: _checked_afresh(change, record, _front(change, record), target)
        )


def _widening(change: Change, attempt: Callable[[Record], T]) -> T:
    for _ in range(MOST_ATTEMPTS):
        try:
            with installed(change.request.sources.modules):
                return attempt(change.record())
        except TooNarrow as more:
            require(change.scope.widen(more), "a class is described by no piece of the game")
    raise CannotRevise("it keeps reaching further")


@contextmanager
def _giving_up_on_mistakes() -> Iterator[None]:
    """Leave it to a whole check to report the game's mistakes, and the compiler's."""
    try:
        yield
    except CannotRevise:
        raise
    except Exception as error:
        if not isinstance(error, CompileError | Refusal) and wants_tracebacks():
            raise
        raise CannotRevise(str(error)) from error


def _fuses_alike(old: Record, new: Record, change: Change) -> bool:
    """Say whether optimised code would be as fast as a whole build's."""
    is_parted = any(old.routines[key].is_fused for key in change.scope.pieces & old.routines.keys())
    before, after = (
        [key for key in each.order if each.routines[key].listing[0] == Group.SYSTEMS]
        for each in (old, new)
    )
    return not is_parted and before == after


def _add_reads(record: Record, change: Change) -> None:
    """Note the values that the part has read, and the last build had not."""
    require(change.capture.is_complete, "the compiler read what the capture cannot see")
    segments = change.capture.segments
    for key in segments.keys() - record.segments.keys():
        require(not segments[key].lines, "the compiler read a function that the build did not")
        record.segments[key] = segments[key].summary()


def _declare(
    change: Change, record: Record, front: PythonFront, in_tide: Declarations, with_order: bool
) -> _Declared:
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
    return _Declared(game, keys, roster)


def _symbol(entry: Declared) -> str:
    return f"{entry.target.__module__}.{entry.target.__qualname__}"


def _is_needed(entry: Declared, classes: set[str], roles: set[str]) -> bool:
    if entry.kind != "class":
        return True
    return _symbol(entry) in classes or traits_of(entry.target).role in roles


def _front(change: Change, record: Record) -> PythonFront:
    """The live functions may be from an earlier text, and only what is needed is parsed."""
    front = front_for(change.request, change.capture)
    read_edited(front, record, {})
    return front
