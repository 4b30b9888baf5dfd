"""Where a convex shape starts and ends on each row of a band, worked out four rows at a time."""

from dataclasses import dataclass
from typing import Literal

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, square_root
from tidemill.engine.core.primitives.marks import inline, record, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Fixed, address_of
from tidemill.engine.core.primitives.simd import f32x4, i32x4, select
from tidemill.engine.draw.list.quads import Area, QuadKind
from tidemill.engine.draw.shading.coverage import QuadAxes
from tidemill.engine.math.vectors import float2

ENDLESS = 1e30
CORNER_CUT = 0.293  # A square corner this many radii further in stays inside a round one.


@record
class Spans:
    """For each row from the top of an area: its first pixel, and one past its last."""

    left: Fixed[int32, Literal[32]]
    right: Fixed[int32, Literal[32]]


@struct
@dataclass
class Strips:
    """Two leaning strips. The second may be round, as a side of an oval or an upright box is."""

    center: float2
    lean: float2  # How far each moves right for each row down.
    half: float2  # Along a row.
    height: float32  # Half of it.
    radius: float32 = 0.0  # Of the second's rounding, down the rows.
    stretch: float32 = 0.0  # How much wider that is than high.

    @inline
    def fill(self, spans: Spans, area: Area) -> None:
        """Find the pixels of an area whose centres are inside."""
        first, last = float32(area.left), float32(area.right)
        dy = f32x4(0.5, 1.5, 2.5, 3.5) + (area.top - self.center.y)
        for row in range(0, area.bottom - area.top, 4):
            one, other = dy * self.lean.x, dy * self.lean.y
            reach = f32x4(self.half.y)
            if self.radius > 0.0:
                past = greatest(magnitude(dy) - (self.height - self.radius), f32x4(0.0))
                bulge = greatest((self.radius - past) * (self.radius + past), f32x4(0.0))
                reach += (square_root(bulge) - self.radius) * self.stretch
            low = greatest(one - self.half.x, other - reach)
            high = select(
                magnitude(dy) <= self.height, least(one + self.half.x, other + reach), low
            )
            start = _whole(low + self.center.x, first, last)
            address_of(spans.left[row]).cast(i32x4)[0] = start
            address_of(spans.right[row]).cast(i32x4)[0] = _whole(high + self.center.x, first, last)
            dy += 4.0


@inline
def _whole(edge: f32x4, first: float32, last: float32) -> i32x4:
    return i32x4(least(greatest(edge + 0.499, f32x4(first)), f32x4(last)))


@inline
def box_strips(axes: QuadAxes, margin: float32) -> Strips:
    """Return a quad's parallelogram, grown by a margin."""
    strips = Strips(axes.quad.center, float2(0.0), float2(ENDLESS), ENDLESS)
    half = axes.half + margin
    # An edge that is all but level bounds the rows instead, and `slack` allows for its tilt.
    slack = 0.0 if margin > 0.0 else magnitude(axes.half.x + axes.half.y)
    if magnitude(axes.to_x.x) > 1e-4:
        strips.lean.x = -axes.to_x.y / axes.to_x.x
        strips.half.x = half.x / magnitude(axes.to_x.x)
    elif margin < 0.0:
        strips.height = half.x - slack * magnitude(axes.to_x.x)
    if magnitude(axes.to_y.x) > 1e-4:
        strips.lean.y = -axes.to_y.y / axes.to_y.x
        strips.half.y = half.y / magnitude(axes.to_y.x)
    elif margin < 0.0:
        strips.height = half.y - slack * magnitude(axes.to_y.x)
    return strips


def shape_strips(axes: QuadAxes, margin: float32) -> Strips:
    """Return bounds around all that is within `margin` of a shape.

    For a margin under 0, return bounds of what is surely that far inside.
    """
    quad = axes.quad
    radius = quad.a
    if quad.kind == QuadKind.CORNERS:
        larger = greatest(greatest(quad.a, quad.b), greatest(quad.c, quad.d))
        radius = larger if margin < 0.0 else 0.0
    smaller = least(axes.half.x, axes.half.y)
    if smaller + margin <= 0.0:
        return Strips(quad.center, float2(0.0), float2(0.0), -1.0)
    if quad.kind == QuadKind.ELLIPSE or radius >= greatest(axes.half.x, axes.half.y) * 0.9999:
        scale = 1.0 + margin / smaller
        rise = float2(quad.across.y, quad.down.y)
        height = square_root(rise.x * rise.x + rise.y * rise.y)
        lean = (quad.across.x * rise.x + quad.down.x * rise.y) / (height * height)
        width = magnitude(quad.across.x * rise.y - quad.down.x * rise.x) / height
        half, high = float2(ENDLESS, width * scale), height * scale
        return Strips(quad.center, float2(0.0, lean), half, high, high, width / height)
    half, rounding = axes.half + margin, greatest(radius + margin, 0.0)
    if quad.across.y == 0.0 and quad.down.x == 0.0:
        return Strips(quad.center, float2(0.0), float2(ENDLESS, half.x), half.y, rounding, 1.0)
    return box_strips(axes, margin - rounding * CORNER_CUT if margin < 0.0 else margin)
