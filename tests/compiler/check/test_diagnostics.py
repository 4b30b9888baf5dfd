"""A mistake is reported once, at its line, with its fix."""

import re

import pytest

from tests.support import compiled, module_from
from tidemill.compiler.syntax.diagnostics import CompileError

# Each marked line must be blamed, in words that include the mark's, and no other line.
PROGRAM = """
import logging
import random
from collections.abc import Sized
from dataclasses import dataclass

LIMIT = 3
NAMES = ["a"]
LOG = logging.getLogger()

@dataclass
class Hero:
    hp: int = 0
    friend: "Hero | None" = None

@dataclass(frozen=True)
class Spot:
    x: int

class Two(ValueError, KeyError):  # error: only one base
    pass

def sometimes(flag: bool) -> int:  # error: end every path
    if flag:
        return 1

def counting() -> None:
    sent = yield from [1]  # error: make it a statement

def unknown() -> None:
    items = []  # error: list[int]
    print(items)

def bump() -> None:
    LIMIT += 1  # error: global LIMIT

def main() -> None:
    hero = Hero()
    hero.hp += 0.5  # error: int(...)
    print(hero.hpp)  # error: did you mean `hp`
    broken = random.seed(1)  # error: random.Random(seed)
    print(broken + 1, [broken])
    Spot(1).x = 2  # error: cannot change
    print("score " + hero.hp)  # error: f-string
    Hero(1, None, 3)  # error: 2 arguments by position, not 3 it takes `hp`, `friend`
    Hero(1, hp=2)  # error: not both
    hero.hp()  # error: drop the brackets
    print(hero.hp[0])  # error: index a list
    left, right = 1, 2, 3  # error: one name for each item
    print("{foe.hp}".format(hero=hero))  # error: no argument for `{foe}`
    print("{0.hpp}".format(hero))  # error: did you mean `hp`
    Hero(hpp=1)  # error: did you mean `hp`
    hero.mana = 3  # error: declare it
    eval("1")  # error: match
    for item in 5:  # error: cannot be looped over
        print(item)
    print(heero)  # error: did you mean `hero`
    print(vars(hero))  # error: dataclasses.asdict
    print(hero.__dict__)  # error: dataclasses.asdict
    print(object())  # error: a name at the top level
    print(LOG)  # error: use `print`
    print(isinstance(hero, Sized))  # error: name the classes
    print(any((found := n) for n in [1]), found)  # error: an earlier line
    del hero.friend  # error: set it to `None`
    sometimes(True), counting(), unknown(), bump(), Two()
"""


@pytest.fixture(scope="module")
def reported():
    with pytest.raises(CompileError) as caught:
        compiled(module_from(PROGRAM).main, trusted=False)
    return caught.value.diagnostics


MARKS = [
    (number, found[1])
    for number, line in enumerate(PROGRAM.split("\n"), 1)
    if (found := re.search(r"# error: (.*)", line))
]


@pytest.mark.parametrize(("line", "words"), MARKS)
def test_a_mistake_is_reported_once(reported, line, words):
    [found] = [each for each in reported if each.span.line == line]
    assert words in f"{found.message} {found.fix}"
    assert found.fix


def test_nothing_else_is_blamed(reported):
    assert {each.span.line for each in reported} <= {line for line, _ in MARKS}


def test_the_caret_counts_characters_and_the_text_cannot_steer_a_terminal():
    source = 'def main() -> None:\n\tprint("é\x1b[2J", missing)\n'
    with pytest.raises(CompileError) as caught:
        compiled(module_from(source).main, trusted=False)
    head, quoted, caret, _ = str(caught.value).split("\n")
    assert ":2:17: error: " in head
    assert "\x1b" not in quoted
    assert quoted[caret.index("^") :].startswith("missing")


def test_deep_nesting_is_refused_without_a_traceback():
    source = f"def main() -> None:\n    n = len('a')\n    print({' + '.join(['n'] * 900)})\n"
    with pytest.raises(CompileError, match="nests more than 200 deep"):
        compiled(module_from(source).main, trusted=False)
