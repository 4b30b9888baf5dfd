"""Recording a machine's matches, as records that each start with their `Record` kind."""

from enum import IntEnum

from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, code_of, free
from tidemill.engine.replay.turn_conversion import put_types
from tidemill.engine.replay.turns import TurnCoder
from tidemill.engine.serialisation.wire import Output, put_number, put_run, put_word
from tidemill.engine.world.saves.saving import save_world
from tidemill.engine.world.state.world_hash import hash_world
from tidemill.engine.world.storage.runner import add_observer, remove_observer, runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState

TICKS_BETWEEN_HASHES = 60


class Record(IntEnum):
    WORLD = 0  # A saved match, which replaces any before it, and then the types of its turns.
    TURN = 1
    HASH = 2  # Of the match at this point.


@native
class Recorder:
    out: Output  # The host takes these bytes, and sets their count to 0.
    coder: TurnCoder
    world: WorldState | None
    tick: int  # Where the recorded turns lead.
    hashed: int  # The tick of the last hash.

    def put_world(self, world: WorldState) -> None:
        saved = Output()
        save_world(saved, world)
        put_number(self.out, Record.WORLD)
        put_run(self.out, saved.items, len(saved))
        saved.clear()
        put_types(saved, world.game)
        put_run(self.out, saved.items, len(saved))
        saved.release()
        self.world, self.tick, self.hashed = world, world.tick, world.tick
        self.coder.restart()

    def put_turn(self, turn: Turn) -> None:
        put_number(self.out, Record.TURN)
        self.coder.put(self.out, turn)
        self.tick += 1

    def wants_hash(self) -> bool:
        return self.tick - self.hashed >= TICKS_BETWEEN_HASHES

    def put_hash(self, value: uint64) -> None:
        put_number(self.out, Record.HASH)
        put_word(self.out, value)
        self.hashed = self.tick


@export
def open_recorder() -> Recorder:
    """Record this thread's matches from their next tick."""
    recorder = Recorder()
    recorder.coder.open(runner().game)
    observer = add_observer(bit_cast(Bytes, recorder))
    observer.before_tick, observer.before_free = code_of(_before_tick), code_of(_before_free)
    observer.on_world, observer.on_confirmed = code_of(_on_world), code_of(_on_confirmed)
    return recorder


def _before_tick(state: Bytes, world: WorldState, turn: Turn) -> None:
    recorder = bit_cast(Recorder, state)
    if recorder.world is not world or recorder.tick != world.tick:
        recorder.put_world(world)
    if recorder.wants_hash():
        recorder.put_hash(hash_world(world))
    recorder.put_turn(turn)


def _on_world(state: Bytes, world: WorldState) -> None:
    bit_cast(Recorder, state).put_world(world)


def _on_confirmed(state: Bytes, turn: Turn, hash_before: uint64) -> None:
    recorder = bit_cast(Recorder, state)
    if hash_before != 0 and recorder.wants_hash():
        recorder.put_hash(hash_before)
    if recorder.world is not None:
        recorder.put_turn(turn)


def _before_free(state: Bytes, world: WorldState) -> None:
    recorder = bit_cast(Recorder, state)
    if recorder.world is world:
        recorder.world = None
        if recorder.tick == world.tick:  # Not if its last tick failed, or was only predicted.
            recorder.put_hash(hash_world(world))


@export
def finish_recording(recorder: Recorder) -> None:
    """Stop, with a last hash if the match is where the turns lead."""
    remove_observer(bit_cast(Bytes, recorder))
    if (world := recorder.world) is not None:
        _before_free(bit_cast(Bytes, recorder), world)


@export
def close_recorder(recorder: Recorder) -> None:
    recorder.out.release()
    recorder.coder.release()
    free(recorder)
