"""The profiler, the self-check, breakpoints, and a match in a notebook."""

import io
import re
import subprocess

import pytest
from PIL import Image

import tidemill
from tests.games import write_game
from tests.playing import PATIENCE, TIDEMILL, play, tidemill as command

BUSY = """
@singleton
class Work:
    total: int = 0

@system
def light(work: Work) -> None:
    print(work.total % 2)

@system
def heavy(work: Work) -> None:
    for step in range(300_000):
        work.total = work.total * 31 % 1_000_003 + step

@view
def show() -> None:
    Draw.circle(float2(0, 0), 1, Color.GREEN)
"""
STOPPING = """
LIMIT = 3

@component
class Hero:
    position: float2
    bag: list[str] = field(default_factory=list)

    def is_rich(self) -> bool:
        return len(self.bag) > 0

@start
def begin() -> None:
    spawn(Hero(float2(1, 2), ["key"]))

@system
def walk(entity: Entity, hero: Hero, time: Time, others: Query[Hero], world: World) -> None:
    costs = {"a": 1.5}
    found = hero.bag[0] if hero.bag else None
    if time.tick == 1:
        breakpoint()
    later = len(costs)
    print(time.tick, hero.bag, later, found)
"""


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return write_game(tmp_path_factory.mktemp("busy"), BUSY)


def rows(table):
    return [line.split("  ")[0] for line in table.splitlines()[1:]]


def test_a_profile_lists_systems_and_views_slowest_first(busy):
    simulated = command("sim", busy, "--ticks", 40, "--profile")
    assert rows(simulated.err)[0] == "heavy" and "show" not in rows(simulated.err)
    assert simulated.err.splitlines()[1].split()[:3] == ["heavy", "system", "40"]
    assert simulated.out == command("sim", busy, "--ticks", 40).out
    assert {"light", "show"} < set(rows(command("run", busy, "--frames", 9, "--profile").err))


def test_f7_shows_the_profiler_and_hides_it(busy, tmp_path):
    script = "1 capture a.png\n2 key f7\n4 capture b.png\n5 key f7\n6 capture c.png\n6 quit"
    play(tmp_path, script, game=busy)
    before, shown, after = ((tmp_path / f"{name}.png").read_bytes() for name in "abc")
    assert before == after != shown


def test_the_self_check_changes_neither_the_output_nor_the_hash(busy):
    flags = ("run", busy, "--frames", 5, "--hash")
    assert command(*flags, "--self-check") == command(*flags)


def test_the_self_check_catches_a_tick_that_depends_on_something_outside(tmp_path):
    source = """
from tidemill.engine.net.client.clock_sync import read_clock

@singleton
class Clock:
    now: int = 0

@system
def peek(clock: Clock, time: Time) -> None:
    if time.tick == 2:
        clock.now = read_clock()
"""
    outcome = command("run", write_game(tmp_path, source), "--frames", 5, "--hash", "--self-check")
    assert (outcome.code, "tick 2 gave another hash" in outcome.err) == (1, True)


def debug(folder, typed):
    words = [*TIDEMILL, "sim", write_game(folder, STOPPING), "--ticks", "3"]
    return subprocess.run(words, input=typed, capture_output=True, text=True, timeout=PATIENCE)


def test_a_breakpoint_opens_pdb_on_copies_and_continue_resumes(tmp_path):
    typed = "p hero.position.y, hero.is_rich(), costs, found, time.tick, LIMIT\nhero.bag.clear()\n"
    done = debug(tmp_path, f"{typed}p later\ncontinue\n")
    assert "game.py(21)walk()" in done.stdout, done.stderr
    assert "(2.0, True, {'a': 1.5}, 'key', 1, 3)" in done.stdout
    assert "name 'later' is not defined" in done.stdout
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "2 ['key'] 1 key")
    quitted = debug(tmp_path, "quit\n")
    assert (quitted.returncode != 0, "2 [" in quitted.stdout) == (True, False)


def test_next_runs_one_statement_of_the_game(tmp_path):
    done = debug(tmp_path, "next\nnext\np later + 40\nwhere\nup\ncontinue\n")
    assert re.findall(r"> \S*?(\w+\.py\(\d+\))", done.stdout)[:3] == [
        f"game.py({line})" for line in (21, 22, 23)
    ], done.stderr
    assert ("41" in done.stdout, "breakpoints.py" in done.stdout, done.returncode) == (
        True,
        False,
        0,
    )


def test_a_match_is_a_picture_in_a_notebook(busy):
    picture = Image.open(io.BytesIO(tidemill.load(busy).match()._repr_png_()))
    assert (picture.size, picture.getpixel((480, 270))[1] > 150) == ((960, 540), True)
