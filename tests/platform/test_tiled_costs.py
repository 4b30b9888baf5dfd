"""A Tiled map's path costs, against a look at each cell in turn."""

import math
import random

import pytest

from tests.tiled_maps import layer, load_map, properties
from tidemill import float2, int2, load

WIDTH, HEIGHT = 9, 8
FLIPPED = 1 << 31
TILES = "".join(
    f'<tile id="{index}">{properties(**values)}</tile>'
    for index, values in enumerate([{"solid": True}, {"cost": 0.1}, {"cost": 7.0}])
)
LAYOUTS = [
    {"orientation": "orthogonal"},
    {"orientation": "isometric"},
    {"orientation": "staggered", "staggeraxis": "x", "staggerindex": "odd"},
    {"orientation": "hexagonal", "staggeraxis": "x", "staggerindex": "even", "hexsidelength": 8},
    {"orientation": "hexagonal", "staggeraxis": "y", "staggerindex": "odd", "hexsidelength": 6},
]
SIZES = {"width": WIDTH, "height": HEIGHT, "tilewidth": 20, "tileheight": 12}


def cells(grid):
    return [grid[x, y] for y in range(HEIGHT) for x in range(WIDTH)]


def random_layers(roll):
    choices = [0, 0, 0, 1, 2, 3, 4, 1 | FLIPPED, 2 | FLIPPED]
    return [roll.choices(choices, k=WIDTH * HEIGHT) for _ in range(2)]


def random_object(roll):
    x, y, width, height = (roll.uniform(5, 90) for _ in range(4))
    box = (
        f'x="{x}" y="{y}" width="{width}" height="{height}" rotation="{roll.choice([0, 25, 130])}"'
    )
    return f'<objectgroup name="o"><object {box}>{properties(cost=3.0)}</object></objectgroup>'


def overlap(first, second):
    """Return how far two convex shapes must move to part, which is negative if they are apart."""
    depths = []
    for shape in (first, second):
        for start, end in zip(shape, shape[1:] + shape[:1]):
            (ax, ay), span = end - start, math.dist(start, end)
            a, b = ([(ax * p.y - ay * p.x) / span for p in each] for each in (first, second))
            depths.append(min(max(a) - min(b), max(b) - min(a)))
    return min(depths)


@pytest.mark.parametrize("seed", range(3))
def test_the_topmost_price_counts_unless_the_cell_is_blocked(tmp_path, seed):
    low, high = random_layers(random.Random(seed))
    level = load_map(tmp_path, layer("low", low) + layer("high", high), TILES, **SIZES)
    tiles, prices = [(a & 7, b & 7) for a, b in zip(low, high)], {2: 0.1, 3: 7}
    priced = [prices.get(b, prices.get(a, 1)) for a, b in tiles]
    assert cells(level.costs()) == [0 if 1 in both else it for both, it in zip(tiles, priced)]
    assert cells(level.costs(["high"])) == [0 if b else it for b, it in zip(high, priced)]
    level.layer("high")[0, 0] = 1
    assert level.costs()[0, 0] == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_object_prices_the_cells_that_it_overlaps(tmp_path, layout):
    for seed in range(6):
        level = load_map(
            tmp_path / str(seed), random_object(random.Random(seed)), **SIZES, **layout
        )
        [shape], costs = level.shapes(layers=["o"]), level.costs()
        piece = [point * float2(1, -1) for point in shape.points]
        outline = level._scenery.layout.outline()
        for at in costs:
            corner = level.cell_center(int2(at)) - float2(10, 6)
            depth = overlap(piece, [corner + point for point in outline])
            assert costs[at] == (3 if depth > 0 else 1) or 0 < depth < 0.02, (seed, at)


def test_a_compiled_game_finds_the_same_costs(tmp_path, capfd):
    roll = random.Random(1)
    low, high = random_layers(roll)
    body = layer("low", low) + random_object(roll) + layer("high", high)
    load_map(tmp_path, body, TILES, **SIZES, **LAYOUTS[3])
    (tmp_path / "game.py").write_text(
        "from tidemill import TileMap, start\n"
        "MAP = TileMap.load('map.tmx')\n"
        "ALL, HIGH = MAP.costs(), MAP.costs(['high'])\n"
        "ALL[0, 0] = ALL[0, 0]\n"
        "@start\n"
        "def show() -> None:\n"
        "    for early, late in [(ALL, MAP.costs()), (HIGH, MAP.costs(['high']))]:\n"
        "        print(sum(early[at] == late[at] for at in late))\n"
    )
    load(tmp_path / "game.py").match().step(1)
    assert capfd.readouterr().out.split() == [str(WIDTH * HEIGHT)] * 2
