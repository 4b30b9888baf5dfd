"""A picture as the bytes that show it in a terminal, through the compiled encoders."""

import ctypes
import zlib

from tidemill.engine.terminal import encoder as compiled
from tidemill.platform.png import png_file
from tidemill.platform.terminal import graphics
from tidemill.platform.terminal.capabilities import Capabilities
from tidemill.platform.terminal.geometry import CELL_PIXELS, Layout
from tidemill.runtime.native.library import link_engine
from tidemill.runtime.native.mirror import mirror

HOME, CLEAR = b"\x1b[H", b"\x1b[0m\x1b[2J"
BEGIN_UPDATE, END_UPDATE = b"\x1b[?2026h", b"\x1b[?2026l"
ZLIB_HEADER = b"\x78\x01"


class FrameEncoder:
    """Encodes each frame against the last that it encoded, so every result must be written."""

    def __init__(self, capabilities: Capabilities, layout: Layout) -> None:
        self._capabilities = capabilities
        self._thread = link_engine(compiled).thread()
        mode = compiled.Mode[capabilities.mode.upper()]
        self._address = self._thread.call(compiled.open_encoder, mode)
        self._state = mirror(compiled.Encoder).from_address(self._address)
        self._encode = self._thread.bind(compiled.encode)
        self.reshape(layout)

    def reshape(self, layout: Layout) -> None:
        """Start afresh: the next frame clears the terminal and is written whole."""
        capabilities = self._capabilities
        colors = capabilities.sixel_colors if capabilities.mode == "sixel" else capabilities.colors
        self._size, self._cells = layout.viewport[:2], (layout.columns, layout.rows)
        self._thread.call(compiled.reshape, self._address, *self._size, *self._cells, colors)
        self._opening, self._picture = CLEAR, b""

    @property
    def pixels(self) -> int:
        """The address to draw the next picture at, as RGBA with no gaps between rows."""
        return int(self._state.pixels.items)

    def encode(self, characters: int = 0) -> bytes:
        """Return the escapes for the picture, which are none if the terminal shows it already."""
        size = self._encode(self._address, characters)
        if not size:
            return b""
        body = ctypes.string_at(self._state.output.items, size)
        if self._capabilities.mode not in CELL_PIXELS:
            if body == self._picture:
                return b""
            self._picture = body
            body = HOME + graphics.passed_on(
                self._picture_escapes(body), self._capabilities.in_tmux
            )
        parts, self._opening = (self._opening, body), b""
        return b"".join(
            (BEGIN_UPDATE, *parts, END_UPDATE) if self._capabilities.synchronized else parts
        )

    def close(self) -> None:
        """Free the encoder."""
        self._thread.call(compiled.close_encoder, self._address)

    def _picture_escapes(self, body: bytes) -> list[bytes]:
        if self._capabilities.mode == "sixel":
            return [body]
        scanlines = self._state.scanlines
        check = zlib.adler32((ctypes.c_char * scanlines.count).from_address(scanlines.items))
        stream = ZLIB_HEADER + body + check.to_bytes(4, "big")
        if self._capabilities.mode == "kitty":
            return graphics.kitty_picture(stream, self._size, self._cells)
        png = png_file(*self._size, stream)
        if len(png) > graphics.LARGEST_ITERM_FILE:
            png = graphics.shrunk(png)
        return [graphics.iterm_picture(png, self._cells)]
