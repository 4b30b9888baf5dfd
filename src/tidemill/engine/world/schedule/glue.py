"""What the code generated around a game's routines calls."""

from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import Bytes, bit_cast
from tidemill.engine.math.hashing import mix
from tidemill.engine.world.storage.game_info import Routine
from tidemill.engine.world.storage.runner import Runner, runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import SINGLETONS, WorldState

TICK_STEP = 0x1E3779B97F4A7C15
RUN_STEP = 0x51342543DE82EF95


@inline
def block_of(table: Table, component: int, previous: bool) -> Bytes:
    return table.blocks[component].previous if previous else table.blocks[component].seen


@inline
def world_of(me: Runner, local: bool, verified: bool) -> WorldState:
    if local:
        return me.local
    return bit_cast(WorldState, me.verified if verified and me.verified is not None else me.match)


@inline
def singletons_of(me: Runner, local: bool, verified: bool) -> Table:
    if local or verified:
        return world_of(me, local, verified).tables[SINGLETONS]
    return me.singletons


@inline
def enter_entity(handle: int) -> None:
    runner().entity = handle


@inline
def blame(handle: int) -> None:
    runner().failed_entity = handle


@inline
def seed_rolls(handle: int) -> None:
    """Give one run of match code its own generator."""
    me = runner()
    world, routine = bit_cast(WorldState, me.match), bit_cast(Routine, me.routine)
    moment = (world.seed << 32 ^ world.tick) * TICK_STEP + me.handled * RUN_STEP
    context().random = uint64(mix(mix(moment + int(routine.key)) ^ handle))


@inline
def lend_copy(component: int, copy: Bytes) -> None:
    runner().copies[component] = copy
