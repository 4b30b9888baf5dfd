"""A cached game never runs an old value, and an unchanged one is not compiled again."""

import textwrap
from dataclasses import dataclass

import pytest

import tidemill
from tidemill.compiler.frontend.python.capture import Capture, digest_value
from tidemill.runtime.build import manifest
from tidemill.runtime.build.manifest import capture_of
from tidemill.runtime.build.sources import find_sources
from tidemill.tools.commands.examples import examples

# Each top level makes `shown()` give the number in the environment, and keeps no other copy of it.
HEAD = """
import collections, copy, dataclasses, enum, fractions, functools, importlib, math, os, string
from tidemill import start

def number():
    return int(os.environ["TEST_NUMBER"])
"""
TAIL = """
@start
def show() -> None:
    print(int(shown()))
"""
KEPT = {
    "a set of dataclasses": """
        @dataclasses.dataclass(frozen=True, slots=True)
        class Cell:
            x: int
        CELLS = {Cell(number()), Cell(0)}
        def shown() -> int: return max(cell.x for cell in CELLS)
    """,
    "an enum's attribute": """
        class Weapon(enum.Enum):
            SWORD = "sword"
            def __init__(self, name): self.damage = number()
        def shown() -> int: return Weapon.SWORD.damage
    """,
    "a property's closure": """
        def constant(value):
            def get(self) -> int: return value
            return property(get)
        class Rules:
            speed = constant(number())
        def shown() -> int: return Rules().speed
    """,
    "a cached property's closure": """
        def constant(value):
            def get(self) -> int: return value
            return functools.cached_property(get)
        class Rules:
            get = constant(number())
        def shown() -> int: return Rules().get
    """,
    "a defaultdict's factory": """
        TABLE = collections.defaultdict(lambda: number(), a=0)
        def shown() -> int: return copy.deepcopy(TABLE)["b"]
    """,
    "one of two lambdas on a line": """
        shown = [lambda: 1, lambda: 2][number() - 1]
    """,
    "a library's function": """
        rounded = [math.floor, math.ceil][number() - 1]
        def shown() -> int: return rounded(1.5)
    """,
    "a library's value": """
        string.test_number = number()
        def shown() -> int: return string.test_number
    """,
    "a module imported by name": """
        shown = importlib.import_module("tun" + "ing").shown
    """,
    "a computed attribute": """
        class Rules:
            speed: int
            def __getattr__(self, name):
                if name != "speed": raise AttributeError(name)
                return number()
        RULES = Rules()
        def shown() -> int: return RULES.speed
    """,
}
NOT_KEPT = {
    "a library's object": """
        NUMBERS: list[int] = importlib.import_module("array").array("i", [number()])
        def shown() -> int: return NUMBERS[0]
    """,
    "a library's numbers": """
        NUMBERS: list[float] = [fractions.Fraction(number())]
        def shown() -> float: return NUMBERS[0]
    """,
    "an iterable of its own": """
        class Source:
            def __iter__(self): yield number()
        NUMBERS: list[int] = Source()
        def shown() -> int: return NUMBERS[0]
    """,
}


@pytest.fixture
def builds(monkeypatch):
    """A list that grows each time a game is compiled, whole or in part."""
    made, build = [], manifest._build

    def counted(*arguments):
        made.append(build(*arguments))
        return made[-1]

    monkeypatch.setattr(manifest, "_build", counted)
    return made


@pytest.mark.parametrize("name", [*KEPT, *NOT_KEPT])
def test_a_value_follows_what_the_top_level_read(name, tmp_path, monkeypatch, capsys, builds):
    monkeypatch.setattr("string.test_number", 0, raising=False)
    (tmp_path / "tuning.py").write_text(f"{HEAD}\nN = number()\ndef shown() -> int: return N\n")
    (tmp_path / "game.py").write_text(HEAD + textwrap.dedent((KEPT | NOT_KEPT)[name]) + TAIL)
    for number in "122":
        monkeypatch.setenv("TEST_NUMBER", number)
        tidemill.load(tmp_path / "game.py").match().step()
        assert capsys.readouterr().out == f"{number}\n"
    assert len(builds) == (2 if name in KEPT else 3)


def test_the_overloads_of_an_earlier_run_are_left_out(tmp_path, capsys):
    overloaded = """
        N = 1
        @overload
        def pick(x: int) -> int: return N
        @overload
        def pick(x: str) -> int: return 0
        def pick(x): ...
    """
    plain = """
        N = 2
        def pick(x: int) -> int: return N
    """
    for source in map(textwrap.dedent, (overloaded, plain)):
        shown = "def shown() -> int: return pick(0)"
        (tmp_path / "game.py").write_text(f"{HEAD}from typing import overload{source}{shown}{TAIL}")
        tidemill.load(tmp_path / "game.py").match().step()
    assert capsys.readouterr().out == "1\n2\n"


def test_a_set_of_objects_is_ordered_by_what_they_hold(tmp_path, capsys):
    source = """
        class Token:
            def __init__(self, digit: str): self.digit = digit
        TOKENS = {Token(digit) for digit in "52817436"}
        def shown() -> str: return "".join([token.digit for token in TOKENS])
    """
    (tmp_path / "game.py").write_text(HEAD + textwrap.dedent(source) + TAIL)
    tidemill.load(tmp_path / "game.py").match().step()
    assert capsys.readouterr().out == "12345678\n"


def test_what_compiled_code_never_names_may_be_unknown(tmp_path, builds):
    unknown = "import random, re\nDICE, WORD = random.Random(), re.compile('a')\n"
    (tmp_path / "game.py").write_text(f"{HEAD}{unknown}def shown() -> float: return math.pi{TAIL}")
    for _ in range(2):
        tidemill.load(tmp_path / "game.py")
    assert len(builds) == 1


@pytest.mark.parametrize("name", ["asteroids", "survivors"])
def test_an_example_is_captured_alike_each_time(name):
    first, second = (capture_of(find_sources(examples()[name])).digest() for _ in range(2))
    assert first == second


def test_a_function_that_was_never_walked_leaves_a_capture_incomplete():
    capture = Capture()
    capture.use_definition(lambda: 0)
    assert not capture.is_complete


def test_a_value_is_digested_by_its_contents():
    @dataclass(frozen=True)
    class Cell:
        x: int

    assert digest_value({Cell(1), Cell(2)}) == digest_value({Cell(2), Cell(1)})
    assert digest_value({Cell(1), Cell(2)}) != digest_value({Cell(1), Cell(3)})
