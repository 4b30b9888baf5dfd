"""Which edits of a top level can be followed by running only the statements that changed."""

import pytest

from tidemill.compiler.incremental.record import CannotRevise
from tidemill.compiler.incremental.source.edited_file import current_lines
from tidemill.compiler.incremental.source.edits import Edit
from tidemill.runtime.build.redefining import move_functions, plan_redefinitions, redefine
from tidemill.runtime.build.request import capture_of
from tidemill.runtime.build.sources import find_sources, reread

FILES = {
    "main.py": """\
from tidemill import Color, Query, component, field, system
import rules
from rules import SPEED, Body as Thing
from shared import *
from again import *

BASE = 2
LIMIT = 5
TWICE = LIMIT * 2
INK = Color(1, 0, 0)
NAMES = ["a"]
NAMES.append("b")

def scale(x):
    return x * rules.SCALE

SCALED = scale(2)

def limited(x, most=BASE):
    return min(x, most)

@system
def first():
    print(SPEED)

@system
def second():
    pass

Things = Query[Thing]

@system(having=Tag)
def look(thing: Thing, others: Things, mood: rules.Mood):
    pass

@system(after=look, without=Tag)
def last():
    pass

class Special(Plain):
    pass

rules.LIVES = 9
""",
    "rules.py": """\
from enum import Enum
from tidemill import Entity, component, field, float2

SPEED = 1.5
SCALE = 3
LIVES = 3
HOME = float2(0, 0)
HOME.x = 1
TURNS = 0

def turn():
    global TURNS
    TURNS += 1

class Mood(Enum):
    CALM = 0

    def __add__(self, more):
        return more

@component
class Body:
    mood: Mood = Mood.CALM

    @property
    def is_calm(self) -> bool:
        return self.mood == Mood.CALM
""",
    "again.py": "from shared import *\n",
    "shared.py": """\
from tidemill import component

@component
class Tag:
    pass

class Plain:
    size = 1

import circle
LATE = 1
""",
    "circle.py": """\
import shared
from shared import Plain

def fit():
    pass
""",
}
ADDED = "@system\ndef a(): pass\n@system\ndef b(): pass\n"


class Before:
    """As much of a record as an `Edit` reads."""

    def __init__(self, capture):
        self.texts, self.false_starts = capture.own_texts(), []
        self.segments = capture.segments.summaries()


def followed(folder, name, old, new):
    for each, text in FILES.items():
        (folder / each).write_text(text)
    sources = find_sources(folder, most_calls=100)
    capture = capture_of(sources)
    assert old in FILES[name]
    (folder / name).write_text(FILES[name].replace(old, new, 1))
    edit = Edit(before := Before(capture), {path: reread(path) for path in sources.files})
    plan = plan_redefinitions(sources, capture, edit, sources.called)
    lines = {live: edit.moved(at) for live, at in current_lines(capture, before).items()}
    move_functions(capture, lines)
    return redefine(sources, plan)


def state_of(sources):
    segments = capture_of(sources).segments.summaries()
    routines = [each.target.__name__ for each in sources.declared]
    return {key: each for key, each in segments.items() if key[0]}, routines


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("rules.py", "1.5", "-2.5"),
        ("main.py", "Color(1, 0, 0)", "Color(0, BASE / 2, 0)"),
        ("main.py", "INK = Color(1, 0, 0)\n", ""),
        ("main.py", "BASE = 2", "BASE = 2\nTABLE = {'a': [1, 2]}\n"),
        ("main.py", "Color, Query", "Color, Time, Query"),
        ("main.py", "def scale", "def helper(a: int = 1):\n    return a\n\ndef scale"),
        ("main.py", "most=BASE", "most=BASE, least=0"),
        ("main.py", "import SPEED", "import SCALE as SIZE, SPEED"),
        ("main.py", "@system\ndef second", ADDED + "@system\ndef second"),
        ("main.py", "def first()", "def first(ink: Color)"),
        ("main.py", "LIMIT = 5", "LIMIT = 6"),
        ("main.py", "BASE = 2", "BASE = 3"),
        ("rules.py", "CALM = 0", "CALM = 0\n    GLAD = 1"),
        ("rules.py", "    mood:", "    mate: Entity = Entity()\n    mood:"),
        ("rules.py", "    mood:", "    path: list[int] = field(default_factory=list)\n    mood:"),
        ("rules.py", "class Mood", "class Spare:\n    size: int = SCALE\n\nclass Mood"),
        ("shared.py", "    pass", "    age: int = 0"),
        ("shared.py", "@component", "NEW = 1\n@component"),
    ],
)
def test_it_leaves_the_modules_as_a_new_run_would(tmp_path, name, old, new):
    assert state_of(followed(tmp_path, name, old, new)) == state_of(find_sources(tmp_path))


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("shared.py", "size = 1", "size = 2", "uses `Plain`"),
        ("rules.py", "Mood.CALM\n", "next(iter(Mood))\n", "a value uses"),
        ("rules.py", "CALM = 0", "CALM = 0\n    def __init__(self, n): print(n)", "a base runs"),
        ("shared.py", "@component", "BASE = 1\n@component", "binds `BASE` elsewhere"),
        ("shared.py", "class Plain", "@component\nclass Plain", "a place"),
        ("main.py", '["a"]', '["c"]', "uses `NAMES`"),
        ("rules.py", "SCALE = 3", "SCALE = 4", "other values"),
        ("rules.py", "SPEED = 1.5\n", "", "SPEED"),
        ("main.py", "scale(2)", "scale(3)", "uses `scale`"),
        ("main.py", "Color(1, 0, 0)", "len(rules.__name__)", "a value uses"),
        ("main.py", "BASE = 2", "BASE = 2\nEARLY = LIMIT", "`LIMIT` may change"),
        ("main.py", "BASE = 2", "BASE = 2\nprint(1)", "a place"),
        ("main.py", "import rules\n", "import rules\nfrom json import loads\n", "a place"),
        ("main.py", "BASE = 2", "BASE = 2\n@system\ndef a(): pass", "no known place"),
        ("main.py", "def second", "def third", "a place"),
        ("main.py", "BASE = 2", "BASE = 2\nALL = 'globals()'", "list its names"),
        ("rules.py", "@component", "NEXT = Mood.CALM + 1\n@component", "the game's own code"),
        ("rules.py", "LIVES = 3", "LIVES = 3\nSPARE = LIVES - 1", "`LIVES` may change"),
        ("rules.py", "HOME.x", "AWAY = HOME * 2\nHOME.x", "`HOME` may change"),
        ("main.py", "import SPEED", "import HOME, SPEED", "`HOME` may change"),
        ("main.py", "import SPEED", "import TURNS, SPEED", "`TURNS` is a variable"),
        ("circle.py", "import Plain", "import LATE, Plain", "import each other"),
        ("circle.py", "fit()", "fit(size: shared.LATE)", "import each other"),
    ],
)
def test_anything_else_runs_the_whole_top_level(tmp_path, name, old, new, reason):
    with pytest.raises(CannotRevise, match=reason):
        followed(tmp_path, name, old, new)
