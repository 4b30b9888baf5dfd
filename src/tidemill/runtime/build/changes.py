"""What differs between a game and the `Record` of its last build. It imports no checker."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tidemill.compiler.frontend.python.capture import Capture, Read
from tidemill.compiler.frontend.python.segments import Key, are_in
from tidemill.compiler.incremental.record import CannotRevise, Record, require
from tidemill.compiler.incremental.scope import Scope, TooNarrow
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.compiler.ir.checked import reachable
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.compiler.syntax.source import Line
from tidemill.runtime.build.request import Request, capture_of
from tidemill.runtime.build.sources import reread


@dataclass
class Change:
    """An edit, and all that it reaches. `capture` is of a top level that gives today's values."""

    request: Request
    capture: Capture
    before: Record
    scope: Scope
    differing: Sequence[Key] | None = None  # The segments, if the top level has run again.

    def record(self) -> Record:
        """Return the last build's record, with the new texts and values and their lines."""
        record = self.scope.edit.follow(self.before)
        if self.differing is not None:
            record.segments = self.capture.segments.summaries()
        return record

    @property
    def is_structural(self) -> bool:
        """Say whether anything may be declared otherwise."""
        return bool(self.scope.edit.is_structural or self.scope.names or self.differing)


def after_top_level(
    request: Request,
    capture: Capture,
    record: Record,
    reads: Sequence[Read],
    rebound: Container[Key] = (),
) -> Change:
    """Compare a top level that has just run with a build and its `reads`.

    The names that were `rebound` count as differing, even if their values are like the old ones.
    """
    edit = Edit(record, request.tide_texts() | capture.own_texts())
    now, old = capture.segments, record.segments

    def differs(key: Key) -> bool:
        if key in rebound or key not in old or old[key].digest != now[key].digest:
            return True
        return [*map(edit.moved, old[key].lines)] != now[key].lines

    walked = set(now)
    differing = [*filter(differs, now), *(key for key in old.keys() - walked if key[0])]
    # What was read of an object that differs is read again by its users, which are in scope.
    for read, is_gone in zip(reads, are_in(differing, (number for number, _ in reads))):
        if not is_gone and capture.has(read[0]):
            require(capture.read_again([read]), "a value can no longer be read")
    differing += filter(differs, now.keys() - walked)
    return Change(request, capture, record, Scope(record, edit, now, differing), differing)


class KeptValues:
    """What one run of a top level made, kept for as long as no edit can change it.

    `record` and `reads` are of a build from that run, whose capture is `walked` if it is at hand.
    """

    def __init__(
        self, request: Request, record: Record, reads: Sequence[Read], walked: Capture | None = None
    ) -> None:
        self._request, self.record, self._walked = request, record, walked
        self.reads = reads
        self._called = request.sources.called if request.sources.modules else set()
        # Once a later run has made other data, the contents that are known to be the same in both.
        self._contents_read: set[int] | None = None

    @cached_property
    def capture(self) -> Capture | None:
        """It is `None` if the game's own Python runs later, when its functions must be current."""
        sources = self._request.sources
        if self._called is None or any(entry.kind == "interpreted" for entry in sources.declared):
            return None
        capture, known = self._walked or capture_of(sources), self.record.segments
        is_same = capture.read_again(self.reads) and not capture.runs_code
        is_same &= all(
            k in known and known[k].digest == s.digest for k, s in capture.segments.items()
        )
        return capture if is_same else None

    def change(self, may_redefine: bool = False) -> Change:
        """Read the game's files again. Raise `CannotRevise` if the top level must run again.

        If it `may_redefine` some names, these values serve no more unless they `follow` the change.
        """
        capture, edit = self._edit()
        record, request = self.record, self._request
        assert self._called is not None
        if edit.is_structural and may_redefine and request.sources.modules:
            return self._redefined(edit, capture, self._called)
        require(not edit.is_structural, "more than functions' bodies was edited")
        require(not edit.touches(self._called), "the top level may make other values")
        return Change(request, capture, record, Scope(record, edit, capture.segments))

    def change_of_values(self, rerun: Request) -> tuple[Change, Capture]:
        """Compare a new run of the top level, and give its capture too, or raise `CannotRevise`.

        These values can stand in for its own, if they differ only in the contents of data, or once
        they have taken its other values. They then serve no more unless they `follow` the change.
        """
        capture, edit = self._edit()
        require(rerun.sources.called is not None, "no top level is known to have run")
        new = after_top_level(rerun, capture_of(rerun.sources), self.record, capture.reads)
        require(not new.capture.runs_code and new.scope.edit.texts == edit.texts, "it is outdated")
        self._contents_read = capture.contents_read
        if new.is_structural:
            return self._grafted(new, capture), new.capture
        scope = Scope(self.record, edit, capture.segments)
        return Change(self._request, capture, self.record, scope), new.capture

    def _edit(self) -> tuple[Capture, Edit]:
        capture, record, request = self.capture, self.record, self._request
        if capture is None:
            raise CannotRevise("the top level must run again")
        try:
            texts = {
                path: reread(path) for path in request.sources.files if request.sources.modules
            }
        except (OSError, SyntaxError, ValueError, CompileError) as error:
            raise CannotRevise(str(error)) from None
        others = {path: record.texts[path] for path in capture.texts.keys() & record.texts.keys()}
        return capture, Edit(record, others | texts | request.tide_texts())

    def _redefined(self, edit: Edit, capture: Capture, called: set[Line]) -> Change:
        from tidemill.runtime.build.redefining import plan_redefinitions, redefine

        plan = plan_redefinitions(self._request.sources, capture, edit, called)
        self._give_up(edit, capture)
        request = self._request._replace(sources=redefine(self._request.sources, plan))
        change = self._after_rebinding(request, capture, set(plan.bindings))
        others = {name for path, name in change.differing or () if path and " " not in name}
        require(others <= plan.names, "other values are walked in another way")
        return change

    def _grafted(self, new: Change, capture: Capture) -> Change:
        from tidemill.runtime.build.grafting import graft, require_graftable

        old, later, edit = self._request.sources, new.request.sources, new.scope.edit
        edited = {key for key in (*(new.differing or ()), *edit.redefined) if key[0]}
        edited = reachable(edited, new.capture.segments.dependants())
        require_graftable(old, later, edited)
        data = set(filter(new.capture.is_data, edited))  # It is packed from the new run.
        require(data.isdisjoint(new.differing or ()), "some data has another shape")
        self._give_up(edit, capture)
        graft(old, capture, later, new.capture, edited - data)
        change = self._after_rebinding(self._request, capture, edited - data)
        is_same = change.capture.segments.summaries() == new.capture.segments.summaries()
        require(is_same, "some values cannot be copied")
        return change

    def _give_up(self, edit: Edit, capture: Capture) -> None:
        """Get ready to change the live modules, after which their capture is outdated."""
        from tidemill.compiler.incremental.source.edited_file import current_lines
        from tidemill.runtime.build.redefining import move_functions

        lines = current_lines(capture, self.record)
        move_functions(capture, {live: edit.moved(at) for live, at in lines.items()})
        self.capture = None

    def _after_rebinding(self, request: Request, before: Capture, keys: set[Key]) -> Change:
        walked = capture_of(request.sources, earlier=before)
        return after_top_level(request, walked, self.record, before.reads, keys)

    def unchanged(self, pieces: Iterable[str]) -> Change:
        """Return a change that edits nothing, and has some pieces in its scope."""
        assert self.capture
        scope = Scope(self.record, Edit(self.record, self.record.texts), self.capture.segments)
        scope.widen(TooNarrow(pieces=pieces))
        return Change(self._request, self.capture, self.record, scope)

    def follow(self, change: Change, record: Record, rerun: Request | None = None) -> None:
        """Take what a change has led to as the last build."""
        known = self._contents_read
        require(known is None or change.capture.contents_read <= known, "it read outdated data")
        require(not change.capture.runs_code, "the compiler ran code that may have been edited")
        moved = {*map(change.scope.edit.moved, self._called or ())}
        self._called = rerun.sources.called if rerun else moved
        self._request, self.record, self.capture = change.request, record, change.capture
