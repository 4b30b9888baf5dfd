"""Loading a game's files: where they are looked for, how images decode, and what goes wrong."""

import ctypes
import runpy
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from tidemill import AssetError, Font, Texture
from tidemill._providers import PROVIDERS, provider
from tidemill.engine.assets import ASSETS, AssetKind, load_asset


def pixels_of(path):
    picture = ASSETS[Texture.load(path).handle].value
    stride = (picture.width + 3) & ~3
    rows = ctypes.string_at(picture.address, stride * picture.height * 4)
    return np.frombuffer(rows, np.uint8).reshape(picture.height, stride, 4)[:, : picture.width]


@pytest.mark.parametrize(
    "mode, value, options, expected",
    [
        ("L", 128, {}, (128, 128, 128, 255)),
        ("I;16", 0x8080, {}, (128, 128, 128, 255)),
        ("I;16", 0x8080, {"transparency": 0x8080}, (0, 0, 0, 0)),
        ("1", 1, {}, (255, 255, 255, 255)),
        ("P", (200, 10, 10), {"transparency": 0}, (0, 0, 0, 0)),
        ("LA", (255, 51), {}, (51, 51, 51, 51)),
    ],
)
def test_every_kind_of_png_gives_premultiplied_bytes(tmp_path, mode, value, options, expected):
    Image.new(mode, (3, 2), value).save(tmp_path / "a.png", **options)
    assert (pixels_of(tmp_path / "a.png") == expected).all()


def test_a_photo_is_turned_as_its_exif_says(tmp_path):
    photo, exif = Image.new("RGB", (32, 16)), Image.Exif()
    photo.paste("white", (0, 0, 8, 8))
    exif[0x0112] = 6
    photo.save(tmp_path / "photo.jpg", exif=exif)
    pixels = pixels_of(tmp_path / "photo.jpg")
    assert pixels.shape == (32, 16, 4)
    assert pixels[2, 13, 0] > 240 and pixels[2, 2, 0] < 16


def game_in(folder, line, size=(4, 4)):
    (folder / "art").mkdir(parents=True)
    Image.new("RGB", size).save(folder / "art" / "héros.png")
    (folder / "main.py").write_text(f"from tidemill import Texture\nART = {line}\n", "utf-8")
    return str(folder / "main.py")


def test_files_are_found_from_the_games_folder_and_two_games_keep_theirs_apart(tmp_path):
    line = "Texture.load('art/héros.png')"
    first = runpy.run_path(game_in(tmp_path / "Mes jeux" / "été 游戏", line))["ART"]
    second = runpy.run_path(game_in(tmp_path / "other", line, (6, 2)))["ART"]
    assert (tuple(first.size), tuple(second.size)) == ((4, 4), (6, 2))


def test_a_missing_file_names_the_path_and_a_near_one(tmp_path):
    with pytest.raises(AssetError) as caught:
        runpy.run_path(game_in(tmp_path, "Texture.load('art/heros.png')"))
    assert str(tmp_path / "art" / "heros.png") in str(caught.value)
    assert "did you mean héros.png?" in str(caught.value)


def test_an_edited_file_keeps_its_handle(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "edited.png")
    texture = Texture.load(tmp_path / "edited.png")
    Image.new("RGB", (90, 4)).save(tmp_path / "edited.png")
    assert ASSETS[texture.handle].refresh() and not ASSETS[texture.handle].refresh()
    assert texture == Texture.load(tmp_path / "edited.png") and texture.size.x == 90


def test_damaged_and_oversized_files_are_refused(tmp_path):
    path = tmp_path / "bad.png"
    Image.effect_noise((64, 64), 50).save(path)
    whole = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", 20_000, 2) + whole[24:29]
    wide = whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]
    for data, reason in ((whole[:200], "damaged"), (b"", "not an image"), (wide, "16,384")):
        path.write_bytes(data)
        with pytest.raises(AssetError, match=reason):
            Texture.load(path)
    with pytest.raises(AssetError, match=r"use a \.ttf"):
        Font.load(path)


def test_a_cell_must_fit_its_sheet(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "sheet.png")
    with pytest.raises(AssetError, match="8 by 8"):
        Texture.load(tmp_path / "sheet.png", cell=(16, 16))


@pytest.mark.parametrize(
    "kind, reader",
    [
        (AssetKind.IMAGE, "images:read_image"),
        (AssetKind.CUBEMAP, "images:read_cube"),
        (AssetKind.FONT, "fonts:read_font"),
        (AssetKind.CLIP, "sounds:read_clip"),
    ],
)
def test_handles_are_those_that_old_saves_hold(kind, reader, tmp_path, monkeypatch):
    monkeypatch.setitem(PROVIDERS, f"read_{kind.name.lower()}", "os.path:basename")
    (tmp_path / "kept.bin").touch()
    handle = load_asset(tmp_path / "kept.bin", kind)
    del ASSETS[handle]
    assert handle == 16 + zlib.crc32(f"tidemill.platform.{reader} kept.bin".encode()) % (1 << 30)


def test_the_platform_provides_a_reader_for_every_kind():
    assert all(callable(provider(f"read_{kind.name.lower()}")) for kind in AssetKind)
