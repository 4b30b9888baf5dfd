"""Input delay, chosen by the game or by what rollbacks cost, and the ways to guess an input."""

import itertools
import math
import random

import pytest

import tidemill
from tests.games import write_game
from tests.sessions import Party, mash
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.net.client import clock_sync
from tidemill.platform.network.conditions import Conditions
from tidemill.runtime.native import host_functions

WALK = """
settings(%s)

@player_input
class Controls:
    step: int = 0

    def sample(self, devices: Devices) -> None:
        self.step = devices.keyboard.d.pressed

@singleton
class Road:
    walked: int = 0

@on(PlayerJoined)
def join(joined: PlayerJoined) -> None:
    spawn(Owner(joined.player))

@system(having=Owner)
def walk(road: Road, controls: Controls) -> None:
    road.walked += controls.step
"""
SLOW = Conditions(latency=0.05)


def load(folder, settings):
    return tidemill.load(write_game(folder, WALK % settings))


def test_without_prediction_each_tick_runs_once_and_evenly(tmp_path):
    with Party(load(tmp_path, "prediction=Prediction.DELAY"), 2, SLOW) as party:
        party.run(200, mash(random.Random(1), "d"))
        ticks = []
        party.run(200, lambda _: ticks.append(party.match(1).tick))
        party.assert_in_step()
        assert party.setups[1].rollbacks == 0
        assert ticks == list(range(ticks[0], ticks[0] + 200))
        assert party.match(1).tick == party.setups[1].verified_tick


@pytest.mark.parametrize("rate", [7, 1000])
def test_any_tick_rate_stays_in_step(tmp_path, rate):
    with Party(load(tmp_path, f"tick_rate={rate}"), 2, SLOW) as party:
        party.run(120)
        party.hold(1, "d")
        party.run(120)
        party.hold(1, "d", False)
        party.run(60)
        assert party.match(0).tick == 5 * rate
        assert party.match(0).singleton("Road").walked == pytest.approx(2 * rate, abs=rate / 50 + 1)
        assert (party.setups[1].rollbacks, party.setups[1].repairs) <= (3, 0)


def test_delay_grows_while_rollbacks_are_dear_and_shrinks_after(tmp_path, monkeypatch):
    with Party(load(tmp_path, ""), 2, SLOW) as party:
        readings = itertools.count(0, SECOND // 400)  # So each rollback takes 10 ms.
        monkeypatch.setitem(
            host_functions._providers,
            host_functions.symbol_of(clock_sync.read_clock),
            readings.__next__,
        )
        party.setups[1].adapts = True
        party.run(300, lambda _: party.hold(0, "d", party.frame % 2 == 0))
        assert party.setups[1].input_delay >= 8
        party.run(1500)
        assert party.setups[1].input_delay == 0
        party.assert_in_step()


def test_a_fast_display_sends_no_more_than_a_slow_one(tmp_path):
    with Party(load(tmp_path, ""), 2) as party:
        party.run(30)
        for session in party.network.sessions:
            sent = 0
            for _ in range(240):
                session.exchange([], 1 / 240)
                sent += len(session.collect())
            assert 45 <= sent <= 61


def test_predict_and_the_field_options_shape_a_guess(tmp_path):
    source = """
        @player_input
        class Controls:
            plain: int = 0
            rare: int = field(default=0, predict=False)
            aim: int = field(default=0, absolute=True)
            fading: int = 0

            def sample(self, devices: Devices) -> None:
                self.plain = self.rare = self.aim = self.fading = 100

            def predict(self) -> None:
                self.fading -= 1

        @singleton
        class Seen:
            inputs: list[tuple[int, int, int, int]] = field(default_factory=list)

        @system
        def note(seen: Seen, controls: Controls) -> None:
            seen.inputs.append((controls.plain, controls.rare, controls.aim, controls.fading))
    """
    with Party(tidemill.load(write_game(tmp_path, source)), 2, Conditions(0.15)) as party:
        party.run(120)
        seen = party.match(1).singleton("Seen").inputs[party.setups[1].verified_tick - 1 :]
        assert seen[:3] == [(100, 100, 100, 100), (100, 0, 100, 99), (100, 0, 100, 98)]
        assert seen[9:11] == [(100, 0, 100, 91), (0, 0, 100, 0)]


def test_rotations_are_smoothed_the_short_way_round(tmp_path):
    source = """
        @player_input
        class Controls:
            turned: bool = field(default=False, absolute=True)

            def sample(self, devices: Devices) -> None:
                self.turned = devices.keyboard.d.pressed

        @singleton
        class Vane:
            angle: float = field(default=3.0, smooth=Smooth.ROTATION)
            turn: quaternion = field(default=quaternion.identity, smooth=Smooth.ROTATION)

        @system
        def swing(vane: Vane, controls: Controls) -> None:
            vane.angle = -3.0 if controls.turned else 3.0
            vane.turn = quaternion.axis_angle(float3(0, 0, 1), 1.0 * controls.turned)

        @view
        def show(vane: Vane) -> None:
            print("vane", vane.angle, 2 * atan2(vane.turn.value.z, vane.turn.value.w))
    """
    with Party(tidemill.load(write_game(tmp_path, source)), 2, SLOW) as party:
        party.run(60)
        party.hold(0, "d")
        party.run(30)
        shown = [tuple(map(float, line.split())) for line in party.heard(1, "vane")[60:]]
        first = next(index for index, (_, turn) in enumerate(shown) if turn > 1e-4)
        for frames in (0, 9):
            left = 0.5 ** ((frames + 1) / 4.5)
            expected = (-3 - (2 * math.pi - 6) * left, 1 - left)
            assert shown[first + frames] == pytest.approx(expected, abs=1e-3)


def test_a_guess_that_makes_the_game_fail_does_not_stop_it(tmp_path):
    source = """
        @player_input
        class Controls:
            wild: int = 0

            def predict(self) -> None:
                self.wild += 1

        @system
        def check(controls: Controls) -> None:
            assert controls.wild < 3
    """
    with Party(tidemill.load(write_game(tmp_path, source)), 2, SLOW) as party:
        party.run(200)
        party.assert_in_step()
        assert party.match(1).tick > 190
