from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, TypedDict


class Mood(Enum):
    CALM = 1
    CROSS = 2

    @property
    def face(self) -> str:
        return ":(" if self is Mood.CROSS else ":)"


class Spot(NamedTuple):
    x: int
    y: float


class Stats(TypedDict):
    might: int
    title: str


@dataclass
class Hero:
    LIMIT = 9

    name: str
    at: Spot = Spot(1, 2.5)
    mood: Mood = Mood.CROSS
    bag: list[str] = field(default_factory=list)
    friend: "Hero | None" = None

    @property
    def load(self) -> int:
        return len(self.bag)


@dataclass
class Mage(Hero):
    mana: int = 7


def case_attributes() -> None:
    hero = Hero("Ann", bag=["rope", "lamp"], friend=Mage("Bo"))
    for template in [
        "{p.name} {p.at.x} {p.at.y:>6.2f} {{p.x}} {p.at}",
        "{p.bag[1]!r:>{0.x}} {p.name[0]} {p.at[1]} {p.load} {p.LIMIT}",
        "{.y} {p.mood.name} {p.mood.value} {p.mood.face}",
        "{p.friend.name} {p.friend.mana} {p.friend.friend}",
        "{p.mana}",
        "{p.friend.friend.name}",
        "{p.bag[2]}",
        "{p.bag[-1]}",
        "{p.at[2]}",
        "{p.load[0]}",
        "{p.}",
        "{p.bag[0]x}",
        "{q.x}",
        "{1.x}",
    ]:
        try:
            print(template.format(Spot(8, 0.5), p=hero))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            print(repr(error))


def case_keys() -> None:
    stats: Stats = {"might": 3, "title": "Sir"}
    counts: defaultdict[str, int] = defaultdict(int)
    for template in [
        "{0[rope]:03} {0[a:b!]} {1[2]} {2[might]} {2[title]:>4}",
        "{3[a]} {3[z]} {4[none]} {5[1]} {6[1][0]}",
        "{0[7]}",
        "{1[two]}",
        "{2[luck]}",
    ]:
        try:
            prices = {"rope": 3, "a:b!": 4, "7": 5}
            others = Counter("aab"), counts, deque([1, 2]), (1, ("b", 2))
            print(template.format(prices, {2: "two"}, stats, *others))
        except KeyError as error:
            print(repr(error))


def case_mappings_and_stars() -> None:
    heroes = {"first": Hero("Ann", bag=["rope"])}
    for template in ["{first.bag[0]}", "{first.name:>{first.LIMIT}}"]:
        print(template.format_map(heroes), template.format(**heroes))
    print("{.x} {[0]}".format(*(Spot(1, 2.0), [5])))


def main() -> None:
    case_attributes()
    case_keys()
    case_mappings_and_stars()
