"""A game of plain singletons, which a batch packs. It uses all that such a game can."""

from tidemill import (
    PlayerJoined,
    Previous,
    Random,
    Time,
    event,
    field,
    float2,
    on,
    pause,
    player_input,
    send,
    settings,
    singleton,
    start,
    system,
)

settings(max_players=2)


@player_input
class Controls:
    turn: float2 = float2(0, 0)
    fire: bool = False


@singleton
class Dial:
    at: float2 = float2(1, 2)
    joins: int = 0
    presses: int = 0
    clock: float = 0.0
    roll: float = 0.0
    reward: float = 0.0
    done: bool = False


@singleton
class Dice:
    own: Random = field(default_factory=Random)


@event
class Rang:
    digits: int


@start
def begin(dial: Dial) -> None:
    dial.roll = Random.next_float(0, 1)


@on(PlayerJoined)
def join(joined: PlayerJoined, dial: Dial) -> None:
    dial.joins += 1


@system
def turn(dial: Dial, dice: Dice, controls: Controls, last: Previous[Controls], time: Time) -> None:
    if controls.turn.y == 1:
        raise ValueError("jammed")
    dial.at += controls.turn
    dial.presses += controls.fire and not last.fire
    dial.clock, dial.reward = time.t, dice.own.next_float(0, 1)
    if controls.fire:
        send(Rang(len(f"{time.tick}")))


@system
def judge(dial: Dial) -> None:
    dial.done = dial.at.x > 4
    if dial.at.x < -3:
        pause(True)


@on(Rang)
def hear(rang: Rang, dial: Dial) -> None:
    dial.roll += rang.digits * Random.next_float(0, 1)
