"""Following edits from what a live run has kept: its top level's values and its checked program."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tidemill.compiler.backend.image.forms import Unpackable
from tidemill.compiler.backend.image.packer import pack
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.backend.objects import Built
from tidemill.compiler.incremental.record import CannotRevise, HasMistakes, require
from tidemill.compiler.incremental.scope import TooNarrow
from tidemill.compiler.incremental.source.edits import parse_ahead
from tidemill.runtime.build.changes import Change, KeptValues, after_top_level
from tidemill.runtime.build.manifest import Manifest, Request, capture_of
from tidemill.runtime.build.revisions import after_change, record_in

if TYPE_CHECKING:
    from tidemill.compiler.incremental.keeping import KeptProgram

REHEARSED = 8  # Routines.


class KeptBuild:
    """A build, the values of the top level that it was made from, and its checked functions."""

    def __init__(self, request: Request, manifest: Manifest) -> None:
        self.request, self._manifest = request, manifest
        self.confirmed = manifest  # The last build that is known to be what a clean one would be.
        self._mistaken: dict[str, str] = {}  # The texts that were last found to have a mistake.
        self._refused: set[str] = set()  # The pieces that could not be kept.

    @cached_property
    def _values(self) -> KeptValues:
        return KeptValues(self.request, record_in(self._manifest), self._manifest.reads)

    @cached_property
    def _program(self) -> "KeptProgram":
        from tidemill.compiler.incremental.keeping import KeptProgram

        return KeptProgram()

    def preparing(self) -> Iterator[None]:
        """Do what would make the next save slower, a step at a time. It may be left at any step."""
        from tidemill.runtime.build import parts

        if not (self._manifest.record and self._values.capture):
            return
        kept = self._program
        while pieces := kept.next_pieces(self._values.record, self._refused):
            yield
            with suppress(CannotRevise):
                parts.check_ahead(self._values.unchanged(pieces), self._manifest, host(), kept)
            self._refused |= pieces - kept.pieces
        with suppress(CannotRevise):
            yield from parse_ahead(self._values.record)

    @property
    def drafts(self) -> list[Built]:
        """The objects that the next revision may take code from."""
        return self._program.drafts.objects()

    def rehearse(self) -> None:
        """Read the engine's syntax now, if `preparing` will not."""
        from tidemill.runtime.build import parts

        with suppress(CannotRevise):
            request, record = self.request, record_in(self._manifest)
            if self._values.capture:
                return
            capture = capture_of(request.sources)
            change = after_top_level(request, capture, record, self._manifest.reads)
            keys = [*record.routines][:: len(record.routines) // REHEARSED + 1]
            change.scope.widen(TooNarrow(pieces=[k for k in keys if not record.pieces[k].ties]))
            parts.rehearse(change, host())

    def revise(self) -> Manifest:
        """Read the game's files again, and compile what has changed, or raise `CannotRevise`.

        A mistake in what was edited raises `CompileError`, unless the same texts are saved again.
        """
        change = self._values.change(may_redefine=True)
        texts, mistaken, self._mistaken = change.scope.edit.texts, self._mistaken, {}
        require(texts not in (change.before.texts, mistaken), "nothing has been edited")
        try:
            return self._follow(change, self._manifest)
        except HasMistakes as found:
            self._mistaken = texts
            raise found.error from None

    def revise_values(self, rerun: Request) -> Manifest:
        """Follow a new run of the top level with only other values, or raise `CannotRevise`."""
        change, capture = self._values.change_of_values(rerun)
        try:
            image = pack(self._manifest.image.plan, capture.value_of)
        except Unpackable as error:
            raise CannotRevise(str(error)) from None
        return self._follow(change, replace(self._manifest, image=image), rerun)

    def confirm(self, poll: Callable[[], None] = lambda: None) -> Manifest | None:
        """Check what the last edits have assumed, and return another build if that was wrong.

        It may raise `CannotRevise`, or whatever `poll` raises to put it off.
        """
        from tidemill.runtime.build import parts

        kept = self._program
        if not kept.unconfirmed:
            return None
        change = self._values.unchanged(kept.unconfirmed)
        correction = None
        if not parts.is_as_recorded(change, host(), poll):
            kept.clear()
            correction = self._follow(change, self._manifest)
        kept.unconfirmed, self.confirmed = set(), self._manifest
        return correction

    def _follow(self, change: Change, before: Manifest, rerun: Request | None = None) -> Manifest:
        kept, followed = self._program, (change.scope, change.record(), change.capture)
        with kept.following(*followed):
            made, record = after_change(before, change, host(), True, kept)
            self._values.follow(change, record, rerun)
        self.request, self._manifest = change.request, made
        self.confirmed = self.confirmed if kept.unconfirmed else made
        return made
