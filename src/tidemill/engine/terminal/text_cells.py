"""The text of a terminal's frame: which character is left in each cell once all is drawn."""

from tidemill.engine.core.primitives.instructions import (
    greatest,
    least,
    magnitude,
    round_down,
    round_up,
)
from tidemill.engine.core.primitives.marks import export, record
from tidemill.engine.core.primitives.numbers import uint32
from tidemill.engine.core.primitives.raw import Ptr, fill_bytes, size_of
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.draw.images.pixels import floats_of, rgba_of
from tidemill.engine.draw.images.sampling import sample, source_of
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.frame import finish_drawing
from tidemill.engine.draw.list.modes import Blend
from tidemill.engine.draw.list.quads import Area, Batch, BatchKind, Quad, QuadKind
from tidemill.engine.draw.raster.bands import area_of
from tidemill.engine.draw.shading.coverage import QuadAxes, own_axes, quad_axes_of, shade
from tidemill.engine.math.vectors import float2

HIDING = 0.97  # A later draw with more alpha erases a character.


@record
class Cell:
    code: uint32  # A code point, or 0. A wide one also takes the next cell, which is then 0.
    color: uint32  # Premultiplied, with red in the lowest byte.
    bold: uint32
    wide: uint32


@export
def resolve_characters(cells: Ptr[Cell], columns: int, rows: int) -> None:
    """Finish the frame and fill in a cell for each column of each row."""
    drawing = finish_drawing()
    fill_bytes(cells, 0, columns * rows * size_of(Cell))
    window, has_text = Area(0, 0, drawing.images[0].width, drawing.images[0].height), False
    for batch in drawing.layer.batches:
        if batch.target != 0 or batch.kind == BatchKind.MESH or not drawing.cell.x > 0.0:
            continue
        clip = batch.clip.within(window)
        for index in range(batch.first, batch.first + batch.count):
            quad = drawing.quad(index)
            if quad.kind == QuadKind.CHARACTER:
                has_text = True
                _write(cells, columns, rows, quad, clip)
            elif has_text and quad.kind != QuadKind.GLYPH:
                area = clip if batch.kind == BatchKind.CLEAR else area_of(quad, clip)
                _cover(cells, columns, rows, batch, quad_axes_of(quad), area)


def _write(cells: Ptr[Cell], columns: int, rows: int, quad: Quad, clip: Area) -> None:
    at = quad.center / draw_list().cell
    x, y, span = int(round_down(at.x)), int(round_down(at.y)), int(quad.c)
    is_inside = clip.left <= quad.center.x < clip.right and clip.top <= quad.center.y < clip.bottom
    if is_inside and quad.color != 0 and span > 0 and 0 <= x <= columns - span and 0 <= y < rows:
        cell = cells + (y * columns + x)
        cell[span - 1].code = 0
        cell[0].wide = span - 1
        cell[0].code, cell[0].color, cell[0].bold = int(quad.a), quad.color, int(quad.b)


def _cover(
    cells: Ptr[Cell], columns: int, rows: int, batch: Batch, axes: QuadAxes, area: Area
) -> None:
    """Erase or tint the characters whose cells have their centres under a quad."""
    size = draw_list().cell
    low, high = (
        float2(area.left, area.top) / size - 0.5,
        float2(area.right, area.bottom) / size - 0.5,
    )
    for y in range(greatest(int(round_up(low.y)), 0), least(int(round_up(high.y)), rows)):
        for x in range(greatest(int(round_up(low.x)), 0), least(int(round_up(high.x)), columns)):
            cell = cells[y * columns + x]
            if cell.code == 0:
                continue
            source = f32x4(1.0)
            if batch.kind != BatchKind.CLEAR:
                source = _light_at(batch, axes, (float2(x, y) + 0.5) * size)
            under, alpha = floats_of(cell.color), source[3]
            if batch.kind != BatchKind.CLEAR and batch.blend == Blend.ADD:
                cell.color = rgba_of(source + under)
            elif batch.kind != BatchKind.CLEAR and batch.blend == Blend.MULTIPLY:
                cell.color = rgba_of(under * (source + (1.0 - alpha)))
            elif alpha > HIDING:
                cell.code = 0
            else:
                cell.color = rgba_of(source + under * (1.0 - alpha))


def _light_at(batch: Batch, axes: QuadAxes, at: float2) -> f32x4:
    quad = axes.quad
    if quad.kind != QuadKind.SPRITE:
        red, green, blue, alpha, _ = shade(axes, at.x, at.y)
        return f32x4(red, green, blue, alpha)
    own_x, own_y = own_axes(axes, at.x, at.y)
    source = source_of(draw_list().images[batch.image], batch.filter, batch.wrap)
    if not source.pixels or magnitude(own_x) > axes.half.x or magnitude(own_y) > axes.half.y:
        return f32x4(0.0)
    share = float2(own_x, own_y) / axes.half * 0.5 + 0.5
    texel = float2(quad.a, quad.b) + float2(quad.c - quad.a, quad.d - quad.b) * share
    return sample(source, texel) * floats_of(quad.color)
