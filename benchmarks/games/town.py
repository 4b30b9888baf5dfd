"""A town's map, scrolling by whole pixels: opaque ground, and props on a quarter of its cells."""

import random
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tidemill import Draw, TileMap, event, float2, on, singleton, system, view

SIDE = 128  # Cells.
SCROLL = 256  # Pixels, after which it starts again.
TILE_SIZES = (16, 32)
FOLDER = tempfile.TemporaryDirectory()


def write_town(size: int) -> str:
    """Write a map whose sheet has 32 tiles of ground, and below them 32 round props."""
    roll, folder = random.Random(1), Path(FOLDER.name)
    sheet = np.random.default_rng(1).integers(256, size=(8 * size, 8 * size, 4), dtype=np.uint8)
    y, x = np.indices(sheet.shape[:2]) % size + (1 - size) / 2
    sheet[..., 3] = 255 * (np.hypot(x, y) < size / 2)
    sheet[: 4 * size, :, 3] = 255
    Image.fromarray(sheet).save(folder / f"{size}.png")
    ground = [roll.randint(1, 32) for _ in range(SIDE * SIDE)]
    props = [roll.randint(33, 64) * (roll.random() < 0.25) for _ in ground]
    cells, tiles = f'width="{SIDE}" height="{SIDE}"', f'tilewidth="{size}" tileheight="{size}"'
    layers = "".join(
        f'<layer name="{name}" {cells}><data encoding="csv">{str(numbers)[1:-1]}</data></layer>'
        for name, numbers in (("ground", ground), ("props", props))
    )
    image = f'<image source="{size}.png" width="{8 * size}" height="{8 * size}"/>'
    tileset = f'<tileset firstgid="1" name="town" {tiles}>{image}</tileset>'
    path = folder / f"{size}.tmx"
    path.write_text(f'<map orientation="orthogonal" {cells} {tiles}>{tileset}{layers}</map>')
    return str(path)


PATHS = [write_town(size) for size in TILE_SIZES]
MAPS = [TileMap.load(path) for path in PATHS]


@singleton
class Tour:
    town: int = 0
    scroll: int = 0


@event
class Visit:
    town: int


@on(Visit)
def visit(order: Visit, tour: Tour) -> None:
    tour.town = order.town


@system
def wander(tour: Tour) -> None:
    tour.scroll = (tour.scroll + 1) % SCROLL


@view
def show(tour: Tour) -> None:
    Draw.set_screen()
    Draw.map(MAPS[tour.town], float2(-tour.scroll))
