"""Trying each tick twice before it runs, the second time from a snapshot, as a rollback would."""

from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, code_of
from tidemill.engine.replay.resimulation import run_quietly
from tidemill.engine.world.schedule.tick import abandon_tick
from tidemill.engine.world.state.restoring import restore_snapshot
from tidemill.engine.world.state.snapshots import Snapshot, free_snapshot, take_snapshot
from tidemill.engine.world.state.world_hash import hash_world
from tidemill.engine.world.storage.runner import add_observer
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState


class SelfCheckError(RuntimeError):
    """A tick depends on something that a snapshot does not hold."""


@export
def check_every_tick() -> None:
    """Check each match that this thread runs from now on."""
    add_observer(Bytes()).before_tick = code_of(_check)


def _check(state: Bytes, world: WorldState, turn: Turn) -> None:
    before = take_snapshot(world)
    try:
        first = _hash_after(world, turn, before)
        second = _hash_after(world, turn, before)
    finally:
        free_snapshot(before)
    if first != second:
        raise SelfCheckError(f"tick {world.tick} gave another hash when it ran from a snapshot")


def _hash_after(world: WorldState, turn: Turn, before: Snapshot) -> uint64:
    """Try a tick and take it back. One that fails gives 0, and will fail aloud when it runs."""
    try:
        run_quietly(world, turn)
        found = hash_world(world)
    except Exception:
        abandon_tick(world)
        found = uint64(0)
    restore_snapshot(world, before)
    return found
