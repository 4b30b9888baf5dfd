"""Playing back a recorded match."""

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tidemill.engine.replay import player
from tidemill.runtime.match.game import Game
from tidemill.runtime.match.inspection import Inspection
from tidemill.runtime.match.replay_file import Recording, Source, read_recording
from tidemill.runtime.native.library import Failure
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.threads import GameThread
from tidemill.runtime.native.workers import Workers, usable_cores
from tidemill.runtime.problems import Problem, say

TO_THE_END = 1 << 62


class ReplayPlayer:
    """A recording on a thread, whose match it makes. As a service, it watches the hashes."""

    def __init__(self, thread: GameThread, recorded: Recording) -> None:
        self._thread, self._recorded = thread, recorded
        records, origin = recorded.records, (recorded.version, recorded.is_foreign)
        self.address = thread.call(
            player.open_playback, records, len(records), recorded.player, *origin
        )
        thread.call(player.declare_floats, self.address, recorded.floats, len(recorded.floats))
        self._has_told = False
        self._state = mirror(player.ReplayPlayer).from_address(self.address)
        if not recorded.is_whole:
            say(f"{recorded.name} is cut short; playing what it has")

    @property
    def is_over(self) -> bool:
        return bool(self._state.is_over)

    @property
    def diverged_at(self) -> int | None:
        return int(self._state.diverged) if self._state.diverged >= 0 else None

    def before_frame(self, frame: int) -> None:
        pass

    def after_frame(self, frame: int) -> None:
        self._tell_of_changes()

    def _tell_of_changes(self) -> None:
        if (lost := self._state.losses.lines).count:
            for line in ctypes.string_at(lost.items, lost.count).decode().splitlines():
                say(f"{self._recorded.name}: {line}")
            lost.count = 0
        if self.diverged_at is not None and not self._has_told:
            self._has_told = True
            say(
                f"another version of Tidemill recorded {self._recorded.name}, and its hashes stop "
                f"matching at tick {self.diverged_at}; the match may differ from the recorded one "
                f"after tick {self._state.matched}"
            )

    def start(self, launches: bool) -> None:
        """Make the match. If it `launches`, the thread's frames then play it."""
        with self.explaining():
            start = player.watch_playback if launches else player.begin_playback
            self._thread.call(start, self.address)
        if not self._thread.runner.match:
            raise Problem(f"cannot play {self._recorded.name}: it has no match in it")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the failures that are the file's fault into problems, and tell of any changes."""
        try:
            yield
        except Failure as failure:
            reason = {
                "Malformed": f"it is damaged: {failure.message}",
                "Diverged": f"{failure.message} the match has another hash than was recorded",
            }.get(failure.kind)
            if reason is None:
                raise
            raise Problem(f"cannot play {self._recorded.name}: {reason}") from None
        finally:
            self._tell_of_changes()

    def close(self) -> None:
        """Free the player and its match."""
        self._thread.call(player.close_playback, self.address)


class Replay(Inspection):
    """A recorded match, which is read like a `Match`. Make one with `Game.replay`."""

    game: Game

    def __init__(self, game: Game, source: Source, threads: int | None) -> None:
        recorded = read_recording(game, source)
        game.check_constants()
        thread, closing = game.thread(), ExitStack()
        weakref.finalize(self, closing.close).atexit = False
        closing.callback(thread.close)
        closing.callback(Workers(game.library, thread, threads or usable_cores()).close)
        self._runner: Any = thread.runner
        self._player = ReplayPlayer(thread, recorded)
        closing.callback(self._player.close)
        self._player.start(launches=False)
        self._stopped: BaseException | None = None
        super().__init__(game, thread, self._runner.match)

    @property
    def is_over(self) -> bool:
        """Whether every recorded tick has been played."""
        return self._player.is_over

    @property
    def diverged_at(self) -> int | None:
        """The first tick so far whose hash is not what another version of Tidemill recorded."""
        return self._player.diverged_at

    def step(self, ticks: int | None = 1) -> None:
        """Play some ticks, or with `None` all that are left, checking the recorded hashes."""
        if self._stopped:
            raise self._stopped
        count = TO_THE_END if ticks is None else min(max(ticks, 0), TO_THE_END)
        try:
            with self._player.explaining():
                self.thread.call(player.advance_playback, self._player.address, count)
        except BaseException as problem:
            self._stopped = problem
            raise
        finally:
            super().__init__(self.game, self.thread, self._runner.match)
