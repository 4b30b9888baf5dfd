"""Rows that run in lanes end as they do when run one by one, for programs made at random."""

import os
import random

import pytest

import tidemill
from tests.games import write_game
from tidemill.compiler.passes.lanes import widening

SEEDS = range(4 if os.environ.get("TIDEMILL_THOROUGH") else 1)
RULES = 6
FIELDS = {"float": ["r.x", "r.at.y"], "int": ["r.n", "r.wide", "r.byte"], "bool": ["r.on"]}
HEAD = """
from enum import IntEnum

class Mood(IntEnum):
    CALM = 0
    CROSS = 1
    GLAD = 2

SHORT = (3, -1, 40, 7)
LONG = tuple(n * 0.37 for n in range(13))
PAIRS = ((1, 0.5), (4, -2.0), (9, 3.0))

@component
class Row:
    x: float
    at: float2
    n: int32
    wide: int
    byte: uint8
    on: bool
    mood: Mood
    dice: Random

@component
class Post:
    x: float
    n: int32

@singleton
class Table:
    bias: int = 3
    numbers: list[int] = field(default_factory=lambda: [5, -9, 2, 77, 0])

def limited(x: float, most: float) -> float:
    if x > most:
        return most
    if x < -most:
        return -most
    return x

def half_of(n: int) -> int | None:
    return None if n % 2 else n // 2

def nudge(r: Row, by: int) -> None:
    if by % 3 == 0:
        return
    r.n += by % 5

def some_row(dice: Random) -> Row:
    wide = dice.next_int(-50, 50) << (40 if dice.next_int(9) == 0 else 0)
    return Row(dice.next_float(-9, 9), dice.next_float2(), dice.next_int(-20, 20), wide,
               dice.next_int(256), dice.next_bool(), Mood(dice.next_int(3)), Random(wide))

@start
def posts() -> None:
    for index in range(4):
        spawn(Post(index * 1.5, index))
"""
# Each rule runs for two like sets of rows: as a system, and in a plain loop.
RULE = """
@component
class Lanes{k}: ...
@component
class Alone{k}: ...
@singleton
class LanesLog{k}:
    total: int = 0
@singleton
class AloneLog{k}:
    total: int = 0

def rule{k}(r: Row, table: Table, posts: Query[Post], tick: int, log: LanesLog{k}) -> None:
{body}
def plain{k}(r: Row, table: Table, posts: Query[Post], tick: int, log: AloneLog{k}) -> None:
{body}

@system(having=Lanes{k})
def lanes{k}(r: Row, table: Table, posts: Query[Post], time: Time, log: LanesLog{k}) -> None:
    rule{k}(r, table, posts, time.tick, log)

@system
def alone{k}(
    rows: Query[Row, Alone{k}], table: Table, posts: Query[Post], time: Time, log: AloneLog{k}
) -> None:
    for _, r, _tag in rows:
        plain{k}(r, table, posts, time.tick, log)

@start
def fill{k}() -> None:
    first, second = Random({k}), Random({k})
    for _ in range(203):
        spawn(some_row(first), Lanes{k}())
        spawn(some_row(second), Alone{k}())
"""
EXPRESSIONS = {
    "float": [
        "({float} + {float})", "({float} * 0.5 - {int})", "limited({float}, 4.0)",
        "({float} % 3.5)", "LONG[{int} % 13]", "PAIRS[{int} % 3][1]", "min({float}, {float})",
        "({float} if {bool} else {float})", "abs({float}) ** 0.3", "r.dice.next_float(-1, 1)",
    ],
    "int": [
        "({int} + {int})", "({int} * 3 - {int})", "({int} // 7)", "({int} % 8)", "({int} >> 2)",
        "({int} % ({int} % 5 + 1))", "({int} // ({int} | 1))", "SHORT[{int} % 6 - 3]",
        "table.numbers[{int} % 5]", "(half_of({int}) or 1)", "int(limited({float}, 300.0))",
        "({int} if {bool} else {int})", "r.dice.next_int(10)", "int(r.mood)",
    ],
    "bool": [
        "({float} < {float})", "({int} > {int})", "({int} % 4 == 0)", "({bool} and {bool})",
        "({bool} or {bool})", "(not {bool})", "(r.mood == Mood.CROSS)", "(tick % 2 == 0)",
    ],
}  # fmt: skip


class Writer:
    """Writes a rule. Formatting one of its templates picks a new expression for each field."""

    def __init__(self, chance):
        self.chance, self.depth, self.count = chance, 0, 0
        self.names = {"float": ["a", "1.5"], "int": ["b", "tick", "table.bias", "2"], "bool": []}

    def __getitem__(self, kind):
        if self.chance.random() < 0.3 * self.depth + 0.2:
            return self.chance.choice(self.names[kind] + FIELDS[kind])
        self.depth += 1
        text = self.chance.choice(EXPRESSIONS[kind]).format_map(self)
        self.depth -= 1
        return text

    def block(self, depth, jumps, **names):
        outer = self.names
        self.names = {kind: known + names.get(kind, []) for kind, known in outer.items()}
        steps = [self.statement(depth, jumps) for _ in range(self.chance.randint(1, 3))]
        self.names = outer
        return [f"    {line}" for step in steps for line in step]

    def statement(self, depth, jumps):
        self.count += 1
        name, inner, pick = f"v{self.count}", depth + 1, self.chance.randrange(12)
        in_loop = ["break", "continue", "return"]
        match pick if depth < 3 else 11:
            case 0 | 1:
                other = ["else:", *self.block(inner, jumps)] * pick
                return [f"if {self['bool']}:", *self.block(inner, jumps), *other]
            case 2:
                rare = "log.total = (log.total * 31 + r.n) % 2**61"
                return [f"if {self['bool']}:", f"    {self.chance.choice([*jumps, rare])}"]
            case 3:
                stop = self.chance.choice(["3", "table.bias", "r.byte % 4"])
                return [f"for {name} in range({stop}):", *self.block(inner, in_loop, int=[name])]
            case 4:
                body = self.block(inner, in_loop, int=[f"{name}.n"], float=[f"{name}.x"])
                return [f"for _, {name} in posts:", *body]
            case 5:
                head = [f"{name} = {self['int']} % 4", f"while {name} > 0:", f"    {name} -= 1"]
                return head + self.block(inner, in_loop, int=[name])
            case 6:  # The variable is carried from one round to the next, and first set in an arm.
                arm = [f"    if i{name} == 0 or {self['bool']}:", f"        {name} = {self['int']}"]
                return [f"for i{name} in range(3):", *arm, f"    b += {name}"]
            case _:
                plain = [
                    "a = {float}", "b = {int}", "r.x = limited({float}, 50.0)", "r.n = {int}",
                    "r.at = float2(r.at.y, limited({float}, 50.0))", "r.wide += {int}",
                    "r.byte = {int}", "r.on = {bool}", "r.mood = Mood({int} % 3)",
                    "nudge(r, {int})",
                ]  # fmt: skip
                return [self.chance.choice(plain).format_map(self)]

    def rule(self):
        steps = self.block(0, ["return"]) + self.block(0, ["return"])
        ending = ["    r.x, r.n = limited(r.x + a, 50.0), r.n + b % 100"]
        return "\n".join(["    a, b = 0.5, 1", *steps, *ending])


@pytest.mark.parametrize("seed", SEEDS)
def test_lanes_give_what_a_plain_loop_does(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(widening, "gain_of", lambda *_: 1)  # Even where they would be slower.
    chance = random.Random(seed)
    rules = (RULE.format(k=k, body=Writer(chance).rule()) for k in range(RULES))
    game = tidemill.load(write_game(tmp_path, HEAD + "".join(rules)))
    match = game.match()
    match.step(4)
    assert game.schedule().count("  vectorised") >= RULES // 2
    for k in range(RULES):
        lanes, alone = (
            [repr(match.get(each, "Row")) for each in match.entities(f"{way}{k}")]
            for way in ("Lanes", "Alone")
        )
        assert lanes == alone, f"rule{k}"
        assert match.singleton(f"LanesLog{k}").total == match.singleton(f"AloneLog{k}").total
