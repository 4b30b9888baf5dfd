"""Bringing a build up to date with an edit of functions' bodies. See `compiler.incremental`."""

from collections.abc import Mapping
from dataclasses import replace

from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import Built, Line, Revision
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.incremental.edits import Edit
from tidemill.compiler.incremental.record import CannotRevise, Record, WarningRecord
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Source, Span
from tidemill.runtime.build.manifest import Manifest, Request


def revised(
    before: Manifest, request: Request, target: Target, capture: Capture, draft: bool
) -> Manifest:
    """Follow a top level that has just run, or raise `CannotRevise`."""
    record = record_in(before)
    is_alike = capture.values_digests()[0] == record.values[0] and capture.read_again(before.reads)
    if not is_alike or capture.values_digests() != record.values:
        raise CannotRevise("the top level made other values")
    edit = Edit(record, capture.texts)
    if [*map(edit.moved, record.captured)] != capture.lines:
        raise CannotRevise("the top level chose other functions")
    made = after_edit(before, record, edit, request, target, capture, draft)
    return replace(made, captured=capture.digest())


def record_in(manifest: Manifest) -> Record:
    if not manifest.record:
        raise CannotRevise("the game is always checked as a whole")
    return Record.from_bytes(manifest.record)


def after_edit(
    before: Manifest,
    record: Record,
    edit: Edit,
    request: Request,
    target: Target,
    capture: Capture,
    draft: bool,
) -> Manifest:
    """Compile what an edit reaches. The capture may be of any text with the record's values."""
    if edit.touches(record.fixed):
        raise CannotRevise("more than routines were made from an edited function")
    if edit.touches(each.line for each in record.warnings):
        raise CannotRevise("an edited function had a warning")
    reached = [index for index, each in record.routines.items() if edit.touches(each.functions)]
    record = edit.follow(record)
    objects = {number: _moved(each, edit) for number, each in before.history.objects.items()}
    made = replace(
        before,
        history=replace(before.history, objects=objects),
        revisions=[each._replace(built=_moved(each.built, edit)) for each in before.revisions],
        warnings=[_spelt(each, record.texts) for each in record.warnings],
        captured="",
    )
    if reached:
        from tidemill.runtime.build.compiling import revise_game

        made, record = revise_game(request, target, made, record, edit, reached, capture, draft)
        made.revisions = _in_use(made.revisions)
    made.record = record.to_bytes()
    return made


def _moved(built: Built, edit: Edit) -> Built:
    lines: dict[str, Line] = {symbol: edit.moved(line) for symbol, line in built.lines.items()}
    return replace(built, lines=lines)


def _in_use(revisions: list[Revision]) -> list[Revision]:
    newest = {place: index for index, each in enumerate(revisions) for place in each.places}
    return [revisions[index] for index in sorted(set(newest.values()))]


def _spelt(warning: WarningRecord, texts: Mapping[str, str]) -> str:
    (path, line), column, more_lines, end_column, message, fix = warning
    span = Span(Source(path, texts.get(path, "")), line, column, line + more_lines, end_column)
    return str(Diagnostic(span, message, fix, "warning"))
