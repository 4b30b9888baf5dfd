"""Generators that are kept, resumed, nested and used as context managers."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, cycle, islice


def fibonacci() -> Generator[int, None, None]:
    a, b = 0, 1
    while True:
        yield a
        a, b = b, a + b


def lines(speakers: dict[str, list[str]]) -> Iterator[str]:
    print("begins")
    for speaker, said in speakers.items():
        for number, line in enumerate(said):
            yield f"{speaker} {number}: {line}"
    yield from sorted({"end", "bye"})
    for letter in "ab":
        yield letter * 2
    for n in range(6, 0, -3):
        yield str(n)


class Dialogue:
    def __init__(self) -> None:
        self.script = lines({"Ann": ["hi", "well?"], "Bo": ["no"]})
        self.colours = cycle(["red", "blue"])
        self.spare: Iterator[int] | None = None


def case_resumed() -> None:
    numbers = fibonacci()
    print(next(numbers), next(numbers), list(islice(numbers, 4)), next(numbers))
    dialogue = Dialogue()
    print("made")
    while (line := next(dialogue.script, None)) is not None:
        print(line, next(dialogue.colours))
    try:
        next(dialogue.script)
    except StopIteration:
        print("over")
    dialogue.spare = iter([4, 5])
    print(next(dialogue.spare), list(dialogue.spare))
    squares = (n * n for n in count(1))
    print(next(squares), next(squares), list(zip("abc", fibonacci(), squares)))


def walker(name: str, steps: int) -> Iterator[None]:
    for step in range(steps):
        print(name, step)
        yield


def case_taking_turns() -> None:
    running = [walker("a", 1), walker("b", 3)]
    while running:
        for each in running[:]:
            try:
                next(each)
            except StopIteration:
                running.remove(each)


@dataclass
class Node:
    value: int
    left: "Node | None" = None
    right: "Node | None" = None


def in_order(node: Node | None) -> Iterator[int]:
    if node:
        yield from in_order(node.left)
        yield node.value
        yield from in_order(node.right)


def arrangements(items: list[int]) -> Iterator[list[int]]:
    if not items:
        yield []
    for index, item in enumerate(items):
        for rest in arrangements(items[:index] + items[index + 1 :]):
            yield [item, *rest]


def pairs(source: Iterable[int]) -> Iterator[tuple[int, int]]:
    items = iter(source)
    for first in items:
        yield first, next(items, -1)


def case_recursive() -> None:
    tree = Node(2, Node(1), Node(4, Node(3), Node(5)))
    print(list(in_order(tree)), list(arrangements([1, 2, 3])), list(pairs(in_order(tree))))


def careful(texts: list[str]) -> Iterator[int]:
    try:
        for text in texts:
            try:
                yield int(text)
            except ValueError:
                print("skipped", text)
    finally:
        print("closed")


def case_failures() -> None:
    print(list(careful(["1", "x", "3"])))
    kept = careful(["1", "2"])
    try:
        for number in kept:
            raise ValueError(number)
    except ValueError as error:
        print("the loop's own", error)
    print(list(kept))


@contextmanager
def section(name: str) -> Iterator[str]:
    print("enter", name)
    yield name.upper()
    print("leave", name)


@contextmanager
def forgiving() -> Iterator[None]:
    try:
        yield
    except KeyError:
        print("forgiven")


def first_even(numbers: list[int]) -> int:
    for number in numbers:
        with section("search") as title:
            if number % 2:
                continue
            print(title)
            return number
    return -1


def case_managers() -> None:
    print(first_even([1, 4, 6]))
    with forgiving(), section("inner"):
        print({"a": 1}["b"])
    print("after")


def main() -> None:
    case_resumed()
    case_taking_turns()
    case_recursive()
    case_failures()
    case_managers()
