"""Functions as values: in fields and containers, sharing variables, decorated and cached."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial, wraps
from typing import Any


def double(n: int) -> int:
    return n * 2


def square(n: int) -> int:
    return n * n


@dataclass
class Item:
    name: str
    effect: Callable[[int], int] = double


ITEMS = [Item("twice"), Item("square", square), Item("less", lambda n: n - 1)]
OPERATIONS: dict[str, Callable[[int, int], int]] = {"+": lambda a, b: a + b, "max": max}


class Signal:
    def __init__(self) -> None:
        self.listeners: list[Callable[[str], None]] = []

    def connect(self, listener: Callable[[str], None]) -> None:
        self.listeners.append(listener)

    def emit(self, text: str) -> None:
        for listener in self.listeners:
            listener(text)


class Log:
    def __init__(self, name: str, on_full: Callable[[], None] | None = None) -> None:
        self.name = name
        self.on_full = on_full
        self.state = self.idle
        self.actions = {"idle": self.idle, "busy": self.busy}

    def hear(self, text: str) -> None:
        print(self.name, text)
        if self.on_full:
            self.on_full()

    def idle(self) -> None:
        print("idle")
        self.state = self.busy

    def busy(self) -> None:
        print("busy")


@dataclass
class Adder:
    amount: int

    def __call__(self, n: int) -> int:
        return n + self.amount


def case_tables() -> None:
    print([item.effect(5) for item in ITEMS], OPERATIONS["+"](2, 3), OPERATIONS["max"](2, 3))
    steps: list[Callable[[int], int]] = [double, abs, Adder(3), partial(pow, 2)]
    print([step(4) for step in steps], Item("own", lambda n: -n).effect(2))
    local = {"-": lambda a, b: a - b, "*": lambda a, b: a * b}
    print([local[sign](7, 2) for sign in local])


def case_listeners() -> None:
    signal, first, second = Signal(), Log("first"), Log("second", lambda: print("full"))
    signal.connect(first.hear)
    signal.connect(second.hear)
    signal.connect(print)
    signal.emit("hello")
    signal.listeners.remove(first.hear)
    print(first.hear in signal.listeners, second.hear in signal.listeners)
    signal.emit("again")
    first.state()
    first.state()
    first.actions["idle"]()
    print(first.state == first.busy, first.state == first.idle)


def counter(start: int) -> tuple[Callable[[], int], Callable[[], None]]:
    def step() -> int:
        nonlocal start
        start += 1
        return start

    def reset() -> None:
        nonlocal start
        start = 0

    return step, reset


def compose(f: Callable[[int], int], g: Callable[[int], int]) -> Callable[[int], int]:
    return lambda n: g(f(n))


def case_shared_variables() -> None:
    step, reset = counter(5)
    other, _ = counter(100)
    print(step(), step(), other())
    reset()
    print(step())
    late = []
    for i in range(3):
        late.append(lambda: i)  # noqa: B023
    late.append(lambda: -1)
    early = [lambda i=i: i * 10 for i in range(3)]
    print([f() for f in late], [f() for f in early])
    whole: Callable[[int], int] = double
    for _n in range(3):
        whole = compose(whole, double)
    print(whole(1))


def logged(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        print("called with", len(args))
        return function(*args, **kwargs)

    return wrapper


@logged
def greet(name: str, times: int = 1, mark: str = "!") -> str:
    return name * times + mark


def case_decorators() -> None:
    print(greet("a"), greet("b", mark="?", times=2))

    @logged
    def factorial(n: int) -> int:
        return 1 if n < 2 else n * factorial(n - 1)

    print(factorial(3))


@cache
def ways(n: int, step: int = 2) -> int:
    return 1 if n < step else ways(n - 1) + ways(n - step)


@dataclass(frozen=True)
class Maze:
    size: int

    @lru_cache(maxsize=None)  # noqa: B019, UP033
    def paths(self, x: int, y: int) -> int:
        return 1 if self.size in (x, y) else self.paths(x + 1, y) + self.paths(x, y + 1)


@cache
def ping(n: int) -> int:
    return 1 if n < 2 else pong(n - 1) + pong(n - 2)


@cache
def pong(n: int) -> int:
    return 2 if n < 2 else ping(n - 1) + ping(n - 2)


def case_caches() -> None:
    runs = 0

    @lru_cache(None)
    def distance(a: str, b: str) -> int:
        nonlocal runs
        runs += 1
        if not a or not b:
            return len(a + b)
        return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + 1)

    print(distance("kitten", "sitting"), runs, ways(80), Maze(20).paths(0, 0), ping(20))


def total(*numbers: float, scale: float = 1.0) -> float:
    return sum(numbers) * scale


def describe(name: str, **stats: int) -> str:
    return name + "".join(f" {key}={value}" for key, value in stats.items())


@dataclass
class Stats:
    name: str
    health: int = 10
    tags: list[str] = field(default_factory=list)


def case_stars() -> None:
    many = [0.5] * 40
    print(total() + 0.5, total(1.5, 2, scale=2), total(*many), total(1, *many, *(2, 3)))
    stats = {"speed": 2, "luck": 7}
    print(describe("a"), describe("b", luck=1), describe("c", might=3, **stats))
    row: dict[str, int | str] = {"name": "orc", "health": 3}
    print(Stats(**row), Stats("elf", **{"health": 4}))  # noqa: PIE804
    try:
        Stats("imp", **stats)
    except TypeError:
        print("unexpected")


class Shape:
    def less(self, a: int, b: int) -> int:
        return a

    def grow(self, n: int) -> int:
        return n + 1


class Disc(Shape):
    def less(self, a: int, b: int) -> int:
        return a - b

    def grow(self, n: int) -> int:
        return n * 2


class Box(Shape):
    def grow(self, n: int) -> int:
        print("box", n)
        return n * 3


def case_nested_dispatch() -> None:
    a, b, c = [Shape(), Disc(), Box()]
    n = 1
    print(b.less(n, b.less(n := 5, 1)))
    print(a.grow(b.grow(c.grow(a.grow(b.grow(c.grow(a.grow(b.grow(c.grow(a.grow(b.grow(1))))))))))))


def main() -> None:
    case_tables()
    case_listeners()
    case_shared_variables()
    case_decorators()
    case_caches()
    case_stars()
    case_nested_dispatch()
