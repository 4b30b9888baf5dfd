"""Building a game again after each save, on a thread of its own, while the old build plays."""

import ctypes
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.engine.assets import ASSETS
from tidemill.runtime.build.manifest import Manifest, Request, keep_as_latest, manifest_for
from tidemill.runtime.build.sources import Sources, find_sources, read_text
from tidemill.runtime.frames.reload_state import engines_state
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.library import draft_library
from tidemill.tools.reloading.heap import Heap
from tidemill.tools.reloading.optimising import Optimiser
from tidemill.tools.reloading.watching import Watch

if TYPE_CHECKING:
    from tidemill.tools.reloading.body_edits import BodyEdits

START_DELAY = 0.2  # Seconds, so that the first frames do not wait for imports.
ENDLESS = 3.0  # Seconds, after which a new save stops a top level that is still running.
SWITCH_INTERVAL = 0.0003  # While it builds: how long each of a frame's calls waits for the GIL.
CLOSING_WAIT = 10.0
DRIVER, RELOAD_STATE, SESSIONS = (
    f"tidemill.engine.{name}" for name in ("net.driver", "reload.reload_state", "reload.sessions")
)


class Build(NamedTuple):
    game: Game
    texts: dict[str, str]  # Of its source files.
    assets: int  # Their version.

    @classmethod
    def of(cls, game: Game) -> "Build":
        return cls(game, {path: read_text(path) for path in game.files}, ASSETS.version)

    def is_like(self, other: "Build") -> bool:
        """Say whether playing one in place of the other would change nothing."""
        return self[1:] == other[1:] and self.game.manifest == other.game.manifest


class _Superseded(BaseException):
    pass


class Builder:
    """Gives a `Build`, or the text of its errors, for each save."""

    def __init__(self, path: str, first: Build, since: int) -> None:
        self._path, self._newest = path, first
        self._watch = Watch(path, first.game.folder)
        self._watch.follow(first.texts, since)
        self._results: SimpleQueue[Build | str] = SimpleQueue()
        self._edits: BodyEdits | None = None
        self._optimiser = Optimiser()
        self._heap = Heap()
        self._is_revised = False  # The last build came from `_edits`.
        self._has_new_data = False  # Files have changed that only the top level reads.
        self._building_since: float | None = None
        self._importing_since: float | None = None
        self._stop, self._is_playing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._serve, name="tidemill reload", daemon=True)
        self._thread.start()

    def take(self) -> Build | str | None:
        """Return the next result, if there is one. It never waits."""
        self._is_playing.set()
        since = self._importing_since
        if since and time.monotonic() - since > ENDLESS and self._watch.has_changed():
            self._stop_importing()
        try:
            return self._results.get_nowait()
        except Empty:
            return None

    @property
    def seconds_building(self) -> float:
        """How long the build in hand has taken so far, or 0."""
        since = self._building_since
        return time.monotonic() - since if since else 0.0

    def close(self) -> None:
        self._stop.set()
        self._is_playing.set()
        self._stop_importing()
        self._optimiser.close()
        self._thread.join(CLOSING_WAIT)

    def _stop_importing(self) -> None:
        if self._importing_since:
            self._importing_since = None
            ident = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(_Superseded))

    def _serve(self) -> None:
        self._is_playing.wait()
        if self._stop.wait(START_DELAY):
            return
        self._optimiser.follow(self._newest.game)
        with self._beside_the_game():
            self._edits = _edits_of(self._newest.game.request, self._newest.game.manifest)
            self._link_for_swap()
            self._edits.rehearse()
        self._prepare()
        for _ in self._watch.saves(self._stop):
            self._building_since = time.monotonic()
            with self._beside_the_game():
                is_built = self._attempt(self._build)
            self._building_since = None
            if not self._stop.wait(START_DELAY / 2):
                self._tidy(is_built)

    @contextmanager
    def _beside_the_game(self) -> Iterator[None]:
        """Let the frame loop have the GIL whenever it asks."""
        before = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_INTERVAL)
        try:
            with self._heap.building():
                yield
        finally:
            sys.setswitchinterval(before)

    def _tidy(self, is_built: bool) -> None:
        """Do what can wait until the new build is playing."""
        self._optimiser.follow(game := self._newest.game)
        if is_built:
            with self._beside_the_game():
                self._attempt(self._confirm)
        if self._newest.game is not game:
            self._optimiser.follow(self._newest.game)
        if self._is_revised and self._edits:
            keep_as_latest(self._newest.game.request, host(), self._edits.confirmed)
        self._heap.collect_if_due()
        self._prepare()

    def _prepare(self) -> None:
        """Get ahead of the next save, until there is one."""
        if (edits := self._edits) is None:
            return
        with self._beside_the_game():
            for _ in edits.preparing():
                if self._stop.is_set() or self._watch.has_news():
                    return
            for built in edits.drafts:
                draft_library(built, self._newest.game.library)

    def _attempt(self, make: Callable[[], Build | None]) -> bool:
        """Give the build that is made, if any, or else its errors. Say whether all went well."""
        since, blamed = time.time_ns(), []
        try:
            build = make()
        except _Superseded:
            return False
        except CompileError as error:
            report, blamed = str(error), [each.span.source.path for each in error.diagnostics]
        except BaseException:  # Whatever went wrong, the game plays on.
            report = traceback.format_exc().rstrip()
        else:
            if build:
                self._accept(build, since)
            return True
        self._watch.follow(filter(None, blamed), since, is_broken=True)
        self._give(report)
        return False

    def _accept(self, build: Build, since: int) -> None:
        if build.is_like(self._newest):
            self._watch.note_false_alarm()
        self._newest = build
        self._watch.follow(build.texts, since)
        self._give(build)

    def _give(self, result: Build | str) -> None:
        self._building_since = None
        if not self._watch.has_changed():  # Or it may be of a file that was still being written.
            self._results.put(result)

    def _build(self) -> Build:
        self._has_new_data |= not self._watch.saved_only_sources
        edits = self._edits
        if edits and not self._has_new_data:
            with suppress(CannotRevise):
                return self._linked(edits.revise(), edits.request, edits)
        request = self._rerun()
        with suppress(CannotRevise):
            if edits:
                return self._linked(edits.revise_values(request), request, edits)
        return self._build_from(request)

    def _confirm(self) -> Build | None:
        """A revision may have assumed that inferred types stay. If they do not, another follows."""
        assert self._edits
        try:
            manifest = self._edits.confirm(self._yield_to_saves)
        except CannotRevise:
            return self._build_from(self._rerun())
        return self._linked(manifest, self._newest.game.request, self._edits) if manifest else None

    def _yield_to_saves(self) -> None:
        if self._stop.is_set() or self._watch.has_changed():
            raise _Superseded

    def _rerun(self) -> Request:
        old = self._newest.game
        self._heap.note_dropped(sum(memoryview(p).nbytes for p in old.manifest.image.pieces))
        return old.request._replace(sources=self._import())

    def _build_from(self, request: Request) -> Build:
        latest = self._edits.confirmed if self._edits else None
        manifest = manifest_for(request, host(), patched=True, draft=True, latest=latest)
        return self._linked(manifest, request, _edits_of(request, manifest))

    def _linked(self, manifest: Manifest, request: Request, edits: "BodyEdits") -> Build:
        old, self._is_revised = self._newest.game, edits is self._edits
        self._link_for_swap()
        new = Build.of(Game(request, manifest=manifest, replaces=old))
        if old.digests:  # It has a session, which would otherwise walk them between two frames.
            from tidemill.runtime.match.session import named_constants

            named_constants(request, manifest, new.game.digests)
        self._edits, self._has_new_data = edits, False
        return new

    def _link_for_swap(self) -> None:
        game = self._newest.game
        linked = [*game.library.asked, *game.library.units]
        engines_state()
        game.link(RELOAD_STATE, *[SESSIONS] * (DRIVER in linked))

    def _import(self) -> Sources:
        self._importing_since = time.monotonic()
        try:
            return find_sources(self._path, most_calls=math.inf)
        finally:
            self._importing_since = None


def _edits_of(request: Request, manifest: Manifest) -> "BodyEdits":
    """It imports much of the compiler, which the first frame does not wait for."""
    from tidemill.tools.reloading.body_edits import BodyEdits

    return BodyEdits(request, manifest)
