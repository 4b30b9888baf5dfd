"""Reaching into a match's world, as only the engine does."""

import ctypes

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.world.host import lifecycle
from tidemill.engine.world.saves import loading, saving
from tidemill.engine.world.state import restoring, snapshots
from tidemill.engine.world.state.heap import Heap
from tidemill.engine.world.storage.world_state import WorldState
from tidemill.runtime.native.mirror import mirror


def heap_of(match):
    return mirror(Heap).from_address(mirror(WorldState).from_address(match.world).heap)


def save(match):
    out = mirror(Buffer[uint8])()
    match.thread.call(saving.save_for_host, ctypes.addressof(out), match.world)
    return ctypes.string_at(out.items, out.count)


def load(game, data):
    """Return a match that holds a saved world."""
    match = game.match(players=0, threads=1)
    thread = match.thread
    world = thread.call(lifecycle.new_match, 0)
    try:
        thread.call(loading.load_world, world, data, len(data))
        snapshot = thread.call(snapshots.take_snapshot, world)
        thread.call(restoring.restore_snapshot, match.world, snapshot)
        thread.call(snapshots.free_snapshot, snapshot)
    finally:
        thread.call(lifecycle.free_world, world)
    return match
