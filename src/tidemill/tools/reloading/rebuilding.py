"""Building a game again after each save, on a thread of its own, while the old build plays."""

import ctypes
import math
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

from tidemill.compiler.syntax.diagnostics import CompileError
from tidemill.runtime.build.manifest import Request
from tidemill.runtime.build.sources import Sources, find_sources
from tidemill.tools.reloading.builds import Build, Builds
from tidemill.tools.reloading.heap import Heap
from tidemill.tools.reloading.optimising import Optimiser
from tidemill.tools.reloading.watching import Watch

START_DELAY = 0.2  # Seconds, so that the first frames do not wait for imports.
ENDLESS = 3.0  # Seconds, after which a new save stops a top level that is still running.
SWITCH_INTERVAL = 0.0003  # While it builds: how long each of a frame's calls waits for the GIL.
CLOSING_WAIT = 10.0
LOOK_INTERVAL = 0.01  # Seconds between looks for a save, while a build is being confirmed.


class _Superseded(BaseException):
    pass


class Builder:
    """Gives a `Build`, or the text of its errors, for each save."""

    def __init__(self, path: str, first: Build, since: int) -> None:
        self._path, self._builds = path, Builds(first, self._rerun)
        self._watch = Watch(path, first.game.folder)
        self._watch.follow(first.texts, since)
        self._results: SimpleQueue[Build | str] = SimpleQueue()
        self._optimiser = Optimiser()
        self._heap = Heap()
        self._next_look = 0.0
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
        self._optimiser.follow(self._builds.newest.game)
        with self._beside_the_game():
            self._builds.rehearse()
        self._prepare()
        for _ in self._watch.saves(self._stop):
            self._building_since = time.monotonic()
            with self._beside_the_game():
                is_built = self._attempt(self._follow_save)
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
        builds = self._builds
        self._optimiser.follow(game := builds.newest.game)
        if is_built:
            with self._beside_the_game():
                self._attempt(lambda: builds.confirm(self._yield_to_saves))
        if builds.newest.game is not game:
            self._optimiser.follow(builds.newest.game)
        builds.store()
        self._heap.collect_if_due()
        self._prepare()

    def _prepare(self) -> None:
        """Get ahead of the next save, until there is one."""
        with self._beside_the_game():
            for _ in self._builds.preparing():
                if self._is_wanted():
                    return

    def _is_wanted(self) -> bool:
        """Say whether there is something more urgent than work in the background."""
        return self._stop.is_set() or self._watch.has_news()

    def _yield_to_saves(self) -> None:
        if (now := time.monotonic()) >= self._next_look:
            if self._is_wanted():
                raise _Superseded
            self._next_look = now + LOOK_INTERVAL

    def _attempt(self, make: Callable[[], Build | None]) -> bool:
        """Give the build that is made, if any, or else its errors. Say whether all went well."""
        since, before, blamed = time.time_ns(), self._builds.newest, []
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
                self._accept(build, before, since)
            return True
        self._watch.follow(filter(None, blamed), since, is_broken=True)
        self._give(report)
        return False

    def _accept(self, build: Build, before: Build, since: int) -> None:
        if build.is_like(before):
            self._watch.note_false_alarm()
        self._watch.follow(build.texts, since)
        self._give(build)

    def _give(self, result: Build | str) -> None:
        self._building_since = None
        if not self._watch.has_changed():  # Or it may be of a file that was still being written.
            self._results.put(result)

    def _follow_save(self) -> Build:
        return self._builds.follow_save(self._watch.saved_only_sources)

    def _rerun(self) -> Request:
        old = self._builds.newest.game
        self._heap.note_dropped(sum(memoryview(p).nbytes for p in old.manifest.image.pieces))
        return old.request._replace(sources=self._import())

    def _import(self) -> Sources:
        self._importing_since = time.monotonic()
        try:
            return find_sources(self._path, most_calls=math.inf)
        finally:
            self._importing_since = None
