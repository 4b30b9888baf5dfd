"""Pivots, sort keys, nine-slices, atlases and their animations."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.engine.draw.easel import picture
from tests.player import Player
from tests.tiled_maps import SHEET
from tidemill import Animator, AssetError, Color, Draw, Filter, SpriteAtlas, Texture, float2, load

FOLDER = tempfile.TemporaryDirectory()
QUARTER = np.pi / 2
BOX = {"frame": {"x": 1, "y": 2, "w": 4, "h": 2}, "duration": 250}
TRIMMED = {"sourceSize": {"w": 8, "h": 4}, "spriteSourceSize": {"x": 3, "y": 1}}
FRAMES = {"a.png": BOX, "b.png": BOX | {"rotated": True}, "c.png": BOX | TRIMMED}
TAGS = [
    {"name": "sway", "from": 0, "to": 2, "direction": "pingpong"},
    {"name": "hit", "from": 1, "to": 2, "direction": "reverse", "repeat": "1"},
]


def write_atlas(folder, frames=FRAMES, tags=TAGS, image="sheet.png"):
    Image.fromarray(SHEET).save(Path(folder, "sheet.png"))
    meta = {"image": image, "frameTags": tags, "layers": [{"cels": [{"frame": 1, "data": "step"}]}]}
    Path(folder, "atlas.json").write_text(json.dumps({"frames": frames, "meta": meta}))
    return Path(folder, "atlas.json")


ATLAS = SpriteAtlas.load(write_atlas(FOLDER.name), Filter.POINT)
IMAGE = Texture.load(Path(FOLDER.name, "sheet.png"), Filter.POINT)


@picture
def framed(index: int) -> None:
    Draw.frame(ATLAS.frames[index], float2(0, 0))


@picture
def pivoted(by_pivot: bool) -> None:
    if by_pivot:
        Draw.sprite(IMAGE, float2(6, 6), float2(12, 12), rotation=QUARTER, pivot=float2(1, 1))
    else:
        Draw.sprite(IMAGE, float2(0, 0), float2(12, 12), rotation=QUARTER)


@picture
def tree_and_man(key: float) -> None:
    Draw.set_screen()
    Draw.set_sorted(True)
    Draw.sprite(IMAGE, float2(6, 6), float2(12, 12), sort_key=key)
    Draw.circle(float2(6, 9), 3, Color.WHITE)


@picture
def panel() -> None:
    Draw.nine_slice(IMAGE, float2(0, 0), float2(20, 28), 2)


def test_a_frame_may_be_turned_or_trimmed():
    assert (framed(0, size=(4, 2)) == SHEET[2:4, 1:5]).all()
    assert (framed(1, size=(4, 2)) == np.rot90(SHEET[2:6, 1:3])).all()
    assert (framed(2, size=(8, 4))[1:3, 3:7] == SHEET[2:4, 1:5]).all()


def test_a_sprite_turns_about_its_pivot():
    assert (pivoted(True, size=(16, 16)) == pivoted(False, size=(16, 16))).all()


def test_a_sort_key_puts_a_man_behind_a_tall_tree():
    assert tree_and_man(12)[9, 6].tolist() == SHEET[9, 6].tolist()
    assert tree_and_man(6)[9, 6].tolist() == [255] * 4


def test_a_nine_slice_keeps_its_borders():
    wanted = SHEET.repeat([1, 1, *[3] * 8, 1, 1], 0).repeat([1, 1, *[2] * 8, 1, 1], 1)
    assert (panel(size=(20, 28)) == wanted).all()


def played(animator, steps):
    return [
        (animator.advance(ATLAS, 0.25), ATLAS.frames.index(animator.frame(ATLAS)))
        for _ in range(steps)
    ]


def test_clips_loop_stop_and_queue():
    animator = Animator("sway")
    assert played(animator, 4) == [(["step"], 1), ([], 2), (["step"], 1), ([], 0)]
    animator.play("hit")
    assert played(animator, 3) == [(["step"], 1), ([], 1), ([], 1)] and animator.finished
    animator.play("hit", restart=True)
    animator.queue("sway")
    assert played(animator, 3) == [(["step"], 1), ([], 0), (["step"], 1)]
    assert (animator.clip, ATLAS.duration("sway")) == ("sway", 1)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"frames": []}, "no `frames`"),
        ({"frames": {"a": {"frame": BOX["frame"] | {"w": 99}}}}, "'a' is outside its image"),
        ({"tags": [{"name": "run", "from": 0, "to": 9}]}, "`to` of the tag 'run'"),
        ({"image": "lost.png"}, "lost.png"),
    ],
)
def test_a_damaged_atlas_says_why(tmp_path, changes, reason):
    with pytest.raises(AssetError, match=f"atlas.json.*{reason}"):
        SpriteAtlas.load(write_atlas(tmp_path, **changes))


def test_a_tide_match_plays_a_clip(tmp_path):
    write_atlas(tmp_path, [frame | {"filename": name} for name, frame in FRAMES.items()])
    (tmp_path / "game.tide").write_text(
        'scene Main { } asset SpriteAtlas art = "atlas.json";\n'
        "singleton Hero { Animator animator; }\n"
        'system Animate(mut Hero hero, Time time) { hero.animator.Play("sway");\n'
        "    foreach (var name in hero.animator.Advance(art, time.dt)) Debug.Log(name); }\n"
        "view Show(Hero hero) { Draw.Frame(hero.animator.Frame(art), float2(0, 0)); }\n"
    )
    with Player(load(tmp_path / "game.tide")) as player:
        assert player.wait(20) == ["step"]
        assert (player.picture()[269:271, 478:482] == np.rot90(SHEET[2:6, 1:3])).all()
