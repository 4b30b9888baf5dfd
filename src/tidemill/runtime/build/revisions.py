"""Bringing a build up to date with an edit. See `compiler.incremental`."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from tidemill.compiler.backend.image.packer import Image
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import Built, Revision
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.frontend.python.segments import are_in
from tidemill.compiler.incremental.record import Record, require
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.syntax.source import Line
from tidemill.runtime.build.changes import Change, after_top_level
from tidemill.runtime.build.manifest import Manifest, Request, spelt

if TYPE_CHECKING:
    from tidemill.compiler.incremental.keeping import KeptProgram


def revised(
    before: Manifest, request: Request, target: Target, capture: Capture, draft: bool
) -> Manifest:
    """Follow a top level that has just run, or raise `CannotRevise`. Its data is yet to pack."""
    change = after_top_level(request, capture, record_in(before), before.reads)
    made, _ = after_change(before, change, target, draft)
    return replace(
        made,
        image=Image(made.image.plan, shared_digest=made.image.shared_digest),
        reads=capture.reads,
        captured=capture.digest(),
    )


def record_in(manifest: Manifest) -> Record:
    require(bool(manifest.record), "the game is always checked as a whole")
    return Record.from_bytes(manifest.record)


def after_change(
    before: Manifest, change: Change, target: Target, draft: bool, kept: "KeptProgram | None" = None
) -> tuple[Manifest, Record]:
    """Compile what a change reaches."""
    roots = (each.number for each in before.image.plan.roots)
    require(not any(are_in(change.differing or (), roots)), "some data has another shape")
    edit = change.scope.edit
    objects = {number: _moved(each, edit) for number, each in before.history.objects.items()}
    made = replace(
        before,
        history=replace(before.history, objects=objects),
        revisions=[each._replace(built=_moved(each.built, edit)) for each in before.revisions],
        captured="",
    )
    if change.scope.pieces or change.is_structural or change.request.tide_texts():
        from tidemill.runtime.build.parts import revise_game

        made, record = revise_game(change, made, target, draft, kept)
        made.revisions = _in_use(made.revisions, record.routines)
    else:
        record = change.record()
    made.warnings = spelt(each.diagnostic(record.texts) for each in record.warnings)
    made.record = record.to_bytes()
    return made, record


def _moved(built: Built, edit: Edit) -> Built:
    lines: dict[str, Line] = {symbol: edit.moved(line) for symbol, line in built.lines.items()}
    return replace(built, lines=lines)


def _in_use(revisions: list[Revision], routines: Collection[str]) -> list[Revision]:
    newest = {
        name: index
        for index, each in enumerate(revisions)
        for name in (*each.others, *(key for key in each.routines if key in routines))
    }
    return [revisions[index] for index in sorted(set(newest.values()))]
