"""What only Pythons after 3.11 can say."""

import sys

import pytest

import tidemill
from tests.games import write_game
from tests.support import cpython_output_of, output_of


def since(*version):
    return pytest.mark.skipif(sys.version_info < version, reason="needs a newer Python")


TYPE_PARAMETERS = """
    type Cell = tuple[int, int]

    class Stack[T]:
        def __init__(self) -> None:
            self.items: list[T] = []

        def push(self, item: T) -> None:
            self.items.append(item)

    def last[T](items: list[T]) -> T:
        return items[-1]

    def main() -> None:
        stack = Stack[Cell]()
        stack.push((1, 2))
        print(f"{last(stack.items)} {last(["a", "b"])}")
"""

LOCAL_AND_RECURSIVE_TYPES = """
    from dataclasses import dataclass

    type Tree = int | list[Tree]

    @dataclass
    class Slot[T]:
        item: T

    def main() -> None:
        type Row = list[int]

        def last[T](items: list[T]) -> T:
            return items[-1]

        row: Row = [4, 5]
        tree: Tree = [1, [2]]
        print(Slot(last(row)).item, tree)
"""

UNQUOTED_FORWARD_REFERENCES = """
    from dataclasses import dataclass
    from typing import TYPE_CHECKING, NamedTuple, TypedDict

    if TYPE_CHECKING:
        from collections.abc import Sequence

    @dataclass
    class Link:
        value: Pair
        next: Link | None = None

    class Row(TypedDict):
        pair: Pair

    class Pair(NamedTuple):
        left: int
        right: int

    def total(links: Sequence[Link], start: Pair = Pair(5, 0)) -> int:
        return start.left + sum(link.value.right for link in links)

    def main() -> None:
        row: Row = {"pair": Pair(1, 2)}
        first = Link(row["pair"])
        print(total([first, Link(Pair(3, 4), first)]))
        try:
            int("x")
        except KeyError, ValueError:
            print("no number")
"""

SHIPS = """
    @system
    def turn(ship: Ship) -> None:
        ship.heading.angle += ship.speed

    @component
    class Ship:
        heading: Heading
        speed: int = 2

    @dataclass
    class Heading:
        angle: int = 0

    @start
    def launch() -> None:
        spawn(Ship(Heading(1)))

    @system(after=turn)
    def report(ship: Ship) -> None:
        print(ship.heading.angle)
"""


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(TYPE_PARAMETERS, marks=since(3, 12), id="type parameters"),
        pytest.param(LOCAL_AND_RECURSIVE_TYPES, marks=since(3, 12), id="local and recursive"),
        pytest.param(UNQUOTED_FORWARD_REFERENCES, marks=since(3, 14), id="forward references"),
    ],
)
def test_a_program_prints_what_cpython_does(source):
    assert output_of(source) == cpython_output_of(source)


@since(3, 14)
def test_a_game_may_name_a_class_before_it_is_defined(tmp_path, capfd):
    tidemill.load(write_game(tmp_path, SHIPS)).match().step(2)
    assert capfd.readouterr().out.split() == ["3", "5"]


@since(3, 14)
@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("turn(ship: Ship)", "turn(ship: Shpi)", "Shpi"),
        ("heading: Heading", "heading: Haeding", "Haeding"),
        ("print(ship.heading.angle)", 'print(t"{ship.speed}")', "not supported"),
    ],
)
def test_a_mistake_is_refused_at_its_line(tmp_path, right, wrong, message):
    source = SHIPS.replace(right, wrong)
    line = source[: source.index(wrong)].count("\n") + 1
    with pytest.raises(tidemill.CompileError, match=rf"(?s)(?=.*game.py:{line}\b).*{message}"):
        tidemill.load(write_game(tmp_path, source))
