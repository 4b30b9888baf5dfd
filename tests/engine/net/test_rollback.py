"""Clients predict, roll back and stay in step, on good networks and bad ones."""

import itertools
import random

import pytest

from tests.games import game_fixture
from tests.sessions import AWFUL, Party, mash
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.net.client.clock_sync import read_clock
from tidemill.platform.network.conditions import Conditions
from tidemill.runtime.match.editing import store
from tidemill.runtime.native import host_functions

ARENA = """
settings(max_players=8)

@player_input
class Controls:
    move: float2 = field(default=float2(0, 0), clamp=(-1, 1))
    fire: Button = Button()
    risky: bool = False

    def sample(self, devices: Devices) -> None:
        keys = devices.keyboard
        self.move = float2(keys.d.pressed - keys.a.pressed, keys.w.pressed - keys.s.pressed)
        self.fire = Button(keys.space.pressed)
        self.risky = keys.r.pressed

@component
class Hero:
    position: float2 = field(default=float2(0, 0), smooth=Smooth.POSITION)
    health: int = 100
    said: list[str] = field(default_factory=list)
    frames_seen: list[int] = field(default_factory=list, local=True)

@component
class Bullet:
    life: int = 20

@singleton
class Tally:
    shots: int = 0
    safe_until: int = 0

@singleton(local=True)
class Chat:
    sent: int = 0

@event
class Shot:
    player: PlayerID
    tick: int

@command
class Say:
    text: str

@on(PlayerJoined)
def join(joined: PlayerJoined, owners: Query[Owner]) -> None:
    if not any(owner.player == joined.player for _, owner in owners):
        spawn(Hero(), Owner(joined.player))

@system
def act(
    entity: Entity, hero: Hero, owner: Owner, controls: Controls, tally: Tally, time: Time
) -> None:
    hero.position += controls.move * 6 * time.dt
    if controls.fire.down:
        tally.shots += 1
        spawn(Bullet())
        send(Shot(owner.player, time.tick))
    if hero.position.y > 50:
        hero.position = float2(0, 0)
        entity.snap()

@system
def fly(entity: Entity, bullet: Bullet) -> None:
    bullet.life -= 1
    if bullet.life == 0:
        entity.destroy()

@on(Say, having=Mine)
def say(said: Say, hero: Hero) -> None:
    hero.said.append(said.text)

@on(Shot, local=True)
def sound(shot: Shot) -> None:
    print("shot", shot.player, shot.tick)

@on(Shot, local=True)
def sure(shot: Verified[Shot]) -> None:
    print("sure", shot.player, shot.tick)

@on(PlayerLeft, local=True)
def left(left: Verified[PlayerLeft]) -> None:
    print("left", left.player)

@view(having=Mine)
def talk(entity: Entity, hero: Hero, devices: Devices, chat: Chat) -> None:
    hero.frames_seen.append(1)
    if devices.keyboard.c.down:
        for _ in range(50):
            chat.sent += 1
            send(Say(f"{chat.sent} " + "é" * 100), to=entity)

@view
def watch(hero: Hero, owner: Owner, tally: Tally, sure: Verified[Tally], devices: Devices) -> None:
    if devices.keyboard.v.pressed and owner.player == PlayerID(0):
        print("x", hero.position.x)
        print("shots", tally.shots, sure.shots)

@view(having=Mine)
def count(hero: Hero, devices: Devices) -> None:
    if devices.keyboard.f.down:
        print("frames", len(hero.frames_seen))
"""

game = game_fixture(ARENA)
SLOW = Conditions(latency=0.05)


def hero_of(party, viewer, player):
    match = party.match(viewer)
    [entity] = [e for e in match.entities("Hero") if match.get(e, "Owner").player.index == player]
    return entity, match.get(entity, "Hero")


@pytest.mark.parametrize("conditions", [Conditions(), SLOW, AWFUL])
def test_four_players_with_changing_inputs_stay_in_step(game, conditions):
    """Pitfalls N2 and N3."""
    with Party(game, 4, conditions) as party:
        party.run(1200, mash(random.Random(1), ["w", "a", "s", "d", "space"]))
        party.assert_in_step()
        assert party.setups[0].verified_tick == 1200
        assert all(setup.rollbacks > 20 for setup in party.setups[1:])
        assert all(hero_of(party, 0, player)[1].position.x != 0 for player in range(4))


def test_sparse_snapshots_change_nothing(game, monkeypatch):
    readings = itertools.count(0, SECOND // 10_000)  # So snapshots seem as dear as ticks.
    monkeypatch.setitem(
        host_functions._providers, host_functions.symbol_of(read_clock), readings.__next__
    )
    with Party(game, 3, AWFUL) as party:
        party.setups[1].adapts, party.setups[1].always_hashes = True, False
        party.run(600, mash(random.Random(1), ["a", "space"]))
        party.run(60)
        host, sparse = party.network.sessions[:2]
        hashed = [tick for tick in range(620, 640) if sparse.hash_at(tick)]
        assert 4 <= len(hashed) < 20
        assert all(sparse.hash_at(tick) == host.hash_at(tick) for tick in hashed)
        assert party.heard(1, "sure") == party.heard(0, "shot")
        assert party.setups[1].repairs == 0


def test_a_players_own_input_shows_at_once_and_needs_no_rollback(game):
    with Party(game, 2, Conditions(latency=0.15)) as party:
        party.run(120)
        rollbacks = party.setups[1].rollbacks
        party.hold(1, "d")
        party.run(1)
        assert hero_of(party, 1, 1)[1].position.x > 0 == hero_of(party, 0, 1)[1].position.x
        party.run(60)
        assert party.setups[1].rollbacks == rollbacks
        assert party.setups[1].ping == pytest.approx(300, abs=17)
        lead = party.match(1).tick - party.match(0).tick
        assert 9 <= lead <= 13


def test_a_guess_lets_go_after_a_moment(game):
    with Party(game, 2, Conditions(latency=0.25)) as party:
        party.hold(0, "d")
        party.run(200)
        assert party.match(1).tick - party.setups[1].verified_tick > 25
        shown = hero_of(party, 1, 0)[1].position.x
        assert -1.5 < shown * 10 - party.setups[1].verified_tick < 8.5


def test_each_shot_sounds_once_however_often_its_tick_is_run(game):
    """Pitfall N7."""
    with Party(game, 3, Conditions(latency=0.1)) as party:
        party.run(120)
        for _ in range(10):
            party.tap(1, "space")
            party.tap(2, "space")
            party.run(3, mash(random.Random(party.frame)))
        party.run(60)
        truth = party.heard(0, "shot")
        assert len(truth) == 20
        for player in range(3):
            assert sorted(party.heard(player, "shot")) == sorted(truth)
            assert party.heard(player, "sure") == truth


def test_verified_state_waits_for_the_server(game):
    with Party(game, 2, SLOW) as party:
        party.run(90)
        party.hold(1, "v")
        party.tap(1, "space")
        party.run(20)
        shots = party.heard(1, "shots")
        assert (shots[0], shots[4], shots[-1]) == ("1 0", "1 0", "1 1")


def test_commands_run_once_and_in_order_through_loss(game):
    with Party(game, 3, AWFUL) as party:
        party.run(60)
        for player in (0, 1, 1, 2):
            party.tap(player, "c")
            party.run(2)
        party.run(400)
        party.assert_in_step()
        for viewer in range(3):
            for player, count in enumerate((50, 100, 50)):
                said = hero_of(party, viewer, player)[1].said
                assert [int(text.split()[0]) for text in said] == list(range(1, count + 1))


def test_local_fields_outlast_rollbacks(game):
    with Party(game, 2, SLOW) as party:
        party.run(30)
        party.tap(1, "f")
        party.run(2999, mash(random.Random(2)))
        party.tap(1, "f")
        before, after = map(int, party.heard(1, "frames"))
        assert after - before == 3000


def test_a_correction_is_hidden_and_halves_every_75_ms(game):
    with Party(game, 2, SLOW) as party:
        party.run(120)
        party.hold(1, "v")
        party.hold(0, "d")
        party.run(2)
        party.hold(0, "d", False)
        party.run(40)
        shown, rest = [float(x) for x in party.heard(1, "x")], 0.2
        assert hero_of(party, 1, 0)[1].position.x == pytest.approx(rest)
        assert max(abs(b - a) for a, b in itertools.pairwise(shown)) < 0.25
        errors = [x - rest for x in shown[-25:]]
        assert errors[9] / errors[0] == pytest.approx(0.25, rel=0.02)


def test_a_snap_clears_the_error(game):
    with Party(game, 2, SLOW) as party:
        party.hold(0, "w")
        party.run(490)
        party.hold(0, "d")
        party.run(3)
        party.hold(0, "d", False)
        party.hold(1, "v")
        party.run(15)
        assert float(party.heard(1, "x")[-1]) == 0


def test_a_desync_is_reported_and_repaired(game, capsys):
    """Pitfall N4."""
    with Party(game, 3) as party:
        party.run(500)
        entity, hero = hero_of(party, 0, 2)
        hero.health = 99
        host = party.match(0)
        store(host, game.classes.find("Hero", "component"), entity._handle, hero)
        party.run(60)
        assert [setup.repairs for setup in party.setups] == [0, 1, 1]
        report = capsys.readouterr().err.splitlines()[0]
        assert "player 2: desync at tick 500" in report
        assert f"{entity} Hero.health is 100 here but 99 on the server" in report
        assert len({session.hash_at(555) for session in party.network.sessions}) == 1


def test_a_frozen_client_is_back_within_two_seconds(game):
    """Pitfall N5."""
    with Party(game, 3, SLOW) as party:
        party.run(60)
        party.freeze(2, 600)
        party.assert_in_step(0, 1)
        party.run(120, mash(random.Random(3)))
        party.assert_in_step()
        assert party.match(2).tick > party.match(0).tick == 780
        assert party.match(2).count("Hero") == 3


@pytest.mark.parametrize("frames", [30, 200])
def test_a_stalled_server_resumes_where_it_stopped(game, frames):
    with Party(game, 2, SLOW) as party:
        party.run(60)
        party.freeze(0, frames)
        assert party.match(1).tick <= 60 + 61
        party.run(180)
        party.hold(1, "d")
        party.run(30)
        party.assert_in_step()
        assert 3 <= party.match(1).tick - party.match(0).tick <= 8
        assert hero_of(party, 0, 1)[1].position.x > 2


def test_a_player_who_drops_returns_to_their_own_entities(game):
    """Pitfall N6."""
    with Party(game, 3, SLOW) as party:
        party.network.move_player(2, "leave")
        party.run(100, mash(random.Random(4)))
        before = hero_of(party, 1, 1)[0]
        party.network.move_player(1, "drop")
        party.run(1800)
        assert party.heard(0, "left")[-1] == "PlayerID(1)"
        party.network.move_player(1, "rejoin")
        party.run(3100, mash(random.Random(5)))
        party.network.move_player(2, "rejoin")
        party.run(60, mash(random.Random(6)))
        party.assert_in_step()
        assert [machine.thread.runner.player for machine in party.machines] == [0, 1, 2]
        assert hero_of(party, 1, 1)[0] == before


def test_local_fields_outlast_a_repair(game):
    with Party(game, 2) as party:
        party.run(30)
        party.tap(1, "f")
        entity, hero = hero_of(party, 0, 1)
        hero.health = 99
        store(party.match(0), game.classes.find("Hero", "component"), entity._handle, hero)
        party.run(59)
        party.tap(1, "f")
        before, after = map(int, party.heard(1, "frames"))
        assert (party.setups[1].repairs, after - before) == (1, 60)


def test_a_key_that_is_held_through_a_rejoin_still_counts(game):
    with Party(game, 2) as party:
        party.hold(1, "d")
        party.run(30)
        party.network.move_player(1, "leave")
        party.run(30)
        before = hero_of(party, 0, 1)[1].position.x
        party.network.move_player(1, "rejoin")
        party.run(60)
        assert hero_of(party, 0, 1)[1].position.x > before + 4


def test_a_silent_clients_old_inputs_are_not_run_again(game):
    with Party(game, 2) as party:
        party.hold(1, "d")
        party.run(100)
        party.hold(1, "d", False)
        party.run(30)
        before = hero_of(party, 0, 1)[1].position.x
        party.freeze(1, 130)
        assert hero_of(party, 0, 1)[1].position.x == before > 0
