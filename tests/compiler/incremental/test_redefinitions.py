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
from tidemill import Color, system
import rules
from rules import SPEED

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
""",
    "rules.py": "SPEED = 1.5\nSCALE = 3\n",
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
        ("main.py", "Color, system", "Color, Time, system"),
        ("main.py", "def scale", "def helper(a: int = 1):\n    return a\n\ndef scale"),
        ("main.py", "most=BASE", "most=BASE, least=0"),
        ("main.py", "import SPEED", "import SCALE as SIZE, SPEED"),
        ("main.py", "@system\ndef second", ADDED + "@system\ndef second"),
        ("main.py", "def first()", "def first(ink: Color)"),
    ],
)
def test_it_leaves_the_modules_as_a_new_run_would(tmp_path, name, old, new):
    assert state_of(followed(tmp_path, name, old, new)) == state_of(find_sources(tmp_path))


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("main.py", "LIMIT = 5", "LIMIT = 6", "uses `LIMIT`"),
        ("main.py", "BASE = 2", "BASE = 3", "uses `BASE`"),
        ("main.py", '["a"]', '["c"]', "uses `NAMES`"),
        ("rules.py", "SCALE = 3", "SCALE = 4", "other values"),
        ("rules.py", "SPEED = 1.5\n", "", "SPEED"),
        ("main.py", "scale(2)", "scale(3)", "uses `scale`"),
        ("main.py", "Color(1, 0, 0)", "len(NAMES)", "a value uses"),
        ("main.py", "BASE = 2", "BASE = 2\nEARLY = LIMIT", "`LIMIT` may change"),
        ("main.py", "BASE = 2", "BASE = 2\nprint(1)", "a place"),
        ("main.py", "import rules\n", "import rules\nfrom json import loads\n", "a place"),
        ("main.py", "BASE = 2", "BASE = 2\n@system\ndef a(): pass", "no known place"),
        ("main.py", "def second", "def third", "a place"),
        ("main.py", "BASE = 2", "BASE = 2\nALL = 'globals()'", "list its names"),
    ],
)
def test_anything_else_runs_the_whole_top_level(tmp_path, name, old, new, reason):
    with pytest.raises(CannotRevise, match=reason):
        followed(tmp_path, name, old, new)
