"""A terminal's grid of characters, with an array each for glyphs, foregrounds and backgrounds."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import int32

LANES = 4  # Cells are made this many at a time, so each column has that much room to spare.

# A glyph is a code point and these flags.
CODE_POINT = (1 << 21) - 1
TEXT = 1 << 21  # A game's character, where others are part of the picture.
COVERED = 1 << 22  # The second cell of a wide character.
BOLD = 1 << 23

SPACE = 0x20
RGB = 0xFFFFFF  # Red is the lowest byte, as in a pixel.


@record
class Cells:
    """Cells in reading order."""

    columns: int
    rows: int
    glyphs: Buffer[int32]
    foregrounds: Buffer[int32]
    backgrounds: Buffer[int32]

    def reshape(self, columns: int, rows: int) -> None:
        """Take a new size, with every glyph 0, which equals no real one."""
        self.columns, self.rows = columns, rows
        self.glyphs.clear()
        self.glyphs.resize(columns * rows + LANES)
        self.foregrounds.resize(columns * rows + LANES)
        self.backgrounds.resize(columns * rows + LANES)

    def release(self) -> None:
        """Give the memory back."""
        self.glyphs.release()
        self.foregrounds.release()
        self.backgrounds.release()
