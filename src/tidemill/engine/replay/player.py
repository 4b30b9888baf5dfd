"""Playing back what `recorder` wrote, from bytes that are not trusted."""

from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.numbers import float32, uint64
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, code_of, free
from tidemill.engine.frame.frame_state import frame_state
from tidemill.engine.migration.losses import Report
from tidemill.engine.replay.recorder import Record
from tidemill.engine.replay.turn_conversion import Converter
from tidemill.engine.replay.turns import TurnCoder
from tidemill.engine.serialisation.wire import Reader, malformed
from tidemill.engine.world.host.lifecycle import free_world, new_match
from tidemill.engine.world.host.stepping import MOST_UNHEARD
from tidemill.engine.world.saves.loading import convert_world
from tidemill.engine.world.schedule.local_handlers import forget_heard, waiting_calls
from tidemill.engine.world.schedule.tick import run_tick
from tidemill.engine.world.schedule.views import sent_commands, start_local
from tidemill.engine.world.state.world_hash import hash_world
from tidemill.engine.world.storage.runner import notify_observers, runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState


class Diverged(ValueError):
    """The match does not have the hash that was recorded."""


@native
class ReplayPlayer:
    """The match that it plays is the runner's. Any method may raise `Malformed` or `Diverged`."""

    source: Reader
    version: int  # Of the file's format.
    floats: Reader  # For `FirstTypes.restore_floats`.
    is_foreign: bool  # Another engine recorded it, so its turns are converted and it may diverge.
    matched: int  # The tick of the last recorded hash that the match had, or of its start.
    diverged: int  # The tick of the first that it did not have, or -1.
    losses: Report  # What its worlds could not keep. The host takes these lines.
    coder: TurnCoder
    turn: Turn  # The next, unless it is over.
    is_over: bool

    def read_ahead(self) -> None:
        """Read up to the next turn."""
        self.is_over = True
        while self.is_over and self.source.left() > 0:
            kind, world = self.source.below(Record.HASH + 1), runner().match
            if kind == Record.WORLD:
                self._take_world()
            elif world is None:
                malformed("it does not begin with a match")
            elif kind == Record.TURN:
                self.coder.take(self.source, self.turn)
                self.is_over = False
            else:
                self._compare(world, self.source.word())

    def _compare(self, world: WorldState, recorded: uint64) -> None:
        if self.diverged >= 0:
            return
        if recorded == hash_world(world):
            self.matched = world.tick
        elif self.is_foreign:
            self.diverged = world.tick
        else:
            raise Diverged(f"by tick {world.tick}")

    def _take_world(self) -> None:
        me, size = runner(), self.source.number()
        data = self.source.take(size)
        self._take_types(data, size)
        world = new_match(0)
        try:
            convert_world(world, data, size, self.losses)
        except Exception as problem:
            free_world(world)
            malformed(str(problem))
        if (old := me.match) is not None:
            free_world(old)
        me.match = world
        if self.diverged < 0:
            self.matched = world.tick
        forget_heard()
        self.coder.restart()

    def _take_types(self, world: Bytes, world_size: int) -> None:
        size = self.source.number() if self.version > 1 else 0
        types = self.source.take(size)
        if not self.is_foreign:
            return
        converter = Converter(runner().game)
        self.coder.convert_with(converter)
        if self.version > 1:
            converter.open(types, size)
        else:
            floats = Reader(self.floats.data, self.floats.size)
            converter.open_first_version(world, world_size, floats)

    def play(self, ticks: int, watched: bool) -> None:
        for left in range(ticks - 1, -1, -1):
            world = runner().match
            if self.is_over or world is None:
                return
            world.watched = watched and left == 0
            notify_observers(world, self.turn)
            run_tick(world, self.turn)
            if waiting_calls() > MOST_UNHEARD:
                forget_heard()
            self.read_ahead()


@export
def open_playback(
    data: Bytes, size: int, player: int, version: int, is_foreign: bool
) -> ReplayPlayer:
    """Get ready to `begin_playback` bytes that the host keeps. Views see the match as `player`."""
    playback = ReplayPlayer()
    playback.source, playback.turn, runner().player = Reader(data, size), Turn(), player
    playback.version, playback.is_foreign, playback.diverged = version, is_foreign, -1
    playback.coder.open(runner().game)
    return playback


@export
def declare_floats(playback: ReplayPlayer, fields: Bytes, size: int) -> None:
    """Give a replay of version 1 the fields that hold floats, in bytes that the host keeps."""
    playback.floats = Reader(fields, size)


@export
def begin_playback(playback: ReplayPlayer) -> None:
    playback.read_ahead()


@export
def advance_playback(playback: ReplayPlayer, ticks: int) -> None:
    playback.play(ticks, False)


@export
def watch_playback(playback: ReplayPlayer) -> None:
    """Launch the game, and drive its frames from the replay."""
    state = frame_state()
    state.driver = bit_cast(Bytes, playback)
    state.advance, state.settle = code_of(_advance), code_of(_settle)
    start_local()
    playback.read_ahead()


def _advance(flicks: int) -> float32:
    state = frame_state()
    playback = bit_cast(ReplayPlayer, state.driver)
    playback.play(state.clock.advance(flicks, runner().game.tick_rate), True)
    return 1.0 if playback.is_over else state.clock.alpha()


def _settle() -> None:
    sent_commands().clear()


@export
def close_playback(playback: ReplayPlayer) -> None:
    """Free the replay player and its match."""
    if (world := runner().match) is not None:
        free_world(world)
    playback.coder.release()
    playback.losses.release()
    playback.turn.release()
    free(playback)
