"""A peer is not trusted: nothing that it sends can crash, stall or impersonate another."""

import random

import pytest

from tests.engine.net.test_rollback import ARENA, hero_of
from tests.games import game_fixture
from tests.sessions import Party, mash
from tidemill.engine.net.common.protocol import LARGEST_DATAGRAM, Packet
from tidemill.engine.net.common.transport_messages import TransportKind
from tidemill.runtime.match.session import TransportMessage

game = game_fixture(ARENA)


def tamper(party, player, change):
    """Pass each datagram that a machine sends through a function that gives a list of them."""
    session = party.network.sessions[player]
    collect = session.collect

    def changed():
        return [
            message._replace(body=body)
            for message in collect()
            for body in (
                change(message) if message.kind == TransportKind.DATAGRAM else [message.body]
            )
        ]

    session.collect = changed


def mangled(chance, data):
    data = bytearray(data)
    match chance.randrange(5):
        case 0:
            return bytes(data[: chance.randrange(len(data))])
        case 1:
            return bytes(data) + chance.randbytes(chance.choice([1, 20, 2 * LARGEST_DATAGRAM]))
        case 2:
            data.insert(at := chance.randrange(len(data)), 0x7F)
            data[at:at] = b"\xff" * chance.randrange(11)
        case _:
            data[chance.randrange(len(data))] = chance.choice([0, 1, 2, 255, chance.randrange(256)])
    return bytes(data)


def test_old_and_short_datagrams_change_nothing(game):
    """Pitfall N8."""
    chance, old = random.Random(1), []

    def repeat(message):
        old.append(message.body)
        cut = message.body[: chance.randrange(min(len(message.body), 8))]
        return [cut, chance.choice(old[:20]), message.body, chance.choice(old)]

    with Party(game, 2) as honest, Party(game, 2) as party:
        tamper(party, 0, repeat)
        for each in (honest, party):
            each.run(300, mash(random.Random(2)))
        party.assert_in_step()
        assert party.match(0).hash() == honest.match(0).hash()

    with Party(game, 2) as honest, Party(game, 2) as party:
        old.clear()
        tamper(party, 1, repeat)
        for each in (honest, party):
            each.run(9000, mash(random.Random(2)))
        assert party.match(0).hash() == honest.match(0).hash()
        assert party.setups[1].rollbacks == honest.setups[1].rollbacks


@pytest.mark.parametrize("seed", range(12))
def test_a_client_that_sends_anything_harms_only_itself(game, seed):
    chance = random.Random(seed)

    def corrupt(message):
        # A datagram keeps its head for a while, so that the damage reaches deeper.
        kept = 3 if party.frame < 250 else 0
        if len(message.body) <= kept:
            return [message.body]
        copies = [message.body[:kept] + mangled(chance, message.body[kept:]) for _ in range(8)]
        return copies + [message.body]

    with Party(game, 3) as party:
        party.run(10)
        tamper(party, 2, corrupt)
        for _ in range(6):
            party.tap(2, "c")
            party.run(50, lambda _: party.hold(2, chance.choice("wasd"), chance.random() < 0.5))
        assert party.setups[0].verified_tick == 316
        party.assert_in_step(0, 1)
        for player in (0, 1):
            hero = hero_of(party, 0, player)[1]
            assert (tuple(hero.position), hero.said) == ((0, 0), [])
        assert abs(hero_of(party, 0, 2)[1].position.x) <= 31.6


@pytest.mark.parametrize("seed", range(12))
def test_a_server_that_sends_anything_cannot_crash_a_client(game, seed):
    chance = random.Random(seed)

    def corrupt(message):
        if len(message.body) <= 3 or chance.random() < 0.8:
            return [message.body]
        return [message.body[:3] + mangled(chance, message.body[3:])]

    with Party(game, 2) as party:
        tamper(party, 0, corrupt)
        for _ in range(6):
            party.tap(0, "c")
            party.run(50, mash(chance))
            party.network.move_player(1, "rejoin")
        assert party.setups[0].verified_tick == 306
        assert party.setups[1].verified_tick <= 306 * 2


def test_a_stranger_gets_a_short_answer_and_no_place(game):
    with Party(game, 1) as party:
        [session], chance = party.network.sessions, random.Random(7)
        session.deliver([TransportMessage(TransportKind.ADDRESS, 9, 0, b"somewhere")])
        for _ in range(2000):
            datagram = bytes([chance.choice(list(Packet))]) + chance.randbytes(chance.randrange(60))
            session.exchange([TransportMessage(TransportKind.DATAGRAM, 9, 0, datagram)], 1 / 60)
            assert sum(len(message.body) for message in session.collect()) < 100
        assert party.match(0).count("Hero") == 1
