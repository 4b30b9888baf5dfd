"""A compiled game in the cache, and the checks that say it is still the game that was asked for."""

import marshal
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from tidemill.compiler.backend.image.forms import Plan, Unpackable
from tidemill.compiler.backend.image.packer import Image, pack
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import Built, History, Listing, Revision
from tidemill.compiler.frontend.python.capture import Capture, Read
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.runtime.build import cache, drafts
from tidemill.runtime.build.request import Request as Request, capture_of as capture_of

ENTRY = "describe_game"
VERSION = 3
UNPACKABLE = b"unpackable"  # In place of a manifest, so that the next start needs no checker.


@dataclass
class Manifest:
    history: History
    entry: str = field(compare=False)  # The function that returns the `GameInfo`.
    settings: dict[str, Any]
    warnings: list[str]
    code_id: int  # The simulation ID, but for the data image.
    constants: list[tuple[str, str]]  # The module-level values that were read, by module and name.
    reads: list[Read]  # What the compiler asked of its capture, beyond what the key covers.
    captured: str  # The capture's digest once those reads are repeated.
    shaders: list[tuple[Any, ...]]  # The fields of each `Shader`.
    outline: list[tuple[int, str]]  # The depth and name of each entity of a starting prefab.
    image: Image  # The cache keeps only its plan, which serves any data of the same shape.
    revisions: list[Revision] = field(default_factory=list)  # The newest is last.
    routines: dict[str, Listing] = field(default_factory=dict)  # As the entry adds them.
    order: list[str] | None = None  # Of all that are left, once it is revised.
    record: bytes = field(default=b"", compare=False)  # A `Record`, if the game can be revised.

    @property
    def simulation_id(self) -> int:
        return self.code_id ^ int.from_bytes(self.image.shared_digest)

    @property
    def built(self) -> Built:
        """The one object of a game that was not patched."""
        [built] = self.history.objects.values()
        return built

    def with_objects(self, change: Callable[[Sequence[Built]], list[Built]]) -> "Manifest":
        """Return a manifest whose objects have all been replaced, in one go."""
        numbered = self.history.objects
        objects = change([*numbered.values(), *(each.built for each in self.revisions)])
        revisions = zip(objects[len(numbered) :], self.revisions)
        return replace(
            self,
            history=replace(self.history, objects=dict(zip(numbered, objects))),
            revisions=[each._replace(built=built) for built, each in revisions],
        )

    def to_bytes(self) -> bytes:
        revisions = [(built.to_bytes(), *rest) for built, *rest in self.revisions]
        parts = {"history": self.history.to_bytes(), "revisions": revisions}
        image = self.image.plan.to_bytes(), self.image.shared_digest
        return marshal.dumps(vars(self) | parts | {"image": image})

    @staticmethod
    def from_bytes(data: bytes) -> "Manifest":
        fields = marshal.loads(data)
        fields["history"] = History.from_bytes(fields["history"])
        fields["revisions"] = [Revision(Built.from_bytes(b), *r) for b, *r in fields["revisions"]]
        plan, shared_digest = fields["image"]
        fields["image"] = Image(Plan.from_bytes(plan), shared_digest=shared_digest)
        return Manifest(**fields)


def spelt(warnings: Iterable[Diagnostic]) -> list[str]:
    """Write out some warnings, in the order of their places."""
    in_order = sorted(warnings, key=lambda each: (each.span.source.path, *each.span[1:3]))
    return [*map(str, in_order)]


def _files_digest(request: Request) -> str | None:
    """Digest the Tide files and prefabs, or give `None` for a game that cannot be cached.

    A notebook has no file, and Tide's assets are read as it compiles.
    """
    sources, contents = request.sources, list[str | bytes]()
    if not all(os.path.isfile(vars(each).get("__file__") or "") for each in sources.modules):
        return None
    for path in (*(() if sources.modules else sources.files), *request.prefabs()):
        try:
            with open(path, "rb") as file:
                text = file.read()
        except OSError:
            return None
        if re.search(rb"\basset\b", text):
            return None
        contents += (path, text)
    return cache.digest(*contents)


def manifest_for(
    request: Request,
    target: Target,
    patched: bool = False,
    draft: bool = False,
    latest: Manifest | None = None,
) -> Manifest:
    """Fetch a game from the cache, or compile and store it.

    One that is `patched` reuses what it can of its last build. That may leave old code in it, so
    it is not for shipping. If it is also a `draft`, its new objects are not optimised. A live
    run gives its `latest` build, since the cache has no code for the drafts that it has shared.
    """
    fetch = partial(_manifest_for, request, target, patched, draft, latest)
    try:
        return fetch(capture_of(request.sources))
    except Unpackable:  # As code, the data either compiles or gets an error that says why not.
        return fetch(capture_of(request.sources, False))


def _manifest_for(
    request: Request,
    target: Target,
    patched: bool,
    draft: bool,
    latest: Manifest | None,
    capture: Capture,
) -> Manifest:
    finish = drafts.cached_finals if draft else drafts.finals
    files = _files_digest(request)
    key = cache.digest(*_terms(request, target, patched), capture.digest(), files)
    if files and (data := cache.fetch(key)):
        if data == UNPACKABLE:
            raise Unpackable
        found = Manifest.from_bytes(data)
        if capture.repeats(found.reads, found.captured):
            return _with_data(found, capture).with_objects(lambda objects: finish(objects, target))
    try:
        if patched:
            made = _build(request, target, capture, draft, latest or _latest(request, target))
        else:
            made = _whole(request, target, capture)
    except Unpackable:
        cache.store(key, UNPACKABLE)
        raise
    made = _with_data(made, capture).with_objects(lambda objects: finish(objects, target))
    # The compiler reads Tide's files for itself, and they may have been edited meanwhile.
    if files and capture.is_complete and files == _files_digest(request):
        cache.store(key, made.to_bytes())
    if patched:
        keep_as_latest(request, target, made)
    return made


def _with_data(manifest: Manifest, capture: Capture) -> Manifest:
    """Pack the game's data, if all that a manifest has is the plan for it."""
    if manifest.image.roots or not manifest.image.plan.roots:
        return manifest
    return replace(manifest, image=pack(manifest.image.plan, capture.value_of))


def keep_as_latest(request: Request, target: Target, manifest: Manifest) -> None:
    """Store the build that the game's next one starts from."""
    cache.store(_latest_key(request, target), manifest.to_bytes())


def _terms(request: Request, target: Target, patched: bool) -> tuple[object, ...]:
    return VERSION, cache.compiler_digest(target), cache.engine_digest(), patched, *request[1:]


def _latest_key(request: Request, target: Target) -> str:
    sources = request.sources
    return cache.digest(*_terms(request, target, True), sources.folder, sources.files[:1])


def _latest(request: Request, target: Target) -> Manifest | None:
    data = cache.fetch(_latest_key(request, target))
    return Manifest.from_bytes(data) if data else None


def _build(
    request: Request, target: Target, capture: Capture, draft: bool, before: Manifest | None
) -> Manifest:
    """Revise the latest build if that is enough, or else check the whole game and patch it."""
    if before and before.record:
        from tidemill.compiler.incremental.record import CannotRevise
        from tidemill.runtime.build.revisions import revised

        with suppress(CannotRevise):
            return revised(before, request, target, capture, draft)
    return _whole(request, target, capture, before.history if before else History(), draft)


def _whole(
    request: Request,
    target: Target,
    capture: Capture,
    before: History | None = None,
    draft: bool = False,
) -> Manifest:
    from tidemill.runtime.build.compiling import compile_game

    return compile_game(request, target, before, capture, draft)
