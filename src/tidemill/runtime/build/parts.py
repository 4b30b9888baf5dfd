"""Checking and compiling the part of a game that a `Change` reaches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.languages import new_program
from tidemill.compiler.identity import combined
from tidemill.compiler.incremental.keeping import KeptProgram
from tidemill.compiler.incremental.merging import merged, own_diagnostics
from tidemill.compiler.incremental.record import (
    CannotRevise,
    HasMistakes,
    Record,
    require,
)
from tidemill.compiler.incremental.revising import Part
from tidemill.compiler.incremental.scope import TooNarrow
from tidemill.compiler.incremental.survey import asset_digests
from tidemill.compiler.pipeline import assemble
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic, Refusal
from tidemill.engine.world.schedule.describe import Group
from tidemill.runtime.build.changes import Change
from tidemill.runtime.build.compiling import (
    constants_read,
    declare_tide,
    vector_bits,
    without_collections,
)
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.build.manifest import Manifest
from tidemill.runtime.build.part_declarations import DeclaredPart, declare_part, part_front
from tidemill.runtime.build.sources import installed
from tidemill.runtime.problems import wants_tracebacks

T = TypeVar("T")
MOST_ATTEMPTS = 5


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
            kept.assume(scope, change.before, made[1])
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
    """Say whether a scope that no edit has reached comes out the same when it is checked afresh.

    The scope is widened as far as that takes.
    """

    def attempt(record: Record) -> bool:
        program, declared = _declare_afresh(change, record, target)
        program.python.poll = poll
        part = _check(change, record, program, declared, target)
        return merged(record, change.scope, part.survey, declared.roster).has_code_of(record)

    with suppress(CannotRevise), _giving_up_on_mistakes():
        return _widening(change, attempt)
    return False


def _declare_afresh(change: Change, record: Record, target: Target) -> tuple[Program, DeclaredPart]:
    """Start a new program, and declare a part that will not be compiled."""
    front = part_front(change, record)
    in_tide = declare_tide(change.request, front)
    declared = declare_part(change, record, front, in_tide, with_order=False)
    return new_program(target.pointer_size, front), declared


def _check(
    change: Change, record: Record, program: Program, declared: DeclaredPart, target: Target
) -> Part:
    declarations, keys, _ = declared
    try:
        return Part(program, declarations, keys, record, change.scope, vector_bits(target))
    except CompileError as error:
        if change.differing is not None:
            raise
        if ties := record.ties() - change.scope.ties:  # The rest may teach it what it lacks.
            raise TooNarrow(ties=ties) from None
        raise HasMistakes(error) from None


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
    program = kept.program if kept else None
    program = program or new_program(target.pointer_size, part_front(change, record))
    front, scope, drafts = program.python, change.scope, kept.drafts if kept else None
    in_tide = (kept and kept.in_tide) or declare_tide(change.request, front)
    declared = declare_part(change, record, front, in_tide, change.is_structural)
    part = _check(change, record, program, declared, target)
    new = merged(record, scope, part.survey, declared.roster)
    require(draft or _fuses_alike(record, new, change), "fused systems would run apart")
    part.unit.checked.listings = {form.listing for form in before.image.plan.forms}
    revision = part.compile(new, before.history, target, draft, drafts)
    if kept:
        kept.take(part, in_tide, {key: new.pieces[key] for key in scope.pieces & new.pieces.keys()})
    new.assets, start = asset_digests(declared.declarations), part.unit.game.start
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
            program, declared = _declare_afresh(change, record, target)
            found = own_diagnostics(assemble(program, declared.declarations, last="tasks"), record)
        except CompileError as error:
            found = error.diagnostics
        return list({(each.span[1:], each.message): each for each in (*kept, *found)}.values())

    with _giving_up_on_mistakes():
        return _widening(change, attempt)


@in_standard_mode
@without_collections()
def rehearse(change: Change, target: Target) -> None:
    """Check a scope for nothing, so that the engine's syntax is at hand for an edit."""

    def attempt(record: Record) -> None:
        program, (declarations, keys, _) = _declare_afresh(change, record, target)
        Part(program, declarations, keys, record, change.scope, vector_bits(target))

    with _giving_up_on_mistakes():
        _widening(change, attempt)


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
