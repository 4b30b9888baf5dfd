"""The standard library's types, mixins and shared objects in a running match."""

import pytest

import tidemill
from tests.games import game_fixture, write_game
from tests.playing import play
from tests.support import output_of, printed

game = game_fixture("""
    import random
    import re

    ROWS = {"newt": {"health": 8, "cry": "hiss"}, "ogre": {"health": 60, "cry": "roar"}}
    DICE = re.compile(r"(\\d+)d(\\d+)")
    STARTER = ["rope"]

    @dataclass
    class Team:
        score: int = 0
        kit: list[str] = field(default_factory=list)

    @dataclass
    class Living:
        health: int = 5

        def hurt(self) -> None:
            self.health -= 1

    class Monster:
        def __init__(self, kind: str) -> None:
            self.row = ROWS[kind].copy()

    @component
    class Player(Living):
        team: Team = field(default_factory=Team)

    Tree = int | list["Tree"]

    @singleton
    class State:
        tree: Tree = 0
        red: Team = field(default_factory=lambda: Team(0, ["flag"]))
        rolls: random.Random = field(default_factory=lambda: random.Random(4))
        log: bytes = b""
        dice: re.Pattern[str] | None = None
        monsters: list[Monster] = field(default_factory=list)

    @event
    class Said:
        text: str
        numbers: list[int]

    @start
    def begin(state: State) -> None:
        state.dice, state.monsters = DICE, [Monster("ogre")]
        spawn(Player(team=state.red))
        spawn(Player(team=state.red))
        spawn(Player(team=Team(0, STARTER)))

    @system
    def play(player: Player) -> None:
        player.hurt()
        player.team.score += 1
        player.team.kit.append("gem")

    @system
    def roll(state: State) -> None:
        state.log += bytes([state.rolls.randint(1, 6), random.randrange(256)])
        state.monsters[0].row["health"] -= 1
        state.tree = [state.tree, 1]
        if state.dice and (found := state.dice.match("2d6")):
            numbers = [state.red.score, int(found[2]), state.monsters[0].row["health"]]
            send(Said(f"☃ {state.log[0]}", numbers))
            numbers.append(len(state.red.kit))

    @on(Said, local=True)
    def hear(said: Said) -> None:
        print(said.text, said.numbers, 0 <= random.random() < 1)
""")


def test_spawn_shares_objects_and_a_local_handler_hears_the_whole_event(game):
    match = game.match()
    match.step(2)
    assert printed(lambda: match.render(8, 8)).splitlines() == [
        "☃ 2 [2, 6, 59, 3] True",
        "☃ 2 [4, 6, 58, 5] True",
    ]


def test_they_survive_a_snapshot(game):
    straight, rewound = game.match(), game.match()
    straight.step(9)
    rewound.step(3)
    snapshot = rewound.snapshot()
    rewound.step(4)
    rewound.restore(snapshot)
    rewound.step(6)
    assert rewound.hash() == straight.hash()
    assert len(straight.singleton("State").log) == 18
    assert type(straight.singleton("State").log) is bytes


def test_json_gives_the_same_at_the_top_level(tmp_path):
    source = """
        from enum import Enum
        from typing import NamedTuple

        class Size(Enum):
            SMALL = 1
            LARGE = 2

        class Cell(NamedTuple):
            row: int
            column: int = 4

        @dataclass
        class Item:
            name: str = "?"
            weight: float = 0.5
            size: Size = Size.SMALL
            count: uint8 = 0
            at: float2 = float2(1, 2)
            cell: Cell | None = None
            pair: tuple[int, str] = (1, "a")
            prices: dict[int, list[int | str]] = field(default_factory=dict)

        TEXTS = [
            '{}', '[', '{"count": 256}', '{"size": "HUGE"}', '{"name": 3}', '{} x',
            '{"name": "é\\\\n", "weight": 2, "size": "LARGE", "at": [3], "other": [{}]}',
            '{"cell": {"row": 2}, "pair": [5], "prices": {"3": [1, "x"]}, "name": null}',
        ]
        EARLY = [Json.write(Json.read(Item, text)) + Json.explain(Item, text) for text in TEXTS]

        @start
        def compare() -> None:
            for text, early in zip(TEXTS, EARLY):
                late = Json.write(Json.read(Item, text)) + Json.explain(Item, text)
                print("same" if late == early else f"{early} != {late}")
    """
    loaded = tidemill.load(write_game(tmp_path, source))
    assert printed(lambda: loaded.match().step()).splitlines() == ["same"] * 8


def test_they_survive_a_save(tmp_path):
    source = """
        import random
        import re

        Tree = int | list["Tree"]
        ROW = {"cry": "hiss", "health": 8}

        class Slot:
            def __init__(self, seed: int) -> None:
                self.rolls, self.tag = random.Random(seed), bytes([seed])
                self.pattern, self.row = re.compile("a+"), ROW.copy()
                self.tree: Tree = [seed, [seed]]

        @start(local=True)
        def keep() -> None:
            slot = Slot(4)
            slot.row["health"] = 2
            Storage.save("slot", slot)
            back = Storage.load("slot", Slot(1))
            print(back.rolls.random() == slot.rolls.random(), back.tag, back.row, back.tree)
            print(back.pattern.sub("-", "baad"))
    """
    game = write_game(tmp_path, source)
    assert play(tmp_path, "1 quit", "--data-dir", tmp_path / "data", game=game).lines == [
        "True b'\\x04' {'cry': 'hiss', 'health': 2} [4, [4]]",
        "b-d",
    ]


ADVICE = [  # A mistake, words of its message, and the statement with the advice applied.
    ("random.seed(1)", "`rolls = random.Random(seed)`", "rolls = random.Random(1)"),
    ("print('a'.starts_with('a'))", "`startswith`", "print('a'.startswith('a'))"),
    ("print([1].length)", "`len(...)`", "print(len([1]))"),
    ("print(max(3))", "`max`", "print(max([3]))"),
    ("print(1j)", "`float2` or a tuple", "print((0, 1))"),
    ("print(re.match(str(1), ''))", "`re.compile` at the top level", "print(ONE.match(''))"),
    ("print(re.match('(', ''))", "unterminated subpattern", "print(re.match('()', ''))"),
    ("print(hasattr(1, 'real'))", "`isinstance`", "print(isinstance(1, int))"),
    ("copy.deepcopy([Own()])", "another name", "print([Own().again()])"),
]


def test_advice_uses_the_authors_names_and_compiles():
    def program(statements):
        lines = "".join(f"\n    {statement}" for statement in statements)
        return (
            "import copy, random, re\nONE = re.compile('1')\nclass Own:\n"
            "    def __deepcopy__(self, memo: int) -> int: return 1\n"
            f"    def again(self) -> int: return 1\ndef main() -> None:{lines}\n"
        )

    with pytest.raises(tidemill.CompileError) as caught:
        output_of(program(mistake for mistake, _, _ in ADVICE))
    found = sorted(caught.value.diagnostics, key=lambda each: each.span.line)
    assert len(found) == len(ADVICE)
    for diagnostic, (_, words, _) in zip(found, ADVICE):
        assert words in f"{diagnostic.message} {diagnostic.fix}"
    assert output_of(program(mended for _, _, mended in ADVICE))
