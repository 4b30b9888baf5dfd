"""Running neighbouring systems together, so that each row comes from memory once.

The compiler chooses systems that cannot fail and whose rows never meet, so any order of rows gives
one result. It writes one loop for each set of them that it expects some table to need.
"""

from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.raw import bit_cast
from tidemill.engine.world.schedule.dispatch import run_range, stamp_writes
from tidemill.engine.world.storage.allocation import selects
from tidemill.engine.world.storage.game_info import Routine, Selection
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState

TILE = 1024  # Rows whose columns stay in the nearest cache from one system to the next.


def run_fused(table: Table, begin: int, end: int) -> None:
    """Be the `run` of the routine that stands for some systems."""
    me = runner()
    world, fused = bit_cast(WorldState, me.match), bit_cast(Routine, me.routine)
    chosen = 0
    for index in range(fused.members.count):
        if selects(bit_cast(Selection, fused.members[index].selection), table):
            stamp_writes(world, fused.members[index], table)
            chosen |= 1 << index
    for loop in fused.loops:
        if loop.covers == chosen:
            run_range(me, loop, table, begin, end)
            return
    size = TILE if chosen & chosen - 1 else end - begin
    while begin < end:
        for index in range(fused.members.count):
            if chosen >> index & 1:
                run_range(me, fused.members[index], table, begin, least(begin + size, end))
        begin += size
