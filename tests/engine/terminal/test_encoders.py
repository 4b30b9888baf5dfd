"""Each encoder's bytes, decoded independently and compared with the picture."""

import base64
import ctypes
import io
import itertools
import re
import zlib

import numpy as np
import pyte
import pytest
from PIL import Image

from tidemill.platform.terminal.capabilities import Capabilities
from tidemill.platform.terminal.frame_encoder import FrameEncoder
from tidemill.platform.terminal.geometry import CELL_PIXELS, Layout
from tidemill.runtime.frames.interfaces import Viewport

QUADRANTS = " ▘▝▀▖▌▞▛"
DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class Terminal:
    def __init__(self, mode, columns, rows, **abilities):
        across, down = CELL_PIXELS.get(mode, (1, 1))
        self.shape = rows * down, columns * across, 3
        viewport = Viewport(columns * across, rows * down, (1, 1))
        layout = Layout(columns, rows, (8, 16), viewport)
        self.encoder = FrameEncoder(Capabilities(mode, **abilities), layout)
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        self.stream.feed(b"\x1b[?7l")

    def encode(self, picture):
        rgba = np.dstack([picture, np.full(picture.shape[:2], 255)]).astype(np.uint8)
        ctypes.memmove(self.encoder.pixels, rgba.tobytes(), rgba.size)
        return self.encoder.encode()

    def show(self, picture):
        self.stream.feed(output := self.encode(picture))
        return output

    def cells(self, picture):
        """Yield each cell's pixels, character, ink and paper."""
        down, across = self.shape[0] // self.screen.lines, self.shape[1] // self.screen.columns
        for y, x in itertools.product(range(self.screen.lines), range(self.screen.columns)):
            cell = self.screen.buffer[y][x]
            paper = np.array(list(bytes.fromhex(cell.bg)))
            ink = paper if cell.data == " " else np.array(list(bytes.fromhex(cell.fg)))
            pixels = picture[y * down :][:down, x * across :][:, :across]
            yield pixels, cell.data, ink, paper


def noise(shape, seed=1):
    """Random pixels, among flat patches and repeated rows."""
    picture = np.random.default_rng(seed).integers(0, 256, shape)
    picture[: shape[0] // 3, : shape[1] // 2] = picture[0, 0]
    picture[shape[0] * 2 // 3 :] = picture[-1]
    return picture


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (13, 7)])
def test_blocks_are_exact_and_diffs_leave_what_a_full_redraw_would(size):
    terminal = Terminal("blocks", *size)
    picture, chance = noise(terminal.shape), np.random.default_rng(2)
    for step in range(8):
        changed = chance.random(terminal.shape[:2]) < 0.2
        picture[changed] = noise(terminal.shape, step)[changed]
        terminal.show(picture)
        for pixels, character, ink, paper in terminal.cells(picture):
            assert np.array_equal(pixels[:, 0], [ink, paper])
            assert character == (" " if np.array_equal(ink, paper) else "▀")
    assert terminal.show(picture) == b""


def test_one_changed_cell_is_one_jump_and_one_character():
    terminal = Terminal("blocks", 20, 10)
    picture = np.zeros(terminal.shape, int)
    terminal.show(picture)
    picture[8, 11] = 1, 20, 255
    assert terminal.show(picture).decode() == "\x1b[5;12H\x1b[38;2;1;20;255;48;2;0;0;0m▀"


def test_quadrants_have_the_least_squared_error():
    terminal = Terminal("quadrants", 21, 9)
    terminal.show(picture := noise(terminal.shape))

    def split(pixels, glyph):
        inked = (glyph >> np.arange(4) & 1).astype(bool)
        sides = [side for side in (pixels[inked], pixels[~inked]) if len(side)]
        return sum(((side - side.mean(0)) ** 2).sum() for side in sides), sides

    for pixels, character, ink, paper in terminal.cells(picture):
        error, sides = split(pixels.reshape(4, 3), QUADRANTS.index(character))
        assert error <= min(split(pixels.reshape(4, 3), glyph)[0] for glyph in range(8)) + 0.1
        assert np.abs([ink - sides[0].mean(0), paper - sides[-1].mean(0)]).max() <= 0.501


def test_braille_splits_the_widest_channel_and_lights_the_brighter_side():
    terminal = Terminal("braille", 21, 9)
    terminal.show(picture := noise(terminal.shape))
    for pixels, character, ink, paper in terminal.cells(picture):
        channel = pixels[..., np.ptp(pixels, axis=(0, 1)).argmax()]
        high = channel > (channel.min() + channel.max()) / 2
        lit = DOTS & (0 if character == " " else ord(character) - 0x2800) != 0
        assert np.array_equal(lit, high) or np.array_equal(lit, ~high)
        assert np.abs(paper - pixels[~lit].mean(0)).max() <= 0.501
        assert not lit.any() or np.abs(ink - pixels[lit].mean(0)).max() <= 0.501
        assert (ink - paper) @ (0.299, 0.587, 0.114) > -1


def test_256_colours_are_the_nearest():
    levels = (0, 95, 135, 175, 215, 255)
    palette = np.array(
        [*itertools.product(levels, repeat=3), *((v,) * 3 for v in range(8, 248, 10))]
    )
    terminal = Terminal("blocks", 64, 8, colors=256)
    picture = noise(terminal.shape)
    picture[8:12] = np.arange(256).reshape(4, 64, 1)
    assert b";2;" not in terminal.show(picture)
    for pixels, _, ink, paper in terminal.cells(picture):
        for pixel, shown in zip(pixels[:, 0], (ink, paper)):
            assert ((shown - pixel) ** 2).sum() == ((palette - pixel) ** 2).sum(1).min()


def test_16_colours_are_dithered():
    output = Terminal("blocks", 9, 4, colors=16).encode(np.full((8, 9, 3), 64))
    codes = {int(n) for escape in re.findall(rb"\[([\d;]+)m", output) for n in escape.split(b";")}
    assert {40, 100} & codes and {30, 90} & codes and codes <= {0, 30, 40, 90, 100}


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (257, 61), (11000, 3)])
def test_kitty_and_iterm_pictures_are_exact(size):
    picture = noise((size[1], size[0], 3))
    kitty = Terminal("kitty", *size)
    chunks = re.findall(rb"\x1b_G([^;]*)m=(\d);([^\x1b]*)\x1b\\", kitty.encode(picture))
    assert [more for _, more, _ in chunks] == [b"1"] * (len(chunks) - 1) + [b"0"]
    assert all(keys == b"q=2," for keys, _, _ in chunks[1:])
    assert max(len(text) for _, _, text in chunks) <= 4096
    rgb = zlib.decompress(base64.b64decode(b"".join(text for _, _, text in chunks)))
    assert rgb == picture.astype(np.uint8).tobytes()
    assert kitty.encode(picture) == b""
    found = re.search(rb"size=(\d+);.*:(.*)\x07", Terminal("iterm", *size).encode(picture))
    assert len(png := base64.b64decode(found[2])) == int(found[1])
    assert np.array_equal(Image.open(io.BytesIO(png)), picture)


def test_every_match_length_inflates():
    row = np.concatenate([np.full((run, 3), run) for run in range(1, 200)])
    for shift in range(3):
        picture = np.roll(row.ravel(), shift).reshape(1, -1, 3)
        text = re.findall(rb";([^\x1b]*)\x1b\\", Terminal("kitty", len(row), 1).encode(picture))
        assert zlib.decompress(base64.b64decode(b"".join(text))) == picture.astype("u1").tobytes()


def test_an_iterm_escape_stays_under_a_mebibyte():
    picture = np.random.default_rng(1).integers(0, 256, (600, 960, 3))
    assert 100_000 < len(Terminal("iterm", 960, 600).encode(picture)) < 1 << 20


def test_tmux_gets_each_escape_wrapped():
    output = Terminal("kitty", 2, 2, in_tmux=True).encode(noise((2, 2, 3)))
    assert re.search(rb"\x1bPtmux;\x1b\x1b_Ga=T[^\x1b]*\x1b\x1b\\\x1b\\$", output)


def decode_sixel(output):
    found = re.search(rb'\x1bP0;1q"1;1;(\d+);(\d+)(.*)\x1b\\$', output, re.DOTALL)
    picture = np.full((int(found[2]), int(found[1]), 3), -1.0)
    palette, x, top = {}, 0, 0
    tokens = r"#(\d+)(?:;2;(\d+);(\d+);(\d+))?|(?:!(\d+))?([?-~])|([$-])|(.)"
    for number, *rgb, count, sixel, move, junk in re.findall(tokens, found[3].decode()):
        assert not junk
        if number:
            color = palette.setdefault(number, [int(part or -1) * 2.55 for part in rgb])
        elif move:
            x, top = 0, top + 6 * (move == "-")
        else:
            for bit in range(6):
                if ord(sixel) - 63 >> bit & 1:
                    run = picture[top + bit, x : x + int(count or 1)]
                    assert len(run) == int(count or 1) and (run == -1).all()
                    run[:] = color
            x += int(count or 1)
    assert (picture >= 0).all()
    return picture, palette


@pytest.mark.parametrize("size", [(1, 1), (63, 7), (64, 6), (65, 13), (300, 20)])
def test_sixels_paint_each_pixel_once_within_a_step_of_its_colour(size):
    terminal = Terminal("sixel", *size)
    for seed in range(2):
        shown, palette = decode_sixel(terminal.encode(picture := noise(terminal.shape, seed)))
        assert len(palette) == 252 and np.abs(shown - picture).max() <= 52


@pytest.mark.parametrize("registers", [16, 256])
def test_the_sixel_dither_keeps_the_mean_and_obeys_the_registers(registers):
    picture = np.full((12, 16, 3), (200, 100, 30))
    shown, palette = decode_sixel(Terminal("sixel", 16, 12, sixel_colors=registers).encode(picture))
    assert len(palette) <= registers
    assert shown.mean((0, 1)) == pytest.approx((200, 100, 30), abs=9)
