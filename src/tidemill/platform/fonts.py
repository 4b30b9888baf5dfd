"""Glyphs from FreeType, and kerning from HarfBuzz, which also reads the GPOS table."""

import ctypes
import io
import threading
import unicodedata
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import fontpkg_inter
import freetype

from tidemill.engine.assets import ASSETS
from tidemill.engine.draw.images.fonts import FIRST_DECODED, MOST_DECODED, Font
from tidemill.engine.draw.list.atlas import IN_CELLS, WIDTH, Glyph
from tidemill.runtime.native.mirror import mirror

BUNDLED = fontpkg_inter.ROOT / "files" / "Inter[opsz,wght].ttf"
LARGEST_FILE = 64 << 20
# This hinting makes every stem a whole number of pixels. The glyph is still rendered in greys.
FITTED = freetype.FT_LOAD_FORCE_AUTOHINT | freetype.FT_LOAD_TARGET_MONO | freetype.FT_LOAD_NO_BITMAP
SEPARATE_LETTERS = dict.fromkeys(("liga", "clig", "calt", "rlig", "ccmp"), False)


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

    def render(self, size: int, code: int) -> Any:
        """Return FreeType's slot, which holds the glyph until the next call."""
        if size != self._size:
            self.face.set_pixel_sizes(0, size)
            self._size = size
        self.face.load_glyph(self.face.get_char_index(code), FITTED)
        slot = self.face.glyph
        slot.render(freetype.FT_RENDER_MODE_NORMAL)
        return slot._FT_GlyphSlot.contents

    @cached_property
    def _shaper(self) -> Any:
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
        uharfbuzz.shape(self._shaper, run, SEPARATE_LETTERS)
        if len(run) != 2 or not all(place.x_advance for place in run.glyph_positions):
            return 0.0
        together = sum(place.x_advance for place in run.glyph_positions)
        alone = sum(self._shaper.get_glyph_h_advance(glyph.codepoint) for glyph in run.glyph_infos)
        return float((together - alone) / self._shaper.face.upem)


def read_font(path: str) -> Typeface:
    """Read a game's font, or raise ValueError."""
    if Path(path).stat().st_size > LARGEST_FILE:
        raise ValueError(f"a font file is up to {LARGEST_FILE >> 20} MiB")
    return _checked(Path(path).read_bytes())


def _checked(data: bytes) -> Typeface:
    try:
        typeface = Typeface(data)
        if typeface.face.is_scalable:
            typeface.render(16, ord("H"))
            return typeface
    except freetype.FT_Exception:
        pass
    raise ValueError("it is damaged or has no outlines; use a .ttf, .otf or .ttc font")


def cells_of(code: int) -> int:
    """Count the cells of a terminal that a character takes."""
    character = chr(code)
    if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc", "Cs", "Zl", "Zp"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


class Typesetter:
    """Answers the glyph atlas. What a font lacks comes from the regular weight."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # Games on other threads share the faces.
        self._own = threading.local()
        self._decoded: dict[int, Typeface] = {}

    @cached_property
    def _regular(self) -> Typeface:
        return Typeface(BUNDLED.read_bytes(), 400)

    @cached_property
    def _bold(self) -> Typeface:
        return Typeface(BUNDLED.read_bytes(), 700)

    def _typeface(self, font: int, code: int) -> Typeface:
        own = ASSETS[font].value if font in ASSETS else self._decoded.get(font)
        wanted = self._bold if font == Font.BOLD.handle else own
        return wanted if isinstance(wanted, Typeface) and wanted.has(code) else self._regular

    def decode_font(self, address: int | None, size: int) -> int:
        """Do what `engine.draw.images.fonts.decode_font` says."""
        if not (address and 0 < size <= LARGEST_FILE):
            return 0
        data = ctypes.string_at(address, size)
        handle = FIRST_DECODED + (zlib.crc32(data) >> 3)
        with self._lock:
            if handle not in self._decoded:
                if len(self._decoded) >= MOST_DECODED:
                    return -1
                try:
                    self._decoded[handle] = _checked(data)
                except ValueError:
                    return 0
        return handle

    def render_glyph(self, font: int, size: int, code: int, glyph: int) -> int:
        """Fill in the `Glyph` at an address, and return the address of its rows."""
        described = mirror(Glyph).from_address(glyph)
        if size == IN_CELLS:
            described.advance = cells_of(code)
            return 0
        if unicodedata.category(chr(code)) == "Cf" or 0xFE00 <= code <= 0xFE0F:
            return 0  # Joiners and selectors take no room, whether or not the font has them.
        with self._lock:
            return self._render(font, size, code, described)

    def _render(self, font: int, size: int, code: int, described: Any) -> int:
        try:
            slot = self._typeface(font, code).render(size, code)
        except freetype.FT_Exception:
            slot = self._regular.render(size, 0)
        bitmap = slot.bitmap
        described.advance = (slot.advance.x + 32) >> 6
        described.left_drift, described.right_drift = slot.lsb_delta, slot.rsb_delta
        if not (0 < bitmap.width == bitmap.pitch <= WIDTH and 0 < bitmap.rows <= WIDTH):
            return 0
        described.width, described.height = bitmap.width, bitmap.rows
        described.left, described.top = slot.bitmap_left, slot.bitmap_top
        self._own.rows = rows = (ctypes.c_char * (bitmap.width * bitmap.rows))()
        ctypes.memmove(rows, bitmap.buffer, len(rows))
        return ctypes.addressof(rows)

    def kern_pair(self, font: int, first: int, second: int) -> int:
        """Return a pair's kerning in 65536ths of an em."""
        typeface = self._typeface(font, first)
        if typeface is not self._typeface(font, second):
            return 0
        return round(typeface.kerning(first, second) * 65536)
