"""Pictures as characters: half blocks, quadrants and braille, four cells at a time.

Each splits a cell's pixels in two, and gives each side its mean colour. The picture has exactly
the mode's pixels for each cell, and may be read up to `2 * LANES` pixels past its end.
"""

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import f32x4, i32x4, select, shuffle
from tidemill.engine.terminal.cell_grid import LANES, RGB, Cells

UPPER_HALF = ord("▀")
NO_DOTS = 0x2800
UPPER_LEFT, UPPER_RIGHT, LOWER_LEFT, LEFT_HALF, DIAGONAL, NOT_LOWER_RIGHT = map(ord, "▘▝▖▌▞▛")


@struct
class Colors:
    """Four colours, or sums or differences of them, by channel."""

    red: f32x4
    green: f32x4
    blue: f32x4

    @inline
    def __init__(self, red: f32x4, green: f32x4, blue: f32x4) -> None:
        self.red, self.green, self.blue = red, green, blue

    @inline
    def __add__(self, other: "Colors") -> "Colors":
        return Colors(self.red + other.red, self.green + other.green, self.blue + other.blue)

    @inline
    def __sub__(self, other: "Colors") -> "Colors":
        return Colors(self.red - other.red, self.green - other.green, self.blue - other.blue)

    @inline
    def __mul__(self, by: f32x4) -> "Colors":
        return Colors(self.red * by, self.green * by, self.blue * by)

    @inline
    def squared(self) -> f32x4:
        return self.red * self.red + self.green * self.green + self.blue * self.blue

    @inline
    def brightness(self) -> f32x4:
        return self.red * 0.299 + self.green * 0.587 + self.blue * 0.114

    @inline
    def packed(self) -> i32x4:
        return i32x4(self.red + 0.5) | i32x4(self.green + 0.5) << 8 | i32x4(self.blue + 0.5) << 16


@inline
def _unpacked(pixels: i32x4) -> Colors:
    return Colors(f32x4(pixels & 255), f32x4(pixels >> 8 & 255), f32x4(pixels >> 16 & 255))


@inline
def _left_and_right(row: Ptr[int32]) -> tuple[Colors, Colors]:
    first, second = row.cast(i32x4)[0], row.cast(i32x4)[1]
    left, right = shuffle(first, second, (0, 2, 4, 6)), shuffle(first, second, (1, 3, 5, 7))
    return _unpacked(left), _unpacked(right)


@inline
def _store(cells: Cells, index: int, glyphs: i32x4, foregrounds: i32x4, backgrounds: i32x4) -> None:
    """Store four cells. Those past a row's end are overwritten by the next row."""
    (cells.glyphs.items + index).cast(i32x4)[0] = glyphs
    (cells.foregrounds.items + index).cast(i32x4)[0] = foregrounds
    (cells.backgrounds.items + index).cast(i32x4)[0] = backgrounds


def make_blocks(cells: Cells, pixels: Ptr[int32]) -> None:
    """Fill `cells` from 1 by 2 pixels each."""
    columns = cells.columns
    for row in range(cells.rows):
        for column in range(0, columns, LANES):
            upper = pixels + (2 * row * columns + column)
            above, below = upper.cast(i32x4)[0], (upper + columns).cast(i32x4)[0]
            _store(cells, row * columns + column, i32x4(UPPER_HALF), above & RGB, below & RGB)


@struct
class _Split:
    """The best way found so far to split four quadrant cells."""

    gain: f32x4
    glyph: i32x4
    lean: Colors  # The foreground pixels' summed distance from the cell's mean.
    foreground_pixels: f32x4

    @inline
    def __init__(self, gain: f32x4, glyph: i32x4, lean: Colors, foreground_pixels: f32x4) -> None:
        self.gain, self.glyph, self.lean, self.foreground_pixels = (
            gain,
            glyph,
            lean,
            foreground_pixels,
        )

    @inline
    def or_better(self, glyph: int, lean: Colors, foreground_pixels: float32) -> "_Split":
        """Consider another. It lowers the squared error in proportion to `gain`."""
        gain = lean.squared() * (12 / (foreground_pixels * (4 - foreground_pixels)))
        better = gain > self.gain
        red = select(better, lean.red, self.lean.red)
        green = select(better, lean.green, self.lean.green)
        blue = select(better, lean.blue, self.lean.blue)
        return _Split(
            select(better, gain, self.gain),
            select(better, i32x4(glyph), self.glyph),
            Colors(red, green, blue),
            select(better, f32x4(foreground_pixels), self.foreground_pixels),
        )


def make_quadrants(cells: Cells, pixels: Ptr[int32]) -> None:
    """Fill `cells` from 2 by 2 pixels each, with the glyph of least squared error."""
    columns, zero = cells.columns, f32x4(0.0)
    for row in range(cells.rows):
        for column in range(0, columns, LANES):
            upper = pixels + (4 * row * columns + 2 * column)
            a, b = _left_and_right(upper)
            c, d = _left_and_right(upper + 2 * columns)
            mean = (a + b + c + d) * f32x4(0.25)
            a, b, c = a - mean, b - mean, c - mean
            best = _Split(zero, i32x4(UPPER_HALF), Colors(zero, zero, zero), f32x4(2.0))
            best = best.or_better(UPPER_LEFT, a, 1.0).or_better(UPPER_RIGHT, b, 1.0)
            best = best.or_better(UPPER_HALF, a + b, 2.0).or_better(LOWER_LEFT, c, 1.0)
            best = best.or_better(LEFT_HALF, a + c, 2.0).or_better(DIAGONAL, b + c, 2.0)
            best = best.or_better(NOT_LOWER_RIGHT, a + b + c, 3.0)
            foreground = mean + best.lean * (1.0 / best.foreground_pixels)
            background = mean - best.lean * (1.0 / (4.0 - best.foreground_pixels))
            _store(
                cells, row * columns + column, best.glyph, foreground.packed(), background.packed()
            )


@inline
def _widest_channel(corner: Ptr[int32], width: int) -> tuple[Colors, f32x4]:
    """Return weights that pick each cell's widest channel, and the middle of its range."""
    low, high = _unpacked(i32x4(RGB)), _unpacked(i32x4(0))
    for line in range(4):
        a, b = _left_and_right(corner + line * width)
        low = Colors(
            _least(low.red, a.red, b.red),
            _least(low.green, a.green, b.green),
            _least(low.blue, a.blue, b.blue),
        )
        high = Colors(
            _greatest(high.red, a.red, b.red),
            _greatest(high.green, a.green, b.green),
            _greatest(high.blue, a.blue, b.blue),
        )
    span, one, zero = high - low, f32x4(1.0), f32x4(0.0)
    red = select((span.red >= span.green) & (span.red >= span.blue), one, zero)
    green = select(span.green >= span.blue, one - red, zero)
    weights = Colors(red, green, one - red - green)
    return weights, _picked(low + high, weights) * 0.5


@inline
def _least(a: f32x4, b: f32x4, c: f32x4) -> f32x4:
    return least(a, least(b, c))


@inline
def _greatest(a: f32x4, b: f32x4, c: f32x4) -> f32x4:
    return greatest(a, greatest(b, c))


@inline
def _picked(colors: Colors, weights: Colors) -> f32x4:
    return colors.red * weights.red + colors.green * weights.green + colors.blue * weights.blue


def make_braille(cells: Cells, pixels: Ptr[int32]) -> None:
    """Fill `cells` from 2 by 4 pixels each, split at the middle of the widest channel."""
    columns, one, zero = cells.columns, f32x4(1.0), f32x4(0.0)
    for row in range(cells.rows):
        for column in range(0, columns, LANES):
            corner = pixels + (8 * row * columns + 2 * column)
            weights, middle = _widest_channel(corner, 2 * columns)
            total = above = Colors(zero, zero, zero)
            count = dots = zero
            for line in range(4):
                left, right = _left_and_right(corner + line * 2 * columns)
                in_left = select(_picked(left, weights) > middle, one, zero)
                in_right = select(_picked(right, weights) > middle, one, zero)
                total = total + left + right
                above = above + left * in_left + right * in_right
                count += in_left + in_right
                dots += in_left * float32(1 << line if line < 3 else 64)
                dots += in_right * float32(8 << line if line < 3 else 128)
            below = (total - above) * (1.0 / (8.0 - count))
            above = above * (1.0 / select(count > zero, count, one))
            high = select(count > zero, above.packed(), below.packed())
            lit = above.brightness() >= below.brightness()
            glyphs = select(lit, i32x4(dots), i32x4(dots) ^ 255) + NO_DOTS
            foregrounds, backgrounds = (
                select(lit, high, below.packed()),
                select(lit, below.packed(), high),
            )
            _store(cells, row * columns + column, glyphs, foregrounds, backgrounds)
