"""One font: its glyphs from FreeType, and its layout tables from HarfBuzz."""

import io
import unicodedata
from functools import cached_property
from typing import Any

import freetype

# This hinting makes every stem a whole number of pixels. The glyph is still rendered in greys.
FITTED = freetype.FT_LOAD_FORCE_AUTOHINT | freetype.FT_LOAD_TARGET_MONO | freetype.FT_LOAD_NO_BITMAP
# This moves nothing sideways, so that letters still join and marks meet them.
LIGHT = freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_NO_BITMAP
SEPARATE_LETTERS = dict.fromkeys(("liga", "clig", "calt", "rlig", "ccmp"), False)


def is_invisible(character: str) -> bool:
    """Joiners and selectors take no room, whether or not a font has them."""
    is_selector = "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef"
    return is_selector or unicodedata.category(character) == "Cf"


class Typeface:
    """One font file, at one weight if it has many."""

    def __init__(self, data: bytes, weight: int | None = None) -> None:
        self._data = data
        self._variations = {"opsz": 14, "wght": weight} if weight else {}
        self.face = freetype.Face(io.BytesIO(data))
        self._size = 0
        if weight:
            self.face.set_var_design_coords(list(self._variations.values()))

    def has(self, code: int) -> bool:
        return bool(self.face.get_char_index(code))

    def load(self, size: int, index: int, hinting: int) -> Any:
        """Return FreeType's slot, which holds a glyph's metrics until the next call."""
        if size != self._size:
            self.face.set_pixel_sizes(0, size)
            self._size = size
        self.face.load_glyph(index, hinting)
        return self.face.glyph._FT_GlyphSlot.contents

    def render_index(self, size: int, index: int, hinting: int) -> Any:
        """Return the slot with a glyph's bitmap too."""
        slot = self.load(size, index, hinting)
        self.face.glyph.render(freetype.FT_RENDER_MODE_NORMAL)
        return slot

    def render(self, size: int, code: int) -> Any:
        """Return the slot with a character's bitmap."""
        return self.render_index(size, self.face.get_char_index(code), FITTED)

    @cached_property
    def shaper(self) -> Any:
        import uharfbuzz

        font = uharfbuzz.Font(uharfbuzz.Face(self._data))
        font.set_variations(self._variations)
        return font

    def kerning(self, first: int, second: int) -> float:
        """Return how much further apart two characters stand together than alone, in ems."""
        import uharfbuzz

        run = uharfbuzz.Buffer()
        run.add_codepoints([first, second])
        run.guess_segment_properties()
        uharfbuzz.shape(self.shaper, run, SEPARATE_LETTERS)
        if len(run) != 2 or not all(place.x_advance for place in run.glyph_positions):
            return 0.0
        together = sum(place.x_advance for place in run.glyph_positions)
        alone = sum(self.shaper.get_glyph_h_advance(glyph.codepoint) for glyph in run.glyph_infos)
        return float((together - alone) / self.shaper.face.upem)
