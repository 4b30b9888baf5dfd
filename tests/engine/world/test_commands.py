"""Commands hold the same values, and meet the same limits, alone, under test and in a session."""

import math

import pytest

import tidemill
from tests.games import game_fixture, write_game
from tests.playing import tidemill as command
from tests.sessions import Party

game = game_fixture("""
    from enum import auto

    class Gem(Enum):
        RUBY = auto()
        JADE = auto()

    @dataclass
    class Item:
        weight: float = field(default=1.5, clamp=(0, 9))

    @dataclass
    class Blade(Item):
        edge: float = 0.25

    @dataclass
    class Pack:
        name: str
        items: list[Item]
        worth: dict[Gem, float]
        seen: set[float]
        spare: Item | None = None
        marks: tuple[float, ...] = ()

    @command
    class Restore:
        pack: Pack

    @command
    class Note:
        text: str

    @singleton
    class Kept:
        packs: list[Pack] = field(default_factory=list)
        notes: int = 0

    @on(Restore)
    def restore(order: Restore, kept: Kept) -> None:
        kept.packs.append(order.pack)

    @on(Note)
    def note(order: Note, kept: Kept, time: Time) -> None:
        kept.notes += 1
        print("note", time.tick, len(order.text))

    @start(local=True)
    def begin() -> None:
        send(Restore(Pack("first", [Item(2), Blade(3, 4)], {Gem.JADE: 5}, {6.0})))

    @singleton(local=True)
    class Clock:
        frames: int = 0

    @view
    def flood(clock: Clock, time: Time) -> None:
        clock.frames += 1
        if clock.frames == 1:
            for length in range(40):
                send(Note("x" * length))
            for _ in range(3):
                send(Note("x" * 60_000))
""")


@pytest.fixture
def kinds(game):
    return [game.classes[name] for name in ("Restore", "Pack", "Item", "Blade", "Gem")]


def test_commands_land_on_the_same_ticks_alone_in_a_session_and_under_test(game, capfd):
    alone = command("run", game.files[0], "--frames", 90).lines
    assert command("run", game.files[0], "--frames", 90, "--hash").lines[:-1] == alone
    ticks = [int(line.split()[1]) for line in alone]
    assert ticks[:42] == [1] * 16 + [2] * 16 + [3] * 10
    assert 45 < ticks[42] < 65

    match = game.match()
    match.step()
    match.render(8, 8)
    match.step(89)
    stepped = [int(line.split()[1]) for line in capfd.readouterr().out.splitlines()]
    assert stepped == [1] * 15 + [2] * 16 + [3] * 11 + ticks[42:]  # `Restore` shares the first.


def test_each_machines_first_commands_arrive_once_and_whole(game, kinds):
    _, pack, item, blade, gem = kinds
    with Party(game, 2) as party:
        party.run(200)
        party.assert_in_step()
        for player in range(2):
            kept = party.match(player).singleton("Kept")
            assert kept.packs == [pack("first", [item(2), blade(3, 4)], {gem.JADE: 5}, {6})] * 2
            assert kept.notes == 2 * 43


def test_a_dataclass_in_a_command_is_repaired_throughout(game, kinds):
    restore, pack, item, blade, gem = kinds
    match, items = game.match(), [item(math.nan), blade(99, math.inf)]
    match.send(restore(pack("", items, {gem.RUBY: math.nan}, {1}, item(-1), (math.nan,))), player=0)
    mended = pack("", [item(1.5), blade(9, 0.25)], {gem.RUBY: 0}, {1}, item(0), (0,))
    assert match.singleton("Kept").packs == [mended]


def test_a_key_that_cannot_be_repaired_refuses_its_command(game, kinds, capfd):
    restore, pack, *_ = kinds
    match = game.match()
    match.send(restore(pack("", [], {}, {math.inf})), player=0)
    assert match.singleton("Kept").packs == []
    assert "Restore from player 0 failed: ValueError: a key" in capfd.readouterr().out


@pytest.mark.parametrize("player", [0, None])
def test_a_test_cannot_send_what_play_would_refuse(game, player):
    match, note = game.match(), game.classes["Note"]
    with pytest.raises(OverflowError, match="`Note` takes 65537 bytes"):
        match.send(note("x" * 65_534), player=player)
    match.send(note("x" * 65_533), player=player)
    assert match.singleton("Kept").notes == 1


def test_a_command_cannot_hold_a_class_that_holds_itself(tmp_path):
    source = """
        @dataclass
        class Node:
            children: list["Node"]

        @command
        class Plant:
            tree: Node

        @on(Plant)
        def plant() -> None: ...
    """
    with pytest.raises(tidemill.CompileError, match="cannot hold a `Node`, which can hold"):
        tidemill.load(write_game(tmp_path, source))


def test_an_input_that_could_not_travel_is_refused_alone_and_under_test(tmp_path):
    source = """
        scene Main { }
        input Pad
        {
            float[300] levels;
            Sample(Devices d) { for (var i = 0; i < 300; i += 1) levels[i] = 0.1; }
        }
    """
    path = write_game(tmp_path, source, "game.tide")
    assert "may take only 900" in command("run", path, "--frames", 2).err
    match = tidemill.load(path).match()
    with pytest.raises(OverflowError, match="may take only 900"):
        match.step(inputs=[{"levels": [0.1] * 300}])
    match.step(inputs=[{"levels": [0.1] * 100 + [0.0] * 200}])


def test_a_channel_is_a_member_of_an_enum(tmp_path):
    source = "scene Main { }\n[Channel(chat)] command() Say(PlayerID sender) { }\n"
    with pytest.raises(tidemill.CompileError, match="`chat` is not a member of an enum"):
        tidemill.load(write_game(tmp_path, source, "game.tide"))
