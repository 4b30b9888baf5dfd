"""A game whose edits change its classes and its module variables, in three styles of module."""

KINDS = """
from enum import auto
from typing import NamedTuple
$gap
RIPE = $ripe
OVERRIPE = RIPE * 2

class Sort(Enum):
    $sort
    APPLE = auto()
    PEAR = auto()

    def price(self) -> int:
        return self.value * $price

class Spot(NamedTuple):
    row: int = 0
    column: $column = 0

@dataclass
class Basket:
    $basket
    weights: list[float] = field(default_factory=lambda: [$first_weight])

    def total(self$scale) -> float:
        return sum(self.weights)

@component
class Tree:
    $before
    height: $height = 1
    sort: Sort = Sort.APPLE
    spot: Spot = field(default_factory=Spot)
    graft: Entity = Entity()
    $after

    @property
    def is_tall(self) -> bool:
        return self.height > $tall

@component
class Picker:
    basket: Basket = field(default_factory=Basket)
    $picker

@singleton
class Season:
    $season
    day: int = 0

@event
class Fell:
    weight: float = 0.5
    $fell

Trees = Query[Tree]
Amount = $amount
"""
KIND_CHOICES = {
    "gap": ["", "\n\n"],
    "ripe": [2, 3],
    "sort": ["", "PLUM = auto()"],
    "price": [1, 2],
    "column": ["int", "float"],
    "basket": ["", "label: str = 'mine'"],
    "first_weight": [0.5, 1.5],
    "scale": ["", ", scale: int = 1"],
    "before": ["", "age: int = RIPE", "tag: str = 'old'"],
    "height": ["int", "float"],
    "after": ["", "rings: list[int] = field(default_factory=list)", "lean: float2 = float2(1, 0)"],
    "tall": [1, 3],
    "picker": ["", "pace: int = field(default=2, was='speed')"],
    "season": ["", "rain: float = 0.25"],
    "fell": ["", "sort: Sort = Sort.PEAR"],
    "amount": ["int | None", "float | None"],
}
CHORES = """from __future__ import annotations
from tidemill import *
from kinds import *

picked = 0
dropped = $dropped
log: list[float] = []

def sapling() -> int:
    return len(repr(Tree())) + $sapling

def survey() -> int:
    return sapling() + OVERRIPE

def tallest(trees: Trees) -> float:
    return max(tree.height for _, tree in trees)

def shown(amount: Amount) -> str:
    return f"{amount}"

def same(first, second) -> bool:
    return first == second

def pick() -> None:
    global picked, dropped
    $picking

def unused() -> None:
    global OVERRIPE
    OVERRIPE = 0

@system
def grow(entity: Entity, tree: Tree) -> None:
    tree.height += 1
    send(Fell(), to=entity)

@on(Fell)
def gather(event: Fell, tree: Tree) -> None:
    print(event, tree, tree.is_tall, tree.sort.price(), same(tree.spot, Spot()))
    $gathered
"""
CHORE_CHOICES = {
    "dropped": [0, 4],
    "sapling": [0, 1],
    "picking": ["picked += 1; dropped += 2", "dropped += 2; picked += 1", "picked += 0.5"],
    "gathered": ["", "pick()", "log.append(picked); print(log)", "print(dropped)", "unused()"],
}
MAIN = """
import chores
import kinds
from kinds import Picker, Season as Year, Sort, Tree

@start
def plant() -> None:
    spawn(Tree(sort=Sort.PEAR))
    spawn(Picker(), $planted)

@system(after=chores.grow)
def walk(picker: Picker, trees: kinds.Trees) -> None:
    picker.basket.weights.append(chores.tallest(trees))
    print(picker, picker.basket.total(), [each.name for each in Sort])

@system
def count(year: Year) -> None:
    year.day += 1
    $counted

@system
def report() -> None:
    print(chores.survey(), chores.shown(1), chores.picked, [Tree()] * 2)
$routine
"""
MAIN_CHOICES = {
    "planted": ["", "Tree()"],
    "counted": ["chores.pick()", "print(year); chores.pick()", "print(year)"],
    "routine": ["", "@system\ndef prune(tree: Tree) -> None:\n    print(tree.spot)"],
}


def orchard():
    return {
        "main.py": (MAIN, MAIN_CHOICES),
        "kinds.py": (KINDS, KIND_CHOICES),
        "chores.py": (CHORES, CHORE_CHOICES),
    }
