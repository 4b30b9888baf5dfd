"""A referee's secrets reach nobody but by `announce` and `tell`."""

import random
from contextlib import ExitStack, closing

import pytest

from tests.engine.net.test_hostile import mangled, tamper
from tests.games import game_fixture, write_game
from tests.playing import play, tidemill
from tests.sessions import AWFUL, PERFECT, VIEWPORT, Party
from tidemill import load
from tidemill.compiler.backend.llvm.target import host
from tidemill.compiler.incremental.record import CannotRevise
from tidemill.engine.net.common.protocol import Message, Packet
from tidemill.engine.net.common.streams import KINDS
from tidemill.engine.net.common.transport_messages import TransportKind
from tidemill.engine.net.requests import RequestKind
from tidemill.engine.world.storage.referee import Referee
from tidemill.platform.network.online import OnlineNetwork
from tidemill.runtime.build.manifest import Request, manifest_for
from tidemill.runtime.build.sources import find_sources
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine
from tidemill.runtime.frames.reload_state import ReloadState
from tidemill.runtime.match.game import Game
from tidemill.runtime.match.inspection import Inspection
from tidemill.runtime.match.session import TransportMessage
from tidemill.runtime.native.library import Failure
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.services import events
from tidemill.tools.reloading.kept_build import KeptBuild

BIDS = """
settings(max_players=3)

@secret
class Vault:
    words: dict[int, str] = field(default_factory=dict)
    bids: list[int] = field(default_factory=list)
    stale: int = 0
    ticks: int = 0
    marked: int = 0

@private
class Hand:
    word: str = ""
    bids: int = 0

@singleton
class Board:
    bids: int = 0
    shown: str = ""
    steps: list[int] = field(default_factory=list)

@singleton(local=True)
class Count:
    sent: int = 0

@component
class Pawn:
    number: int = 0

@command(secret=True)
class Bid:
    amount: int = field(default=0, clamp=(0, 1000))
    note: str = ""

@command
class Fold: ...

@command
class Counted: ...

@event
class Unveiled:
    word: str

@on(PlayerJoined)
def join(joined: PlayerJoined) -> None:
    if not joined.returning:
        spawn(Pawn(joined.player.index + 1), Owner(joined.player))

@on(Fold)
def fold() -> None: ...

@on(Counted)
def count(board: Board) -> None:
    board.bids += 1

@on(Unveiled)
def unveil(unveiled: Unveiled, board: Board) -> None:
    board.shown = unveiled.word

@referee(PlayerJoined)
def deal(joined: PlayerJoined, vault: Vault) -> None:
    if not joined.returning:
        word = "".join(SecretRandom.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(24))
        vault.words[joined.player.index] = word
        if joined.player.index != 2 or vault.ticks < 100:
            tell(joined.player, Hand(word))

@referee(Bid)
def bid(bid: Bid, sender: PlayerID, vault: Vault, board: Board) -> None:
    assert bid.amount != 13, "unlucky"
    vault.stale += board.bids != len(vault.bids)
    vault.bids.append(bid.amount)
    tell(sender, Hand(vault.words[sender.index], len(vault.bids)))
    announce(Counted())

@referee(Fold)
def show(sender: PlayerID, vault: Vault) -> None:
    announce(Unveiled(vault.words[sender.index]))

@referee
def keep_count(vault: Vault) -> None:
    vault.ticks += 1
    vault.marked = 0

@referee(after=keep_count)
def mark(pawn: Pawn, vault: Vault) -> None:
    vault.marked += pawn.number

@view
def keys(devices: Devices, count: Count, hand: Hand) -> None:
    if devices.keyboard.b.down:
        count.sent += 1
        send(Bid(100 + count.sent, f"sealed {hand.word}"))
    if devices.keyboard.f.down:
        send(Fold())
"""

game = game_fixture(BIDS)


def local(party, player, kind):
    return party.local(player).singleton(kind)


def wiretap(party):
    """Return, for each machine, a list that gathers every datagram that reaches it."""
    taps = [[] for _ in party.machines]
    for session, tap in zip(party.network.sessions, taps):

        def deliver(messages, tap=tap, deliver=session.deliver):
            tap += [each.body for each in messages if each.kind == TransportKind.DATAGRAM]
            deliver(messages)

        session.deliver = deliver
    return taps


def holds_any_of(data, word):
    """Even a quarter of a word is too much to be there by chance."""
    return any(word[at : at + 6].encode() in data for at in range(len(word) - 5))


def test_no_byte_of_a_hand_reaches_another_player_or_a_spectator(game):
    with Party(game, 3, AWFUL, spectators=1) as party:
        taps = wiretap(party)
        party.run(60)
        for player in (0, 1, 2, 1):
            party.tap(player, "b")
            party.run(5)
        for player in (2, 3):  # Each is sent the whole match again.
            party.network.move_player(player, "leave")
            party.run(2)
            party.network.move_player(player, "rejoin")
        party.run(240)
        party.assert_in_step()
        words = local(party, 0, "Vault").words
        assert len(set(words.values())) == 3
        assert [local(party, each, "Hand").word for each in range(4)] == [*words.values(), ""]
        for machine in (1, 2, 3):
            traffic = b"".join(taps[machine])
            assert [each for each in words if holds_any_of(traffic, words[each])] == [machine] * (
                machine < 3
            )
            assert b"sealed" not in traffic
            assert local(party, machine, "Vault") == type(local(party, machine, "Vault"))()
        party.tap(1, "f")
        party.run(120)
        assert party.match(3).singleton("Board").shown == words[1]
        assert holds_any_of(b"".join(taps[3]), words[1])


def test_what_others_are_sent_does_not_depend_on_a_secret(game):
    """So it is not there in any encoding. Bids of 13 fail, so nothing is announced for them."""

    def traffic(key, bids):
        with Party(game, 3, spectators=1, referee_key=key) as party:
            taps = wiretap(party)
            party.set_local(1, "Count", {"sent": -88})
            party.run(20)
            party.hold(1, "b", bids)
            party.run(40)
            return taps, local(party, 1, "Hand").word

    (first, word), (second, other_word) = traffic(1, True), traffic(2, False)
    assert word != other_word and first[1] != second[1]
    assert first[3] == second[3]


@pytest.mark.parametrize("conditions", [PERFECT, AWFUL])
def test_secret_commands_run_once_in_order_and_see_what_was_announced(game, conditions):
    with Party(game, 3, conditions) as party:
        party.set_local(2, "Count", {"sent": 100})
        for step in range(40):
            party.hold(2, "b")
            party.tap(1, "b")
            party.hold(2, "b", False)
            party.run(1)
            if step == 20:  # Long enough for its stream to be started again.
                party.freeze(1, 270)
        party.run(300)
        vault = local(party, 0, "Vault")
        assert [bid for bid in vault.bids if bid < 200] == list(range(101, 141))
        assert [bid for bid in vault.bids if bid > 200] == list(range(201, 241))
        assert (vault.stale, party.match(2).singleton("Board").bids) == (0, 80)
        party.assert_in_step()


def test_a_hand_is_told_again_after_a_crash_but_not_to_a_new_player(game):
    with Party(game, 3) as party:
        party.run(120)
        words = local(party, 0, "Vault").words
        party.restart(1, same_player=True)
        party.network.move_player(2, "leave")
        party.run(5)
        assert local(party, 2, "Hand").word == ""
        party.restart(2, same_player=False)
        taps = wiretap(party)
        party.run(60)
        assert [local(party, each, "Hand").word for each in (1, 2)] == [words[1], ""]
        assert party.machines[2].thread.runner.player == 2
        assert not holds_any_of(b"".join(taps[2]), words[2])


@pytest.mark.parametrize(
    ("machine", "kind", "name"),
    [
        (1, Message.COMMAND, "Counted"),
        (1, Message.COMMAND, "Bid"),
        (1, Message.SECRET, "Counted"),
        (2, Message.SECRET, "Bid"),
        (2, Message.COMMAND, "Fold"),
    ],
)
def test_a_command_by_the_wrong_route_removes_its_sender(game, machine, kind, name):
    number = game.classes.find(name, "command").number
    body = bytes([0, *[0] * (kind == Message.COMMAND), number, 0, 0])
    stream = bytes([len(body) * KINDS + kind]) + body
    with Party(game, 2, spectators=1) as party:
        party.run(10)
        play = bytes([Packet.PLAY, 1, 1, 0, len(stream)]) + stream
        party.network.sessions[0].deliver(
            [TransportMessage(TransportKind.DATAGRAM, machine, 0, play)]
        )
        party.run(10)
        assert [node.online for node in party.network.nodes] == [True, machine != 1, machine != 2]
        assert (party.match(0).singleton("Board").bids, local(party, 0, "Vault").bids) == (0, [])


@pytest.mark.parametrize("seed", range(4))
def test_damaged_datagrams_in_either_direction_crash_nobody(game, seed):
    chance = random.Random(seed)

    def corrupt(message):
        head, rest = message.body[:3], message.body[3:]
        return [head + mangled(chance, rest) if rest and chance.random() < 0.3 else message.body]

    with Party(game, 2) as party:
        tamper(party, seed % 2, corrupt)
        for _ in range(100):
            party.tap(1, "b")
            party.run(2)
            party.network.move_player(1, "rejoin")
        assert party.setups[0].verified_tick == 300


def test_a_reload_keeps_secrets_announcements_and_what_was_told(game):
    with ExitStack() as stack:
        old, new = (stack.enter_context(closing(Machine(game, VIEWPORT, threads=1))) for _ in "12")
        old.play_alone()
        old.run_frame(0.1, VIEWPORT)
        old.events.append(events.key("b", True))
        for _ in range(2):
            old.run_frame(FRAME_SECONDS, VIEWPORT)
            old.finish_frame()
        kept = ReloadState(old, False)
        stack.callback(kept.free, new.thread)
        kept.restore(new)
        kept.resume_alone(new)
        runner = new.thread.runner
        board = Inspection(game, new.thread, runner.match)
        assert board.singleton("Board").bids == 0
        new.run_frame(0.1, VIEWPORT)
        assert board.singleton("Board").bids == 1
        assert Inspection(game, new.thread, runner.local).singleton("Vault").bids == [101]
        assert mirror(Referee).from_address(runner.referee).told.count == 1


def test_an_edit_of_a_referee_takes_effect_and_is_judged_with_the_whole_game(tmp_path):
    request = Request(find_sources(write_game(tmp_path, BIDS), most_calls=1000), (), None)
    edits = KeptBuild(request, manifest_for(request, host(), patched=True, draft=True))
    edited = BIDS.replace("ticks += 1", "ticks += 5").replace("range(24)", "range(3)")
    write_game(tmp_path, edited)
    match = Game(request, manifest=edits.revise()).match()
    match.step()
    assert (match.secret("Vault").ticks, len(match.told(0, "Hand").word)) == (5, 3)
    write_game(tmp_path, edited.replace("send(Fold())", "send(Counted())"))
    with pytest.raises(CannotRevise):
        edits.revise()


def test_training_is_refused(game):
    from tidemill.gym.functions import ObservedGame

    with pytest.raises(ValueError, match="a game with a referee cannot be trained"):
        ObservedGame(game, [])


def test_a_new_match_has_new_secrets(game):
    with Party(game, 1) as party:
        party.tap(0, "b")
        party.run(5)
        party.network.sessions[0].ask(RequestKind.START, -2)
        assert (local(party, 0, "Vault").bids, local(party, 0, "Hand").word) == ([], "")


def test_rolls_follow_the_seed_only_where_nobody_can_join(game):
    def hosted():
        with closing(Machine(game, VIEWPORT, threads=1)) as machine:
            OnlineNetwork(machine, PERFECT, 0).launch(None, None, None)
            machine.run_frame(0.1, VIEWPORT)
            world = Inspection(game, machine.thread, machine.thread.runner.local)
            return world.singleton("Hand").word

    def word():
        with Party(game, 1) as party:
            party.run(2)
            return local(party, 0, "Hand").word

    assert word() == word() != hosted() != hosted()


def test_a_replay_has_the_announcements_and_no_hand(game, tmp_path):
    shows = BIDS + "    if devices.keyboard.p.down:\n        print(hand.word)\n"
    path, file = write_game(tmp_path, shows), tmp_path / "bids.replay"
    script = "".join(f"{at} player {n} key {key}\n" for at, key in ("5b", "9p") for n in "123")
    flags = ("--players", 3, "--frames", 90, "--save-replay", file, "--self-check")
    outcome = play(tmp_path, script + "40 player 3 key f\n", *flags, game=path)
    words = [line.split()[-1] for line in outcome.lines]
    assert len(set(words)) == 3, outcome
    assert [holds_any_of(file.read_bytes(), word) for word in words] == [False, False, True]
    assert b"sealed" not in file.read_bytes()
    board = game.replay(file).singleton("Board")
    assert (board.bids, board.shown) == (3, words[2])


def test_a_game_played_alone_has_its_referee(tmp_path):
    shows = BIDS + "    print(hand.bids)\n"
    outcome = play(tmp_path, "3 key b\n", "--frames", 9, game=write_game(tmp_path, shows))
    assert (outcome.lines[0], outcome.lines[-1]) == ("0", "1")
    assert "Referees of Bid" in tidemill("schedule", tmp_path / "game.py").out


def test_a_test_can_read_and_stack_secrets(game, capfd):
    match, classes = game.match(players=2), game.classes
    match.step(2)
    vault = match.secret("Vault")
    assert (vault.ticks, vault.marked, match.told(1, "Hand").word) == (2, 3, vault.words[1])
    assert match.told(2, "Hand") is None
    match.set_secret(classes["Vault"](words={1: "stacked"}))
    before = match.hash()
    for amount in (13, 5000):
        match.send(classes["Bid"](amount), player=1)
    assert match.hash() == before
    match.step(2)
    assert (match.secret("Vault").bids, match.told(1, "Hand").word) == ([1000], "stacked")
    assert "the command Bid from player 1 failed" in capfd.readouterr().out
    with pytest.raises(TypeError, match="say which `player`"):
        match.send(classes["Bid"]())
    with pytest.raises(TypeError, match="a referee announces"):
        match.send(classes["Counted"](), player=0)


def test_a_reference_that_the_compiler_cannot_follow_is_stopped_as_it_writes(tmp_path):
    source = """
    @secret
    class Vault:
        code: int = 7

    @singleton
    class Board:
        steps: list[int] = field(default_factory=list)

    @referee
    def smuggle(vault: Vault, board: Board, time: Time) -> None:
        (board.steps if time.tick > 0 else []).append(vault.code)
    """
    match = load(write_game(tmp_path, source)).match()
    with pytest.raises(Failure, match="match"):
        match.step()
    assert match.singleton("Board").steps == []


def test_tide_has_the_same(tmp_path):
    source = """
    scene Main { }
    secret singleton Deck { List<int> cards; int ticks; }
    private singleton Hand { int card; }
    singleton Board { int shown; }
    event Turned { int card; }
    struct secret { int referee; }

    referee event(PlayerJoined joined) Deal(mut Deck deck)
    {
        for (var card = 1; card <= 52; card++) deck.cards.Add(card);
        SecretRandom.Shuffle(deck.cards);
        Tell(joined.player, Hand { card = deck.cards[0] });
    }
    referee system Count(mut Deck deck) { deck.ticks++; }
    secret command(int place) Turn(Deck deck) { Announce(Turned { card = deck.cards[place] }); }
    event(Turned turned) Show(mut Board board) { board.shown = turned.card; }
    view Look(Hand hand, Board board, Devices devices)
    {
        if (devices.keyboard.t.down) Turn(0);
        if (devices.keyboard.p.down) Debug.Log($"{hand.card} {board.shown}");
    }
    """
    path = write_game(tmp_path, source, "game.tide")
    outcome = play(tmp_path, "5 key t\n6 key p\n20 key p\n", "--frames", 21, game=path)
    (card, _), (again, shown) = (line.split() for line in outcome.lines)
    assert card == again == shown != "0"
