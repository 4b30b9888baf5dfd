"""Building a tick's turn and running it: the one driver of a match alone, under test or served."""

from enum import IntEnum
from typing import Protocol

from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.world.schedule.tick import run_tick
from tidemill.engine.world.storage.command_queue import CommandQueue
from tidemill.engine.world.storage.runner import notify_observers
from tidemill.engine.world.storage.turn import Turn
from tidemill.engine.world.storage.world_state import WorldState


class Attendance(IntEnum):
    UNCHANGED = 0
    JOINS = 1
    LEAVES = 2


class Players(Protocol):
    """Those who give a match its turns. They are numbered from 0."""

    def player_count(self) -> int: ...

    def attendance(self, player: int, tick: int) -> Attendance: ...

    def input_for(self, player: int, tick: int) -> Bytes:
        """Return a player's new input, or null to keep the last."""

    def orders_of(self, player: int) -> CommandQueue | None: ...


def play_turn(world: WorldState, turn: Turn, players: Players) -> None:
    """Add to a turn what the players have for the next tick, and run that tick for good.

    Commands leave their queues only once the tick has run, so those of a tick that fails are
    still waiting when the game is reloaded.
    """
    tick, count = world.tick, players.player_count()
    for player in range(count):
        attendance = players.attendance(player, tick)
        if attendance != Attendance.UNCHANGED:
            turn.add_presence(player, attendance == Attendance.JOINS)
        if value := players.input_for(player, tick):
            turn.add_input(world.game, player, value, False)
    for step in range(count):
        sender = (tick + step) % count  # Each has the first claim on a full turn in rotation.
        orders = players.orders_of(sender)
        if orders is not None and (len(orders) > 0 or orders.spent > 0):
            orders.offer(turn.commands, sender, tick, world.game.tick_rate)
    notify_observers(world, turn)
    run_tick(world, turn)
    for call in turn.commands.calls:
        if (orders := players.orders_of(call.sender)) is not None:
            orders.drop(1)
