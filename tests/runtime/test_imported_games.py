"""A test that imports a game's files, or reads its module variables."""

import importlib
import sys

import pytest

import tidemill
from tests.games import write_game

RULES = """
class State(Enum):
    PLAYING = 1
    WON = 2

@singleton
class Shift:
    state: State = State.PLAYING

@singleton
class Globals:
    score: int = -1

class Enemy:
    count = 0

lives, states = 3, [State.PLAYING]

@system
def win(shift: Shift):
    global lives
    shift.state = State.WON
    states.append(State.WON)
    lives -= 1
    Enemy.count += 2
"""
MAIN = """
from shift_rules import Shift, State

score, lives, sparks, SPEED = 0, 0, [0], 5

@system
def collect():
    global score, lives
    score += 2 * SPEED
    lives += 1

@view
def show():
    sparks.append(score)
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    write_game(folder, RULES, "shift_rules.py")
    return write_game(folder, MAIN, "main.py")


@pytest.fixture
def rules(path, monkeypatch):
    monkeypatch.syspath_prepend(path.parent / ".." / path.parent.name)
    yield importlib.import_module("shift_rules")
    del sys.modules["shift_rules"]


def test_values_come_back_as_the_classes_that_the_test_imported(path, rules):
    game = tidemill.load(path)
    match = game.match()
    match.step(1)
    for kind in (rules.Shift, "Shift"):
        assert isinstance(match.singleton(kind), rules.Shift)
        assert match.singleton(kind).state is rules.State.WON
    assert match.variable("states") == [rules.State.PLAYING, rules.State.WON]
    assert game.classes["Shift"] is rules.Shift


def test_classes_are_paired_once_for_each_set_of_imports(path, request):
    classes = tidemill.load(path).classes
    assert classes.classes_like("Time") is classes.live
    rules = request.getfixturevalue("rules")
    assert classes.classes_like(rules.Shift) is classes.classes_like("State") is not classes.live
    importlib.reload(rules)
    assert classes["Shift"] is rules.Shift


def test_each_match_has_its_own_module_variables(path):
    game = tidemill.load(path)
    match, other = game.match(), game.match()
    match.step(2)
    match.frames(1)
    names = ["score", "main.score", "main.lives", "shift_rules.lives", "Enemy.count"]
    assert [match.variable(name) for name in names] == [20, 20, 2, 1, 4]
    assert other.variable("score") == 0
    assert match.local.variable("sparks")[-1] == 20


def test_a_wrong_way_to_ask_for_a_variable_gives_the_right_one(path):
    match = tidemill.load(path).match()
    for ask, name, fix in [
        (match.singleton, "score", r'match.variable\("score"\)'),
        (match.variable, "sparks", r'local.variable\("sparks"\)'),
        (match.variable, "lives", "`main.lives`"),
        (match.variable, "scor", "`score`"),
        (match.variable, "SPEED", "never changes"),
    ]:
        with pytest.raises(KeyError, match=fix):
            ask(name)
