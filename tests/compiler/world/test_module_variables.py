"""Module variables and class attributes that a game changes."""

import pytest

import tidemill
from tests.editing import Desk
from tests.games import game_fixture, write_game
from tests.support import printed
from tidemill.compiler import pipeline
from tidemill.compiler.backend.llvm.target import host
from tidemill.runtime.build.compiling import check_game
from tidemill.runtime.build.request import Request
from tidemill.runtime.build.sources import find_sources

game = game_fixture("""
    class Slime:
        born = 0

        def __init__(self, x):
            Slime.born += 1
            self.x = x
            self.trail = []

        def move(self, step):
            self.x += step
            self.trail.append(self.x)

    king = Slime(0)
    slimes = [king]
    favourite = None
    score = 0
    frames = 0
    sparks = []
    stats = {"splits": 0}

    def split():
        global score, favourite
        score += 10
        stats["splits"] += 1
        favourite = Slime(score)
        slimes.append(favourite)

    def move_all(crowd):
        for slime in crowd:
            slime.move(0.5)

    @system
    def play(time: Time):
        if time.tick % 2:
            split()
        move_all(slimes)

    @view
    def show():
        global frames
        frames += 1
        sparks.append(frames)
        print(score, stats, Slime.born, king.x, king is slimes[0], favourite.x, sparks[-1:])
""")


def shown(match):
    return printed(lambda: match.render(8, 8)).rpartition(" ")[0]


def test_variables_keep_their_values_and_what_they_share(game):
    match = game.match()
    match.step(4)
    assert shown(match) == "20 {'splits': 2} 3 2.0 True 20.5"


def test_each_match_starts_from_what_the_top_level_left(game):
    first, second = game.match(), game.match()
    first.step(6)
    second.step(6)
    assert first.hash() == second.hash()


def test_a_snapshot_takes_variables_back(game):
    straight, rewound = game.match(), game.match()
    straight.step(8)
    rewound.step(4)
    saved = rewound.snapshot()
    rewound.step(7)
    rewound.restore(saved)
    rewound.step(4)
    assert (rewound.hash(), shown(rewound)) == (straight.hash(), shown(straight))


def test_what_a_view_changes_is_not_the_matchs(game):
    match = game.match()
    match.step(2)
    before = match.hash()
    frames = [printed(lambda: match.render(8, 8)).split()[-1] for _ in range(2)]
    assert (frames, match.hash()) == (["[1]", "[2]"], before)


def refusal(folder, source):
    with pytest.raises(tidemill.CompileError) as caught:
        tidemill.load(write_game(folder, source))
    return str(caught.value)


def test_a_variable_that_both_worlds_change_names_both_places(tmp_path):
    source = """
        hits = []
        @system
        def hit():
            hits.append(1)
        @view
        def show():
            hits.clear()
    """
    message = refusal(tmp_path, source)
    assert "game.py:8:" in message and "the system `hit` at" in message and "game.py:5," in message


def test_the_match_cannot_read_what_a_view_changes(tmp_path):
    source = """
        frames = 0
        @system
        def tick():
            print(frames)
        @view
        def show():
            global frames
            frames += 1
    """
    assert "cannot read `frames`, which local code changes" in refusal(tmp_path, source)


def test_a_variable_is_narrowed_and_a_list_widens_through_parameters(tmp_path):
    source = """
        class Ship:
            def __init__(self, position):
                self.position = position
        best = None
        fleet = []
        @system
        def fly():
            global best
            fleet.append(Ship([len(fleet), 0]))
            fleet[-1].position[0] += 0.5
            best = len(fleet) if best is None else max(best, len(fleet))
            print(best, fleet[-1].position[0])
    """
    match = tidemill.load(write_game(tmp_path, source)).match()
    assert printed(lambda: match.step(2)) == "1 0.5\n2 1.5\n"


def test_a_reload_keeps_variables_by_name(tmp_path):
    source = """
        total, seen = 0, []
        @system
        def count():
            global total
            total += %d
            seen.append(total)
            print(seen)
    """

    def script(desk):
        yield from desk.play(2)
        yield from desk.save(source % 10)
        desk.printed()
        yield from desk.play(1)
        assert desk.printed() == ["[1, 2, 12]"]

    desk = Desk(tmp_path)
    desk.write(source % 1)
    assert desk.run(script) == 0


def test_an_empty_defaultdict_takes_its_values_type_from_its_factory(tmp_path):
    source = """
        from collections import defaultdict
        visits = defaultdict(list)
        @system
        def visit():
            visits["cave"].append(len(visits["cave"]))
            print(visits["cave"], visits["town"], len(visits))
    """
    match = tidemill.load(write_game(tmp_path, source)).match()
    assert printed(lambda: match.step(2)) == "[0] [] 2\n[0, 1] [] 2\n"


def test_an_engine_object_that_its_own_method_changes_is_a_variable(tmp_path):
    source = """
        camera = Camera2D()
        @system
        def track():
            camera.follow(rotate(float2(0, -2), 1.5707963), 100.0)
            print(round(camera.position.x), round(camera.position.y))
    """
    match = tidemill.load(write_game(tmp_path, source)).match()
    assert printed(match.step) == "2 0\n"


def test_a_variable_that_only_a_view_changes_costs_one_more_round(tmp_path, monkeypatch):
    (tmp_path / "main.py").write_text(
        "from tidemill import system, view\n"
        "ticks = frames = 0\n"
        "def count() -> None:\n    global frames\n    frames += 1\n"
        "@system\ndef step() -> None:\n    global ticks\n    ticks += 1\n"
        "@view\ndef show() -> None:\n    count()\n"
    )
    rounds, run = [], pipeline.assemble_once
    monkeypatch.setattr(pipeline, "assemble_once", lambda *a: rounds.append(a) or run(*a))
    checked = check_game(Request(find_sources(tmp_path), (), None), host())
    variables = checked.program.learnt.variables
    assert {name: each.local for (_, name), each in variables.items()} == {
        "ticks": False,
        "frames": True,
    }
    assert len(rounds) == 2


def test_a_system_of_plain_arithmetic_may_read_one(tmp_path):
    source = """
        speed = 1.0

        @component
        class Monster:
            x: float = 0.0

        @start
        def hatch():
            for _ in range(20):
                spawn(Monster())

        @system
        def harder():
            global speed
            speed *= 2

        @system
        def crawl(monster: Monster):
            monster.x += speed
    """
    match = tidemill.load(write_game(tmp_path, source)).match()
    match.step(2)
    assert list(match.column("Monster", "x")) == [6] * 20
