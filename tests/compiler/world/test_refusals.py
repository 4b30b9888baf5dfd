"""Games that break a rule. Each line marked `error:` is blamed, with that word, and no other."""

import re
from pathlib import Path

import pytest

import tidemill
from tests.games import write_game

TIDE_CASES = sorted(Path(__file__).with_name("cases").glob("*.tide"))
TYPES = """
    @component
    class Body:
        speed: float = 0.0
        path: list[int] = []
        dice: Random = field(default_factory=Random)
        glow: float = field(default=0.0, local=True)

    @component(local=True)
    class Mote:
        size: float = 1.0

    @singleton
    class Score:
        total: int = 0

    @singleton(local=True)
    class Prefs:
        volume: float = 1.0

    @event
    class Hit:
        text: str = ""

    @event(local=True)
    class Click:
        pass

    @scene
    class Cave:
        pass
"""
GAMES = {
    "parameters": """
    @player_input
    class Helm:
        turn: float = 0.0

        def sample(self, score: Score) -> None:  # error: Score
            pass

    @system
    def a(count: int) -> None: ...  # error: int
    @system
    def b(body) -> None: ...  # error: body
    @system
    def c(prefs: Prefs) -> None: ...  # error: Prefs
    @system
    def d(first: Body, second: Body) -> None: ...  # error: twice
    @system
    def e(entity: Entity) -> None: ...  # error: no entity
    @system(having=Score)  # error: singleton
    def f() -> None: ...
    @view
    def g(helm: Helm) -> None: ...  # error: Helm
    @view
    def h(body: Body, mote: Mote) -> None: ...  # error: different worlds
    @view
    def i(entity: Entity, mote: Mote) -> None: ...  # error: LocalEntity
    @on(Click)  # error: local
    def j() -> None: ...
    @on(Click, local=True)
    def k(score: Score) -> None: ...  # error: Score
    @system
    def m(hit: Hit) -> None: ...  # error: Hit
    @view
    def n(old: Query[Previous[Body]]) -> None: ...  # error: previous
    @system(afterr=a)  # error: after
    def o() -> None: ...
    @system(after=g)  # error: systems
    def p() -> None: ...
    @start
    def q(body: Body) -> None: ...  # error: no entity
    """,
    "rights": """

    def bump(body: Body) -> None:
        body.speed += 1

    def deeper(body: Body) -> None:
        bump(body)

    def extend(items: list[int]) -> None:
        items.append(1)

    @view
    def a(entity: Entity, body: Body, score: Score, bodies: Query[Body], world: World) -> None:
        body.glow += 1
        bump(Body())
        path = body.path
        path = list(path)
        path.append(1)
        sorted(body.path).reverse()
        deeper(body)  # error: deeper
        body.path.append(1)  # error: Body.path
        extend(body.path)  # error: extend
        body.dice.next_int()  # error: Body.dice
        score.total = 1  # error: Score.total
        for _, other in bodies:
            other.glow = 0
            other.speed = 0  # error: Body.speed
        entity.destroy()  # error: destroy
        spawn(Body())  # error: spawn
        send(Hit(), to=entity)  # error: Hit
        pause(True)  # error: pause

    @system
    def b(entity: Entity, body: Body, time: Time) -> None:
        if body.glow > 0:  # error: glow
            body.speed += Frame.dt  # error: time.dt
        Draw.circle(float2(0, 0), 1, Color.RED)  # error: Draw.circle
        spawn(Mote())  # error: Mote
        entity.add(Mote())  # error: Mote
        time.tick = 0  # error: read-only
        send(Spawned(), to=entity)  # error: engine
        send(Hit())  # error: needs one

    @on(Hit, local=True)
    def c(hit: Hit, body: Body) -> None:
        body.glow = body.speed
        print(hit.text)
        Draw.clear(Color.RED)  # error: view
    """,
    "changes": """
    @system
    def a(entity: Entity, body: Body) -> None:
        spawn(Score())  # error: not a component
        spawn(Body)  # error: Body()
        spawn(Body(), Body())  # error: twice
        spawn(Cave())  # error: Scene.load
        entity.remove(body)  # error: classes
        send(Body())  # error: not an event
        Scene.load(Body())  # error: not a scene
    """,
    "classes": """
    settings(tick_rate=0)  # error: 1 to 1000
    settings(titel="x")  # error: title
    import collections

    @component
    class Holder:
        body: Body  # error: Entity
        bodies: list[Body]  # error: Entity
        mote: LocalEntity  # error: LocalEntity
        count: int = field(default=0, smooth=Smooth.POSITION)  # error: int
        fuel: float = field(default=0.0, clamp=(0, 1))  # error: bounds

    @component
    class Heir(Body):  # error: inherit
        pass

    @singleton(local=True)
    class Camera:
        at: float = field(default=0.0, smooth=Smooth.POSITION)  # error: match

    @player_input
    class Helm:
        name: str = ""  # error: command

    @command
    class Wish:  # error: 0 handlers
        names: collections.deque[int]  # error: one by one

    @command
    class Unheard:  # error: 0 handlers
        pass

    class Phase(Enum):
        ONE = 1
        TWO = 2

    @system(stage=Phase.ONE)
    def a() -> None: ...
    @system(stage=Phase.TWO, before=a)  # error: cycle
    def b() -> None: ...
    """,
    "a constant whose field holds another type": """
    from collections import deque

    class Way(Enum):
        UP = 1

    @dataclass
    class Odd:
        name: str = ""
        counts: dict[str, int] = field(default_factory=dict)
        line: deque[int] = field(default_factory=deque)
        way: Way = Way.UP
        size: float = 0.0

    NAME, COUNTS, LINE = Odd(name=[1]), Odd(counts=[1]), Odd(line=[1])
    WAY, SIZE = Odd(way=Editor.ALSO), Odd(size=10**400)

    @start
    def show() -> None:
        print(NAME)  # error: needs `str`
        print(COUNTS)  # error: needs `dict[str, int]`
        print(LINE)  # error: needs `deque[int]`
        print(WAY)  # error: needs `Way`
        print(SIZE)  # error: too large
    """,
    "a key that can change": """
    @singleton
    class Board:
        seen: dict[list[int], int] = field(default_factory=dict)  # error: can change
    """,
    "a default that makes its own class": """
    @dataclass
    class Tree:
        kids: "list[Tree]" = field(default_factory=lambda: [Tree()])  # error: without end

    @start
    def plant() -> None:
        print(Tree())
    """,
    "a component that is a dict": """
    from typing import TypedDict

    @component  # error: TypedDict
    class Bag(TypedDict):
        size: int
    """,
    "sound that would never be heard": """
    @singleton
    class Band:
        lead: Sound = Sound()  # error: only in local state
        rest: dict[str, list[Sound]] = {}  # error: only in local state
        mine: list[Sound] = field(default_factory=list, local=True)

    @start(local=True)
    def quieten() -> None:
        Audio.set_volume(0, 0.5)  # error: one frame
        Audio.set_listener(float2(1, 1))  # error: one frame
    """,
}


@pytest.mark.parametrize("name", GAMES)
def test_each_mistake_is_reported_once_on_its_line(tmp_path, name):
    path = write_game(tmp_path, TYPES + GAMES[name])
    lines = enumerate(path.read_text().splitlines(), 1)
    wanted = {n: found[1] for n, line in lines if (found := re.search("# error: (.*)", line))}
    with pytest.raises(tidemill.CompileError) as caught:
        tidemill.load(path)
    errors = [each for each in caught.value.diagnostics if each.severity == "error"]
    assert sorted({each.span.line for each in errors}) == list(wanted), caught.value
    for line, word in wanted.items():
        texts = [f"{each.message} {each.fix}" for each in errors if each.span.line == line]
        assert any(word in text for text in texts), texts


@pytest.mark.parametrize(
    ("statement", "fix"),
    [
        ("body.sped = 1", "speed"),
        ("random.seed(1)", "Random"),
    ],
)
def test_a_slip_gives_a_short_message_with_its_fix(tmp_path, statement, fix):
    source = f"""{TYPES}
    import random
    @system
    def a(body: Body) -> None:
        {statement}
    """
    with pytest.raises(tidemill.CompileError) as caught:
        tidemill.load(write_game(tmp_path, source))
    text = str(caught.value)
    assert len(text.splitlines()) < 10 and "^" in text and fix in text.split("fix:")[1]


@pytest.mark.parametrize("path", TIDE_CASES, ids=lambda path: path.stem)
def test_a_tide_game_is_refused_on_the_marked_line(path):
    lines = enumerate(path.read_text().splitlines(), 1)
    [(line, word)] = [(n, text.split("error: ")[1]) for n, text in lines if "error: " in text]
    with pytest.raises(tidemill.CompileError) as caught:
        tidemill.load(path)
    errors = [each for each in caught.value.diagnostics if each.severity == "error"]
    assert {each.span.line for each in errors} == {line}
    assert any(word in each.message + each.fix for each in errors)
