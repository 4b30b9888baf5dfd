"""Variables that are written as plain values, and structs that are passed as their leaves."""

from tests.support import cpython_output_of, output_of

ASSIGNED_ONCE = """
    from dataclasses import dataclass

    @dataclass(frozen=True)
    class Pair:
        name: str
        weights: tuple[float, tuple[int, bool]]

    def in_a_branch(count: int) -> int:
        if count > 0:
            pair = Pair("some", (0.5, (count, True)))
        else:
            return -1
        return pair.weights[1][0]

    def from_the_last_turn(count: int) -> list[int]:
        seen = []
        for turn in range(count):
            if turn:
                seen.append(last[0] + last[1])
            last = (turn, turn * turn)
        return seen

    def in_a_cleanup(count: int) -> int:
        for turn in range(9):
            try:
                if turn == count:
                    break
                if turn % 2:
                    continue
                print(6 // (turn - 4))
            except ZeroDivisionError:
                print("zero")
            finally:
                square = turn * turn
                print(square)
        return square

    def by_a_handler(items: list[Pair], index: int) -> str:
        try:
            first = items[0]
            second = items[index]
        except IndexError:
            return first.name
        return first.name + second.name

    def by_position(row: tuple[int, int, int], index: int) -> int:
        return row[0] + (row[index] if index < 3 else row[1])

    def main() -> None:
        pairs = [Pair("a", (1.0, (2, False))), Pair("b", (3.0, (4, True)))]
        for count in range(6):
            print(in_a_branch(count), from_the_last_turn(count), in_a_cleanup(count))
            print(by_a_handler(pairs, count), by_position((1, 20, 300), count))
"""

MANY_LEAVES = """
    from collections.abc import Callable

    Mixed = tuple[bool, float, None, tuple[int, bool], str | None]

    def shown(a: Mixed, b: Mixed, nothing: tuple[None, None], c: Mixed, d: int | float) -> str:
        return f"{a} {b} {nothing} {c} {d}"

    def turned(depth: int, a: Mixed, b: Mixed) -> Mixed:
        return turned(depth - 1, b, a) if depth else a

    def main() -> None:
        a: Mixed = (True, 0.5, None, (-1, False), "a")
        b: Mixed = (False, -2.0, None, (1 << 40, True), None)
        stored: list[Callable[[int, Mixed, Mixed], Mixed]] = [turned]
        for depth in range(3):
            print(shown(turned(depth, a, b), stored[0](depth, b, a), (None, None), b, depth))
"""


def test_a_variable_that_is_assigned_once_is_right_wherever_it_is_read():
    assert output_of(ASSIGNED_ONCE) == cpython_output_of(ASSIGNED_ONCE)


def test_arguments_with_more_leaves_than_there_are_registers_arrive_whole():
    assert output_of(MANY_LEAVES) == cpython_output_of(MANY_LEAVES)
