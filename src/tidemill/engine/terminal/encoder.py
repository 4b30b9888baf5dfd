"""What the host calls: it rasterises into `Encoder.pixels`, encodes, and writes `output`."""

from enum import IntEnum

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Ptr, free
from tidemill.engine.terminal.cell_grid import LANES, Cells
from tidemill.engine.terminal.cell_writer import CellWriter
from tidemill.engine.terminal.deflate import PIXEL, Deflater
from tidemill.engine.terminal.escapes import close_at, room
from tidemill.engine.terminal.mosaic import make_blocks, make_braille, make_quadrants
from tidemill.engine.terminal.palette import reduce_to_16, reduce_to_256
from tidemill.engine.terminal.sixel import SixelEncoder
from tidemill.engine.terminal.text_cells import Cell
from tidemill.engine.terminal.text_overlay import add_characters


class Mode(IntEnum):
    """How a terminal is shown pixels."""

    BLOCKS = 0
    QUADRANTS = 1
    BRAILLE = 2
    SIXEL = 3
    KITTY = 4
    ITERM = 5


@native
class Encoder:
    """One terminal's encoder."""

    mode: int
    width: int
    height: int
    pixels: Buffer[int32]  # RGBA, with no gaps between rows.
    output: Buffer[uint8]
    scanlines: Buffer[uint8]  # What `output` inflates to, in the kitty and iTerm2 modes.
    cells: Cells
    writer: CellWriter
    sixels: SixelEncoder
    deflater: Deflater


@export
def open_encoder(mode: int) -> Encoder:
    """Return an encoder, which needs `reshape`."""
    encoder = Encoder()
    encoder.mode = mode
    return encoder


@export
def reshape(
    encoder: Encoder, width: int, height: int, columns: int, rows: int, colors: int
) -> None:
    """Take the sizes of the picture and the terminal, and forget what the terminal shows."""
    encoder.width, encoder.height = width, height
    encoder.pixels.resize(width * height + 2 * LANES)
    if encoder.mode <= Mode.BRAILLE:
        encoder.cells.reshape(columns, rows)
        encoder.writer.forget(columns, rows, colors)
    elif encoder.mode == Mode.SIXEL:
        encoder.sixels.prepare(width, colors)


@export
def encode(encoder: Encoder, characters: Ptr[Cell]) -> int:
    """Fill `output` and return its size, which is 0 if no cell has changed.

    `characters` is the text over a cell mode's picture, or null. The kitty and iTerm2 modes give
    a bare DEFLATE stream.
    """
    encoder.output.clear()
    if encoder.mode <= Mode.BRAILLE:
        _encode_cells(encoder, characters)
    elif encoder.mode == Mode.SIXEL:
        encoder.sixels.encode(encoder.pixels.items, encoder.height, encoder.output)
    else:
        _pack_scanlines(encoder, encoder.mode == Mode.ITERM)
        data, size = encoder.scanlines.items, encoder.scanlines.count
        encoder.deflater.compress(data, size, size // encoder.height, encoder.output)
    return encoder.output.count


@export
def close_encoder(encoder: Encoder) -> None:
    """Free an encoder."""
    encoder.pixels.release()
    encoder.output.release()
    encoder.scanlines.release()
    encoder.cells.release()
    encoder.writer.shown.release()
    encoder.sixels.release()
    free(encoder)


def _encode_cells(encoder: Encoder, characters: Ptr[Cell]) -> None:
    cells, pixels = encoder.cells, encoder.pixels.items
    if encoder.mode == Mode.BLOCKS:
        make_blocks(cells, pixels)
    elif encoder.mode == Mode.QUADRANTS:
        make_quadrants(cells, pixels)
    else:
        make_braille(cells, pixels)
    if characters:
        add_characters(cells, characters, pixels, encoder.width, encoder.height)
    if encoder.writer.colors == 256:
        reduce_to_256(cells)
    elif encoder.writer.colors == 16:
        reduce_to_16(cells)
    encoder.writer.write(cells, encoder.output)


def _pack_scanlines(encoder: Encoder, for_png: bool) -> None:
    """Drop the alpha bytes. A PNG's rows each start with a 0, for "no filter"."""
    width = encoder.width
    encoder.scanlines.clear()
    out = room(encoder.scanlines, (width * PIXEL + 1) * encoder.height)
    for y in range(encoder.height):
        out[0] = 0
        out += int(for_png)
        row = (encoder.pixels.items + y * width).cast(uint8)
        for x in range(width):
            out[x * PIXEL] = row[x * 4]
            out[x * PIXEL + 1] = row[x * 4 + 1]
            out[x * PIXEL + 2] = row[x * 4 + 2]
        out += width * PIXEL
    close_at(encoder.scanlines, out)
