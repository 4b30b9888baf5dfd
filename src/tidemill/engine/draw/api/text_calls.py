"""The calls that draw and measure text."""

from typing import Any, overload

from tidemill.engine.core.primitives.instructions import round_down
from tidemill.engine.core.primitives.marks import Effect, effect, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.draw.api.text_layout import TextScale, fit_of, lay_out, widest_line
from tidemill.engine.draw.images.fonts import Font
from tidemill.engine.draw.list.affine import Affine, pixel_edge, scaling
from tidemill.engine.draw.list.atlas import IN_CELLS
from tidemill.engine.draw.list.draw_list import add_quad, draw_list, extent_of
from tidemill.engine.draw.list.draw_state import LARGEST, DrawState
from tidemill.engine.draw.list.modes import Anchor
from tidemill.engine.draw.list.quads import QuadKind, Style
from tidemill.engine.draw.list.surface import Surface
from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2

CAPITAL = ord("H")


@effect(Effect.DRAW)
@struct
class TextCalls(Surface):
    """A text's size is the height of one line. With a `width`, lines wrap to fit it."""

    @overload
    def text(
        self,
        text: str,
        position: float2,
        size: float32,
        color: Color = Color.WHITE,
        anchor: Anchor = Anchor.UPPER_LEFT,
        font: Font = Font.REGULAR,
        width: float32 = 0.0,
    ) -> None:
        """Draw text with the `anchor` of its box at `position`."""
        add_text(self._state(), text, position, size, color, anchor, font, width)

    @overload
    def text(
        self,
        text: str,
        position: float2,
        size: float32,
        color: Color,
        font: Font,
        width: float32 = 0.0,
    ) -> None:
        """Draw text in a font, from its upper left."""
        self.text(text, position, size, color, Anchor.UPPER_LEFT, font, width)

    def text(self, *args: Any, **keywords: Any) -> None:
        """Draw text at a position."""
        compiled_only()

    def measure_text(
        self, text: str, size: float32, font: Font = Font.REGULAR, width: float32 = 0.0
    ) -> float2:
        """Return the size of the box that `text` would draw here, in the units of the call."""
        return measure(self._state(), text, size, font, width)


def add_text(
    state: DrawState,
    text: str,
    position: float2,
    size: float32,
    color: Color,
    anchor: Anchor,
    font: Font,
    width: float32,
) -> None:
    at = state.to_pixels.point(position)
    bound = size * state.zoom * (len(text) + 1) * 4.0 + draw_list().cell.y * len(text) * 4.0
    if _has_size(state, size) and state.may_show(at, float2(bound if bound < 1e8 else 1e8)):
        fit = fit_of(state, size)
        lay_out(text, font.handle, fit, width)
        _add_lines(state, at, fit, font, _share_of(anchor), color)


def measure(state: DrawState, text: str, size: float32, font: Font, width: float32) -> float2:
    if not _has_size(state, size):
        return float2(0.0)
    fit = fit_of(state, size)
    lay_out(text, font.handle, fit, width)
    line = fit.unit.y if fit.size == IN_CELLS else size
    return float2(widest_line() * fit.unit.x, draw_list().line_widths.count * line)


def _has_size(state: DrawState, size: float32) -> bool:
    return 0.0 < size * state.zoom < LARGEST


def _share_of(anchor: Anchor) -> float2:
    """Return how much of a box is left of an anchor, and above it."""
    number = int(anchor)
    return float2(number % 3, number // 3) * 0.5 if 0 <= number <= 8 else float2(0.0)


def _add_lines(
    state: DrawState, at: float2, fit: TextScale, font: Font, share: float2, color: Color
) -> None:
    """Add the glyphs that were just laid out."""
    drawing = draw_list()
    atlas, widths = drawing.atlas, drawing.line_widths
    in_cells = fit.size == IN_CELLS
    # A sharp text's lines are rounded on the destination's own grid. Others turn about the anchor.
    steps = scaling(drawing.cell if in_cells else float2(1.0), float2(0.0))
    anchor = at / float2(steps.x_axis.x, steps.y_axis.y)
    if not fit.is_sharp:
        whole = state.to_pixels
        steps = Affine(whole.x_axis * fit.unit.x, whole.y_axis * (fit.unit.y * state.down), at)
        anchor = float2(0.0)
    drop = 0.0
    if not in_cells:
        capital = atlas.find(font.handle, atlas.key_of(font.handle), fit.size, CAPITAL)
        drop = (fit.pitch + atlas.glyphs[capital].top) * 0.5
    top = anchor.y - widths.count * fit.pitch * share.y + drop
    gain = state.gain_of(color)
    rgba = state.rgba(color, gain)
    rim = 0.0 if fit.is_sharp else 0.5  # Filtering reaches past the bitmap.
    line, origin = -1, float2(0.0)
    for index in range(drawing.placed.count):
        letter = drawing.placed[index]
        if letter.line != line:
            line = letter.line
            left = pixel_edge(anchor.x - widths[line] * share.x)
            origin = float2(left, round_down(top + line * fit.pitch + 0.5))
        glyph = atlas.glyphs[letter.glyph]
        size = float2(1.0) if in_cells else float2(glyph.width, glyph.height)
        half = size * 0.5 + rim
        corner = float2(letter.x + glyph.left, -glyph.top - letter.rise)
        center = steps.point(origin + corner + size * 0.5)
        across, down = steps.x_axis * half.x, steps.y_axis * half.y
        if size.x == 0.0 or not state.may_show(center, extent_of(across, down)):
            continue
        low = float2(glyph.x, glyph.y) - rim
        high = float2(glyph.x, glyph.y) + size + rim
        style = Style(low.x, low.y, high.x, high.y, gain=gain, order=at.y)
        if in_cells:
            style.a, style.b, style.c = letter.code, float32(font == Font.BOLD), glyph.advance
        add_quad(
            state,
            QuadKind.CHARACTER if in_cells else QuadKind.GLYPH,
            center,
            across,
            down,
            rgba,
            style,
        )
