"""Callbacks, generators and star parameters in code with few annotations."""

from collections.abc import Generator, Iterator
from functools import cache, partial
from itertools import count, islice, takewhile


class Button:
    def __init__(self, label, on_click):
        self.label = label
        self.on_click = on_click

    def click(self):
        self.on_click()


class Game:
    def __init__(self):
        self.state = "menu"
        self.buttons = [
            Button("play", self.play),
            Button("quit", lambda: self.set("quit")),
            Button("add", add),
        ]
        self.timers = []
        self.cb = None

    def play(self):
        self.state = "play"

    def set(self, s):
        self.state = s

    def after(self, delay, fn):
        self.timers.append((delay, fn))


def add():
    print("add")


def case_pygame_style() -> None:
    g = Game()
    for b in g.buttons:
        b.click()
        print(g.state)
    g.after(1, lambda: print("one"))
    g.after(2, g.play)
    for _, f in g.timers:
        f()
    g.cb = add
    if g.cb:
        g.cb()


class Bus:
    def __init__(self):
        self.handlers = {}

    def on(self, name, fn):
        self.handlers.setdefault(name, []).append(fn)

    def emit(self, name, *args):
        for fn in self.handlers.get(name, []):
            fn(*args)


def hit(n):
    print("hit", n)


def case_bus() -> None:
    b = Bus()
    b.on("hit", hit)
    b.on("hit", lambda n: print("ouch", n))
    b.emit("hit", 3)


class Item:
    def __init__(self, name, effect):
        self.name = name
        self.effect = effect


class Hero:
    def __init__(self):
        self.hp = 1


def heal(h):
    h.hp += 5


def case_items() -> None:
    h = Hero()
    for i in [Item("a", heal), Item("b", lambda p: print(p.hp * 2))]:
        i.effect(h)
    print(h.hp)


def primes():
    found = []
    for n in count(2):
        if all(n % p for p in found):
            found.append(n)
            yield n


def case_untyped_gen() -> None:
    p = primes()
    print([next(p) for _ in range(5)], list(takewhile(lambda x: x < 30, p)))


def sieve(ns: Iterator[int]) -> Iterator[int]:
    p = next(ns)
    yield p
    yield from sieve(n for n in ns if n % p)


def case_sieve() -> None:
    print(list(islice(sieve(count(2)), 8)))


def flat(x: int):
    if x == 0:
        yield 0
    else:
        yield from flat(x - 1)
        yield x


def case_untyped_rec() -> None:
    print(list(flat(3)))


@cache
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def case_untyped_cache() -> None:
    print(fib(70))


def kw(**kwargs):
    print(kwargs, kwargs.get("a", 0), len(kwargs))


def mx(*a: int, **k: str) -> None:
    print(a, k, max(a, default=0))


def anyargs(*a):
    return sum(a) if a else 0


def case_kwargs() -> None:
    kw()
    kw(a=1, b=2)
    mx()
    mx(1, 2, z="q")
    print(anyargs(), anyargs(1, 2), anyargs(*[1, 2, 3]))
    print(dict(a=1, b=2), f"{1}")  # noqa: C408


def case_partial() -> None:
    def f(a: int, b: int = 2) -> int:
        return a * b

    print(partial(f, b=5)(2))


def ret() -> Generator[int, None, None]:
    return (x for x in range(3))


def either(b: bool) -> Iterator[int]:
    return primes() if b else ret()


def case_either() -> None:
    g = either(False)
    print(next(g), next(g))


def main() -> None:
    case_pygame_style()
    case_bus()
    case_items()
    case_untyped_gen()
    case_sieve()
    case_untyped_rec()
    case_untyped_cache()
    case_kwargs()
    case_partial()
    case_either()
