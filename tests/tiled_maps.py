"""Small Tiled maps, written for a test."""

import numpy as np
from PIL import Image

from tidemill import TileMap

# Four tiles of 4 by 4 pixels, with a margin of 1 and a spacing of 2. No two pixels are alike.
SHEET = np.array([[(20 * x + 9, 20 * y + 9, 99, 255) for x in range(12)] for y in range(12)], "u1")


def tile(number):
    top, left = (1 + 6 * each for each in divmod(number - 1, 2))
    return SHEET[top : top + 4, left : left + 4]


def layer(name, cells, attributes="", inside=""):
    data = f'<data encoding="csv">{",".join(map(str, cells))}</data>'
    return f'<layer name="{name}" {attributes}>{inside}{data}</layer>'


def properties(**values):
    sorts = {bool: "bool", int: "int", float: "float", str: "string"}
    listed = (
        f'<property name="{name}" type="{sorts[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    )
    return f"<properties>{''.join(listed)}</properties>"


def write_map(folder, body, tiles="", image="", **changes):
    """Write a map of 2 by 2 cells, with `SHEET` as its tileset, and return its path."""
    folder.mkdir(exist_ok=True)
    Image.fromarray(SHEET).save(folder / "sheet.png")
    (folder / "sheet.tsx").write_text(
        '<tileset name="sheet" tilewidth="4" tileheight="4" margin="1" spacing="2">'
        f'<image source="sheet.png" {image}/>{tiles}</tileset>'
    )
    given = {"orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 4, "tileheight": 4}
    attributes = " ".join(f'{name}="{value}"' for name, value in (given | changes).items())
    tileset = '<tileset firstgid="1" source="sheet.tsx"/>'
    (folder / "map.tmx").write_text(f"<map {attributes}>{tileset}{body}</map>")
    return folder / "map.tmx"


def load_map(folder, *parts, **changes):
    return TileMap.load(write_map(folder, *parts, **changes))
