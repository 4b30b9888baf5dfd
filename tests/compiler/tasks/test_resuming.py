"""A saved match's waiting tasks, in a game that has been edited since."""

import pytest

from tests.games import write_game
from tests.playing import play

GAME = """
class Bell:
    async def run(self) -> None:
        await Wait.ticks(10)
        print("bell")

class Horn:
    async def run(self) -> None:
        await Wait.ticks(10)
        print("horn")

async def pause(ticks: int) -> None:
    await Wait.ticks(ticks)

async def count(label: str) -> None:
    total = 0
    for step in range(1, 3):
        await pause(10)
        total += step
    print(label, total)

@start
def begin() -> None:
    _ = Bell().run()
    _ = Horn().run()
    _ = count("sum")

@view
def keys(devices: Devices) -> None:
    if devices.keyboard.s.down:
        Session.save("slot")
    if devices.keyboard.l.down:
        Session.resume("slot")
"""
ADDED = "@start\nasync def added() -> None:\n    await Wait.ticks(99)\n\nclass Bell:"


def resume(folder, old, new):
    """Save on the 5th tick, and give the outcome of resuming that in another game."""
    flags = ("--data-dir", folder / "data")
    play(folder, "5 key s\n6 quit", *flags, game=write_game(folder, old, "old.py"))
    return play(folder, "2 key l\n40 quit", *flags, game=write_game(folder, new, "new.py"))


def edited(*changes):
    source = GAME
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


def test_tasks_go_on_in_new_code_with_the_same_awaits_and_live_variables(tmp_path):
    new = edited(
        ("total += step", "bonus = step * 2\n        if bonus:\n            total += bonus"),
        ("pause(10)", "pause(3)"),
        ("total = 0", "total = 100.5"),
        ("class Bell:", ADDED),
        ("_ = Bell().run()\n    _ = Horn().run()", "_ = Horn().run()\n    _ = Bell().run()"),
    )
    outcome = resume(tmp_path, GAME, new)
    assert (outcome.lines, outcome.err) == (["bell", "horn", "sum 6.0"], "")


@pytest.mark.parametrize(
    "changes",
    [
        [("    await Wait.ticks(ticks)", "    await Wait.ticks(1)\n    await Wait.ticks(ticks)")],
        [("print(label, total)", "print(total)")],
        [("label: str", "label: int"), ('"sum"', "1")],
        [("count", "tally")],
    ],
    ids=["await", "variable", "type", "name"],
)
def test_any_other_task_is_dropped_and_named(changes, tmp_path):
    outcome = resume(tmp_path, GAME, edited(*changes))
    assert outcome.lines == ["bell", "horn"]
    assert "`count`: a waiting task was dropped" in outcome.err
    assert "Tasks[" not in outcome.err


@pytest.mark.parametrize(("ticks", "is_named"), [(10, True), (1, False)])
def test_a_game_that_lost_its_last_task_names_it_only_if_it_waited(ticks, is_named, tmp_path):
    plain = "\n" + GAME[GAME.index("@view") :]
    old = f"{plain}\n@start\nasync def intro() -> None:\n    await Wait.ticks({ticks})\n"
    err = resume(tmp_path, old, plain).err
    assert "`intro`: a waiting task was dropped" in err if is_named else err == ""
