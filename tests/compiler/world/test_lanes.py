"""Rows end the same in lanes, in fused systems and one by one, for programs made at random."""

import random

import pytest

import tidemill
from tests.games import write_game
from tests.slow import slow_after
from tidemill.compiler.passes import description
from tidemill.compiler.passes.lanes import widening
from tidemill.compiler.passes.rows import loops

SEEDS = slow_after(1, range(4))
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

    expressions = EXPRESSIONS

    def __init__(self, chance):
        self.chance, self.depth, self.count = chance, 0, 0
        self.names = {"float": ["a", "1.5"], "int": ["b", "tick", "table.bias", "2"], "bool": []}

    def __getitem__(self, kind):
        if self.chance.random() < 0.3 * self.depth + 0.2:
            return self.chance.choice(self.names[kind] + FIELDS[kind])
        self.depth += 1
        text = self.chance.choice(self.expressions[kind]).format_map(self)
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


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_lanes_give_what_a_plain_loop_does(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(widening, "is_quicker", lambda *_: True)  # Even where they would be slower.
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


CHAIN = """
@component
class Row:
    x: float
    at: float2
    n: int32
    wide: int32
    byte: uint8
    on: bool
    friend: Entity

@component
class Post:
    x: float32
    n: int32
    next: Entity

@component
class Shy: ...

@event
class Poked:
    n: int32
    x: float

@event
class Heard:
    n: int32

@singleton
class Log:
    total: int = 0
    chief: Entity = Entity()

@on(Poked)
def poked(poked: Poked, entity: Entity, r: Row, log: Log) -> None:
    log.total = (log.total * 31 + poked.n + r.byte) % 1_000_003
    r.x = poked.x
    if poked.n % 8 == 0:
        entity.add(Shy())

@on(Poked)
def heard(poked: Poked, log: Log) -> None:
    log.total = (log.total * 7 + poked.n) % 1_000_003

@on(Heard)
def overheard(heard: Heard, log: Log) -> None:
    log.total = (log.total * 3 + heard.n) % 1_000_003

@start
def fill(log: Log) -> None:
    dice, made = Random(1), [Entity()]
    for _ in range(ROWS):
        friend = made[dice.next_int(len(made))]
        row = Row(dice.next_float(-9, 9), dice.next_float2(), dice.next_int(-20, 20),
                  dice.next_int(99), dice.next_int(256), dice.next_bool(), friend)
        post, pick = Post(dice.next_float(), dice.next_int(9), made[-1]), dice.next_int(8)
        if pick < 5:
            made.append(spawn(row, post))
        elif pick < 7:
            made.append(spawn(row))
        else:
            made.append(spawn(row, post, Shy()))
    log.chief = made[5]
"""
CHANGES = [
    "entity.destroy()", "entity.add(Shy())", "entity.remove(Post)",
    "entity.add(Post({float}, {int}, r.friend))", "send(Poked({int}, {float}), to=entity)",
    "send(Poked({int}, {float}), to=r.friend)", "send(Heard({int}))",
]  # fmt: skip
LOOKUPS = [
    ["p = world.get(r.friend, Post)", "if p is None:", "    return", "r.n += p.n",
     "r.on = world.has(entity, Post)"],
    ["if {bool}:", "    p = world.get(r.friend, Post)", "    r.x = p.x if p else 0.5"],
    ["r.on = world.exists(r.friend) != world.has(entity, Shy)"],
    ["p = world.get(r.friend, Post)", "if p and (q := world.get(p.next, Post)):", "    r.n -= q.n"],
    ["if {bool}:", "    r.friend = entity", "if p := world.get(r.friend, Post):", "    r.x += p.x"],
    ["if p := world.get(log.chief, Post):", "    r.x += p.x"],
    ["if p := world.get(r.friend, Post):", "    r.x += p.x * p.n + (p.next == r.friend)"],
]  # fmt: skip
SAFE = {
    "float": ["({float} + {float})", "({float} * 0.5)", "min({float}, {float})"],
    "int": ["(({int} + {int}) & 255)", "({int} >> 2)", "({int} if {bool} else {int})"],
    "bool": EXPRESSIONS["bool"][:2] + EXPRESSIONS["bool"][3:6],
}


class ChainWriter(Writer):
    """Writes neighbouring systems, most of which cannot fail and so may be fused."""

    expressions = SAFE

    def statement(self, depth, jumps):
        match self.chance.randrange(8) if depth < 2 else 7:
            case 0:
                arms = self.block(depth + 1, jumps), self.block(depth + 1, jumps)
                return [f"if {self['bool']}:", *arms[0], "else:", *arms[1]]
            case 1:
                return [f"if {self['bool']}:", "    return"]
            case 2:
                cases = ([f"case {n}:", *self.block(2, jumps)] for n in ("0", "1 | 2", "3"))
                return ["match r.byte & 7:", *(f"    {line}" for case in cases for line in case)]
            case _:
                kind = self.chance.choice(list(FIELDS))
                written = FIELDS[kind] + [name for name in self.names[kind] if "post." in name]
                return [f"{self.chance.choice(written)} = {self[kind]}"]

    def system(self, name, opening=(), change=None):
        terms = self.chance.choice(["", "", "", "(without=Shy)", "(having=Post)"])
        taken = ["entity: Entity", "r: Row", "time: Time"]
        self.names = {"float": ["time.dt", "1.5"], "int": ["2"], "bool": []}
        if opening:
            taken += ["world: World", "log: Log"]
        elif "Post" not in terms and self.chance.random() < 0.5:
            taken.append("post: Post")
            self.names["float"].append("post.x")
            self.names["int"].append("post.n")
        first = [*opening, *(["if r.byte & 15 == time.tick & 15:", f"    {change}"] * bool(change))]
        lines = [f"    {line.format_map(self)}" for line in first] + self.block(0, [])
        return "\n".join([f"@system{terms}", f"def {name}({', '.join(taken)}) -> None:", *lines])


def play_both_ways(tmp_path, monkeypatch, source):
    """Check a game against itself with no lanes, flags or fusion, and return its schedule."""

    def outcome(game, threads):
        match = game.match(threads=threads)
        hashes = []
        for _ in range(5):
            match.step()
            hashes.append(match.hash())
        return hashes, match.singleton("Log").total

    monkeypatch.setattr(widening, "is_quicker", lambda *_: True)
    quick = tidemill.load(write_game(tmp_path, source))
    outcomes, schedule = [outcome(quick, threads) for threads in (1, 2)], quick.schedule()
    monkeypatch.setattr(description, "fusions_of", lambda *_: [])
    monkeypatch.setattr(description, "flagging_of", lambda *_: None)
    monkeypatch.setattr(loops, "in_lanes", lambda *_: None)
    plain = tidemill.load(write_game(tmp_path, f"{source}\n# Row by row.\n"))
    assert outcomes == [outcome(plain, 1)] * 2
    return schedule


@pytest.mark.parametrize("seed", SEEDS)
def test_fused_systems_give_what_separate_ones_do(tmp_path, monkeypatch, seed):
    writer = ChainWriter(random.Random(seed))
    changes = [*CHANGES, *[None] * 5]
    writer.chance.shuffle(changes)
    systems = [writer.system(f"step{k}", change=change) for k, change in enumerate(changes)]
    source = "\n".join(["\nROWS = 9001", CHAIN, *systems, ""])
    assert play_both_ways(tmp_path, monkeypatch, source).count("fused with") >= 4


@pytest.mark.parametrize("seed", SEEDS)
def test_gathered_lookups_give_what_single_ones_do(tmp_path, monkeypatch, seed):
    writer = ChainWriter(random.Random(seed))
    systems = [writer.system(f"look{k}", lines) for k, lines in enumerate(LOOKUPS)]
    systems += [writer.system(f"change{k}", change=each) for k, each in enumerate(CHANGES[:4])]
    source = "\n".join(["\nROWS = 60_001  # Enough to be packed.", CHAIN, *systems, ""])
    schedule = play_both_ways(tmp_path, monkeypatch, source)
    assert all("  vectorised" in part for part in schedule.split(". ") if part.startswith("look"))


def test_a_system_that_may_fail_runs_after_all_before_it_and_before_all_after(tmp_path):
    source = """
        @component
        class Row:
            n: int32
            early: int32 = 0
            late: int32 = 0

        @start
        def fill() -> None:
            for n in range(3000):
                spawn(Row(n))

        @system
        def first(r: Row) -> None:
            r.early = 1

        @system
        def second(r: Row) -> None:
            r.early += 1

        @system
        def risky(r: Row) -> None:
            r.n = 99 // (r.n - 2000)

        @system
        def last(r: Row) -> None:
            r.late = 1
    """
    game = tidemill.load(write_game(tmp_path, source))
    match = game.match(threads=1)
    with pytest.raises(tidemill.Failure, match="of `risky`"):
        match.step()
    assert game.schedule().count("fused with") == 2
    assert set(match.column("Row", "early")) == {2} and set(match.column("Row", "late")) == {0}
