"""A large heap, of which each tick changes one thing."""

from dataclasses import dataclass
from enum import IntEnum

from tidemill import Time, event, field, on, singleton, system


class Kind(IntEnum):
    OBJECTS = 0
    ROWS = 1
    FLAT = 2
    DICT = 3
    STILL = 4  # The objects never change.
    REPLACED = 5  # A hundred of them are replaced, so that there is garbage.


@dataclass
class Item:
    name: str
    count: int = 0


@singleton
class Land:
    kind: Kind = Kind.OBJECTS
    size: int = 0
    side: int = 0
    items: list[Item] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=list)
    cells: dict[tuple[int, int], int] = field(default_factory=dict)
    flat: list[int] = field(default_factory=list)


@event
class Fill:
    kind: Kind
    size: int


@on(Fill)
def fill(asked: Fill, land: Land) -> None:
    size, side = asked.size, int(asked.size**0.5)
    land.kind, land.size, land.side = asked.kind, size, side
    land.flat = [0] * (size if asked.kind == Kind.FLAT else 1)
    if asked.kind == Kind.ROWS:
        land.rows = [[0] * side for _ in range(side)]
    elif asked.kind == Kind.DICT:
        land.cells = {(x, y): 0 for x in range(side) for y in range(side)}
    elif asked.kind != Kind.FLAT:
        land.items = [Item(f"item {number}") for number in range(size)]


@system
def change(land: Land, time: Time) -> None:
    place = time.tick * 7919
    if land.kind == Kind.OBJECTS:
        land.items[place % land.size].count += 1
    elif land.kind == Kind.ROWS:
        land.rows[place % land.side][place // 7 % land.side] += 1
    elif land.kind == Kind.DICT:
        land.cells[place % land.side, place // 7 % land.side] += 1
    elif land.kind == Kind.REPLACED:
        for number in range(100):
            land.items[(place * 100 + number * 7919) % land.size] = Item(f"item {time.tick}")
    else:
        land.flat[place % len(land.flat)] += 1
