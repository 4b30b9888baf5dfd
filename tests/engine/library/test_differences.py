"""Pitfalls P1 to P7, and where compiled code differs from CPython on purpose."""

import pytest

from tests.support import compile_functions, compiled, module_from, output_of, printed
from tidemill import CompileError
from tidemill.runtime.native.failure import Failure

# Each function takes 0, so that it can show a result for constants and for run-time values.
SOURCE = """\
import math
from collections import defaultdict
from dataclasses import dataclass
from tidemill import double, float2, float32, int32, uint8

@dataclass
class Enemy:
    hp: uint8

def past_the_end(zero: int) -> None:
    xs = [1, 2, 3]
    print(xs[-1], xs[zero - 1])
    print(xs[zero + 3])

def operators(zero: int) -> None:
    print(-7 // 2, -2 % 5, -0.5 % 2.0, 7 / 2, round(2.5))
    print((zero - 7) // 2, (zero - 2) % 5, (zero - 0.5) % 2.0, (zero + 7) / 2, round(zero + 2.5))

def fractions(zero: int) -> None:
    n = 1 + zero
    n += 0.5
    y: float = 0
    print(n, y)

def five() -> int:
    print("called")
    return 5

def short_circuits(zero: int) -> None:
    xs, i = [1], zero + 1
    print(2 and 3, (zero + 2) and 3, i < len(xs) and xs[i] > 0, 0 < five() < 9)

def swaps(zero: int) -> None:
    a, b = 1 + zero, 2
    a, b = b, a + b
    print(a, b)

def heal(enemy: Enemy) -> None:
    enemy.hp += 257

def aliases(zero: int) -> None:
    enemies = [Enemy(5)]
    e = enemies[zero]
    e.hp = 0
    heal(enemies[0])
    print(enemies)

def limits(zero: int) -> None:
    print(int32(zero + math.nan), int32(zero + 1e30), int32(zero + 2**31))
    print((-9223372036854775808 + zero) % (zero - 1))

def by_zero(zero: int) -> None:
    print(1 // zero)

def by_constant_zero(zero: int) -> None:
    print(1 // 0)

def negative_power(zero: int) -> None:
    print(2 ** (zero - 1))

def hoard(zero: int) -> None:
    kept = [zero] * (2**27 - 2**20)
    while kept:
        kept = [zero]

def floats(zero: int) -> None:
    none = float32(zero)
    print(1.0 / none, math.sqrt(none - 1), 1.0 % none, -1.0 // none, math.log(none))
    print(none + 0.1, none + 1 / 3, double(zero) + 1 / 3, none + 16777217, max(zero, -1.5))
    print(math.isclose(none + 0.3, (none + 0.1) * 3), f"{float2(none, 1.25):.1f}", [float2(1, 2)])

def orders(zero: int) -> None:
    seen = {9, 1, 5 + zero}
    print(seen, seen.pop(), seen)
    rows: defaultdict[int, list[int]] = defaultdict(lambda: [zero])
    rows[1].append(7)
    print(rows[1], rows[2])
"""
OUTPUTS = {
    "operators": ["-4 3 1.5 3.5 2"] * 2,
    "fractions": ["1.5 0.0"],
    "short_circuits": ["called", "3 3 False True"],
    "swaps": ["2 3"],
    "aliases": ["[Enemy(hp=1)]"],
    "limits": [f"0 {2**31 - 1} {-(2**31)}", "0"],
    "floats": [
        "inf nan nan -inf -inf",
        "0.1 0.33333334 0.3333333333333333 16777216.0 0.0",
        "True float2(0.0, 1.2) [float2(1.0, 2.0)]",
    ],
    "orders": ["{1, 5} 9 {1, 5}", "[0, 7] [0]"],
}
FAILURES = {
    "by_zero": "ZeroDivisionError",
    "by_constant_zero": "ZeroDivisionError",
    "negative_power": "ValueError",
}


@pytest.fixture(scope="module")
def call():
    module = module_from(SOURCE)
    functions = [getattr(module, name) for name in (*OUTPUTS, *FAILURES, "past_the_end")]
    thread = compile_functions(*functions, trusted=False)
    return lambda name: printed(lambda: thread.call(name, 0)).splitlines()


@pytest.mark.parametrize("name", OUTPUTS)
def test_documented_answer(call, name):
    assert call(name) == OUTPUTS[name]


@pytest.mark.parametrize("name", FAILURES)
def test_documented_failure(call, name):
    with pytest.raises(Failure) as caught:
        call(name)
    assert caught.value.kind == FAILURES[name]


def test_an_arena_full_of_small_objects_raises_memory_error():
    with pytest.raises(Failure, match="MemoryError"):
        compiled(module_from(SOURCE).hoard, trusted=False)(0)


def test_bad_index_names_the_file_the_line_the_index_and_the_length(call):
    with pytest.raises(Failure) as caught:
        call("past_the_end")
    assert '.py", line 13, in past_the_end' in str(caught.value)
    assert str(caught.value).endswith("IndexError: list index out of range (index 3, length 3)")


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("enemy.hp += 0.016", "drop the fraction"),
        ("print({enemy})", "cannot be a dict's key"),
        ("print({[1]: 2})", "cannot be a dict's key"),
        ("print(list(reversed(n for n in range(3))))", "cannot be reversed"),
        ("print(int([1]))", "is not a number or text"),
        ("print(f'{enemy.hp:.f}')", "is not a format"),
        ("d: defaultdict[int, int] = defaultdict(lambda: enemy.hp)", "cannot use an object"),
        ("n = 1; d = defaultdict(lambda: n); n = 2; print(d[0])", "a variable that changes"),
        ("print(isinstance(enemy, Iterable))", "cannot be tested"),
        ("print(HEIGHTS[0] * 2)", "does not work on `ndarray"),
        ("print(HEIGHTS == HEIGHTS)", "a whole NumPy array"),
        ("print(HEIGHTS[:, 0])", "only the last index"),
        ("print(1 << 70)", "does not fit in 64 bits"),
        ("best = 10**19", "does not fit in 64 bits"),
        ("print(Enemy(*['a']))", "do not fit the parameters"),
        ("print(Loot(gold=1)['golf'])", "has no key `golf`"),
        ("loot: Loot = {'gold': 0.5}", "drop the fraction"),
        ("print(Loot(gold=1).gold)", "has no `gold`"),
    ],
)
def test_refusal_points_at_the_games_line(statement, words):
    source = f"""\
        from collections import defaultdict; from collections.abc import Iterable; import numpy
        from dataclasses import dataclass; from functools import cache; from typing import TypedDict
        class Loot(TypedDict): gold: int
        HEIGHTS = numpy.zeros((2, 2))
        @dataclass
        class Enemy:
            hp: int
        def main() -> None:
            enemy = Enemy(1)
            {statement}
        """
    with pytest.raises(CompileError, match=rf"(?s)program_\d+\.py:10:\d+: error: .*{words}"):
        output_of(source)


@pytest.mark.parametrize(
    ("member", "words"),
    [
        ("items: list[int] = []", "would share this one `items`"),
        ("def __new__(cls) -> 'Hero': return super().__new__(cls)", "would not call"),
        ("def __setattr__(self, name: str, value: int) -> None: pass", "would not call"),
        ("level = property(lambda self: 1)", "hides a field"),
        ("tree: Tree | None = None", "contains itself other than"),
    ],
)
def test_a_class_that_would_act_otherwise_is_refused(member, words):
    source = f"""\
        from typing import Union
        Tree = Union[int, tuple[int, "Tree"]]
        class Base:
            level: int = 0
        class Hero(Base):
            {member}
        def main() -> None:
            print(Hero().level)
        """
    with pytest.raises(CompileError, match=words):
        output_of(source)


def test_a_traceback_has_what_an_exception_says_of_itself():
    source = """\
        class OutOfMana(Exception):
            def __init__(self, need: int) -> None:
                self.need = need
            def __str__(self) -> str:
                return f"it takes {self.need}"
        def main() -> None:
            raise OutOfMana(3)
        """
    with pytest.raises(Failure, match="OutOfMana: it takes 3"):
        output_of(source)
