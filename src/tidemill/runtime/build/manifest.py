"""A compiled game in the cache, and the checks that say it is still the game that was asked for."""

import marshal
import os
import re
from dataclasses import dataclass, field
from functools import cache as remembered
from typing import Any, NamedTuple

from tidemill._home import ENGINE
from tidemill.compiler.backend.llvm.target import Target
from tidemill.compiler.backend.objects import Built, History
from tidemill.compiler.frontend.python.capture import Capture, Read
from tidemill.runtime.build import cache
from tidemill.runtime.build.sources import Sources, prefab_files

ENTRY = "describe_game"
VERSION = 2


class Request(NamedTuple):
    sources: Sources
    defines: tuple[str, ...]
    scene: str | None

    def prefabs(self) -> list[str]:
        """List the game's prefab files. A Python game that can name none is spared the search."""
        sources = self.sources
        has_start = self.scene or any("start_scene" in each.options for each in sources.declared)
        if sources.modules and (has_start or sources.names_prefabs):
            return prefab_files(sources.folder)
        return sources.prefabs


@dataclass
class Manifest:
    history: History
    entry: str = field(compare=False)  # The function that returns the `GameInfo`.
    settings: dict[str, Any]
    warnings: list[str]
    simulation_id: int
    constants: list[tuple[str, str]]  # The module-level values that were read, by module and name.
    reads: list[Read]  # What the compiler asked of its capture, beyond what the key covers.
    captured: str  # The capture's digest once those reads are repeated.
    shaders: list[tuple[Any, ...]]  # The fields of each `Shader`.
    outline: list[tuple[int, str]]  # The depth and name of each entity of a starting prefab.

    @property
    def built(self) -> Built:
        """The one object of a game that was not patched."""
        [built] = self.history.objects.values()
        return built

    def to_bytes(self) -> bytes:
        return marshal.dumps(vars(self) | {"history": self.history.to_bytes()})

    @staticmethod
    def from_bytes(data: bytes) -> "Manifest":
        fields = marshal.loads(data)
        return Manifest(**fields | {"history": History.from_bytes(fields["history"])})


@remembered
def engine_digest() -> str:
    """Name the engine by its text, whatever line ends it was checked out with."""
    texts = []
    for folder, _, names in os.walk(ENGINE):
        for name in (name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb") as file:
                texts.append(file.read().replace(b"\r\n", b"\n"))
    return cache.digest(*sorted(texts))


def _capture(sources: Sources) -> Capture:
    capture = Capture(sources.modules)
    capture.add([(entry.kind, entry.target, entry.options) for entry in sources.declared])
    return capture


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


def manifest_for(request: Request, target: Target, patched: bool = False) -> Manifest:
    """Fetch a game from the cache, or compile and store it.

    One that is `patched` reuses what it can of its last build. That may leave old code in it, so
    it is not for shipping.
    """
    sources = request.sources
    terms = VERSION, cache.compiler_digest(target), engine_digest(), patched, *request[1:]
    capture, files = _capture(sources), _files_digest(request)
    key = cache.digest(*terms, capture.digest(), files)
    if files and (data := cache.fetch(key)):
        found = Manifest.from_bytes(data)
        if capture.repeats(found.reads, found.captured):
            return found
    from tidemill.runtime.build.compiling import compile_game

    history_key, before = cache.digest(*terms, sources.folder, sources.files[:1]), None
    if patched:
        data = cache.fetch(history_key)
        before = History.from_bytes(data) if data else History()
    made = compile_game(request, target, before, capture)
    # The compiler reads Tide's files for itself, and they may have been edited meanwhile.
    if files and capture.is_complete and files == _files_digest(request):
        cache.store(key, made.to_bytes())
    if patched:
        cache.store(history_key, made.history.to_bytes())
    return made
