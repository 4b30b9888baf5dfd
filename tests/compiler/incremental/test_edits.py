"""Comparing two texts of a file, with no checker."""

import random
from types import SimpleNamespace

import pytest

from tests.compiler.incremental import markets
from tidemill.compiler.frontend.python.segments import Segments
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.compiler.incremental.source import tide_chunks
from tidemill.compiler.incremental.source.edits import Edit

TIDE = """\
settings { title = "Crop"; }
namespace Farm {
const int SEED = 3; // Crop
[Note(1)]
struct Crop { int age = SEED; int Price() { return RATE; } }
string Name() { return "}"; }
#if DEBUG
system Log() { }
#endif
const Crop BEST = Crop { age = 2 }
    ;
}
"""
PYTHON = '''\
SEED = 3

class Crop:
    """Not a Barn."""

    age: int = SEED

    def price(self) -> int:
        return RATE

class Barn:
    crops: "list[Crop]"
'''


def touch(edit, word):
    return {name for _, name in edit.touch_uses([("", word)], Segments())}


def edit_of(name, before, after):
    return Edit(SimpleNamespace(texts={name: before}, false_starts=[]), {name: after})


def test_tide_is_cut_after_each_declaration():
    assert [each.line for each in tide_chunks.chunks_of(TIDE)] == [1, 2, 3, 4, 6, 7, 9, 12, 13]


@pytest.mark.parametrize(("name", "text"), [("a.tide", TIDE), ("a.py", PYTHON)])
def test_a_name_spreads_through_declarations_and_stops_at_bodies(name, text):
    edit = edit_of(name, text, text)
    assert touch(edit, "RATE") == set()
    assert edit.touches([(name, 5 if name == "a.tide" else 8)])
    assert touch(edit, "SEED") == {"SEED", "Crop"}
    assert touch(edit, "Crop") - {"Crop"} <= {"Barn", "BEST", "*"}


def test_a_docstring_or_a_title_mentions_nothing():
    assert touch(edit_of("a.py", PYTHON, PYTHON), "Barn") == set()
    title = TIDE.partition("\n")[0]
    assert touch(edit_of("a.tide", title, title), "Crop") == set()


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "redefined"),
    [
        ("a.tide", TIDE, "return RATE;", "return COST;", set()),
        ("a.tide", TIDE, "// Crop", "", set()),
        ("a.tide", TIDE, "int age", "float age", {"Crop"}),
        ("a.tide", TIDE, "#if DEBUG", "#if !DEBUG", {"Log", "*"}),
        ("a.tide", TIDE, "namespace Farm", "namespace Ranch", {"*"}),
        ("a.py", PYTHON, "return RATE", "return 1", set()),
        ("a.py", PYTHON, "return RATE", "self.sold = 1", {"Crop"}),
        ("a.py", PYTHON, "SEED = 3", "def sow(): pass\nSEED = 3", {"sow"}),
    ],
)
def test_what_an_edit_redefines(name, text, old, new, redefined):
    edit = edit_of(name, text, text.replace(old, new))
    assert edit.redefined == {(name, each) for each in redefined}
    assert edit.is_structural == bool(redefined)


@pytest.mark.parametrize(("name", "text"), [("a.tide", markets.TIDE), ("a.py", PYTHON)])
def test_any_half_typed_text_is_compared_or_refused(name, text):
    chance, compared = random.Random(0), 0
    for _ in range(200):
        start = chance.randrange(len(text))
        typed = (
            text[:start] + chance.choice(["", *'{}("#/\n']) + text[start + chance.randrange(9) :]
        )
        try:
            edit = edit_of(name, text, typed)
        except CannotRevise:
            continue
        compared += 1
        lines, moved = text.split("\n"), typed.split("\n")
        for number, line in enumerate(lines, 1):
            if line.startswith(("system", "class")) and not edit.touches([(name, number)]):
                assert moved[edit.moved((name, number))[1] - 1].split()[:2] == line.split()[:2]
    assert compared > 20
