"""`Draw.map`."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.engine.draw.easel import picture
from tests.player import Player
from tests.tiled_maps import SHEET, layer, load_map, tile, write_map
from tidemill import Color, Draw, float2, load
from tidemill.runtime.native.failure import Failure

FOLDER = tempfile.TemporaryDirectory()
FLIP_X, DIAGONAL = 1 << 31, 1 << 29
FOUR = layer("four", [1, 2, 3, 4])
FRAMES = '<frame tileid="1" duration="100"/><frame tileid="2" duration="300"/>'
ANIMATED = f'<tile id="0"><animation>{FRAMES}</animation></tile>'
SOURCES = {
    "plain": (layer("a", [1, 2 | FLIP_X, 3 | DIAGONAL, 0]), {}),
    "isometric": (FOUR, {"orientation": "isometric", "tilewidth": 8}),
    "rows": (FOUR, {"orientation": "staggered", "staggeraxis": "y", "staggerindex": "even"}),
    "columns": (FOUR, {"orientation": "hexagonal", "staggeraxis": "x", "hexsidelength": 2}),
    "backwards": (FOUR, {"tilewidth": 2, "renderorder": "left-down"}),
    "grouped": (
        '<group name="g" offsetx="2" opacity="0.5">'
        + layer("a", [1, 0, 0, 0], 'offsety="3" tintcolor="#ff0000"')
        + "</group>"
        + layer("hidden", [0, 0, 0, 4], 'visible="0"'),
        {},
    ),
    "far": (layer("a", [1, 0, 0, 0], 'parallaxx="0.5"'), {"parallaxoriginx": 8}),
    "animated": (layer("a", [1, 0, 0, 0]), {"tiles": ANIMATED}),
    "objects": ('<objectgroup><object gid="2" x="4" y="4" rotation="90"/></objectgroup>', {}),
    "image": (
        '<imagelayer offsetx="3" offsety="1" repeatx="1"><image source="sheet.png"/></imagelayer>',
        {},
    ),
    "keyed": (FOUR, {"image": 'trans="1d1d63"'}),
    "text": (
        '<objectgroup><object x="20" y="30" width="40" height="20">'
        '<text color="#ffffff">Hi</text></object></objectgroup>',
        {},
    ),
}
MAPS = [load_map(Path(FOLDER.name, name), body, **more) for name, (body, more) in SOURCES.items()]
WIDE = [4, 5, 7, 16, 19, 32]


def strip(width):
    """Make a map of one image, whose first row is opaque and whose second is half clear."""
    rows = [[(200, 0, 0, alpha)] * width for alpha in (255, 128)]
    Image.fromarray(np.array(rows, "u1")).save(Path(FOLDER.name, f"{width}.png"))
    body = f'<imagelayer><image source="../{width}.png"/></imagelayer>'
    return load_map(Path(FOLDER.name, str(width)), body)


MAPS += map(strip, WIDE)


@picture
def shown(index: int, x: float, scale: float, time: float) -> None:
    Draw.clear(Color.BLACK)
    Draw.set_screen()
    Draw.map(MAPS[index], float2(x, 0), scale, time=time)


@picture
def chosen(which: int) -> None:
    Draw.clear(Color.BLACK)
    Draw.set_screen()
    Draw.map(MAPS[5], layers=[["hidden", "g", "roof"][which]])


@picture
def under_a_camera() -> None:
    Draw.clear(Color.BLACK)
    Draw.map(MAPS[0], float2(-8, 8))


def drawn(name, x=0, scale=1, time=0, size=(16, 16)):
    return shown(list(SOURCES).index(name), x, scale, time, size=size)


def pasted(*parts):
    whole = np.full((32, 32, 4), (0, 0, 0, 255), "u1")
    for pixels, x, y in parts:
        whole[y + 8 : y + 8 + len(pixels), x + 8 : x + 8 + len(pixels[0])] = pixels
    return whole[8:24, 8:24]


def test_tiles_are_cut_flipped_placed_and_scaled():
    wanted = pasted((tile(1), 0, 0), (tile(2)[:, ::-1], 4, 0), (tile(3).swapaxes(0, 1), 0, 4))
    assert (drawn("plain") == wanted).all()
    assert (under_a_camera(size=(16, 16)) == wanted).all()
    assert (drawn("plain", -2, 2)[:, :14] == wanted.repeat(2, 0).repeat(2, 1)[:16, 2:16]).all()


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("isometric", [(1, 4, 0), (3, 0, 2), (2, 8, 2), (4, 4, 4)]),
        ("rows", [(1, 2, 0), (2, 6, 0), (3, 0, 2), (4, 4, 2)]),
        ("columns", [(1, 0, 0), (2, 3, 2), (3, 0, 4), (4, 3, 6)]),
        ("backwards", [(2, 2, 0), (1, 0, 0), (4, 2, 4), (3, 0, 4)]),
    ],
)
def test_each_orientation_has_its_places_and_its_order(name, places):
    assert (drawn(name) == pasted(*((tile(number), x, y) for number, x, y in places))).all()


def test_a_group_moves_and_fades_its_layers_and_layers_can_be_chosen():
    wanted = pasted((tile(1) * (0.5, 0, 0, 1), 2, 3)).astype(int)
    assert abs(drawn("grouped") - wanted).max() <= 1
    assert abs(chosen(1, size=(16, 16)) - wanted).max() <= 1
    assert (chosen(0, size=(16, 16)) == pasted((tile(4), 4, 4))).all()
    with pytest.raises(Failure, match="no layer or group 'roof'"):
        chosen(2)


def test_a_far_layer_moves_less():
    assert (drawn("far", 0) == pasted((tile(1), 0, 0))).all()
    assert (drawn("far", 8) == pasted((tile(1), 4, 0))).all()


def test_an_animation_goes_round():
    for time, number in [(0, 2), (0.15, 3), (0.39, 3), (0.45, 2), (-0.1, 3)]:
        assert (drawn("animated", time=time) == pasted((tile(number), 0, 0))).all()


def test_a_tile_object_turns_about_its_bottom_left():
    assert (drawn("objects") == pasted((np.rot90(tile(2), -1), 4, 4))).all()


def test_an_image_layer_repeats():
    assert (
        drawn("image") == pasted((SHEET[:, 9:], 0, 1), (SHEET, 3, 1), (SHEET[:, :1], 15, 1))
    ).all()


def test_a_tilesets_transparent_colour_is_clear():
    assert drawn("keyed")[0, :2].tolist() == [[0, 0, 0, 255], tile(1)[0, 1].tolist()]


def test_text_is_in_its_box():
    rows, columns = np.nonzero(drawn("text", size=(64, 64))[..., 0])
    assert 30 <= rows.min() < rows.max() <= 50 and 20 <= columns.min() < columns.max() <= 40


def test_a_tide_game_draws_a_map_whose_tiles_run_with_the_frames(tmp_path):
    write_map(tmp_path, layer("a", [1, 0, 0, 0]), ANIMATED)
    (tmp_path / "game.tide").write_text(
        'scene Main { } asset TileMap town = "map.tmx";\n'
        'view Show() { Draw.SetScreen(); Draw.Map(town, float2(0, 0), 1, ["a"]); }\n'
    )
    with Player(load(tmp_path / "game.tide")) as player:
        for frames, number in [(1, 2), (10, 3)]:
            player.wait(frames)
            assert (player.picture()[:4, :4] == tile(number)).all()


@pytest.mark.parametrize("width", WIDE)
def test_translucent_tiles_of_any_width_are_blended_once(width):
    index = len(SOURCES) + WIDE.index(width)
    seen = shown(index, 1, 1, 0, size=(40, 2))[..., 0].astype(int)
    wanted = [[0, *[level] * width, *[0] * (39 - width)] for level in (200, 100)]
    assert abs(seen - wanted).max() <= 1
