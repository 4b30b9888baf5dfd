"""Every flag of a range is found, in order, whether the loop scans it or the engine does."""

import random

import pytest

from tests.games import game_fixture
from tidemill.engine.world.storage.runner import LONGEST_RANGE

game = game_fixture("""
    @component
    class Bell:
        number: int32
        rings: bool
        other: Entity = Entity()

    @event
    class Rang:
        number: int32

    @singleton
    class Script:
        rings: list[bool] = []
        heard: list[int] = []

    @system
    def ring(bell: Bell) -> None:
        if bell.rings:
            send(Rang(bell.number))

    @system
    def ring_in_lanes(bell: Bell, world: World) -> None:
        if not world.exists(bell.other) and bell.rings:
            send(Rang(-bell.number))

    @system
    def hang(script: Script) -> None:
        for number, rings in enumerate(script.rings):
            spawn(Bell(number, rings))
        script.rings.clear()

    @on(Rang)
    def hear(rang: Rang, script: Script) -> None:
        script.heard.append(rang.number)
""")


@pytest.mark.parametrize("share", [0.02, 0.5, 1])
@pytest.mark.parametrize("count", [1, 15, 63, 64, 65, 200, LONGEST_RANGE, LONGEST_RANGE + 81])
def test_flagged_rows_are_recorded_in_order(game, count, share):
    rolls, match = random.Random(count), game.match()
    script = match.singleton("Script")
    script.rings = [rolls.random() < share for _ in range(count)]
    match.set_singleton(script)
    match.step(2)
    rung = [number for number, rings in enumerate(script.rings) if rings]
    assert match.singleton("Script").heard == rung + [-number for number in rung]
