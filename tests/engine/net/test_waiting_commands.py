"""Commands that are sent before there is a match, or as one gives way to another."""

import pytest

from tests.games import game_fixture
from tests.sessions import Party
from tidemill.engine.net.common.invites import with_match, with_port
from tidemill.platform.network.addresses import parse_address
from tidemill.platform.network.conditions import Conditions

game = game_fixture("""
    settings(autostart=False)

    @command
    class Say:
        text: str

    @singleton
    class Log:
        lines: list[str] = field(default_factory=list)

    @on(Say)
    def say(order: Say, sender: PlayerID, log: Log) -> None:
        log.lines.append(f"{sender.index} {order.text}")

    @start(local=True)
    def begin() -> None:
        send(Say("launch"))

    @on(Connected, local=True)
    async def greet() -> None:
        send(Say("handler"))
        await Wait.frames(1)
        send(Say("task"))

    @view
    def keys(devices: Devices) -> None:
        keys = devices.keyboard
        if keys.n.down:
            send(Say("stray"))
        if keys.s.down:
            send(Say("before"))
            Session.start()
            Session.open()
            send(Say("after"))
        if keys.c.down:
            Session.connect("localhost")
            send(Say("connecting"))
        if keys.e.down:
            Session.end()
""")


def press(party, player, key, wait=10):
    party.tap(player, key)
    party.run(wait)


def log(party, player):
    return party.match(player).singleton("Log").lines


def test_commands_wait_for_the_match_that_is_starting_or_being_joined(game):
    with Party(game, 2, Conditions(latency=0.1, loss=0.2)) as party:
        party.run(5)
        press(party, 0, "s")
        press(party, 1, "c", wait=120)
        hosts = [f"0 {word}" for word in ("launch", "before", "after", "handler", "task")]
        clients = [f"1 {word}" for word in ("launch", "connecting", "handler", "task")]
        assert log(party, 0) == log(party, 1) == hosts + clients


def test_a_new_match_takes_only_what_was_sent_after_it_was_asked_for(game):
    with Party(game, 1) as party:
        press(party, 0, "s")
        press(party, 0, "s")
        assert log(party, 0) == ["0 after", "0 handler", "0 task"]


def test_a_command_with_no_match_in_sight_is_reported_once(game, capfd):
    with Party(game, 1) as party:
        press(party, 0, "n")
        press(party, 0, "n")
        press(party, 0, "s")
        assert log(party, 0)[:2] == ["0 launch", "0 before"]
    assert capfd.readouterr().err.count("`Say` was sent with no match") == 1


def test_a_hosts_call_on_another_machine_is_reported(game, capfd):
    with Party(game, 1) as party:
        press(party, 0, "e")
    assert "only a match's host can" in capfd.readouterr().err


@pytest.mark.parametrize("host", ["example.org", "10.0.0.1", "::1", "[::1]", " a:81", "[::1]:81"])
@pytest.mark.parametrize("ending", ["", "/3", "#" + "a" * 52, "/3#" + "a" * 52])
def test_an_invite_names_the_place_that_was_called(host, ending):
    invite, called = with_port(host + ending, 9000), parse_address(host + ending, 9000)
    assert parse_address(invite) == called
    assert parse_address(with_match(invite, "/7")) == called._replace(match="7")
