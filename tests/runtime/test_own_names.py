"""A game's class is its own, even if Python or the engine has one of that name."""

import collections

import pytest

import tidemill
from tests.games import write_game

NAMES = [
    *("Counter", "OrderedDict", "deque", "defaultdict", "List", "Set", "Deque", "Dict", "Text"),
    *("Entry", "Button", "Rect", "Color", "Time", "Session", "Transform", "Sound", "Level"),
]


def write(folder, source):
    (path := folder / "game.py").write_text(source)
    return path


def test_singletons_and_their_fields_are_read_and_written_as_the_games_own(tmp_path):
    classes = (
        f"@singleton\nclass {name}:\n    hash: int = 1\n    live: bool = False\n\n"
        f"@system\ndef count_{name}(own: {name}) -> None:\n    own.hash += 1\n"
        for name in NAMES
    )
    game = tidemill.load(
        write(tmp_path, "from tidemill import singleton, system\n" + "".join(classes))
    )
    match = game.match(threads=1)
    match.step(2)
    match.render(8, 8)
    for name in NAMES:
        own = game.classes[name]
        assert not own.__module__.startswith(("tidemill", "collections"))
        assert match.singleton(name) == match.singleton(own) == own(3)
        match.set_singleton(own(7, True))
        assert match.singleton(name) == own(7, True)
    assert match.singleton(tidemill.Time).tick == 2


def test_a_class_and_its_namesake_can_share_a_singleton(tmp_path):
    source = """
import collections, dataclasses, tidemill

@dataclasses.dataclass
class Counter:
    value: int = 4

@dataclasses.dataclass(frozen=True)
class Rect:
    area: int = 5

@tidemill.singleton
class Both:
    own: list[Counter] = tidemill.field(default_factory=lambda: [Counter()])
    tally: collections.Counter[str] = tidemill.field(default_factory=collections.Counter)
    mine: Rect = Rect()
    theirs: tidemill.Rect = tidemill.Rect(1, 2, 3, 4)
"""
    game = tidemill.load(write(tmp_path, source))
    match = game.match(threads=1)
    both = match.singleton("Both")
    both.tally.update("aab")
    both.own.append(game.classes["Counter"](9))
    match.set_singleton(both)
    both = match.singleton("Both")
    assert [each.value for each in both.own] == [4, 9]
    assert type(both.tally) is collections.Counter and both.tally == {"a": 2, "b": 1}
    assert both.mine == game.classes["Rect"](5) and both.theirs == tidemill.Rect(1, 2, 3, 4)


@pytest.mark.parametrize("name", ["Counter", "Entry", "Box"])
def test_a_tide_games_type_is_its_own(tmp_path, name):
    source = f"singleton {name} {{ int value = 3; }} scene Main {{ }}"
    match = tidemill.load(write_game(tmp_path, source, "game.tide")).match(threads=1)
    assert vars(match.singleton(name)) == {"value": 3}
