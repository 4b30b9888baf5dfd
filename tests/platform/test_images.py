"""A PNG's clear colour is clear in every packing, and no other colour is."""

import struct
import zlib

import pytest

from tidemill.platform.assets.images import decode_image

GREY, RGB, PALETTE = 0, 2, 3


def write_png(path, depth, kind, samples, *chunks):
    """Write one row of pixels."""
    bits = "".join(f"{sample:0{depth}b}" for sample in samples)
    bits += "0" * (-len(bits) % 8)
    row = b"\0" + int(bits, 2).to_bytes(len(bits) // 8)
    header = struct.pack(">IIBBxxx", len(samples) // (3 if kind == RGB else 1), 1, depth, kind)
    whole = [b"IHDR" + header, *chunks, b"IDAT" + zlib.compress(row), b"IEND"]
    framed = ((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in whole)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return str(path)


def alphas(path):
    return list(decode_image(path).getchannel("A").tobytes())


@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_one_grey_is_clear(tmp_path, depth):
    levels = sorted({level % (1 << depth) for level in (0, 1, 2, 5, 257, 261, -2, -1)})
    for clear in levels:
        path = write_png(tmp_path / "a.png", depth, GREY, levels, b"tRNS" + clear.to_bytes(2))
        assert alphas(path) == [255 * (level != clear) for level in levels]


@pytest.mark.parametrize("depth", [8, 16])
def test_one_colour_is_clear(tmp_path, depth):
    wide = [(0x1234, 0x5678, 0x9ABC), (0x1234, 0x5679, 0x9ABC), (0x3412, 0x7856, 0xBC9A)]
    colors = wide + [(0x1334, 0x5678, 0x9ABC)] if depth == 16 else [(1, 2, 3), (1, 2, 4)]
    samples = [channel for color in colors for channel in color]
    for clear in colors:
        path = write_png(
            tmp_path / "a.png", depth, RGB, samples, b"tRNS" + struct.pack(">3H", *clear)
        )
        assert alphas(path) == [255 * (color != clear) for color in colors]
        assert decode_image(path).getpixel((0, 0))[0] == colors[0][0] >> depth - 8


@pytest.mark.parametrize("depth", [1, 2, 4, 8])
@pytest.mark.parametrize("given", [[0], [255, 0], [128, 7]])
def test_a_palette_has_an_alpha_for_each_colour(tmp_path, depth, given):
    chunks = b"PLTE" + bytes(range(6)), b"tRNS" + bytes(given)
    assert (
        alphas(write_png(tmp_path / "a.png", depth, PALETTE, [0, 1], *chunks)) == [*given, 255][:2]
    )
