"""Players' inputs: taking them into the match, and making them on a machine."""

from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.marks import export, inline
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes, fill_bytes, move_bytes
from tidemill.engine.world.storage.allocation import reserve_rows
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import (
    FIRST_PLAYER_SEAT,
    NOBODY_SEAT,
    SEATS,
    SERVER_SEAT,
    WorldState,
)


@inline
def _place(world: WorldState, component: int, seat: int) -> Bytes:
    return world.tables[SEATS].blocks[component].data + seat * world.game.components[INPUT].size


@inline
def _copy(world: WorldState, component: int, seat: int, value: Bytes) -> None:
    move_bytes(_place(world, component, seat), value, world.game.components[INPUT].size)


def open_seats(world: WorldState) -> None:
    """Give a new match its first seats, which hold the repaired defaults."""
    world.tables[SEATS].count = 1
    nobody = _place(world, INPUT, NOBODY_SEAT)
    default_input(nobody)
    world.game.repair(nobody)
    _copy(world, LAST_INPUT, NOBODY_SEAT, nobody)
    world.game.find_edges(nobody, _place(world, LAST_INPUT, NOBODY_SEAT))
    _reach(world, SERVER_SEAT)


def _reach(world: WorldState, seat: int) -> None:
    seats = world.tables[SEATS]
    reserve_rows(world.game, seats, seat + 1)
    while seats.count <= seat:
        seats.handles[seats.count] = 0
        _copy(world, INPUT, seats.count, _place(world, INPUT, NOBODY_SEAT))
        _copy(world, LAST_INPUT, seats.count, _place(world, INPUT, NOBODY_SEAT))
        seats.count += 1


def take_inputs(world: WorldState, turn: Turn) -> None:
    """Fix each player's input for the tick, and the server's."""
    game, seats = world.game, world.tables[SEATS]
    size = game.components[INPUT].size
    if size == 0:
        return
    seats.stamp = world.clock
    copy_bytes(_place(world, LAST_INPUT, 0), _place(world, INPUT, 0), seats.count * size)
    for given in turn.inputs:
        if 0 <= given.player < game.max_players:
            seat = FIRST_PLAYER_SEAT + given.player
            _reach(world, seat)
            _copy(world, INPUT, seat, turn.data.items + given.start)
            game.repair(_place(world, INPUT, seat))
            if given.guessed:
                _copy(world, LAST_INPUT, seat, _place(world, INPUT, seat))
    for change in turn.presence:
        seat = FIRST_PLAYER_SEAT + change.player
        if 0 <= change.player < game.max_players:
            _reach(world, seat)
            if not change.joined:
                _copy(world, INPUT, seat, _place(world, INPUT, NOBODY_SEAT))
    host = FIRST_PLAYER_SEAT + turn.host
    if FIRST_PLAYER_SEAT <= host < seats.count:
        _copy(world, INPUT, SERVER_SEAT, _place(world, INPUT, host))
        _copy(world, LAST_INPUT, SERVER_SEAT, _place(world, LAST_INPUT, host))
    else:
        _copy(world, INPUT, SERVER_SEAT, _place(world, INPUT, NOBODY_SEAT))
    for seat in range(SERVER_SEAT, seats.count):
        game.find_edges(_place(world, INPUT, seat), _place(world, LAST_INPUT, seat))


@export
def default_input(value: Bytes) -> None:
    """Write an input with every field at its default."""
    component = runner().game.components[INPUT]
    fill_bytes(value, 0, component.size)
    component.default(value)


@export
def sample_input(value: Bytes) -> None:
    """Write this machine's input for one tick."""
    default_input(value)
    writable, context().writable = context().writable, 0
    try:
        runner().game.sample(value)
    finally:
        context().writable = writable


@export
def guess_input(value: Bytes, stale: bool) -> None:
    """Turn a player's input into a guess at the next. A `stale` one is over 0.15 s old."""
    runner().game.guess(value, stale)
