"""What a shape's quad gives each pixel. Both renderers compile this one source.

A `Wide` is a float on the GPU and a vector of floats on the CPU. So nothing here has a pointer or
a loop, and every `if` asks only about the quad. Distances are in pixels, and negative inside.
"""

from dataclasses import dataclass
from typing import Any

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, square_root
from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32, uint32
from tidemill.engine.core.primitives.simd import select
from tidemill.engine.draw.list.affine import norm, quarter_turn, wedge
from tidemill.engine.draw.list.quads import Quad, QuadKind
from tidemill.engine.math.vectors import float2, float4

Wide = Any
TINY = 1e-12


@struct
@dataclass
class QuadAxes:
    """A quad with its own axes, along which a step is one pixel away from its edges."""

    quad: Quad
    to_x: float2
    to_y: float2
    half: float2
    outline: float32
    soft: float32
    is_hollow: bool


@inline
def _has_trim(quad: Quad) -> bool:
    return quad.kind == QuadKind.BOX or quad.kind == QuadKind.ELLIPSE


@inline
def reach(quad: Quad) -> float32:
    """Return how far past its edges a quad can touch a pixel's centre."""
    if _has_trim(quad):
        return greatest(quad.c, 0.5)
    return 0.0 if quad.kind == QuadKind.SOLID or quad.kind >= QuadKind.GLYPH else 0.5


@inline
def quad_axes_of(quad: Quad) -> QuadAxes:
    area = wedge(quad.across, quad.down)
    side = -1.0 if area < 0.0 else 1.0
    wide, high = greatest(norm(quad.across), TINY), greatest(norm(quad.down), TINY)
    to_x = quarter_turn(quad.down) * (-side / high)
    to_y = quarter_turn(quad.across) * (side / wide)
    half = float2(area * side / high, area * side / wide)
    if _has_trim(quad):
        return QuadAxes(quad, to_x, to_y, half, quad.b, quad.c, quad.d != 0.0)
    is_arc = quad.kind == QuadKind.ARC
    return QuadAxes(quad, to_x, to_y, half, quad.b if is_arc else 0.0, 0.0, is_arc)


@inline
def _unit(x: Wide) -> Wide:
    return least(greatest(x, 0.0), 1.0)


@inline
def _length(x: Wide, y: Wide) -> Wide:
    return square_root(x * x + y * y)


@inline
def inside(distance: Wide) -> Wide:
    """Return how much of a pixel a smooth edge covers."""
    return _unit(0.5 - distance)


@inline
def disc_distance(x: Wide, y: Wide, radius: float32) -> Wide:
    return _length(x, y) - radius


@inline
def _box_distance(x: Wide, y: Wide, half: float2, radius: Wide) -> Wide:
    past_x, past_y = magnitude(x) - half.x + radius, magnitude(y) - half.y + radius
    corner = _length(greatest(past_x, 0.0), greatest(past_y, 0.0))
    return corner + least(greatest(past_x, past_y), 0.0) - radius


@inline
def _near_ellipse(x: Wide, y: Wide, half: float2) -> Wide:
    """Return a distance that is right close to the edge, and too small elsewhere."""
    u, v = x * (1.0 / half.x), y * (1.0 / half.y)
    level = greatest(_length(u, v), 1e-6)
    slope = greatest(
        _length(u * (1.0 / half.x), v * (1.0 / half.y)), 1e-6 / greatest(half.x, half.y)
    )
    return level * (level - 1.0) / slope


@inline
def _closer(x: Wide, y: Wide, half: float2, c: Wide, s: Wide) -> tuple[Wide, Wide]:
    """Improve a guess (c, s) at the nearest point's angle, by the circle of curvature there."""
    spread = half.x * half.x - half.y * half.y
    center_x, center_y = c * c * c * (spread / half.x), s * s * s * (-spread / half.y)
    to_x, to_y = x - center_x, y - center_y
    bend_x, bend_y = c * half.x - center_x, s * half.y - center_y
    step = square_root((bend_x * bend_x + bend_y * bend_y) / (to_x * to_x + to_y * to_y + TINY))
    u = _unit((to_x * step + center_x) * (1.0 / half.x)) + 1e-6
    v = _unit((to_y * step + center_y) * (1.0 / half.y)) + 1e-6
    scale = 1.0 / _length(u, v)
    return u * scale, v * scale


@inline
def _ellipse_distance(x: Wide, y: Wide, half: float2) -> Wide:
    px, py = magnitude(x), magnitude(y)
    c1, s1 = _closer(px, py, half, 0.70710678, 0.70710678)
    c2, s2 = _closer(px, py, half, c1, s1)
    c3, s3 = _closer(px, py, half, c2, s2)
    gap = _length(px - c3 * half.x, py - s3 * half.y)
    u, v = px * (1.0 / half.x), py * (1.0 / half.y)
    return select(u * u + v * v < 1.0, -gap, gap)


@inline
def own_axes(axes: QuadAxes, x: Wide, y: Wide) -> tuple[Wide, Wide]:
    """Return a pixel's place from the quad's centre, along the quad's axes."""
    dx, dy = x - axes.quad.center.x, y - axes.quad.center.y
    return (dx * axes.to_x.x + dy * axes.to_x.y, dx * axes.to_y.x + dy * axes.to_y.y)


@inline
def edge_distance(axes: QuadAxes, x: Wide, y: Wide) -> Wide:
    """Return the distance from a place on the quad's axes to the shape's outer edge."""
    quad = axes.quad
    if quad.kind == QuadKind.DISC or quad.kind == QuadKind.ARC:
        return disc_distance(x, y, quad.a)
    if quad.kind == QuadKind.ELLIPSE:
        if axes.outline > 0.0 or axes.soft != 0.0:
            return _ellipse_distance(x, y, axes.half)
        return _near_ellipse(x, y, axes.half)
    if quad.kind == QuadKind.CORNERS:
        left, right = select(y < 0.0, quad.a, quad.d), select(y < 0.0, quad.b, quad.c)
        return _box_distance(x, y, axes.half, select(x < 0.0, left, right))
    return _box_distance(x, y, axes.half, quad.a)


@inline
def _sector(quad: Quad, x: Wide, y: Wide) -> Wide:
    """Return how much of a pixel is between an arc's two ends."""
    past_one, past_other = y * quad.c - x * quad.d, -y * quad.c - x * quad.d
    if quad.c >= 0.0:
        # Under half a turn, both lines must have it. The last term stops a sliver's mirror image.
        return least(greatest(inside(past_one) + inside(past_other) - 1.0, 0.0), inside(-x))
    return least(inside(past_one) + inside(past_other), 1.0)


@inline
def cover(axes: QuadAxes, distance: Wide, x: Wide, y: Wide) -> tuple[Wide, Wide]:
    """Return how much of a pixel a shape covers, and how much of it the outline does."""
    whole = inside(distance)
    if axes.soft > 0.0:
        left = _unit(1.0 - distance * (1.0 / axes.soft))
        whole = left * left
    band = whole - whole
    if axes.outline > 0.0:
        band = greatest(whole - inside(distance + axes.outline), 0.0)
    if axes.soft < 0.0:
        left = _unit(1.0 - distance * (1.0 / axes.soft))
        whole, band = whole * left * left, band * left * left
    if axes.quad.kind == QuadKind.ARC:
        band = band * _sector(axes.quad, x, y)
    return (band if axes.is_hollow else whole), band


@inline
def line_cover(quad: Quad, x: Wide, y: Wide) -> Wide:
    """Return 1 for the pixels of a thin line, and 0 for the rest."""
    dx, dy = x - quad.center.x, y - quad.center.y
    is_steep = quad.b != 0.0
    along = dy if is_steep else dx
    aside = (dx if is_steep else dy) - along * quad.a
    length = quad.across.y if is_steep else quad.across.x
    width = quad.down.x + quad.down.y
    return select((magnitude(along) < length) & (aside > -width) & (aside <= width), 1.0, 0.0)


@inline
def unpack(rgba: uint32, gain: float32) -> float4:
    """Return a quad's colour as premultiplied floats."""
    light = float4(rgba & 255, rgba >> 8 & 255, rgba >> 16 & 255, rgba >> 24 & 255)
    return light * float4(gain, gain, gain, 1.0) * (1.0 / 255.0)


@inline
def mix(axes: QuadAxes, whole: Wide, band: Wide, y: Wide) -> tuple[Wide, Wide, Wide, Wide]:
    """Return the premultiplied colour of a pixel with so much of the shape and its outline."""
    quad = axes.quad
    top = unpack(quad.color, quad.gain)
    fall = unpack(quad.bottom_color, quad.gain) - top
    rim = unpack(quad.outline_color, quad.gain)
    t = _unit(y * (0.5 / axes.half.y) + 0.5)
    fill = whole - band * rim.w
    return (
        (t * fall.x + top.x) * fill + band * rim.x,
        (t * fall.y + top.y) * fill + band * rim.y,
        (t * fall.z + top.z) * fill + band * rim.z,
        (t * fall.w + top.w) * fill + band * rim.w,
    )


@inline
def shade(axes: QuadAxes, x: Wide, y: Wide) -> tuple[Wide, Wide, Wide, Wide, Wide]:
    """Return a pixel centre's red, green, blue and alpha, all times the coverage, and that too."""
    own_x, own_y = own_axes(axes, x, y)
    whole, band = cover(axes, edge_distance(axes, own_x, own_y), own_x, own_y)
    if axes.quad.kind == QuadKind.LINE:
        whole = line_cover(axes.quad, x, y)
    red, green, blue, alpha = mix(axes, whole, band, own_y)
    return red, green, blue, alpha, whole
