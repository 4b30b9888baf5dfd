"""The standard library's types, mixins and shared objects in a running match."""

import tidemill
from tests.games import game_fixture, write_game
from tests.support import printed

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

    @singleton
    class State:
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
