"""The layer that is drawn after all views. The GUI draws in it, and can move what it drew."""

from collections.abc import Iterator
from contextlib import contextmanager

from tidemill.engine.core.primitives.instructions import round_even
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.draw.api.setting_calls import area_between
from tidemill.engine.draw.list.affine import identity
from tidemill.engine.draw.list.draw_list import Layer, draw_list
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.draw.list.frame import append_layer, end_layer, swap_layers
from tidemill.engine.draw.list.quads import Area, Batch, BatchKind
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2, float4


@record
class SavedOverlay:
    """What to go back to."""

    state: DrawState
    in_overlay: bool


@contextmanager
def overlay() -> Iterator[None]:
    """Send the window's draws to the overlay, in screen pixels and with fresh settings."""
    earlier = SavedOverlay()
    _enter(earlier)
    try:
        yield
    finally:
        _leave(earlier)


def _home() -> DrawState:
    """Return the draw state of what the overlay is drawn on."""
    drawing = draw_list()
    return drawing.images[drawing.overlay_target].state if drawing.overlay_target else drawing.state


def screen() -> Rect:
    """Return what `Screen.rect` is for the overlay."""
    return Rect(0.0, 0.0, _home().size.x, _home().size.y)


def divert(target: int) -> None:
    """Give an image an overlay of its own, until `restore`."""
    drawing = draw_list()
    if drawing.in_overlay:
        end_layer()
        swap_layers()
    drawing.overlay_target = target
    _swap_aside()


def restore(in_overlay: bool) -> None:
    """Draw an image's overlay now, in order with the views, and go back to the window's."""
    drawing = draw_list()
    drawing.close_batch()
    append_layer(drawing.other)
    drawing.overlay_target = 0
    _swap_aside()
    if in_overlay:
        swap_layers()


def _swap_aside() -> None:
    drawing = draw_list()
    drawing.held = drawing.other
    drawing.other = drawing.aside
    drawing.aside = drawing.held


def _enter(earlier: SavedOverlay) -> None:
    drawing = draw_list()
    earlier.state = drawing.state
    earlier.in_overlay = drawing.in_overlay
    if not drawing.in_overlay:
        swap_layers()
    state, home = drawing.state, _home()
    state.size, state.pixels, state.is_float = home.size, home.pixels, home.is_float
    state.batch.target = drawing.overlay_target
    drawing.state.reset()
    drawing.state.can_move = True
    drawing.state.aim(identity())
    drawing.has_changed_settings()


def _leave(earlier: SavedOverlay) -> None:
    drawing = draw_list()
    drawing.state = earlier.state
    drawing.has_changed_settings()
    if not earlier.in_overlay:
        end_layer()
        swap_layers()


def _settled() -> Layer:
    """Return the overlay, with no batch open."""
    drawing = draw_list()
    if not drawing.in_overlay:
        return drawing.other
    end_layer()
    return drawing.layer


def mark() -> int:
    """Name this point of the overlay, as a count of its batches."""
    return _settled().batches.count


def move(start: int, offset: float2) -> None:
    """Shift what the overlay got since a mark. It goes by whole pixels, so text stays sharp."""
    drawing, layer = draw_list(), _settled()
    exact = offset * (_home().pixels / _home().size)
    shift = float2(round_even(exact.x), round_even(exact.y))
    dx, dy = int(shift.x), int(shift.y)
    for number in range(start, layer.batches.count):
        batch = layer.batches[number]
        if batch.target != drawing.overlay_target:
            continue
        clip = batch.clip
        moved = Area(clip.left + dx, clip.top + dy, clip.right + dx, clip.bottom + dy)
        layer.batches.items[number].clip = moved
        for index in range(batch.first, batch.first + batch.count):
            if batch.kind == BatchKind.MESH:
                _move_mesh(index, shift * float2(2.0, -2.0) / _home().pixels)
            else:
                layer.instances.items[index].center += shift


def _move_mesh(index: int, shift: float2) -> None:
    draw = draw_list().meshes.draws[index]
    step = float4(shift.x, shift.y, 0.0, 0.0)
    draw.to_clip.c0 += step * draw.to_clip.c0.w
    draw.to_clip.c1 += step * draw.to_clip.c1.w
    draw.to_clip.c2 += step * draw.to_clip.c2.w
    draw.to_clip.c3 += step * draw.to_clip.c3.w


def confine(start: int, rect: Rect) -> None:
    """Clip what the overlay got since a mark to a box on the screen."""
    state, batches = _home(), _settled().batches
    low, high = (
        rect.position * (state.pixels / state.size),
        (rect.position + rect.size) * (state.pixels / state.size),
    )
    area = area_between(low, high)
    for number in range(start, batches.count):
        if batches[number].target == draw_list().overlay_target:
            batches.items[number].clip = batches[number].clip.within(area)


def sink(start: int, later: int) -> None:
    """Put what was drawn since the mark `later` under what was drawn since `start`."""
    batches = _settled().batches
    if 0 <= start <= later <= batches.count:
        _reverse(batches.items, start, later)
        _reverse(batches.items, later, batches.count)
        _reverse(batches.items, start, batches.count)


def _reverse(batches: Ptr[Batch], start: int, stop: int) -> None:
    for step in range((stop - start) // 2):
        held = batches[start + step]
        batches[start + step] = batches[stop - 1 - step]
        batches[stop - 1 - step] = held


def cell_size() -> float2:
    """Return a terminal's cell in logical pixels, or zero where text is drawn in pixels."""
    drawing = draw_list()
    if drawing.cell.x == 0.0:
        return float2(0.0)
    return drawing.cell * (drawing.state.size / drawing.state.pixels)
