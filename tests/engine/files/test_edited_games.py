"""A saved match and a saved value, opened by a game that was edited since."""

from tests.games import write_game
from tests.playing import play

OLD = """
    from enum import Enum, auto

    class Kind(Enum):
        SWORD = auto()
        BOW = auto()

    @component
    class Chest:
        coins: int = 0
        items: list[Kind] = field(default_factory=list)

    @component
    class Dust:
        size: int = 0

    @start
    def begin() -> None:
        spawn(Chest(25, [Kind.BOW, Kind.SWORD]), Dust())

    @view
    def menu(chests: Query[Chest], devices: Devices) -> None:
        if devices.keyboard.s.down:
            Session.save("slot")
        if devices.keyboard.r.down:
            Session.resume("slot")
        if devices.keyboard.p.down:
            print([chest for _, chest in chests], *Session.losses("slot"), sep="\\n")
"""
NEW = (
    OLD.replace("BOW = auto()", "")
    .replace("Chest(25, [Kind.BOW, Kind.SWORD]), Dust()", "Chest()")
    .replace("Chest", "Crate")
    .replace("coins: int = 0", "gold: float = field(default=0, was='coins')")
    .replace("class Dust:\n        size", "class Smoke:\n        height")
)
TIDE = """
    scene Main { }
    struct Progress { %s }

    view Menu(Devices devices)
    {
        if (devices.keyboard.s.down) Storage.Save("progress", Progress { %s = 25 });
        if (!devices.keyboard.p.down) return;
        Debug.Log($"{Storage.Load("progress", Progress { }).%s} {Storage.Losses("progress")}");
    }
"""


def test_a_resumed_match_names_its_losses_and_its_file_is_kept(tmp_path):
    data = tmp_path / "data"
    play(tmp_path, "2 key s\n5 quit", "--data-dir", data, game=write_game(tmp_path, OLD))
    saved = (data / "slot.match").read_bytes()
    script = "2 key r\n5 key p\n8 key s\n11 quit"
    outcome = play(tmp_path, script, "--data-dir", data, game=write_game(tmp_path, NEW))
    losses = ["Chest.items[]: `Kind` has no member `BOW`", "Dust: it no longer exists"]
    assert outcome.lines[0] == "[Crate(gold=25.0, items=[<Kind.SWORD: 1>])]"
    assert sorted(outcome.lines[1:]) == losses and all(line in outcome.err for line in losses)
    assert (data / "slot.match.old").read_bytes() == saved != (data / "slot.match").read_bytes()


def test_tide_follows_a_renamed_field(tmp_path):
    data = tmp_path / "data"
    old = write_game(tmp_path, TIDE % ("int coins;", "coins", "coins"), "game.tide")
    play(tmp_path, "2 key s\n5 quit", "--data-dir", data, game=old)
    new = write_game(tmp_path, TIDE % ('[Was("coins")] int gold;', "gold", "gold"), "game.tide")
    assert play(tmp_path, "2 key p\n4 key s\n7 quit", "--data-dir", data, game=new).lines == [
        "25 []"
    ]
    assert [path.name for path in data.iterdir()] == ["progress.save"]


COUNTING = """
    made, opened, queens = 0, 0, []

    def next_number():
        global made
        made += 1
        return made

    def next_page():
        global opened
        opened += 1
        return [opened]

    @dataclass(unsafe_hash=True)
    class Egg:
        size: int = 1
        # Egg

    @dataclass(frozen=True)
    class Mark:
        size: int = 1
        # Mark

    @dataclass
    class Note:
        text: str = ""
        # Note

    @component
    class Ant:
        eggs: set[Egg] = field(default_factory=set)
        marks: list[Mark] = field(default_factory=lambda: [Mark()])
        # Ant

    @start
    def hatch() -> None:
        queens.extend(Egg(next_number()) for _ in range(QUEENS))
        spawn(Ant({Egg(1), Egg(2)}))

    @view
    def menu(ants: Query[Ant], devices: Devices) -> None:
        if devices.keyboard.s.down:
            Session.save("slot")
            Storage.save("notes", [Note("a"), Note("b")])
        if devices.keyboard.r.down:
            Session.resume("slot")
        if devices.keyboard.p.down:
            for _, ant in ants:
                print(SHOWN)
            for loss in Session.losses("slot"):
                print(loss)
"""


def resumed(folder, shown, **added):
    """Save a game, add a field to some of its classes, and return what the new one prints."""

    def lines(source, script):
        game = write_game(folder, source)
        return play(folder, script, "--data-dir", folder / "data", game=game).lines

    lines(COUNTING.replace("SHOWN", "ant").replace("QUEENS", "1"), "2 key s\n5 quit")
    source = COUNTING.replace("SHOWN", shown).replace("QUEENS", "2")
    for name, declarations in added.items():
        source = source.replace(f"# {name}", declarations)
    return lines(source, "2 key r\n5 key p\n8 quit")


def test_a_new_field_has_a_default_that_uses_the_loaded_module_variables(tmp_path):
    shown = (
        "sorted(egg.number for egg in [*queens, *ant.eggs]), all(e in ant.eggs for e in ant.eggs), "
        "ant.number, made, ant.queen is queens[0], next_page(), Storage.load('notes', [Note()])"
    )
    number = "number: int = field(default_factory=next_number)"
    queen = "queen: Egg = field(default_factory=lambda: queens[0])"
    page = "page: list[int] = field(default_factory=next_page)"
    notes = "[Note(text='a', page=[3]), Note(text='b', page=[4])]"
    assert resumed(tmp_path, shown, Egg=number, Ant=f"{number}; {queen}", Note=page) == [
        f"[2, 3, 4] True 5 5 True [1] {notes}"
    ]


def test_a_default_that_a_load_cannot_run_is_named(tmp_path):
    shown, *losses = resumed(
        tmp_path,
        "ant.pet, ant.last, ant.marks[0].number",
        Ant="pet: Entity = field(default_factory=lambda: spawn(Transform())); "
        "last: int = field(default_factory=lambda: queens[1].size)",
        Mark="number: int = field(default_factory=next_number)",
    )
    reasons = dict(loss.split(": ") for loss in losses)
    assert shown == "Entity(0:0) 0 0" and len(reasons) == 3
    assert "raised an error" in reasons["Ant.last"]
    assert all(
        "cannot run a default" in reasons[path] for path in ("Ant.pet", "Ant.marks[].number")
    )
