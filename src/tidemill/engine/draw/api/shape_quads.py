"""Shapes as quads: from the units of a call to physical pixels."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, round_down
from tidemill.engine.core.primitives.marks import cold, inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.simd import f32x4, u8x16
from tidemill.engine.draw.list.affine import FAR, norm, pixel_edge, quarter_turn
from tidemill.engine.draw.list.draw_list import (
    add_colored,
    add_quad,
    draw_list,
    extent_of,
    next_instance,
)
from tidemill.engine.draw.list.draw_state import LARGEST, DrawState, lanes_of
from tidemill.engine.draw.list.quads import BatchKind, QuadKind, Style
from tidemill.engine.math.color import Color
from tidemill.engine.math.functions import direction, saturate
from tidemill.engine.math.vectors import float2, float4

FULL_TURN = 6.2831853


@struct
@dataclass
class Shape:
    """All that a shape can have, for `Draw.shape`."""

    center: float2 = float2(0.0)
    size: float2 = float2(0.0)
    rotation: float32 = 0.0
    radius: float32 = 0.0  # Of its corners.
    ellipse: bool = False  # The ellipse that fits `size`, in place of a box.
    color: Color = Color.WHITE
    color2: Color = Color.NONE  # The fill at its bottom, if that differs.
    outline: float32 = 0.0  # A width, inside the edge.
    outline_color: Color = Color.WHITE
    soft: float32 = 0.0  # How far the edge fades: outwards, or inwards if under 0.


@inline
def heading(rotation: float32) -> float2:
    return float2(1.0, 0.0) if rotation == 0.0 else direction(rotation)


@inline
def own_axes_of(size: float2, ahead: float2) -> f32x4:
    """Return half of each side of a box, given the way that its x axis points."""
    across, down = ahead * (size.x * 0.5), quarter_turn(ahead) * (size.y * 0.5)
    return f32x4(across.x, across.y, down.x, down.y)


@inline
def half_axes(state: DrawState, own: f32x4) -> tuple[float2, float2]:
    """Return a box's `across` and `down`."""
    axes = state.axes(own)
    return float2(axes[0], axes[1]), float2(axes[2], axes[3])


@inline
def _positive(length: float32) -> float32:
    return least(greatest(length, 0.0), LARGEST)


def add_clear(state: DrawState, color: Color) -> None:
    """Add a batch that overwrites the clip with a colour, which the tint leaves alone."""
    if not state.pixels.x > 0.0:
        return
    drawing, tint = draw_list(), state.tint
    state.set_tint(Color.WHITE)
    gain = state.gain_of(saturate(color))
    rgba = state.rgba(saturate(color), gain)
    state.set_tint(tint)
    drawing.close_batch()
    add_quad(state, QuadKind.SOLID, float2(0.0), float2(0.0), float2(0.0), rgba, Style(gain=gain))
    drawing.close_batch()
    drawing.layer.batches.items[drawing.layer.batches.count - 1].kind = BatchKind.CLEAR


def add_box_or_ellipse(state: DrawState, shape: Shape, ahead: float2, is_hollow: bool) -> None:
    """Add a box or an ellipse. A hollow one is only its outline, in its fill's colour."""
    if not (shape.size.x > 0.0 and shape.size.y > 0.0) or (is_hollow and not shape.outline > 0.0):
        return
    center = state.to_pixels.point(shape.center)
    across, down = half_axes(state, own_axes_of(shape.size, ahead))
    soft = _positive(shape.soft * state.zoom) - _positive(-shape.soft * state.zoom)
    if not (
        state.zoom > 0.0 and state.may_show(center, extent_of(across, down) + greatest(soft, 0.0))
    ):
        return
    wide, high = norm(across), norm(down)
    smaller = least(wide, high)
    is_round = shape.ellipse and state.is_uniform and shape.size.x == shape.size.y
    kind = QuadKind.ELLIPSE if shape.ellipse and not is_round else QuadKind.BOX
    outline = _positive(shape.outline * state.zoom)
    has_gradient = shape.color2.a >= 0.0
    has_outline = outline > 0.0 and not is_hollow
    gain = state.gain_of(shape.color)
    if has_gradient:
        gain = greatest(gain, state.gain_of(shape.color2))
    if has_outline:
        gain = greatest(gain, state.gain_of(shape.outline_color))
    rgba, style = state.rgba(shape.color, gain), Style(c=soft, d=float32(is_hollow), gain=gain)
    style.a = smaller if is_round else least(_positive(shape.radius * state.zoom), smaller)
    style.b = LARGEST if outline >= smaller else outline
    if has_gradient:
        style.fade = state.rgba(shape.color2, gain) ^ rgba
    if has_outline:
        style.outline_color = state.rgba(shape.outline_color, gain)
    add_quad(state, kind, center, across, down, rgba, style)


def add_shape(state: DrawState, shape: Shape) -> None:
    add_box_or_ellipse(state, shape, heading(shape.rotation), False)


def add_disc(state: DrawState, center: float2, radius: float32, color: f32x4) -> None:
    """Add a circle. Games draw them by the thousand, so the usual case is kept apart."""
    disc = state.disc(center, radius)
    if state.is_plain(disc) and draw_list().is_ready_for(state):
        next_instance().cast(u8x16)[0] = state.packed_tint.with_rgba(disc, color)
    else:
        _add_any_disc(state, center, radius, color)


@cold
def _add_any_disc(state: DrawState, center: float2, radius: float32, lanes: f32x4) -> None:
    color = Color(lanes[0], lanes[1], lanes[2], lanes[3])
    if not state.is_uniform:
        ellipse = Shape(center, float2(radius * 2.0), ellipse=True, color=color)
        add_box_or_ellipse(state, ellipse, float2(1.0, 0.0), False)
        return
    at, reach = state.to_pixels.point(center), radius * state.zoom
    if reach > 0.0 and state.may_show(at, float2(reach)):
        add_colored(
            state, QuadKind.DISC, at, float2(reach, 0.0), float2(0.0, reach), color, Style(reach)
        )


def add_corners(
    state: DrawState, center: float2, size: float2, radii: float4, color: Color
) -> None:
    at = state.to_pixels.point(center)
    across, down = half_axes(state, own_axes_of(size, float2(1.0, 0.0)))
    if size.x > 0.0 and size.y > 0.0 and state.may_show(at, extent_of(across, down)):
        most = least(norm(across), norm(down))
        cut = least(greatest(lanes_of(radii) * state.zoom, f32x4(0.0)), f32x4(most))
        style = Style(cut[0], cut[1], cut[2], cut[3])
        add_colored(state, QuadKind.CORNERS, at, across, down, color, style)


def add_arc(
    state: DrawState,
    center: float2,
    radius: float32,
    start: float32,
    sweep: float32,
    width: float32,
    color: Color,
) -> None:
    at, reach = state.to_pixels.point(center), radius * state.zoom
    half = least(magnitude(sweep), FULL_TURN) * 0.5
    if not (reach > 0.0 and width > 0.0 and magnitude(sweep) > 0.0):
        return
    is_whole = half >= FULL_TURN * 0.5
    middle = state.to_pixels.vector(heading(0.0 if is_whole else start + sweep * 0.5))
    across = middle * (reach / norm(middle))
    if state.may_show(at, extent_of(across, quarter_turn(across))):
        opening = float2(-1.0, 0.0) if is_whole else direction(half)
        style = Style(
            reach, LARGEST if width >= radius else width * state.zoom, opening.x, opening.y
        )
        add_colored(state, QuadKind.ARC, at, across, quarter_turn(across), color, style)


def add_capsule(state: DrawState, start: float2, end: float2, width: float32, color: Color) -> None:
    span = norm(end - start)
    ahead = (end - start) / span if span > 0.0 else float2(1.0, 0.0)
    capsule = Shape((start + end) * 0.5, float2(span + width, width), radius=width, color=color)
    add_box_or_ellipse(state, capsule, ahead, False)


def _hairline(state: DrawState) -> float32:
    """Return how thick a one-pixel line is."""
    return greatest(round_down(state.pixels.y / state.size.y + 0.5), 1.0)


def add_whole_box(
    state: DrawState, center: float2, size: float2, color: Color, is_hollow: bool
) -> None:
    """Add a box, or its outermost pixels, that takes whole pixels unless it is turned."""
    if not state.is_upright:
        outline = _hairline(state) / state.zoom if is_hollow else 0.0
        turned = Shape(center, size, color=color, outline=outline)
        add_box_or_ellipse(state, turned, float2(1.0, 0.0), is_hollow)
        return
    at = state.to_pixels.point(center)
    half = extent_of(state.to_pixels.vector(size * 0.5), float2(0.0))
    is_finite = magnitude(at.x) + magnitude(at.y) + half.x + half.y < 1e38
    if not (size.x > 0.0 and size.y > 0.0 and is_finite):
        return
    low = float2(pixel_edge(at.x - half.x), pixel_edge(at.y - half.y))
    half = (float2(pixel_edge(at.x + half.x), pixel_edge(at.y + half.y)) - low) * 0.5
    if half.x > 0.0 and half.y > 0.0 and state.may_show(low + half, half):
        kind = QuadKind.BOX if is_hollow else QuadKind.SOLID
        style = Style(b=_hairline(state), d=1.0) if is_hollow else Style()
        add_colored(state, kind, low + half, float2(half.x, 0.0), float2(0.0, half.y), color, style)


def add_thin_line(state: DrawState, start: float2, end: float2, color: Color) -> None:
    first, last = state.to_pixels.point(start), state.to_pixels.point(end)
    is_steep = magnitude(last.y - first.y) > magnitude(last.x - first.x)
    room = state.pixels.x
    if is_steep:
        first, last, room = first.yx, last.yx, state.pixels.y
    if last.x < first.x:
        first, last = last, first
    slope = (last.y - first.y) / (last.x - first.x)
    # Cut to the destination's surroundings, so that a long line stays exact.
    left, right = greatest(pixel_edge(first.x), -room), least(pixel_edge(last.x), 2.0 * room)
    known = first if magnitude(first.x) < magnitude(last.x) else last
    middle = (left + right) * 0.5
    center = float2(middle, known.y + (middle - known.x) * slope)
    if not (left < right and magnitude(center.y) < FAR):
        return
    across, down = float2(1.0, slope) * (right - middle), float2(0.0, _hairline(state) * 0.5)
    if is_steep:
        center, across, down = center.yx, across.yx, down.yx
    if state.may_show(center, extent_of(across, down)):
        add_colored(
            state, QuadKind.LINE, center, across, down, color, Style(slope, float32(is_steep))
        )
