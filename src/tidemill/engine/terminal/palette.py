"""Colours for terminals that have 256 or 16 of them, and the ordered dither."""

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import i32x4, select
from tidemill.engine.terminal.cell_grid import LANES, TEXT, Cells

# xterm's defaults, with red in the lowest byte.
ANSI = (
    *(0x000000, 0x0000CD, 0x00CD00, 0x00CDCD, 0xEE0000, 0xCD00CD, 0xCDCD00, 0xE5E5E5),
    *(0x7F7F7F, 0x0000FF, 0x00FF00, 0x00FFFF, 0xFF5C5C, 0xFF00FF, 0xFFFF00, 0xFFFFFF),
)
ANSI_BLACK, ANSI_WHITE = 0, 15
NEAR_ENOUGH = 3 * 44**2  # Such a colour is not dithered, so a dark backdrop stays clean.
DITHER_STEP = 7  # Sixteen of these span the gap between two greys of the 16 colours.


@inline
def bayer_row(y: int) -> i32x4:
    """Return thresholds from 0 to 15 for four pixels that start at a multiple of 4."""
    even = i32x4(0, 8, 2, 10) if y & 2 == 0 else i32x4(3, 11, 1, 9)
    odd = i32x4(12, 4, 14, 6) if y & 2 == 0 else i32x4(15, 7, 13, 5)
    return even if y & 1 == 0 else odd


@inline
def _distance(red: i32x4, green: i32x4, blue: i32x4) -> i32x4:
    return red * red + green * green + blue * blue


@inline
def _cube_step(channel: i32x4) -> tuple[i32x4, i32x4]:
    """Return the nearest of the levels 0, 95, 135 ... 255, and how far off it is."""
    step = select(
        channel < 115, select(channel < 48, i32x4(0), i32x4(1)), (channel - 35) * 205 >> 13
    )
    return step, channel - select(step == 0, step, step * 40 + 55)


@inline
def _nearest_of_256(colors: i32x4) -> i32x4:
    red, green, blue = colors & 255, colors >> 8 & 255, colors >> 16 & 255
    (r, off_red), (g, off_green), (b, off_blue) = (
        _cube_step(red),
        _cube_step(green),
        _cube_step(blue),
    )
    total = red + green + blue
    shade = select(total < 9, i32x4(0), select(total > 699, i32x4(23), (total - 9) * 2185 >> 16))
    grey = shade * 10 + 8
    greyer = _distance(red - grey, green - grey, blue - grey) < _distance(
        off_red, off_green, off_blue
    )
    return select(greyer, shade + 232, r * 36 + g * 6 + b + 16)


def _nearest_of_16(colors: i32x4, shift: i32x4) -> tuple[i32x4, i32x4]:
    """Return the nearest indexes to colours that are brightened by `shift`, and their distances."""
    red, green, blue = colors & 255, colors >> 8 & 255, colors >> 16 & 255
    best, chosen = i32x4(1 << 30), i32x4(0)
    for index, color in enumerate(ANSI):
        distance = _distance(
            red + shift - (color & 255),
            green + shift - (color >> 8 & 255),
            blue + shift - (color >> 16),
        )
        chosen = select(distance < best, i32x4(index), chosen)
        best = select(distance < best, distance, best)
    return chosen, best


def _dithered(colors: i32x4, shift: i32x4) -> i32x4:
    plain, distance = _nearest_of_16(colors, i32x4(0))
    return select(distance <= NEAR_ENOUGH, plain, _nearest_of_16(colors, shift)[0])


def reduce_to_256(cells: Cells) -> None:
    """Replace each colour with the index of the nearest from 16 to 255."""
    for index in range(0, cells.columns * cells.rows, LANES):
        foregrounds = (cells.foregrounds.items + index).cast(i32x4)
        backgrounds = (cells.backgrounds.items + index).cast(i32x4)
        foregrounds[0], backgrounds[0] = (
            _nearest_of_256(foregrounds[0]),
            _nearest_of_256(backgrounds[0]),
        )


@inline
def _store_some(place: Ptr[int32], values: i32x4, count: int) -> None:
    lanes = place.cast(i32x4)
    lanes[0] = select(i32x4(0, 1, 2, 3) < count, values, lanes[0])


def reduce_to_16(cells: Cells) -> None:
    """Replace each colour with an index below 16. The picture is dithered, and text is not."""
    for row in range(cells.rows):
        foreground_shift = (bayer_row(2 * row) - 8) * DITHER_STEP
        background_shift = (bayer_row(2 * row + 1) - 8) * DITHER_STEP
        for column in range(0, cells.columns, LANES):
            index = row * cells.columns + column
            foregrounds, backgrounds = (
                cells.foregrounds.items + index,
                cells.backgrounds.items + index,
            )
            text = (cells.glyphs.items + index).cast(i32x4)[0] & TEXT != 0
            foreground = _dithered(
                foregrounds.cast(i32x4)[0], select(text, i32x4(0), foreground_shift)
            )
            background = _dithered(
                backgrounds.cast(i32x4)[0], select(text, i32x4(0), background_shift)
            )
            dark = (
                (background == ANSI_BLACK)
                | (background == 1)
                | (background == 4)
                | (background == 8)
            )
            legible = select(dark, i32x4(ANSI_WHITE), i32x4(ANSI_BLACK))
            _store_some(
                foregrounds,
                select(text & (foreground == background), legible, foreground),
                cells.columns - column,
            )
            _store_some(backgrounds, background, cells.columns - column)
