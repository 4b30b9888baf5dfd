"""Running ticks with no effect outside the match, since they have run before or will again."""

from tidemill.engine.core.log import Log
from tidemill.engine.core.primitives.context import Slot, context, install
from tidemill.engine.core.primitives.raw import Code, free, zeroed
from tidemill.engine.world.schedule.tick import run_tick
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState


def run_quietly(world: WorldState, turn: Turn) -> None:
    """Run a tick that prints nothing, and that no local handler or profiler hears of."""
    me, log = runner(), Log()
    heard, profiler, outer = world.heard, me.profiler, context().slots[Slot.LOG]
    world.heard, me.profiler = False, zeroed(Code[[int], None])
    install(Slot.LOG, log)
    try:
        run_tick(world, turn)
    finally:
        world.heard, me.profiler = heard, profiler
        install(Slot.LOG, outer)
        log.data.release()
        free(log)
