"""Following an edit of functions' bodies without running the game's top level again."""

from functools import cached_property

from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.incremental.edits import Edit
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.runtime.build.manifest import Manifest, Request, capture_of
from tidemill.runtime.build.revisions import after_edit, record_in
from tidemill.runtime.build.sources import reread

REHEARSED = 8  # Routines.


class BodyEdits:
    """The values that one run of a top level made, kept for as long as no edit can change them."""

    def __init__(self, request: Request, manifest: Manifest) -> None:
        self._request, self._manifest = request, manifest
        self._called = request.sources.called

    @cached_property
    def _capture(self) -> Capture | None:
        """It is `None` if the game's own Python runs later, when its functions must be current."""
        sources, manifest = self._request.sources, self._manifest
        is_interpreted = any(entry.kind == "interpreted" for entry in sources.declared)
        if self._called is None or is_interpreted or not manifest.record:
            return None
        capture = capture_of(sources)
        is_same = capture.read_again(manifest.reads) and not capture.runs_code
        is_same &= capture.values_digests() == record_in(manifest).values
        return capture if is_same else None

    def prepare(self) -> bool:
        """Walk the values ahead of an edit, and say whether one can be followed."""
        return self._capture is not None

    def rehearse(self) -> None:
        """Do now what would make the first save slower than the next."""
        from tidemill.runtime.build import compiling

        if self._capture:
            record = record_in(self._manifest)
            indices = [*record.routines][:: len(record.routines) // REHEARSED + 1]
            compiling.rehearse(self._request, host(), record, indices, self._capture)

    def revise(self) -> Manifest:
        """Read the game's files again, and compile what has changed, or raise `CannotRevise`."""
        capture, called = self._capture, self._called
        if capture is None or called is None:
            raise CannotRevise("the top level must run again")
        record = record_in(self._manifest)
        try:
            texts = record.texts | {path: reread(path) for path in self._request.sources.files}
        except (OSError, SyntaxError, ValueError, CompileError) as error:
            raise CannotRevise(str(error)) from None
        edit = Edit(record, texts)
        if texts == record.texts or edit.touches(called):
            raise CannotRevise("the top level may make other values")
        made = after_edit(self._manifest, record, edit, self._request, host(), capture, True)
        if capture.runs_code:
            raise CannotRevise("the compiler called a function that may have been edited")
        self._manifest, self._called = made, {*map(edit.moved, called)}
        return made
