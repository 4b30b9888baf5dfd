"""Shapes. Coverage is computed only near edges, and what lies between them is filled."""

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, round_down
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import bit_cast
from tidemill.engine.core.primitives.simd import f32x4, i32x4, select, u8x16
from tidemill.engine.draw.images.pixels import (
    fill_groups,
    floats_of,
    over,
    packed,
    repeated,
    rgba_of,
    scaled,
    spread,
    spread_second_bytes,
    towards,
)
from tidemill.engine.draw.list.draw_state import FIXED
from tidemill.engine.draw.list.quads import Area, Quad, QuadKind
from tidemill.engine.draw.raster.bands import Band, centers_from, live_bytes
from tidemill.engine.draw.raster.output_merger import put_group, put_pixel
from tidemill.engine.draw.raster.spans import shape_strips
from tidemill.engine.draw.shading.coverage import (
    QuadAxes,
    cover,
    disc_distance,
    edge_distance,
    mix,
    own_axes,
    quad_axes_of,
    reach,
    unpack,
)

SMALL = 14.0  # Up to this radius, looking for a disc's inside costs more than it saves.


@inline
def light_of(quad: Quad) -> f32x4:
    color = unpack(quad.color, quad.gain)
    return f32x4(color.x, color.y, color.z, color.w)


@inline
def paint_small_disc(band: Band, quad: Quad, area: Area, adds: bool) -> None:
    """Draw a disc on a plain band, a column of groups at a time.

    This is `coverage.inside` with lengths scaled by the alpha, so that a pixel's share of the
    colour is one subtraction.
    """
    alpha = float32(quad.color >> 24)
    color = repeated(rgba_of(floats_of(quad.color) * (255.0 / greatest(alpha, 1.0))))
    rim, none = f32x4((quad.a + 0.5) * alpha + (FIXED + 0.5)), f32x4(FIXED)
    first_dy = f32x4((area.top + 0.5 - quad.center.y) * alpha)
    step, rows = band.target.stride >> 2, area.bottom - area.top
    column = band.group_at(area.left & ~3, area.top)
    for x in range(area.left & ~3, area.right, 4):
        live = bit_cast(i32x4, live_bytes(x, area.left, area.right))
        full = bit_cast(i32x4, select(live != 0, none + alpha, none))
        dx, dy, place = (centers_from(x) - quad.center.x) * alpha, first_dy, column
        for _ in range(rows):
            share = least(bit_cast(i32x4, greatest(rim - disc_distance(dx, dy, 0.0), none)), full)
            amounts, under = spread_second_bytes(share), place[0]
            if adds:
                place[0] = over(under, scaled(color, amounts), repeated(0xFF000000))
            else:
                place[0] = towards(under, color, amounts)
            place += step
            dy += alpha
        column += 1


def paint_solid(band: Band, quad: Quad, area: Area) -> None:
    stride = band.target.stride
    if not band.is_plain:
        light = light_of(quad)
        for y in range(area.top, area.bottom):
            for x in range(area.left, area.right):
                put_pixel(band, y * stride + x, light, 1.0)
        return
    rgba, covered = repeated(quad.color), band.covered_channels()
    first, last = area.left & ~3, (area.right - 1) & ~3
    opening = rgba & live_bytes(first, area.left, area.right)
    closing = rgba & live_bytes(last, area.left, area.right)
    count = (last - first) >> 2
    row = band.group_at(first, area.top)
    for _ in range(area.bottom - area.top):
        row[0] = over(row[0], opening, covered)
        if count > 0:
            fill_groups(row + 1, count - 1, quad.color, band.covered)
            row[count] = over(row[count], closing, covered)
        row += stride >> 2


def paint_line(band: Band, quad: Quad, area: Area) -> None:
    """Draw the pixels that `coverage.line_cover` picks, by stepping along the line."""
    center, stride, slope, light = quad.center, band.target.stride, quad.a, light_of(quad)
    along, aside = 1, stride
    if quad.b != 0.0:
        center, along, aside = center.yx, stride, 1
        area = Area(area.top, area.left, area.bottom, area.right)
    width = quad.down.x + quad.down.y
    length = quad.across.y if quad.b != 0.0 else quad.across.x
    low = greatest(center.x - length, float32(area.left))
    high = least(center.x + length, float32(area.right))
    if magnitude(slope) > 1e-4:
        one = center.x + (area.top - width - center.y) / slope
        other = center.x + (area.bottom + width - center.y) / slope
        low, high = greatest(low, least(one, other) - 1.0), least(high, greatest(one, other) + 1.0)
    thickness = int(width * 2.0)
    for x in range(int(round_down(low + 0.5)), int(round_down(high + 0.5))):
        first = int(round_down(center.y + (x + 0.5 - center.x) * slope - width + 0.5))
        for y in range(greatest(first, area.top), least(first + thickness, area.bottom)):
            put_pixel(band, x * along + y * aside, light, 1.0)


@inline
def _put_mixed(
    band: Band, axes: QuadAxes, index: int, whole: f32x4, rim: f32x4, own_y: f32x4
) -> None:
    red, green, blue, alpha = mix(axes, whole, rim, own_y)
    if band.is_plain:
        place = (band.target.pixels + index * 4).cast(u8x16)
        place[0] = over(place[0], packed(red, green, blue, alpha), band.covered_channels())
    else:
        put_group(band, index, red, green, blue, alpha, whole)


def _shade_inside(band: Band, axes: QuadAxes, y: int, left: int, right: int) -> None:
    """Fill the groups of a row that are well inside a shape which is not one plain colour."""
    quad, row = axes.quad, y * band.target.stride
    if band.is_plain and axes.to_y.x == 0.0:
        red, green, blue, alpha = mix(axes, 1.0, 0.0, (y + 0.5 - quad.center.y) * axes.to_y.y)
        rgba = rgba_of(f32x4(red, green, blue, alpha))
        fill_groups(band.group_at(left, y), (right - left) >> 2, rgba, band.covered)
        return
    for x in range(left, right, 4):
        _, own_y = own_axes(axes, centers_from(x), f32x4(y + 0.5))
        _put_mixed(band, axes, row + x, f32x4(1.0), f32x4(0.0), own_y)


def paint_shape(band: Band, quad: Quad, area: Area) -> None:
    """Draw any smooth shape: fill its inside, and then work out the rest of each row."""
    axes = quad_axes_of(quad)
    shape_strips(axes, reach(quad)).fill(band.outer, area)
    shape_strips(axes, -greatest(axes.outline + 0.5, -axes.soft)).fill(band.inner, area)
    has_inside = not axes.is_hollow and axes.soft >= 0.0
    is_even = band.is_plain and quad.bottom_color == quad.color
    for row in range(area.bottom - area.top):
        left, right = (band.inner.left[row] + 3) & ~3, band.inner.right[row] & ~3
        band.inner.left[row], band.inner.right[row] = left if left < right else -1, right
        if has_inside and is_even:
            first = band.group_at(left, area.top + row)
            fill_groups(first, (right - left) >> 2, quad.color, band.covered)
        elif has_inside and left < right:
            _shade_inside(band, axes, area.top + row, left, right)
    is_flat = is_even and quad.outline_color == 0
    if is_flat and quad.kind <= QuadKind.BOX and axes.soft == 0.0:
        # The commonest edges get a copy of the loop with the other cases folded away.
        axes.quad.kind, axes.soft = QuadKind.BOX, 0.0
        _paint_edges(band, axes, area, True)
    else:
        _paint_edges(band, axes, area, is_flat)


@inline
def _paint_edges(band: Band, axes: QuadAxes, area: Area, is_flat: bool) -> None:
    rgba, covered, stride = (repeated(axes.quad.color), band.covered_channels(), band.target.stride)
    pixels = band.group_at(0, 0)
    for row in range(area.bottom - area.top):
        x, right, y = band.outer.left[row] & ~3, band.outer.right[row], area.top + row
        gap, past_gap, center = band.inner.left[row], band.inner.right[row], f32x4(y + 0.5)
        x = past_gap if x == gap else x
        while x < right:
            live = live_bytes(x, area.left, area.right)
            own_x, own_y = own_axes(axes, centers_from(x), center)
            whole, rim = cover(axes, edge_distance(axes, own_x, own_y), own_x, own_y)
            if is_flat:
                group = pixels + ((y * stride + x) >> 2)
                group[0] = over(group[0], scaled(rgba & live, spread(whole * 255.0)), covered)
            else:
                kept = select(bit_cast(i32x4, live) != 0, f32x4(1.0), f32x4(0.0))
                _put_mixed(band, axes, y * stride + x, whole * kept, rim * kept, own_y)
            x = past_gap if x + 4 == gap else x + 4
