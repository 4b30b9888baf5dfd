"""Ticks against frames of every length."""

import itertools
import random

import pytest

import tidemill
from tests.playing import PROBE
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.services import events

VIEWPORT = Viewport.scaled((32, 18))


@pytest.fixture(scope="module")
def game():
    return tidemill.load(PROBE)


@pytest.fixture
def frame(game, capsys):
    """Run a frame with some keys tapped, and return what it logged."""
    machine = Machine(game, VIEWPORT, threads=1)
    machine.play_alone()

    def run(seconds, *keys):
        machine.events += [events.key(key, down) for key in keys for down in (True, False)]
        machine.run_frame(seconds, VIEWPORT)
        return capsys.readouterr().out.split()

    run(0)
    yield run
    machine.close()


def test_an_hour_is_caught_up_by_a_quarter_second_and_time_never_runs_back(frame):
    assert frame(3600, "f1")[:2] == ["tick", "15"]
    assert frame(-5, "f1")[:2] == ["tick", "15"]


@pytest.mark.parametrize("rate", [59.94, 144, 30])
def test_ten_seconds_are_600_ticks_and_a_mover_advances_evenly(frame, rate):
    frame(0, "f7")
    places = [float(frame(1 / rate)[1]) for _ in range(round(10 * rate))]
    steps = [after - before for before, after in itertools.pairwise(places[3:])]
    assert abs(int(frame(0, "f1")[1]) - 600) <= 1
    assert max(abs(step - 60 / rate) for step in steps) < 0.001


def test_uneven_frames_never_drift(frame):
    chance = random.Random(1)
    lengths = [chance.uniform(0, 0.2) for _ in range(500)]
    for length in lengths:
        frame(length)
    assert int(frame(0, "f1")[1]) == int(sum(lengths) * 60)


def test_a_tap_counts_once_between_ticks_and_before_several(frame):
    frame(1 / 60)
    frame(0.001, "space")
    frame(2 / 60)
    assert frame(3 / 60, "space", "f1")[2:4] == ["jumps", "2"]
