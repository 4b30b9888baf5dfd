"""A recorded run plays back to the same hash, and any other file is refused with the reason."""

import random
import re

import pytest

import tidemill
from tests.games import write_game
from tests.playing import play, tidemill as command
from tidemill.runtime.match import replay_file
from tidemill.runtime.match.replay_file import MAGIC, VERSION, block, head, read_recording
from tidemill.runtime.problems import Problem

GAME = """
SPEED = %s

@player_input
class Keys:
    move: float = 0.0

    def sample(self, devices: Devices) -> None:
        self.move = devices.keyboard.d.pressed - devices.keyboard.a.pressed

@component
class Runner:
    x: float = 0.0

@singleton
class Notes:
    said: list[str] = field(default_factory=list)

@command
class Say:
    text: str = ""

@on(PlayerJoined)
def join(joined: PlayerJoined) -> None:
    spawn(Runner(Random.next_float()), Owner(joined.player))

@on(Say)
def hear(say: Say, notes: Notes) -> None:
    notes.said.append(say.text)

@system
def steer(runner: Runner, keys: Keys) -> None:
    runner.x += keys.move * SPEED
    assert runner.x > -20

@view
def talk(devices: Devices) -> None:
    if devices.keyboard.t.down:
        send(Say("hello"))
"""
SCRIPT = "5 key d down\n20 key t\n70 key d up\n100 key t\n150 quit"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return write_game(tmp_path_factory.mktemp("replays"), GAME % 1)


@pytest.fixture(scope="module")
def game(path):
    return tidemill.load(path)


@pytest.fixture(scope="module")
def recorded(path):
    file = path.with_name("run.replay")
    outcome = play(path.parent, SCRIPT, "--save-replay", file, "--seed", 5, "--hash", game=path)
    return file, outcome.out


def test_sim_run_and_sweep_play_it_to_the_recorded_hash(path, recorded):
    file, line = recorded
    assert command("run", path, "--replay", file, "--display", "none", "--hash").out == line
    final = command("sim", path, "--replay", file, "--hash", "--self-check").out.strip()
    assert f"tick 150 hash {final}" in line
    assert final in command("sweep", path, "--replays", file, "--csv").out


def test_a_game_played_alone_gives_the_same_match_as_one_with_a_session(path, game, recorded):
    file = path.with_name("alone.replay")
    play(path.parent, SCRIPT, "--save-replay", file, "--seed", 5, game=path)
    assert game.replay(file).hash() == game.replay(recorded[0]).hash()


def test_python_steps_through_it(game, recorded):
    replay = game.replay(recorded[0], ticks=30)
    assert (replay.tick, replay.is_over, replay.singleton("Notes").said) == (30, False, ["hello"])
    replay.step(1000)
    assert (replay.tick, replay.is_over, int(replay.column("Runner", "x")[0])) == (150, True, 65)


def test_a_match_of_several_players_with_lag_replays(path, game):
    script = "5 player 2 key d down\n30 player 3 key t\n60 player 3 leave\n130 quit"
    file = path.with_name("three.replay")
    flags = ("--players", 3, "--latency", 60, "--loss", 10, "--hash", "--save-replay", file)
    line = play(path.parent, script, *flags, game=path).lines[0]
    tick, value = re.search(r"tick (\d+) hash (\w+)", line).groups()
    replay = game.replay(file, ticks=int(tick))
    assert (f"{replay.hash():016x}", replay.singleton("Notes").said) == (value, ["hello"])


def test_a_run_that_failed_fails_again_in_the_same_tick(path):
    file, script = path.with_name("crash.replay"), path.with_name("crash.txt")
    script.write_text("1 key a down\n99 quit")
    first = command("run", path, "--script", script, "--save-replay", file)
    again = command("sim", path, "--replay", file)
    assert (first.code, again.code, "AssertionError" in first.err) == (1, 1, True)
    assert again.err == first.err


@pytest.mark.parametrize(
    ("source", "reason"),
    [(GAME % 2, "with another `SPEED`"), ((GAME % 1).replace("-20", "-30"), "has other code")],
    ids=["constant", "code"],
)
def test_another_build_is_refused_with_the_reason(tmp_path, recorded, source, reason):
    outcome = command("sim", write_game(tmp_path, source), "--replay", recorded[0])
    assert (outcome.code, outcome.err.count("\n"), reason in outcome.err) == (1, 1, True)


@pytest.fixture
def later_release(monkeypatch):
    monkeypatch.setattr(replay_file, "engine_digest", lambda: "of a later release")


def test_a_later_release_plays_it_and_says_nothing_while_the_hashes_match(
    game, recorded, later_release, capsys
):
    replay = game.replay(recorded[0])
    assert f"tick 150 hash {replay.hash():016x}" in recorded[1]
    assert (replay.diverged_at, capsys.readouterr().err) == (None, "")


def test_a_later_release_plays_on_and_says_where_the_hashes_stop_matching(
    tmp_path, recorded, later_release
):
    source = (GAME % 1).replace("append(say.text)", "append(say.text * (1 + len(notes.said)))")
    path = write_game(tmp_path, source)
    replay = tidemill.load(path).replay(recorded[0], ticks=100)
    assert replay.diverged_at is None
    replay.step(None)
    assert (replay.diverged_at, replay.tick) == (120, 150)
    assert replay.singleton("Notes").said == ["hello", "hellohello"]
    for words in (["sim"], ["run", "--display", "none"]):
        outcome = command(*words, path, "--replay", recorded[0])
        assert (outcome.code, outcome.err.count("\n")) == (0, 1)
        assert "stop matching at tick 120" in outcome.err and "after tick 60" in outcome.err


def test_a_later_release_names_what_the_match_loses(tmp_path, recorded, later_release):
    path = write_game(tmp_path, (GAME % 1).replace("said", "heard"))
    outcome = command("sim", path, "--replay", recorded[0])
    assert (outcome.code, outcome.err.count("Notes.said: it no longer exists")) == (0, 1)


SHAPES = """
class Stance(Enum):
    %(members)s

@player_input
class Keys:
    %(extra)s
    lean: %(float)s = 0.1
    gear: %(int)s = 1
    stance: Stance = Stance.STAND

    def sample(self, devices: Devices) -> None:
        if devices.keyboard.d.pressed:
            self.lean, self.gear, self.stance = 0.75, -3, Stance.CROUCH

%(event)s
@command
class Plot:
    %(extra)s
    scale: %(float)s = 0.0
    steps: list[%(float)s] = field(default_factory=list)

@on(Plot)
def plot(order: Plot) -> None:
    print(order.scale, order.steps)

@system
def tell(keys: Keys, time: Time) -> None:
    if time.tick %% 10 == 5:
        print(f"{keys.lean:.4f}", keys.gear, keys.stance.name)

@view
def draw(devices: Devices) -> None:
    if devices.keyboard.t.down:
        send(Plot(scale=0.5, steps=[1.25, -2.0]))
"""


def test_a_later_release_converts_inputs_and_commands_whose_layout_changed(tmp_path, monkeypatch):
    old = {"members": "STAND = 0; CROUCH = 1", "float": "float", "int": "int8"}
    old |= {"extra": "", "event": ""}
    new = {"members": "CROUCH = 0; LIE = 1; STAND = 2", "float": "double", "int": "int"}
    new |= {"extra": "added: int = 7", "event": "@event\nclass Added:\n    pass"}
    file, script = tmp_path / "run.replay", "10 key d down\n12 key t\n20 key d up\n30 quit"
    first = play(tmp_path, script, "--save-replay", file, game=write_game(tmp_path, SHAPES % old))
    monkeypatch.setattr(replay_file, "engine_digest", lambda: "of a later release")
    again = command("sim", write_game(tmp_path, SHAPES % new, "later.py"), "--replay", file)
    lines = ["0.1000 1 STAND", "0.5 [1.25, -2.0]", "0.7500 -3 CROUCH", "0.1000 1 STAND"]
    assert first.lines == again.lines == lines


def test_other_files_are_refused_with_the_reason(game, recorded):
    data = recorded[0].read_bytes()
    records = read_recording(game, data).records
    for bad, reason in [
        (b"", "not a replay"),
        (data.replace(MAGIC + bytes([VERSION]), MAGIC + b"\7"), "version 7"),
        (data[:-20] + bytes([data[-20] ^ 1]) + data[-19:], "damaged"),
        (head(game, 0) + block(b""), "no match"),
        (head(game, 0) + block(records[:-1] + bytes([records[-1] ^ 1])), "by tick 150"),
        (recorded[0].with_name("missing"), "No such file"),
    ]:
        with pytest.raises(Problem, match=reason):
            game.replay(bad)


def test_the_file_of_a_run_that_was_killed_plays_what_it_has(game, recorded, capsys):
    assert game.replay(recorded[0].read_bytes()[:-30]).tick >= 120
    assert "cut short" in capsys.readouterr().err


@pytest.mark.parametrize("is_foreign", [False, True])
def test_changed_bytes_never_crash_the_reader(game, recorded, is_foreign, request):
    start = head(game, 0)
    if is_foreign:
        request.getfixturevalue("later_release")
    chance, data, refused = random.Random(1), recorded[0].read_bytes(), 0
    records = read_recording(game, data).records
    for attempt in range(1500):
        changed = bytearray(records if attempt % 5 else data)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(changed))
            changed[at : at + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
        sealed = start + block(changed) + block(b"") if attempt % 5 else bytes(changed)
        try:
            game.replay(sealed, threads=1)
        except (Problem, tidemill.Failure):
            refused += 1
    assert refused > 900
