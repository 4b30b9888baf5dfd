"""Laying a game's text over the picture, as real characters."""

from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.terminal.cell_grid import BOLD, COVERED, TEXT, Cells
from tidemill.engine.terminal.text_cells import Cell


def _is_safe(code: int) -> bool:
    """Say whether a terminal would show a code point, where it might obey another."""
    return 0x20 <= code < 0x7F or 0xA0 <= code < 0xD800 or 0xE000 <= code < 0x110000


def _mean(corner: Ptr[int32], stride: int, across: int, down: int) -> int:
    color = 0
    for shift in range(0, 24, 8):
        total = across * down // 2
        for y in range(down):
            for x in range(across):
                total += corner[y * stride + x] >> shift & 255
        color |= total // (across * down) << shift
    return color


def _over(premultiplied: int, background: int) -> int:
    color, left = 0, 255 - (premultiplied >> 24)
    for shift in range(0, 24, 8):
        under = ((background >> shift & 255) * left + 127) // 255
        color |= least((premultiplied >> shift & 255) + under, 255) << shift
    return color


def add_characters(
    cells: Cells, characters: Ptr[Cell], pixels: Ptr[int32], width: int, height: int
) -> None:
    """Put each character on the mean colour of its cell, in place of the cell's mosaic."""
    columns = cells.columns
    across, down = width // columns, height // cells.rows
    for row in range(cells.rows):
        for column in range(columns):
            index = row * columns + column
            character = characters[index]
            if not _is_safe(character.code):
                continue
            span = 2 if character.wide != 0 else 1
            if span == 2 and (column + 1 == columns or characters[index + 1].code != 0):
                continue  # Half of it is hidden.
            background = _mean(
                pixels + (row * down * width + column * across), width, across * span, down
            )
            glyph = character.code | TEXT | (BOLD if character.bold != 0 else 0)
            for part in range(span):
                cells.glyphs[index + part] = glyph | part * COVERED
                cells.foregrounds[index + part] = _over(character.color, background)
                cells.backgrounds[index + part] = background
