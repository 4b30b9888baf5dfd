"""Playing a game that follows its files: swapping builds in, and waiting out failures."""

import sys
import time
import traceback
from collections.abc import Callable
from typing import NamedTuple

from tidemill.compiler.syntax.diagnostics import printable, shown_path
from tidemill.runtime.frames.reload_state import CannotRestore, ReloadState
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.engine_module import EngineModule
from tidemill.runtime.native.library import Failure
from tidemill.runtime.problems import say
from tidemill.runtime.services.events import focus_lost
from tidemill.tools.progress import PATIENCE
from tidemill.tools.reloading.builds import Build
from tidemill.tools.reloading.rebuilding import Builder
from tidemill.tools.reloading.restarting import RestartKeys
from tidemill.tools.running.game_host import GameHost

MOST_BANNER_LINES = 12
NEWS_SECONDS = 2.0
checkpoints, panels = EngineModule("reload.checkpoints"), EngineModule("frame.panels")


class RecoveryPoint(NamedTuple):
    """The game as it was before a save that may have been only half written."""

    kept: ReloadState
    build: Build
    lost: set[str]


class LiveReloader:
    """Swaps each new build into a `GameHost`. As a service, it shows errors over the picture."""

    def __init__(self, host: GameHost, game: Game, path: str, since: int, kind: str) -> None:
        self._host, self._kind = host, kind
        self._build = Build.of(game)
        self._builder = Builder(path, self._build, since)
        self._keys = RestartKeys(reads_console=kind != "terminal")
        self._next: Build | None = None
        self._restarts = False
        self._recovery: RecoveryPoint | None = None
        self._checkpoint = 0
        self._has_launched = False
        self._errors = self._failure = self._news = ""
        self._news_until = 0.0

    def play(self) -> int:
        """Play until the user or the game quits, and return the exit code."""
        try:
            self._guarded(self._launch)
            while self._next or self._restarts or self._wait():
                self._guarded(self._swap)
            return int(bool(self._failure))
        finally:
            self._builder.close()
            self._forget_recovery()

    def _wait(self) -> bool:
        """Play, or show the failure, and say whether that ended for a swap."""
        if not self._failure:
            self._guarded(lambda: self._host.run(until=self._is_due))
        if self._failure:
            self._host.show_failure(lambda: self._errors or self._failure, self._is_due)
        return bool(self._next or self._restarts)

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:
            report = str(error) if isinstance(error, Failure) else self._own_traceback(error)
            if not report or self._kind == "none":
                raise
            self._failure = f"{report}\n\nSave a fix to go on, or press Ctrl+R to restart."
            print(report, file=sys.stderr, flush=True)

    def _own_traceback(self, error: Exception) -> str:
        """Describe what an `@interpreted` function raised. Anything else gives no text."""
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename not in self._build.texts:
            trace = trace.tb_next
        lines = "".join(traceback.format_exception(type(error), error, trace)).splitlines()
        return "\n".join(map(printable, lines)) if trace else ""

    def _is_due(self) -> bool:
        self._restarts = self._keys.are_pressed(self._host.machine.events)
        if self._restarts:
            self._host.machine.events.clear()
        while (result := self._builder.take()) is not None:
            self._take(result)
        return bool(self._next or self._restarts)

    def _take(self, result: Build | str) -> None:
        if isinstance(result, Build) and not any(map(str.strip, result.texts.values())):
            result = f"{shown_path(result.game.files[0])}:1:1: error: the file is empty"
        if isinstance(result, str):
            self._errors, self._next = result, None
            print(result, file=sys.stderr)
            say("the last build plays on" if not self._failure else "still stopped")
        elif self._errors or self._failure or not result.is_like(self._build):
            self._errors, self._next = "", result
            for warning in result.game.warnings:
                print(warning, file=sys.stderr)

    def _launch(self) -> None:
        self._mount()
        self._host.launch()
        self._has_launched = True

    def _mount(self) -> None:
        self._has_launched = False
        machine = self._host.mount(self._build.game, [self])
        self._checkpoint = machine.thread.call(checkpoints.open_checkpoint)
        machine.closing.callback(
            machine.thread.call, checkpoints.close_checkpoint, self._checkpoint
        )

    def _swap(self) -> None:
        restarts, self._restarts = self._restarts, False
        seconds = None if self._failure else self._host.loop.held_back
        kept = None if restarts else self._keep()
        old, self._build, self._next = self._build, self._next or self._build, None
        if self._failure:
            self._failure = ""
            self._host.machine.events.insert(0, focus_lost())  # Releases went unseen.
        carried = self._choose(kept, old)
        try:
            self._resume(carried, "restarted" if restarts else "reloaded and restarted")
        finally:
            for each in {kept, carried} - {self._recovery and self._recovery.kept}:
                if each:
                    each.free(self._host.machine.thread)
        if seconds and not self._host.loop.is_over:  # Or the swap would cost a whole frame.
            self._host.loop.run_frame(seconds)

    def _keep(self) -> ReloadState | None:
        """Save the game's state as it was before any failure, or give `None` if it has none."""
        machine = self._host.machine
        if not self._has_launched:
            return None
        if not self._failure:
            machine.finish_frame()
        elif not machine.thread.call(checkpoints.recover, self._checkpoint):
            return None
        return ReloadState(machine, has_session=self._host.network is not None)

    def _choose(self, kept: ReloadState | None, old: Build) -> ReloadState | None:
        """Go back to before a half-written save, if this one makes the game whole again."""
        recovery, new = self._recovery, self._build
        if recovery and kept and recovery.lost <= _stored_types(new.game):
            self._recovery = None
            return recovery.kept
        if recovery and not (kept and _looks_cut_short(recovery.build, new)):
            self._forget_recovery()
        if kept and not self._recovery and _looks_cut_short(old, new):
            if lost := _stored_types(old.game) - _stored_types(new.game):
                self._recovery = RecoveryPoint(kept, old, lost)
        return kept

    def _forget_recovery(self) -> None:
        if self._recovery:
            self._recovery.kept.free(self._host.machine.thread)
            self._recovery = None

    def _resume(self, kept: ReloadState | None, otherwise: str) -> None:
        if kept:
            self._mount()
            try:
                losses = kept.restore(self._host.machine)
            except CannotRestore as reason:
                otherwise = f"{otherwise}: {reason}"
            else:
                self._host.launch(kept)
                kept.restore_targets(self._host.machine)
                self._has_launched = True
                for line in losses.values:
                    say(f"not kept: {line}")
                self._tell(f"reloaded: {losses}")
                return
        self._tell(otherwise)
        self._launch()

    def _tell(self, news: str) -> None:
        say(news)
        if self._kind == "terminal":  # Where what is printed is held back.
            self._news, self._news_until = news, time.monotonic() + NEWS_SECONDS

    def before_frame(self, frame: int) -> None:
        pass

    def after_frame(self, frame: int) -> None:
        news = self._news if time.monotonic() < self._news_until else ""
        if (seconds := self._builder.seconds_building) > PATIENCE:
            news = f"Compiling ({seconds:.0f} s)"
        if text := self._errors or news:
            shown = "\n".join(text.split("\n")[:MOST_BANNER_LINES]).encode("utf-8", "replace")
            self._host.machine.thread.call(panels.draw_banner, shown, bool(self._errors))


def _stored_types(game: Game) -> set[str]:
    stored = ("component", "singleton")
    return {entry.datatype.name for entry in game.classes.entries if entry.role in stored}


def _looks_cut_short(old: Build, new: Build) -> bool:
    """Say whether a file has got shorter and lost its last line."""
    for path, before in old.texts.items():
        after = new.texts.get(path, "")
        if len(after) < len(before) and before.strip()[-40:] not in after:
            return True
    return False
