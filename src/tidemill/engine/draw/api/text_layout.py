"""Text as rows of glyphs on whole pixels. Drawing and measuring share it, so they agree."""

from dataclasses import dataclass

from tidemill.engine.core.containers.text import code_at, data_of, is_wide
from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, round_down
from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.list.atlas import IN_CELLS, LARGEST_SIZE, shape_text
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.math.vectors import float2

NEWLINE = 10
TAB = 9
SPACE = 32
DELETE = 127
SPACES_IN_TAB = 4
SMALLEST_DRAWN = 12.0  # In a terminal, text of fewer pixels becomes characters.
LONGEST_LINE = 1 << 30


@struct
@dataclass
class TextScale:
    """How a size of text meets a destination's pixels."""

    size: int  # That its glyphs are rendered at, or `IN_CELLS`.
    unit: float2  # One step of the layout, in the units of the call.
    pitch: float32  # From line to line, in steps.
    is_sharp: bool  # A step is a pixel, or a cell, with the axes upright.


def fit_of(state: DrawState, size: float32) -> TextScale:
    pitch = size * state.zoom
    across, down = state.to_pixels.x_axis.x, state.to_pixels.y_axis.y * state.down
    is_upright = state.is_upright and across > 0.0 and down > 0.0
    cell = draw_list().cell
    if cell.x > 0.0 and state.batch.target == 0 and is_upright and size * down < SMALLEST_DRAWN:
        return TextScale(IN_CELLS, cell / float2(across, down), 1.0, True)
    whole = round_down(pitch + 0.5)
    if 1.0 <= whole <= LARGEST_SIZE:
        return TextScale(
            int(whole), float2(1.0 / state.zoom), pitch, is_upright and state.is_uniform
        )
    rendered = LARGEST_SIZE if whole > 1.0 else 1
    return TextScale(rendered, float2(size / rendered), float32(rendered), False)


def lay_out(text: str, font: int, fit: TextScale, width: float32) -> None:
    """Fill the draw list's `placed` and `line_widths`, wrapping at `width` if that is above 0."""
    drawing = draw_list()
    atlas, placed, widths = drawing.atlas, drawing.placed, drawing.line_widths
    placed.clear()
    placed.reserve(len(text))
    widths.clear()
    key = atlas.key_of(font)
    # The allowance lets text fit the width that it was measured to have.
    room = int(least(magnitude(width / fit.unit.x) + 0.01, 1e9)) if width > 0.0 else LONGEST_LINE
    if is_wide(text) and fit.size != IN_CELLS and _needs_shaping(text):
        _lay_out_shaped(text, font, fit.size, room)
        return
    x = previous = drift = 0
    line_start = 0  # In `placed`, as is `word_start`.
    word_start = 0
    before_word = 0  # The line's width up to the spaces before the last word.
    for index in range(len(text)):
        code = code_at(text, index)
        if code == NEWLINE:
            widths.append(x)
            x = previous = 0
            line_start = word_start = placed.count
            continue
        repeats = SPACES_IN_TAB if code == TAB else 1
        code = SPACE if code == TAB else code
        if code < SPACE or DELETE <= code < DELETE + 33:
            continue
        found = atlas.find(font, key, fit.size, code)
        glyph = atlas.glyphs[found]
        advance = glyph.advance * repeats
        start = x
        if previous != 0 and fit.size != IN_CELLS:
            kerning = atlas.kerning(font, key, previous, code) * fit.size
            start += (kerning + (glyph.left_drift - drift) * 1024 + 32768) >> 16
        if code == SPACE:
            before_word = x if previous != SPACE else before_word
            word_start = placed.count
        else:
            while start + advance > room and placed.count > line_start:
                # Carry the last word down, or break a word that is a line long.
                if word_start == line_start:
                    word_start, before_word = placed.count, x
                shift = placed[word_start].x if word_start < placed.count else start
                widths.append(before_word)
                for carried in range(word_start, placed.count):
                    placed[carried].x -= shift
                    placed[carried].line += 1
                start, x, line_start = start - shift, x - shift, word_start
            letter = placed.extend(1)[0]
            letter.glyph = found
            letter.code = code
            letter.x = start
            letter.rise = 0
            letter.line = widths.count
        x, previous, drift = least(start + advance, LONGEST_LINE), code, glyph.right_drift
    widths.append(x)


def _needs_shaping(text: str) -> bool:
    """Say whether a text has more than separate letters that read left to right."""
    for index in range(len(text)):
        code = code_at(text, index)
        is_alphabet = code < 0x300 or 0x370 <= code < 0x483 or 0x48A <= code < 0x590
        is_extended = 0x1E00 <= code < 0x2000  # Accented Latin and Greek.
        is_symbol = 0x2010 <= code < 0x2028 or 0x202F <= code < 0x20D0 or 0x2100 <= code < 0x2C00
        if not (is_alphabet or is_extended or is_symbol):
            return True
    return False


def _lay_out_shaped(text: str, font: int, size: int, room: int) -> None:
    drawing = draw_list()
    key = drawing.atlas.key_of(font)
    shaped = shape_text(font, size, room, data_of(text), len(text))
    at = 1
    for line in range(shaped[0]):
        drawing.line_widths.append(shaped[at])
        count = shaped[at + 1]
        at += 2
        for _ in range(count):
            letter = drawing.placed.extend(1)[0]
            letter.code = shaped[at]
            letter.glyph = drawing.atlas.find(font, key, size, letter.code)
            letter.x = shaped[at + 1]
            letter.rise = shaped[at + 2]
            letter.line = line
            at += 3


def widest_line() -> int:
    """Return the width of the text that was laid out last, in steps."""
    widest = 0
    for width in draw_list().line_widths:
        widest = greatest(widest, width)
    return widest
