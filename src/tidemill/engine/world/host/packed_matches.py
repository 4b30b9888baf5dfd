"""Matches that can have no entities, tasks or cells, kept side by side in one array.

Such a match is only its singletons and inputs, so it needs no world of its own. A thread points
one world's blocks at each match in turn. That keeps a large batch in the cache, and lets a run of
matches share the setting up and the tidying of one tick.
"""

from tidemill.engine.core.failure import poll
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.raw import Bytes, Ptr, free, size_of
from tidemill.engine.world.host.lifecycle import free_world, new_match
from tidemill.engine.world.schedule.drain import drain
from tidemill.engine.world.schedule.tick import advance_clock, changing, time_of
from tidemill.engine.world.storage.allocation import copy_leaf, reserve_rows
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT, GameInfo, Routine
from tidemill.engine.world.storage.history import begin_history
from tidemill.engine.world.storage.table import Block
from tidemill.engine.world.storage.world_state import (
    FIRST_PLAYER_ROW,
    INPUT_TABLE,
    SERVER_ROW,
    SINGLETONS,
    WorldState,
)

ALIGNMENT = 16


@record
class Clock:
    """What a packed match starts with. Its blocks follow."""

    tick: int
    seed: int


@record
class Placement:
    block: Ptr[Block]
    offset: int


def can_pack(game: GameInfo) -> bool:
    """Say whether all the state of every match of a game is in plain singletons."""
    if game.bundles.count or game.prefabs.count or game.main >= 0:
        return False
    if game.resume_tasks or game.remembers:
        return False
    return not any(each.has_cells and not each.local for each in game.components)


@native
class SharedWorld:
    """One thread's world, which stands for one packed match at a time."""

    world: WorldState
    match_size: int
    placements: Buffer[Placement]
    systems: Buffer[Routine]  # Those that need no entity.
    input_size: int
    server_input: int  # Where a match has these rows.
    server_last_input: int

    def __init__(self, players: int) -> None:
        world = self.world = new_match(0)
        game, rows = world.game, FIRST_PLAYER_ROW + players
        world.heard, self.input_size = False, game.components[INPUT].size
        reserve_rows(game, world.tables[INPUT_TABLE], rows)
        world.tables[INPUT_TABLE].count = rows
        self.match_size = size_of(Clock)
        for table in world.tables:
            for number in table.components:
                if number == INPUT:
                    self.server_input = self.match_size + SERVER_ROW * self.input_size
                elif number == LAST_INPUT:
                    self.server_last_input = self.match_size + SERVER_ROW * self.input_size
                self._place(table.blocks + number, game.components[number].size * table.count)
        for routine in game.systems:
            if routine.selection is None:
                self.systems.append(routine)

    def _place(self, block: Ptr[Block], size: int) -> None:
        placement = self.placements.extend(1)[0]
        placement.block, placement.offset = block, self.match_size
        self.match_size += (size + ALIGNMENT - 1) & -ALIGNMENT

    @inline
    def enter(self, match: Bytes) -> WorldState:
        """Make the world be a match."""
        world = self.world
        for placement in self.placements:
            placement.block[0].data = placement.block[0].seen = match + placement.offset
        world.tick, world.seed = match.cast(Clock)[0].tick, match.cast(Clock)[0].seed
        return world

    @inline
    def leave(self, match: Bytes) -> None:
        match.cast(Clock)[0].tick, match.cast(Clock)[0].seed = self.world.tick, self.world.seed

    @inline
    def give_input(self, match: Bytes, player: int, value: Bytes) -> None:
        """Do as `take_inputs` does. Every player gives one before each tick, and 0 is the host."""
        game, size = self.world.game, self.input_size
        server, lasts = match + self.server_input, self.server_last_input - self.server_input
        own = server + (FIRST_PLAYER_ROW - SERVER_ROW + player) * size
        if size > 0:
            _copy_input(own + lasts, own, size)
            _copy_input(own, value, size)
            game.repair(own)
            game.find_edges(own, own + lasts)
            if player == 0:
                _copy_input(server, own, size)
                _copy_input(server + lasts, own + lasts, size)

    def run_ticks(self, matches: Bytes, indices: Buffer[int]) -> None:
        """Do the rest of `run_tick` for some matches, which have been given their inputs."""
        world, size = self.world, self.match_size
        singletons = world.tables[SINGLETONS]
        with changing(world) as me:
            poll()
            begin_history(world)
            me.entity, me.failed_entity, me.entity_is_local = 0, 0, False
            for index in indices:
                match = matches + index * size
                self.enter(match)
                me.handled, me.failed_tick = 0, world.tick
                me.input, me.last_input = match + self.server_input, match + self.server_last_input
                running = not time_of(world).paused
                if running:
                    for routine in self.systems:
                        me.routine = routine
                        routine.run(singletons, 0, 1)
                if unlikely(world.queue.runs.count > 0):
                    drain(me, world)
                advance_clock(world, running)
                self.leave(match)

    def release(self) -> None:
        free_world(self.world)
        self.placements.release()
        self.systems.release()
        free(self)


@inline
def _copy_input(target: Bytes, source: Bytes, size: int) -> None:
    if size == 8:
        target.cast(int)[0] = source.cast(int)[0]
    else:
        copy_leaf(target, source, size)
