"""Where tools attach to a running game: observers of its turns, and the profiler's zones."""

from enum import IntEnum

from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, Code
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState


@record
class TickObserver:
    """It is told of each turn that is final. Its functions take `state` first, and may be null."""

    state: Bytes
    # This machine runs the match, and is about to run a turn.
    before_tick: Code[[Bytes, WorldState, Turn], None]
    # A client has the server's world, and then the turns that follow, each with the hash of the
    # match before it, or 0. Its own world may be ahead of them.
    on_world: Code[[Bytes, WorldState], None]
    on_confirmed: Code[[Bytes, Turn, uint64], None]
    before_free: Code[[Bytes, WorldState], None]


class ProfileZone(IntEnum):
    """A part of a frame that is timed. One for each system follows, then one for each view."""

    NOTHING = 0
    UPKEEP = 1  # Of a tick: inputs, history and collection.
    CHANGES = 2  # The match's queue, handlers and tasks.
    BLENDING = 3
    LOCAL_CHANGES = 4
    FIRST_ROUTINE = 5
