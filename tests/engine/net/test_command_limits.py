"""How a server lets commands into its ticks: how many, whose first, and when."""

from collections import Counter
from ctypes import c_void_p

from tests.games import game_fixture
from tests.sessions import Party
from tidemill.engine.core.primitives.context import Slot
from tidemill.engine.net.common.protocol import PENDING_COMMANDS
from tidemill.engine.net.requests import Requests
from tidemill.engine.net.server.remote_player import RemotePlayer
from tidemill.engine.net.server.server import Server
from tidemill.engine.net.session_manager import SessionManager
from tidemill.engine.world.storage.command_queue import (
    COMMAND_BYTES_PER_SECOND,
    COMMANDS_PER_TICK,
    CommandQueue,
)
from tidemill.platform.network.conditions import Conditions
from tidemill.runtime.native.mirror import mirror

game = game_fixture("""
    settings(max_players=4)

    @command
    class Say:
        text: str

    @singleton
    class Log:
        ticks: list[int] = field(default_factory=list)
        senders: list[int] = field(default_factory=list)

    @on(Say)
    def say(said: Say, sender: PlayerID, log: Log, time: Time) -> None:
        log.ticks.append(time.tick)
        log.senders.append(sender.index)

    @view
    def keys(devices: Devices) -> None:
        if devices.keyboard.o.down:
            send(Say("one"))
        for _ in range(400 if devices.keyboard.m.down else 0):
            send(Say("many"))
        for _ in range(4 if devices.keyboard.l.down else 0):
            send(Say("x" * 40_000))
""")


def log(party, player=0):
    return party.match(player).singleton("Log")


def flood(party):
    party.run(30)
    for player in range(len(party.machines)):
        party.hold(player, "m")


def queued_on_server(party, player):
    """Count the commands that the server has taken from a client and not yet run."""
    requests = mirror(Requests).from_address(party.machines[0].thread.context.slots[Slot.SESSION])
    server = mirror(Server).from_address(
        mirror(SessionManager).from_address(requests.manager).server
    )
    remote = mirror(RemotePlayer).from_address(
        c_void_p.from_address(server.remotes.items + 8 * player).value
    )
    return mirror(CommandQueue).from_address(remote.pending).ticks.count


def test_a_tick_takes_a_limited_number_from_all_players_together(game):
    with Party(game, 3) as party:
        flood(party)
        party.run(150)
        assert max(Counter(log(party).ticks).values()) == COMMANDS_PER_TICK
        assert Counter(log(party).senders) == {0: 400, 1: 400, 2: 400}
        party.assert_in_step()


def test_players_take_turns_at_filling_a_tick(game):
    with Party(game, 3) as party:
        flood(party)
        party.run(25)
        shares = Counter(log(party).senders[-9 * COMMANDS_PER_TICK :])
        assert shares == dict.fromkeys(range(3), 3 * COMMANDS_PER_TICK)


def test_a_server_holds_few_of_a_clients_commands_at_once(game):
    with Party(game, 3) as party:
        flood(party)
        queued = []
        party.run(20, lambda _: queued.append(queued_on_server(party, 1)))
        assert max(queued) == PENDING_COMMANDS


def test_a_command_waits_for_the_tick_that_its_sender_predicted(game):
    # Jitter makes the client lead by its slowest datagram, so most commands come early.
    with Party(game, 2, Conditions(latency=0.1, jitter=0.05)) as party:
        party.run(180)
        predicted = []
        for _ in range(10):
            party.tap(1, "o")
            party.run(3)
            predicted.append(log(party, 1).ticks[-1])
            party.run(30)
        assert log(party).ticks == predicted


def test_large_commands_are_spread_over_time(game):
    with Party(game, 1) as party:
        party.tap(0, "l")
        party.run(90)
        first, *_, last = log(party).ticks
        seconds = 3 * 40_000 / COMMAND_BYTES_PER_SECOND - 1  # A second's worth may go at once.
        assert abs(last - first - 60 * seconds) <= 1
