"""Ways in which authors spell ordinary things, and the slips that they make."""

import pytest

import tidemill
from tests.games import game_fixture, write_game
from tidemill import Color, float2

COMMON = """
import numpy as np

@component
class Body:
    health: int = 3

KINDS = {"rat": Body(1), "bat": Body(2)}
"""

game = game_fixture(
    COMMON
    + """
WAVE = [Body(7), Body(8)]
HEIGHTS = np.zeros((3, 4))

@component
class Flask:
    left: int
    tint: Color
    place: float2
    size: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        self.size = self.left

@scene
class Room:
    number: int

@singleton
class Log:
    gone: list[int] = field(default_factory=list)

@event
class Close: ...

@start
def begin() -> None:
    spawn(KINDS["bat"])
    if rat := KINDS.get("rat"):
        spawn(rat)
    for body in WAVE:
        spawn(body)
    spawn(Flask(HEIGHTS.shape[1] + int(HEIGHTS[2, 3]), Color(1, 0, 0, a=0.5), float2(y=2)))
    for number in range(1, 5):
        Scene.load(Room(number))

@on(Spawned)
def furnish(room: Room) -> None:
    spawn(Body(room.number * 10))
    spawn(Body(room.number * 10 + 1))

@on(Close)
def close(rooms: Query[Room]) -> None:
    handles = [entity for entity, _ in rooms]
    for index in (2, 0, 2, 3):
        Scene.unload(handles[index])

@on(Destroyed)
def note(body: Body, log: Log) -> None:
    log.gone.append(body.health)
"""
)


def test_module_level_containers_of_components_are_templates(game):
    assert list(game.match().column("Body", "health")[:4]) == [2, 1, 7, 8]


def test_keywords_and_dataclass_options_work_as_in_cpython(game):
    match = game.match()
    flask = match.get(match.entities("Flask")[0], "Flask")
    assert (flask.size, flask.tint, flask.place) == (4, Color(1, 0, 0, a=0.5), float2(y=2))
    assert (flask.tint.a, tuple(flask.place)) == (0.5, (0, 2))


def test_scenes_that_are_unloaded_together_go_one_after_another(game):
    match = game.match()
    match.send(game.classes["Close"]())
    assert match.singleton("Log").gone == [30, 31, 10, 11, 40, 41]
    assert list(match.column("Room", "number")) == [2]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('KINDS["rat"].health = 4', "`KINDS` is a constant"),
        ("print(not devices.keyboard.space)", "test its `pressed`, `down` or `up`"),
        ("Draw.screen()", "put it after `with`"),
        ("Entity().destroy", "is never called"),
        ('Texture.load("hero.png")', "call it at the top level"),
        ("Draw.mesh([Vertex(float2(0), float2(0))], [0, 0, 0], hurt)", "give the view a `Body`"),
    ],
)
def test_a_slip_is_refused_with_its_fix(tmp_path, statement, message):
    source = f"""{COMMON}
@frag
def hurt(vertex: Vertex, body: Body) -> Color:
    return Color(body.health, 0, 0)

@view
def show(devices: Devices) -> None:
    {statement}
"""
    with pytest.raises(tidemill.CompileError, match=message):
        tidemill.load(write_game(tmp_path, source))


def test_a_handler_without_its_event_is_refused(tmp_path):
    with pytest.raises(tidemill.CompileError, match="`@on` needs an event's class"):
        tidemill.load(write_game(tmp_path, "\n@on\ndef greet() -> None: ..."))


def test_a_module_level_record_cannot_be_changed_by_another_name(tmp_path):
    source = f"""{COMMON}
from collections import defaultdict
from copy import copy

BOSS, PAIR, DICE = Body(9), (Body(1), Body(2)), Random(1)

def hurt(body: Body) -> None:
    body.health -= 1

@start
def begin() -> None:
    boss = BOSS
    boss.health = 1  # refused
    hurt(KINDS["rat"])  # refused
    if bat := KINDS.get("bat"):
        bat.health = 0  # refused
    for each in PAIR:
        hurt(each)  # refused
    DICE.next_int()  # refused
    rolls: dict[int, int] = defaultdict(lambda: Random.next_int(6))  # refused
    own = copy(boss)
    hurt(own)
    spawn(own)
    spawn(boss)
"""
    with pytest.raises(tidemill.CompileError, match="`BOSS`, a module-level value") as caught:
        tidemill.load(write_game(tmp_path, source))
    marked = [at for at, line in enumerate(source.splitlines(), 1) if "# refused" in line]
    assert sorted(found.span.line for found in caught.value.diagnostics) == marked


def test_a_view_may_print_and_format_whatever_the_match_holds(tmp_path, capsys):
    source = """
    from collections import defaultdict

    @dataclass
    class Bag:
        dice: Random = field(default_factory=lambda: Random(1))
        counts: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))

    @singleton
    class Hero:
        bag: Bag = field(default_factory=Bag)
        at: float2 = float2(1, 2)
        line: str = "{0.at.y} {0.bag.counts[gems]}"

    @view
    def show(hero: Hero) -> None:
        print(hero.line.format(hero), str(hero.bag)[:16])
    """
    tidemill.load(write_game(tmp_path, source)).match().frames(1)
    assert capsys.readouterr().out == "2.0 0 Bag(dice=Random(\n"
