"""The `Session` calls, states and events, and host migration."""

import random

import pytest

from tests.games import game_fixture, write_game
from tests.playing import play, tidemill
from tests.sessions import Party, mash
from tidemill.platform.network.conditions import Conditions

LOBBY = """
settings(max_players=3, host_migration=True)

@scene(local=True)
class Main: ...

@scene
class Level:
    name: str = "plain"

@player_input
class Controls:
    right: bool = False

    def sample(self, devices: Devices) -> None:
        self.right = devices.keyboard.d.pressed

@singleton
class Shared:
    steps: int = 0

@command
class Finish: ...

@system
def walk(shared: Shared, controls: Controls) -> None:
    shared.steps += controls.right

@on(Finish)
def finish(sender: PlayerID, levels: Query[Level]) -> None:
    for entity, _ in levels:
        Scene.unload(entity)

@on(PlayerJoined, local=True)
def joined(event: Verified[PlayerJoined]) -> None:
    print("players", f"+{event.player.index}")

@on(PlayerLeft, local=True)
def left(event: Verified[PlayerLeft]) -> None:
    print("players", f"-{event.player.index}")

@on(Connected, local=True)
def connected() -> None:
    print("event", "connected")

@on(Disconnected, local=True)
def disconnected(lost: Disconnected) -> None:
    print("event", f"{lost.reason.name} {lost.message}".strip())

@view
def keys(devices: Devices, session: Session) -> None:
    keys = devices.keyboard
    if keys.s.down:
        Session.start(Level("été"))
    if keys.o.down:
        Session.open()
    if keys.x.down:
        Session.close()
    if keys.c.down:
        Session.connect("localhost")
    if keys.j.down:
        Session.join("aaaaaa")
    if keys.b.down:
        Session.connect("no such:place")
    if keys.l.down:
        Session.leave()
    if keys.e.down:
        Session.end()
    if keys.k.down:
        Session.kick(PlayerID(1), "be nice")
    if keys.f.down:
        send(Finish())
    if keys.w.down:
        Session.save("slot")
    if keys.r.down:
        print("resumed", Session.resume("slot"))
    if keys.p.down:
        print("is", session.state.name, session.player, session.server, session.open, session.room)

@view
def level(level: Level, shared: Shared, devices: Devices) -> None:
    if devices.keyboard.p.down:
        print("level", level.name, shared.steps)
"""

game = game_fixture(LOBBY)


def press(party, *steps, wait=10):
    """Tap keys, each given as a player's number and a letter."""
    for player, key in steps:
        party.tap(int(player), key)
        party.run(wait)


def status(party, player):
    press(party, f"{player}p", wait=1)
    return party.heard(player, "is")[-1].strip()


def gather(party, wait=10):
    press(party, "0s", "0o", *(f"{n}c" for n in range(1, len(party.machines))), wait=wait)


def test_a_match_is_closed_until_it_is_opened(game):
    with Party(game, 2) as party:
        assert status(party, 0) == "OFFLINE PlayerID() False False"
        party.tap(0, "s")
        assert status(party, 0) == "CONNECTED PlayerID(0) True False"
        press(party, "1j", "1b", "1c")
        assert status(party, 1) == "CONNECTING PlayerID() False False"
        party.run(300)
        press(party, "0o", "1j")
        assert status(party, 0) == "CONNECTED PlayerID(0) True True AAAAAA"
        assert status(party, 1) == "CONNECTED PlayerID(1) False False AAAAAA"
        assert party.heard(1, "level") == ["été 0"]
        reasons = [event.split()[0] for event in party.heard(1, "event")]
        assert reasons == ["FAILED", "FAILED", "TIMED_OUT", "connected"]


def test_a_closed_or_full_match_refuses(game):
    with Party(game, 4) as party:
        press(party, "0s", "0o", "1c", "0x", "2c", "0o", "2c", "3c")
        assert party.heard(2, "event") == ["REFUSED the match is closed", "connected"]
        assert party.heard(3, "event") == ["REFUSED the match is full"]
        party.assert_in_step(0, 1, 2)


def test_a_place_goes_to_a_newcomer_only_when_no_other_is_left(game):
    with Party(game, 4) as party:
        press(party, "0s", "0o", "1c", "1l", "2c", "2l", "3c", "1c")
        assert party.heard(0, "players") == ["+0", "+1", "-1", "+2", "-2", "+1", "+2"]


def test_a_kicked_player_hears_why_and_may_come_back(game):
    with Party(game, 3) as party:
        gather(party)
        press(party, "2k", "2e")
        party.network.move_player(1, "drop")
        press(party, "0k")
        party.network.move_player(1, "rejoin")
        press(party, "1p", "1c")
        assert party.heard(1, "event") == ["connected", "KICKED be nice", "connected"]
        assert party.heard(2, "players") == ["+2", "-1", "+1"]


@pytest.mark.parametrize(("step", "own"), [("0e", "ENDED"), ("1f", "ENDED"), ("0l", "LEFT")])
def test_everyone_hears_that_the_match_is_over(game, step, own):
    with Party(game, 3, migrates=own == "ENDED") as party:
        gather(party)
        press(party, step)
        theirs = "ENDED" if own == "ENDED" else "SERVER_LEFT"
        assert [party.heard(each, "event")[1:] for each in range(3)] == [[own], [theirs], [theirs]]
        assert status(party, 2).startswith("OFFLINE")


@pytest.mark.parametrize("action", ["leave", "drop"])
def test_a_match_outlives_its_host(game, action):
    with Party(game, 3, Conditions(0.05, 0.02, 0.1), migrates=True) as party:
        gather(party, wait=60)
        press(party, "0x")
        party.run(100, mash(random.Random(1), "d"))
        party.hold(1, "d", False)
        party.network.move_player(0, action)
        party.run(420)
        assert status(party, 1).startswith("CONNECTED PlayerID(1) True False")
        assert status(party, 2).startswith("CONNECTED PlayerID(2) False")
        steps = party.match(1).singleton("Shared").steps
        party.hold(1, "d")
        party.run(50)
        assert party.match(1).singleton("Shared").steps == steps + 50
        party.assert_in_step(1, 2)
        assert party.heard(2, "event") == party.heard(1, "event") == ["connected"]
        assert party.heard(1, "players")[-2:] == ["+2", "-0"]


def test_a_successor_who_has_gone_too_is_passed_over_and_then_given_up(game):
    with Party(game, 3, migrates=True) as party:
        gather(party)
        party.network.move_player(1, "drop")
        press(party, "0l", wait=30)
        assert status(party, 2).startswith("CONNECTING")
        assert party.heard(2, "level")
        party.run(200)
        assert status(party, 2).startswith("CONNECTED PlayerID(2) True")
        assert party.heard(2, "players")[-1] == "-0"
        party.run(1200)
        assert party.heard(2, "players")[-1] == "-1"


def test_a_saved_match_goes_on_in_a_later_run(tmp_path):
    path, flags = write_game(tmp_path, LOBBY), ("--data-dir", tmp_path / "data")
    first = "1 key r\n2 key s\n5 key d down\n20 key w\n20 key p\n22 quit"
    lines = play(tmp_path, first, *flags, game=path).lines
    assert (lines[0], lines[-1]) == ("resumed False", "level été 16")
    lines = play(tmp_path, "1 key r\n9 key p\n9 quit", *flags, game=path).lines
    assert (lines[:2], lines[-1]) == (["resumed True", "event connected"], "level été 16")
    [saved] = (tmp_path / "data").rglob("*.match")
    saved.write_bytes(saved.read_bytes()[:-20])
    assert play(tmp_path, "1 key r\n3 quit", *flags, game=path).lines == ["resumed False"]


def test_a_game_that_only_reads_the_session_is_connected(tmp_path):
    source = """
        @view
        def show(session: Session) -> None:
            print(session.state.name, session.server)
    """
    assert tidemill("run", write_game(tmp_path, source), "--frames", 1).lines == ["CONNECTED True"]
