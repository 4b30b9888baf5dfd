"""Saving a file swaps the code, and the match carries over."""

import gc
import weakref

import pytest
from PIL import Image

import tidemill
from tests.editing import Desk
from tests.games import with_imports, write_game
from tidemill.compiler.check.core.model.program import Program

COUNTER = """
STEP = %d

@singleton
class Score:
    points: int = 0

@system
def count(score: Score) -> None:
    score.points += STEP

@view
def show(score: Score) -> None:
    Draw.circle(float2(0, 0), 1, Color.GREEN)
"""
CLEAN = "tidemill: reloaded: 0 fields reset, 0 entities dropped\n"


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def points(desk):
    return desk.match.singleton("Score").points


@pytest.mark.slow
def test_twenty_edits_of_which_five_are_wrong_end_with_the_right_state(desk):
    """Each save is by renaming, and the code of old builds is freed."""
    whole = with_imports(COUNTER % 9)
    wrong = {
        2: (whole.replace("+= STEP", "+= ("), "game.py:10:"),
        6: (whole.replace("points += ", "pints += "), "did you mean `points`"),
        7: (f"{whole}\nraise KeyError('at import')", "KeyError"),
        13: ("", "the file is empty"),
        17: (None, "no such file"),
    }

    def script(desk):
        step, total, builds = 1, 0, []
        for edit in range(20):
            builds.append(weakref.ref(desk.machine.game.library))
            if edit not in wrong:
                step = step % 3 + 1
                assert (yield from desk.save(COUNTER % step)) == CLEAN
            elif wrong[edit][0] is None:
                (desk.folder / "game.py").unlink()
                assert wrong[edit][1] in (yield from desk.news())
            else:
                assert wrong[edit][1] in (yield from desk.save(wrong[edit][0]))
            top = (yield from desk.look())[:20]
            assert (top[..., 0].max() > 200) == (edit in wrong)
            yield from desk.play(10)
            total += 10 * step
        assert (desk.match.tick, points(desk)) == (200, total)
        gc.unfreeze()  # As the reloader does, once enough has been dropped.
        gc.collect()
        assert len({build() for build in builds} - {None}) <= 2  # The first, and the last.

    desk.write(COUNTER % 1)
    assert desk.run(script) == 0


BEFORE = """
class Suit(Enum):
    CUPS = 0
    COINS = 1
    WANDS = 2

@player_input
class Keys:
    fire: Button = Button()

    def sample(self, devices: Devices) -> None:
        self.fire = Button(devices.keyboard.space.pressed)

@component
class Card:
    rank: int = 1
    kept: Suit = Suit.CUPS
    gone: Suit = Suit.CUPS
    old_name: int = 4
    glow: list[int] = field(default_factory=list, local=True)

@component
class Dust:
    size: int = 0

@singleton
class Score:
    points: int = 0

@singleton(local=True)
class Menu:
    opened: str = ""

@event
class Scored:
    pass

@command
class Cheat:
    points: int = 0

@start
def deal() -> None:
    print("dealt")
    spawn(Card(3, Suit.COINS, Suit.WANDS, 9), Dust())
    spawn(Dust())

@on(PlayerJoined)
def join() -> None:
    print("joined")

@on(Shown, local=True)
def appear(card: Card) -> None:
    print("shown")

@on(Cheat)
def cheat(cheat: Cheat, score: Score) -> None:
    score.points += cheat.points

@system
def count(score: Score, keys: Keys) -> None:
    score.points += 1
    if keys.fire.down:
        print("fired")
    send(Scored())

@view
def show(card: Card, menu: Menu, devices: Devices) -> None:
    if devices.keyboard.space.down:
        menu.opened += "shop"
        card.glow.append(8)
    if devices.keyboard.c.down:
        send(Cheat(100))
    if devices.keyboard.g.down:
        print(card.glow)
"""
AFTER = (
    BEFORE.replace("CUPS = 0\n    COINS = 1\n    WANDS = 2", "COINS = 0\n    CUPS = 1")
    .replace("rank: int = 1", "rank: float = 2.5")
    .replace("old_name: int = 4", "new_name: int = 6")
    .replace("@component\nclass Dust:\n    size: int = 0", "")
    .replace("Suit.WANDS, 9), Dust())\n    spawn(Dust())", "Suit.CUPS))")
    .replace("class Score:\n", "class Score:\n    bonus: int = 5\n")
    + """
@on(Scored)
def cheer() -> None:
    print("cheered")
"""
)


def test_the_match_and_local_state_carry_over_by_name(desk):
    """It goes through the rows of the manual's table."""

    def script(desk):
        yield from desk.play(2)
        desk.press("space")
        yield from desk.play(5)
        assert desk.printed() == ["dealt", "shown", "joined", "fired"]
        [entity] = desk.match.entities("Card")
        news = yield from desk.save(AFTER)
        assert sorted(news.splitlines()) == [
            "tidemill: not kept: Card.gone: `Suit` has no member `WANDS`",
            "tidemill: not kept: Card.old_name: it no longer exists",
            "tidemill: not kept: Dust: it no longer exists (2 times)",
            "tidemill: reloaded: 3 fields reset, 1 entity dropped",
        ]
        score, card = desk.match.singleton("Score"), desk.match.get(entity, "Card")
        assert (score.points, score.bonus, desk.local.singleton("Menu").opened) == (7, 5, "shop")
        assert (card.rank, card.kept.name, card.gone.name, card.new_name) == (3, "COINS", "CUPS", 6)
        yield from desk.play(2)
        assert desk.printed() == ["cheered"] * 2
        desk.press("c", "g")
        yield 0.0
        yield from desk.save(BEFORE)
        yield from desk.play(1)
        assert (points(desk), desk.printed()) == (110, ["[8]"])

    desk.write(BEFORE)
    assert desk.run(script) == 0


def test_a_half_written_file_that_compiles_does_not_lose_the_match(desk):
    whole = with_imports(COUNTER % 1)

    def script(desk):
        yield from desk.play(7)
        yield from desk.save(whole.partition("@singleton")[0])
        yield from desk.play(3)
        assert (yield from desk.save(COUNTER % 2)) == CLEAN
        assert points(desk) == 7

    desk.write(whole)
    assert desk.run(script) == 0


def test_ctrl_r_restarts_and_so_does_a_new_max_players(desk):
    def script(desk):
        yield from desk.play(7)
        desk.press("left_ctrl", "r")
        assert (yield from desk.news()) == "tidemill: restarted\n"
        yield from desk.play(2)
        assert points(desk) == 2
        news = yield from desk.save(COUNTER % 1 + "settings(max_players=2)")
        assert "restarted: `max_players` changed" in news
        assert points(desk) == 0

    desk.write(COUNTER % 1)
    assert desk.run(script) == 0


FAILING = """
@player_input
class Keys:
    held: bool = False

    def sample(self, devices: Devices) -> None:
        self.held = devices.keyboard.space.pressed

@singleton
class Score:
    points: int = 0
    marks: list[int] = field(default_factory=list)

@system
def count(score: Score, keys: Keys, time: Time) -> None:
    score.points += 1 + keys.held
    score.marks.append(time.tick)
    print(time.tick)
    assert time.tick != %d

@view
def show(score: Score, time: Time) -> None:
    assert time.tick != %d
"""


@pytest.mark.parametrize("flags", [(), ("--hash",)], ids=["alone", "with a session"])
def test_a_fix_resumes_from_just_before_the_tick_that_failed(desk, flags):
    def script(desk):
        yield from desk.play(640)
        desk.press("space")
        yield from desk.play(30)
        assert "in tick 650" in desk.errors()
        assert (yield from desk.look())[..., 0].max() > 200
        assert "still stopped" in (yield from desk.save("oops("))
        desk.printed()
        assert (yield from desk.save(FAILING % (-1, 660))) == CLEAN
        score = desk.match.singleton("Score")
        assert (score.points, score.marks, desk.printed()) == (660, list(range(650)), [])
        yield from desk.play(20)
        assert "of `show`" in desk.errors()
        yield from desk.save(FAILING % (650, -1))
        yield from desk.play(5)
        assert desk.match.singleton("Score").marks == list(range(665))

    desk.write(FAILING % (650, -1))
    assert desk.run(script, "game.py", *flags) == 0


def test_a_game_that_fails_as_it_starts_starts_again_once_fixed(desk):
    def script(desk):
        yield from desk.play(2)
        assert "of `begin`" in desk.errors()
        assert "restarted" in (yield from desk.save(COUNTER % 1))
        yield from desk.play(2)
        assert points(desk) == 2

    desk.write(COUNTER % 1 + "@start\ndef begin() -> None:\n    assert False\n")
    assert desk.run(script) == 0


SPRITE = """
import json, pathlib
from parts.tuning import SIZE

HERO = Texture.load("art/hero.png")
LEVEL = json.loads((pathlib.Path(__file__).parent / "level.json").read_text())

@view
def show(devices: Devices) -> None:
    Draw.sprite(HERO, float2(0, 0), float2(4, 4))
    if devices.keyboard.p.pressed:
        print(SIZE, LEVEL)
"""


def test_assets_modules_and_data_files_reload(desk):
    picture = desk.folder / "art" / "hero.png"

    def paint(color):
        Image.new("RGB", (4, 4), color).save(desk.folder / "new.png")
        (desk.folder / "new.png").replace(picture)

    def script(desk):
        desk.press("p")
        paint("blue")
        assert (yield from desk.news()) == CLEAN
        yield from desk.save("SIZE = 2", "parts/tuning.py")
        yield from desk.save("[3]", "level.json")
        assert "cannot load" in (yield from desk.save("half", "art/hero.png"))
        assert tuple((yield from desk.look())[135, 240]) == (0, 0, 255, 255)
        assert desk.printed()[-1] == "2 [3]"
        paint("red")
        yield from desk.news()
        news = yield from desk.save("from extra import SIZE", "parts/tuning.py")
        assert "there is no module `extra`" in news
        assert (yield from desk.save("SIZE = 4", "extra.py")) == CLEAN
        assert tuple((yield from desk.look())[135, 240]) == (255, 0, 0, 255)

    for name in ("art", "parts"):
        (desk.folder / name).mkdir()
    paint("red")
    desk.write("SIZE = 1", "parts/tuning.py")
    desk.write("[1]", "level.json")
    desk.write(SPRITE)
    assert desk.run(script) == 0


TIDE = """
scene Main { }
singleton Score { int points; }
system Count(mut Score score) { score.points += 1; }
async void Changed() { await Wait.Ticks(10); Debug.Log("changed"); }
async void Steady(int word) { await Wait.Ticks(10); Debug.Log($"steady {word}"); }
event(Spawned e) Begin(with Main) { Changed(); Steady(4); }
"""


def test_a_tide_folder_reloads_and_only_changed_tasks_are_dropped(desk):
    def script(desk):
        yield from desk.play(5)
        desk.printed()
        edited = TIDE.replace('Debug.Log("changed")', "await Wait.Ticks(1)")
        lines = edited.replace("+= 1", "+= 2").replace("steady", "still").split("\n")
        news = yield from desk.save("\n".join(lines[::-1]), "game.tide")
        assert news.endswith(CLEAN.replace("\n", ", 1 waiting task dropped\n"))
        assert "`Changed`: a waiting task was dropped" in news
        yield from desk.play(10)
        assert (points(desk), desk.printed()) == (25, ["still 4"])
        (desk.folder / "more").mkdir()
        assert (yield from desk.save('system Tell() { Debug.Log("1"); }', "more/new.tide")) == CLEAN
        yield from desk.play(1)
        assert desk.printed() == ["1"]

    desk.write(TIDE, "game.tide")
    assert desk.run(script, ".") == 0


def test_removing_the_current_scene_restarts(desk):
    source = """
        scene Main { }
        scene %s { }
        event(Spawned e) Begin(with Main) { Scene.Load(%s); }
    """

    def script(desk):
        yield from desk.play(5)
        news = yield from desk.save(source % ("Cave", "Cave"), "game.tide")
        assert ("the current scene was removed" in news, desk.match.count("Cave")) == (True, 1)

    desk.write(source % ("Town", "Town"), "game.tide")
    assert desk.run(script, "game.tide") == 0


def test_a_new_save_stops_a_top_level_that_never_ends(desk, monkeypatch):
    monkeypatch.setattr("tidemill.tools.reloading.rebuilding.ENDLESS", 0.1)
    began = desk.folder / "began"

    def script(desk):
        desk.write(f"import time\nopen({str(began)!r}, 'w').close()\nwhile True: time.sleep(0.01)")
        while not began.exists():
            yield 0.0
        assert (yield from desk.save(COUNTER % 2)) == CLEAN

    desk.write(COUNTER % 1)
    assert desk.run(script) == 0


def test_compiling_leaves_nothing_of_the_checker_behind(tmp_path):
    def programs():
        gc.collect()
        return sum(type(each) is Program for each in gc.get_objects())

    before = programs()
    tidemill.load(write_game(tmp_path, COUNTER % 1)).schedule()
    assert programs() <= before


def test_a_cached_game_compiles_nothing_and_links_nothing_once_it_plays(desk, monkeypatch):
    """Only the order of the work is checked here. The benchmarks time it."""

    def script(desk):
        monkeypatch.setattr("tidemill.runtime.native.threads.Library", None)
        desk.press("space", "c")
        yield from desk.play(700)
        assert points(desk) == 800

    desk.write(BEFORE)
    tidemill.load(desk.folder / "game.py")
    monkeypatch.setattr("tidemill.runtime.build.compiling.compile_game", None)
    assert desk.run(script) == 0


SWARM = """
level, frames, bugs, sparks = 1, 0, [], []

class Bug:
    def __init__(self):
        self.legs = 6
        # Bug

@dataclass
class Spark:
    size: int = 1
    # Spark

@system
def breed() -> None:
    global level
    level += 1
    if not bugs:
        bugs.append(Bug())

@view
def glint() -> None:
    global frames
    frames += 1
    if not sparks:
        sparks.append(Spark())
"""


def test_a_new_field_takes_its_default_from_the_variables_of_its_world(desk):
    def script(desk):
        yield from desk.play(5)
        level = desk.match.variable("level")
        edited = SWARM.replace("# Bug", "self.health = level * 10")
        edited = edited.replace("# Spark", "born: int = field(default_factory=lambda: frames)")
        assert (yield from desk.save(edited)) == CLEAN.replace("0 fields", "2 fields")
        assert desk.match.variable("bugs")[0].health == level * 10 > 10
        assert desk.local.variable("sparks")[0].born >= 5

    desk.write(SWARM)
    assert desk.run(script) == 0


RENT = """
class Stall:
    def __init__(self):
        self.rent = 1

@singleton
class Town:
    stall: Stall = field(default_factory=Stall)

def charge(stall, by):
    stall.rent = by

@system
def tax(town: Town):
    charge(town.stall, %s)
    print(town.stall.rent)
"""


@pytest.mark.slow
def test_a_second_reload_follows_if_an_inferred_type_has_narrowed(desk):
    def script(desk):
        assert (yield from desk.save(RENT % 0.25)) == CLEAN  # From now on its functions are kept.
        yield from desk.save(RENT % 2)
        yield from desk.news()
        desk.printed()
        yield from desk.play(1)
        assert desk.printed() == ["2"]

    desk.write(RENT % 0.5)
    assert desk.run(script) == 0


SIGN = """
class Stall:
    pass

@singleton
class Town:
    stall: Stall = field(default_factory=Stall)

def paint(stall):
    stall.sign = "open"

@system
def tax(town: Town):
    %s

@system
def post(town: Town):
    print(town.stall.sign)
"""


@pytest.mark.slow
def test_a_mistake_that_only_confirming_finds_is_reported(desk):
    def script(desk):
        assert (yield from desk.save(SIGN % "paint(town.stall); print(1)")) == CLEAN
        said = yield from desk.save(SIGN % "print(0)")
        said += "" if "error" in said else (yield from desk.news())
        assert "sign" in said and "the last build plays on" in said
        assert (yield from desk.save(SIGN % "paint(town.stall); print(2)")) == CLEAN
        desk.printed()
        yield from desk.play(1)
        assert desk.printed() == ["2", "open"]

    desk.write(SIGN % "paint(town.stall)")
    assert desk.run(script) == 0
