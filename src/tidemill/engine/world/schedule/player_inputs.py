"""Players' inputs: taking them into the match, and making them on a machine."""

from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.marks import export, inline
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes, fill_bytes, move_bytes
from tidemill.engine.world.storage.allocation import reserve_rows
from tidemill.engine.world.storage.game_info import INPUT, LAST_INPUT
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import (
    FIRST_PLAYER_ROW,
    INPUT_TABLE,
    NOBODY_ROW,
    SERVER_ROW,
    WorldState,
)


@inline
def _place(world: WorldState, component: int, row: int) -> Bytes:
    column = world.tables[INPUT_TABLE].blocks[component].data
    return column + row * world.game.components[INPUT].size


@inline
def _copy(world: WorldState, component: int, row: int, value: Bytes) -> None:
    move_bytes(_place(world, component, row), value, world.game.components[INPUT].size)


def init_inputs(world: WorldState) -> None:
    """Give a new match its first rows of inputs, which hold the repaired defaults."""
    world.tables[INPUT_TABLE].count = 1
    nobody = _place(world, INPUT, NOBODY_ROW)
    default_input(nobody)
    world.game.repair(nobody)
    _copy(world, LAST_INPUT, NOBODY_ROW, nobody)
    world.game.find_edges(nobody, _place(world, LAST_INPUT, NOBODY_ROW))
    _reach(world, SERVER_ROW)


def _reach(world: WorldState, row: int) -> None:
    inputs = world.tables[INPUT_TABLE]
    reserve_rows(world.game, inputs, row + 1)
    while inputs.count <= row:
        inputs.handles[inputs.count] = 0
        _copy(world, INPUT, inputs.count, _place(world, INPUT, NOBODY_ROW))
        _copy(world, LAST_INPUT, inputs.count, _place(world, INPUT, NOBODY_ROW))
        inputs.count += 1


def take_inputs(world: WorldState, turn: Turn) -> None:
    """Fix each player's input for the tick, and the server's."""
    game, inputs = world.game, world.tables[INPUT_TABLE]
    size = game.components[INPUT].size
    if size == 0:
        return
    inputs.stamp = world.clock
    copy_bytes(_place(world, LAST_INPUT, 0), _place(world, INPUT, 0), inputs.count * size)
    for given in turn.inputs:
        if 0 <= given.player < game.max_players:
            row = FIRST_PLAYER_ROW + given.player
            _reach(world, row)
            _copy(world, INPUT, row, turn.data.items + given.start)
            game.repair(_place(world, INPUT, row))
            if given.guessed:
                _copy(world, LAST_INPUT, row, _place(world, INPUT, row))
    for change in turn.presence:
        row = FIRST_PLAYER_ROW + change.player
        if 0 <= change.player < game.max_players:
            _reach(world, row)
            if not change.joined:
                _copy(world, INPUT, row, _place(world, INPUT, NOBODY_ROW))
    host = FIRST_PLAYER_ROW + turn.host
    if FIRST_PLAYER_ROW <= host < inputs.count:
        _copy(world, INPUT, SERVER_ROW, _place(world, INPUT, host))
        _copy(world, LAST_INPUT, SERVER_ROW, _place(world, LAST_INPUT, host))
    else:
        _copy(world, INPUT, SERVER_ROW, _place(world, INPUT, NOBODY_ROW))
    for row in range(SERVER_ROW, inputs.count):
        game.find_edges(_place(world, INPUT, row), _place(world, LAST_INPUT, row))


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
