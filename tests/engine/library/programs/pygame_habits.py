"""What untyped games do: mixed lists, menus of callbacks, coroutines, and objects in exceptions."""

from collections import Counter, defaultdict


class Menu:
    def __init__(self, *entries):
        self.entries = list(entries)


class Blocked(Exception):
    pass


class Wall:
    def __init__(self, hp):
        self.hp = hp


MAIN = Menu(("play", lambda: print("playing")), ("quit", lambda: print("bye")))


def case_menus():
    for menu in (MAIN, Menu(("back", lambda: print("back")), ("stay", lambda: print("stay")))):
        for label, action in menu.entries:
            print(label)
            action()


def halved(number: float) -> float:
    return number / 2


def case_mixed_lists():
    timers = [[0.5, lambda: print("rang")]]
    timers[0][0] -= 0.25
    print(timers[0][0] <= 0, halved(timers[0][0]))
    timers[0][1]()
    try:
        print(timers[0][1] - 1)
    except TypeError:
        print("not a number")


def totals():
    total = 0.0
    while total < 5:
        total += yield total
    yield -1.0


def case_sending():
    running = totals()
    try:
        running.send(1.0)
    except TypeError as error:
        print(error)
    print(next(running), running.send(1.5), running.send(2.0), running.send(3.0))
    try:
        running.send(1.0)
    except StopIteration:
        print("ended")


def echoes():
    for _ in range(2):
        print("got", (yield 1))


def case_optionals():
    print(list(echoes()))
    for source in (echoes(), None):
        try:
            print(next(source))
        except TypeError:
            print("no generator")


def case_arguments():
    wall = Wall(3)
    try:
        raise Blocked(wall, (1, 2), 0.5, 7, "north", None, True)
    except Blocked as error:
        error.args[0].hp -= 1
        print(wall.hp, error.args[1][1], error.args[2] * 3, error.args[3] == 7, error.args[1:])


def use_as_dict(held: dict[str, int], other: dict[str, int]) -> None:
    copied = held.copy()
    copied.update({"a": 5})
    print(held, copied, held | other, held | {"z": 1}, held == other)
    copied |= {"a": 2}
    try:
        del copied["absent"]
    except KeyError:
        print("absent")
    print(copied)


def case_held_as_dicts():
    use_as_dict(Counter("abb"), Counter({"a": 1, "b": 2, "c": 0}))
    use_as_dict(defaultdict(int, {"a": 1}), {"a": 1})
    use_as_dict({"a": 1}, Counter("b"))


def main() -> None:
    case_menus()
    case_mixed_lists()
    case_sending()
    case_optionals()
    case_arguments()
    case_held_as_dicts()
