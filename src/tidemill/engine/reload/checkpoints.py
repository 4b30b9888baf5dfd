"""Getting a match back to just before the tick that failed.

Play pays for one snapshot in some hundreds of ticks, and a few bytes for each turn since.
"""

from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, code_of, free
from tidemill.engine.replay.resimulation import run_quietly
from tidemill.engine.replay.turns import TurnCoder
from tidemill.engine.serialisation.wire import Output, Reader
from tidemill.engine.world.schedule.tick import abandon_tick
from tidemill.engine.world.schedule.views import collect_local
from tidemill.engine.world.state.restoring import restore_snapshot
from tidemill.engine.world.state.snapshots import Snapshot, free_snapshot
from tidemill.engine.world.storage.runner import add_observer, remove_observer, runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState

TICKS_BETWEEN_CHECKPOINTS = 600


@native
class Checkpoint:
    world: WorldState | None
    snapshot: Snapshot
    coder: TurnCoder
    turns: Output


@export
def open_checkpoint() -> Checkpoint:
    """Follow each match that this thread runs from now on."""
    checkpoint = Checkpoint()
    checkpoint.snapshot = Snapshot()
    checkpoint.coder.open(runner().game)
    observer = add_observer(bit_cast(Bytes, checkpoint))
    observer.before_tick, observer.before_free = code_of(_before_tick), code_of(_before_free)
    return checkpoint


def _before_tick(state: Bytes, world: WorldState, turn: Turn) -> None:
    checkpoint = bit_cast(Checkpoint, state)
    is_due = world.tick - checkpoint.snapshot.tick >= TICKS_BETWEEN_CHECKPOINTS
    if checkpoint.world is not world or is_due:
        checkpoint.world = world
        checkpoint.snapshot.take(world, False)
        checkpoint.coder.restart()
        checkpoint.turns.clear()
    checkpoint.coder.put(checkpoint.turns, turn)


def _before_free(state: Bytes, world: WorldState) -> None:
    checkpoint = bit_cast(Checkpoint, state)
    if checkpoint.world is world:
        checkpoint.world = None
        checkpoint.snapshot.clear()


@export
def recover(checkpoint: Checkpoint) -> bool:
    """Mend the worlds after a failure. Say whether there is a whole match, or none at all."""
    world, in_match = runner().match, runner().failed_tick >= 0
    if world is not None:
        abandon_tick(world)
    collect_local()
    if world is None or not in_match:
        return True
    if checkpoint.world is not world:
        return False  # It failed as it started.
    tick, turn = world.tick, Turn()
    source = Reader(checkpoint.turns.items, len(checkpoint.turns))
    restore_snapshot(world, checkpoint.snapshot)
    checkpoint.coder.restart()
    try:
        while world.tick < tick:
            checkpoint.coder.take(source, turn)
            run_quietly(world, turn)
    finally:
        turn.release()
    return True


@export
def close_checkpoint(checkpoint: Checkpoint) -> None:
    remove_observer(bit_cast(Bytes, checkpoint))
    free_snapshot(checkpoint.snapshot)
    checkpoint.coder.release()
    checkpoint.turns.release()
    free(checkpoint)
