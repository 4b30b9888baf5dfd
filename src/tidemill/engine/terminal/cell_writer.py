"""The escapes that turn the cells a terminal shows into the cells that are wanted.

A terminal's speed goes by the bytes that it must parse, so the writer keeps a copy of what is shown
and writes only the cells that differ. It also tracks the cursor and the current colours, and leaves
out each escape that would not change them. Whatever else disturbs the screen must call `forget`.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Fixed
from tidemill.engine.terminal import escapes
from tidemill.engine.terminal.cell_grid import BOLD, CODE_POINT, COVERED, SPACE, TEXT, Cells
from tidemill.engine.terminal.escapes import byte, close_at, decimal, joined, put, room, utf8

TRUE_COLOR = 1 << 24
LONGEST_CELL = 72  # Bytes: a jump, a style, two colours and a character.
UNKNOWN = -1
END_JUMP, END_COLORS = ord("H"), ord("m")


@record
class CellWriter:
    """Remembers what the terminal shows, so that only changes are written."""

    colors: int  # TRUE_COLOR, 256 or 16. With fewer, cells hold palette indexes.
    shown: Cells
    weight: int  # The terminal's: BOLD or 0.
    numbers: Fixed[int, Literal[256]]  # Each one's digits and a semicolon.

    def forget(self, columns: int, rows: int, colors: int) -> None:
        """Assume a terminal that was just reset, so that the next frame is written whole."""
        self.colors, self.weight = colors, 0
        self.shown.reshape(columns, rows)
        for number in range(256):
            self.numbers[number] = joined(decimal(number), escapes.SEMICOLON)

    def write(self, wanted: Cells, output: Buffer[uint8]) -> None:
        """Append what changes the terminal to `wanted`, which is nothing if it shows that."""
        columns, colors = wanted.columns, self.colors
        glyphs, foregrounds, backgrounds = (
            wanted.glyphs.items,
            wanted.foregrounds.items,
            wanted.backgrounds.items,
        )
        old_glyphs, old_foregrounds = self.shown.glyphs.items, self.shown.foregrounds.items
        old_backgrounds = self.shown.backgrounds.items
        out = room(output, columns * wanted.rows * LONGEST_CELL)
        last_foreground, last_background, last_weight = UNKNOWN, UNKNOWN, self.weight
        for row in range(wanted.rows):
            cursor = UNKNOWN
            for index in range(row * columns, (row + 1) * columns):
                glyph, foreground, background = (
                    glyphs[index],
                    foregrounds[index],
                    backgrounds[index],
                )
                if foreground == background and glyph & TEXT == 0:
                    glyph = SPACE
                changed = (glyph ^ old_glyphs[index]) | (foreground ^ old_foregrounds[index])
                if changed | (background ^ old_backgrounds[index]) == 0:
                    continue
                old_glyphs[index], old_foregrounds[index], old_backgrounds[index] = (
                    glyph,
                    foreground,
                    background,
                )
                if glyph & COVERED != 0:
                    continue
                if index != cursor:
                    out = _jump(out, row, index - row * columns)
                start = out
                out = put(out, escapes.CSI)
                if glyph & BOLD != last_weight:
                    last_weight = glyph & BOLD
                    out = put(out, escapes.PLAIN if last_weight == 0 else escapes.BOLD)
                if foreground != last_foreground and glyph != SPACE:
                    last_foreground = foreground
                    out = self._put_color(out, foreground, colors, False)
                if background != last_background:
                    last_background = background
                    out = self._put_color(out, background, colors, True)
                # The last semicolon becomes the escape's end, or else the escape is dropped.
                (out - 1)[0] = END_COLORS
                out = put(
                    out if out.address > start.address + 2 else start, utf8(glyph & CODE_POINT)
                )
                # Terminals disagree on how far rare characters move the cursor.
                cursor = UNKNOWN if glyph & TEXT != 0 and glyph & CODE_POINT > 0x7E else index + 1
        self.weight = last_weight
        close_at(output, out)

    @inline
    def _put_color(self, out: Bytes, color: int, colors: int, background: bool) -> Bytes:
        if colors == TRUE_COLOR:
            out = put(out, escapes.BACKGROUND_RGB if background else escapes.FOREGROUND_RGB)
            out = put(put(out, self.numbers[color & 255]), self.numbers[color >> 8 & 255])
            return put(out, self.numbers[color >> 16 & 255])
        if colors == 256:
            out = put(out, escapes.BACKGROUND_INDEX if background else escapes.FOREGROUND_INDEX)
            return put(out, self.numbers[color & 255])
        code = (30 if color < 8 else 82) + (10 if background else 0) + color
        return put(out, self.numbers[code & 255])


def _jump(out: Bytes, row: int, column: int) -> Bytes:
    out = put(put(put(out, escapes.CSI), decimal(row + 1)), escapes.SEMICOLON)
    return put(put(out, decimal(column + 1)), byte(END_JUMP))
