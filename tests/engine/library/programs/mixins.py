"""Several bases, untyped named tuples, `InitVar`, and whose `__eq__` is asked."""

from collections import namedtuple
from dataclasses import InitVar, dataclass, field


class Creature:
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def describe(self) -> str:
        return self.name


class Armoured:
    def __init__(self) -> None:
        self.plates = 2

    def hit(self) -> int:
        self.plates -= 1
        return self.plates


class Glowing:
    brightness = 3

    def describe(self) -> str:
        return "*" * self.brightness + super().describe()

    def flash(self) -> str:
        return f"{self.name} flashes"


class Beetle(Glowing, Creature, Armoured):
    def describe(self) -> str:
        return super().describe() + str(self.hit())


class Scarab(Beetle):
    brightness = 1


class Crab(Creature, Armoured):
    def __init__(self) -> None:
        Creature.__init__(self, "crab")
        Armoured.__init__(self)
        self.plates += 5


class Root:
    def path(self) -> str:
        return "root"


class Left(Root):
    def path(self) -> str:
        return "left " + super().path()


class Right(Root):
    def path(self) -> str:
        return "right " + super().path()


class Both(Left, Right): ...


@dataclass
class Named:
    name: str


@dataclass
class Priced:
    price: int


@dataclass
class Ware(Named, Priced):
    tax: InitVar[int]
    total: int = field(init=False)

    def __post_init__(self, tax: int) -> None:
        self.total = self.price + tax


class Anything(Root):
    def __eq__(self, other: object) -> bool:
        return True


Cell = namedtuple("Cell", "row column", defaults=[0])
HOME = Cell(1, 2)


class Span(namedtuple("Span", ["low", "high"])):
    def size(self) -> int:
        return self.high - self.low


def light(source: Glowing) -> str:
    return source.flash()


def main() -> None:
    swamp: list[Creature] = [Creature("toad"), Beetle("beetle"), Scarab("scarab"), Crab()]
    for creature in swamp:
        print(creature.describe(), isinstance(creature, Glowing), hasattr(creature, "plates"))
        if isinstance(creature, Armoured):
            print(creature.hit())
    shells: list[Armoured] = [Crab(), Armoured(), Beetle("b")]
    print([shell.hit() for shell in shells], light(Scarab("s")))
    roots: list[Root] = [Left(), Right(), Both(), Anything()]
    print([root.path() for root in roots], [Root() == root for root in roots])
    print(Ware(3, "rope", 1))
    row, column = HOME._replace(row=5)
    print(Cell(4), HOME, row, column, {HOME: "home"}[Cell(1, 2)], Span(2, 9).size(), Cell("a", 1.5))
