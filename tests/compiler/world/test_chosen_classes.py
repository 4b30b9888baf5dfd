"""Components and events whose class is chosen as the game runs."""

import pytest

import tidemill
from tests.games import write_game

COMMON = """
@component
class Bat:
    wings: int = 2

@component
class Rat:
    names: list[str] = field(default_factory=list)

@component
class Tame: ...

@component
class Wild: ...
"""
ZOO = """
@event
class Bite:
    depth: int

@event
class Purr: ...

def noted(number: int) -> int:
    print("made", number)
    return number

def beast(number: int) -> Bat | Rat:
    return Bat(number) if number % 2 else Rat([str(number)])

@start
def begin() -> None:
    for n in range(4):
        made = spawn(Bat(noted(n)) if n < 2 else Rat([str(noted(n))]), Tame() if n % 2 else Wild())
        send(Bite(n) if n == 3 else Purr(), made)
    for n in (5, 6):
        last = spawn(Tame(), Wild())
        last.add(beast(n))
        last.remove(Tame if n == 5 else Wild)
    for n in (7, 9, 11):
        spawn(DEN if n == 7 else Tame() if n == 9 else DEN, beast(n))

@on(Bite)
def bitten(bite: Bite, rat: Rat) -> None:
    print("bitten", rat.names, bite.depth)

@system
def tell(bats: Query[Bat, Wild], rats: Query[Rat, Tame], transforms: Query[Bat, Transform]) -> None:
    print(sorted(bat.wings for _, bat, _ in bats), sorted(rat.names for _, rat, _ in rats))
    print([bat.wings for _, bat, _ in transforms])
"""


def test_each_call_takes_the_class_that_was_chosen(tmp_path, capsys):
    (tmp_path / "den.tprefab").write_text("prefab Den { Transform; }")
    source = f'{COMMON}\nDEN = Prefab.load("den.tprefab")\n{ZOO}'
    tidemill.load(write_game(tmp_path, source)).match().step()
    assert capsys.readouterr().out.splitlines() == [
        *(f"made {number}" for number in range(4)),
        "bitten ['3'] 3",
        "[0, 5] [['3'], ['6']]",
        "[7, 11]",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Bat() if time.tick else Rat(), Rat()", "`Rat` is named twice"),
        ("Bat() if time.tick else 3", "is not a component"),
        ("Bat() if time.tick else None", "is not a component"),
        (", ".join(["Bat() if time.tick else Rat()"] * 7), "128 combinations"),
    ],
)
def test_every_choice_must_suit_the_call(tmp_path, arguments, message):
    source = f"{COMMON}\n@system\ndef go(time: Time) -> None:\n    spawn({arguments})"
    with pytest.raises(tidemill.CompileError, match=message):
        tidemill.load(write_game(tmp_path, source))
