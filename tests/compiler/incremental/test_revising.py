"""A game that follows edits routine by routine is the game that a whole build gives."""

import random
import threading

import pytest

import tidemill
from tests.compiler.incremental import markets
from tests.compiler.incremental.orchard import orchard
from tests.compiler.incremental.projects import Project, outcome
from tests.compiler.incremental.workshop import workshop
from tests.games import write_game
from tests.slow import slow
from tidemill._annotations import annotations_of
from tidemill.compiler.backend.llvm.target import host
from tidemill.engine.reload import amending
from tidemill.engine.world.storage.game_info import EventInfo
from tidemill.runtime.build.manifest import Request, manifest_for
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.routines import routines_of
from tidemill.tools.reloading.kept_build import KeptBuild

GAMES = {
    "python": markets.python_market(12),
    "tide": markets.tide_market(),
    "errands": markets.errands(),
    "workshop": workshop(),
    "orchard": orchard(),
}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, markets.python_market(1))


@pytest.mark.parametrize(("game", "edits"), [("tide", 2), *slow((game, 12) for game in GAMES)])
def test_random_edits_of_code_types_and_data_give_what_a_clean_build_does(tmp_path, game, edits):
    chance, project, refusals = random.Random(0), Project(tmp_path, GAMES[game]), []
    for _ in range(edits):
        for _ in range(chance.choice([1, 2, 3])):
            if chance.random() < (0.05 if game == "python" else 0.3):
                project.prepare()
            project.write_at_random(chance)
            project.start() if chance.random() < 0.1 else project.follow(chance.random() < 0.7)
            refusals.append(project.refusal)
        project.confirm()
        assert outcome(project.game) == project.clean_outcome(), project.chosen
    assert None in refusals


def follow_all(project, steps):
    """Make each edit, and see that it compiles just some routines."""
    for name, slot, choice, routines in steps:
        project.write(name, **{slot: [choice]})
        project.follow()
        assert (project.refusal, project.compiled) == (None, set(routines.split())), slot
    assert outcome(project.game) == project.clean_outcome()


def test_an_edit_compiles_only_the_routines_that_it_reaches(tmp_path):
    project = Project(tmp_path, markets.python_market(2))
    steps = [
        ("f1.py", "speed", 1, "walk1"),
        ("rules.py", "tip", 1, "trade0 trade1"),
        ("rules.py", "pace", 1, "walk0 walk1"),
        ("rules.py", "rank", 1, "trade0 trade1"),
        ("f0.py", "town_field", 1, "sulk0"),
        ("f0.py", "event_field", 1, "trade0 sold0"),
        ("f1.py", "tired_field", 1, "begin1 sulk1"),
        ("f1.py", "system", 2, "extra1"),
        ("f0.py", "early", 1, "first0"),
        ("f0.py", "order", 1, "trade0"),
        ("f0.py", "early", 0, ""),
        ("f1.py", "tiring", 2, "trade1"),
        ("rules.py", "visits", 1, "count0 count1"),
    ]
    follow_all(project, steps)
    expected = outcome(project.game)
    running, drafts = project.game.match(), routine_addresses(project.game)
    running.step()
    project.game.optimise(threading.Event())
    assert not drafts & routine_addresses(project.game)
    running.step(2)
    assert str(running.hash()) in expected[0]


def test_tide_is_compiled_in_parts_too(tmp_path):
    steps = [
        ("game.tide", "gap", 2, ""),
        ("game.tide", "pace", 1, "Dry"),
        ("game.tide", "price", 1, "Sell"),
        ("game.tide", "event_field", 1, "Reap Sell"),
        ("game.tide", "system", 2, "Idle"),
        ("game.tide", "opened", 1, "Open match"),
    ]
    project = Project(tmp_path, markets.tide_market())
    follow_all(project, steps)
    assert "`f` is never used" in project.game.warnings[0]


def test_tasks_stored_functions_and_prefabs_take_only_their_own_users(tmp_path):
    steps = [
        ("main.py", "grown", 1, "roll"),
        ("main.py", "most", 1, ""),
        ("main.py", "awaited", 1, "run match"),
        ("main.py", "planned", 1, "plan do"),
        ("cart.tprefab", "more", 1, "plan do"),
    ]
    follow_all(Project(tmp_path, markets.errands()), steps)


def test_a_field_is_not_confused_with_a_function_of_its_name(tmp_path):
    source = """
        LINES = {"move": "You cannot move."}

        @player_input
        class Controls:
            move: int = 0

        @component
        class Body:
            at: int = 0
            $field

        @system
        def move(body: Body, controls: Controls) -> None:
            body.at += controls.move

        @system
        def talk() -> None:
            print(LINES["mo" + "ve"])
    """
    project = Project(tmp_path, {"main.py": (source, {"field": ["", "age: int = 0"]})})
    follow_all(project, [("main.py", "field", 1, "move")])


@pytest.mark.slow
def test_a_game_with_the_ready_made_menus_is_compiled_in_parts(tmp_path):
    source = """
        from tidemill.menus import add_menus

        add_menus("Count")

        @system
        def count() -> None:
            print(1)
        $system
    """
    added = "@system\ndef extra() -> None:\n    print(2)"
    project = Project(tmp_path, {"main.py": (source, {"system": ["", added]})})
    follow_all(project, [("main.py", "system", 1, "extra")])


def test_an_edit_of_a_fused_system_takes_effect(tmp_path):
    source = """
        @component
        class Row:
            n: int32 = 0

        @start
        def fill() -> None:
            spawn(Row())

        @system
        def first(row: Row) -> None:
            row.n += {step}

        @system
        def second(row: Row) -> None:
            row.n <<= 1
    """
    path = write_game(tmp_path, source.format(step=1))
    request = Request(find_sources(path, most_calls=1000), (), None)
    edits = KeptBuild(request, manifest_for(request, host(), patched=True, draft=True))
    assert "fused with: second" in tidemill.load(path).schedule()
    write_game(tmp_path, source.format(step=5))
    match = Game(request, manifest=edits.revise()).match()
    match.step()
    assert list(match.column("Row", "n")) == [10]


def test_an_event_that_is_described_anew_keeps_every_list_of_handlers():
    lists = {name for name, kind in annotations_of(EventInfo).items() if "Routine" in str(kind)}
    assert len(lists) > 3
    assert lists <= set(amending.replace_event.__code__.co_names)


def routine_addresses(game):
    return {routine.run for routine in routines_of(game.info)}


def test_a_failure_is_at_its_new_line_in_code_that_was_not_compiled_again(project):
    project.write("f0.py", among="3 - len(trader.goods)")
    assert project.follow()
    project.write("rules.py", inner_gap="\n", method_gap="\n\n")
    project.write("f0.py", gap="\n\n")
    assert project.follow()
    assert "ZeroDivisionError" in outcome(project.game)[0]
    project.write("rules.py", gap="def unused():\n    return '''\nin the margin'''\n")
    project.follow()
    assert (project.refusal, project.compiled) == (None, set())
    assert outcome(project.game) == project.clean_outcome()


def test_a_later_run_compiles_only_what_was_edited_meanwhile(project):
    project.write("rules.py", divisor=3, gap="\n")
    project.start()
    assert (project.refusal, project.compiled) == (None, {"trade0"})
    assert outcome(project.game) == project.clean_outcome()


def test_the_top_level_runs_again_if_it_called_the_edited_function(project):
    project.write("rules.py", factor=3)
    assert not project.follow()
    assert outcome(project.game) == project.clean_outcome()


def test_calls_are_still_noted_after_an_asset_is_read(tmp_path):
    (tmp_path / "note.txt").write_text("words")
    source = "\ndef one(): return 1\nTEXT = load_text('note.txt')\nTOTAL = one()"
    path = write_game(tmp_path, source)
    assert find_sources(path, most_calls=3).called == {(str(path), 2)}


def test_what_a_busy_top_level_called_is_not_known(tmp_path):
    path = write_game(tmp_path, "\ndef one(): return 1\nTOTAL = one() + one() + one()")
    assert find_sources(path, most_calls=3).called == {(str(path), 2)}
    assert find_sources(path, most_calls=2).called is None


@pytest.mark.slow
def test_what_the_whole_game_has_inferred_is_not_guessed_from_a_part(project):
    for name, edit in [
        ("f0.py", {"last": "print(rules.VISITS)"}),
        ("rules.py", {"rent": 0.5}),
        ("f0.py", {"last": "print(rules.Stall().rent)"}),
        ("rules.py", {"rent": 1}),
    ]:
        project.write(name, **edit)
        project.follow()
        assert project.refusal is None
        assert outcome(project.game) == project.clean_outcome(), edit


def test_a_mistake_in_a_body_is_reported_as_a_whole_check_reports_it(project):
    project.write("f0.py", speed="trader.sped")
    with pytest.raises(tidemill.CompileError, match=r"f0\.py:\d+.*sped") as of_part:
        project.edits.revise()
    with pytest.raises(tidemill.CompileError) as of_whole:
        project.follow()
    assert str(of_part.value) == str(of_whole.value)
    project.write("f0.py", speed="trader.luck")
    assert project.follow()


def test_removing_what_unedited_code_uses_is_a_mistake(project):
    text = (path := project.folder / "rules.py").read_text()
    path.write_text(text.replace("def share(", "def split("))
    with pytest.raises(tidemill.CompileError, match=r"f0\.py:\d+.*share"):
        project.follow()
