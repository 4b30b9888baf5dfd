"""Easing: functions that take 0 to 0 and 1 to 1, by some pleasing route."""

from enum import IntEnum
from typing import TypeVar

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.numeric.solvers import find_root
from tidemill.engine.math.color import Color
from tidemill.engine.math.functions import PI, TAU, cos, exp2, saturate, sin
from tidemill.engine.math.precision import rounded, single, wide
from tidemill.engine.math.vectors import float2, float3, float4

Value = TypeVar("Value", float32, float2, float3, float4, Color)

BACK = 1.70158  # Overshoots by a tenth.


class Ease(IntEnum):
    """A shape of motion. `IN` starts gently, `OUT` ends gently, and `IN_OUT` does both."""

    LINEAR = 0
    SMOOTH = 1
    IN_QUAD = 2
    OUT_QUAD = 3
    IN_OUT_QUAD = 4
    IN_CUBIC = 5
    OUT_CUBIC = 6
    IN_OUT_CUBIC = 7
    IN_SINE = 8
    OUT_SINE = 9
    IN_OUT_SINE = 10
    IN_EXPO = 11
    OUT_EXPO = 12
    IN_OUT_EXPO = 13
    IN_BACK = 14
    OUT_BACK = 15
    IN_OUT_BACK = 16
    IN_ELASTIC = 17
    OUT_ELASTIC = 18
    IN_OUT_ELASTIC = 19
    IN_BOUNCE = 20
    OUT_BOUNCE = 21
    IN_OUT_BOUNCE = 22


@rounded
@inline
def out_back(t: float32, s: float32 = BACK) -> float32:
    """Pass 1 and come back to it. A larger `s` goes further."""
    u = t - 1.0
    return 1.0 + (s + 1.0) * u * u * u + s * u * u


@rounded
def back_strength(overshoot: float32) -> float32:
    """Return the `s` with which `out_back` peaks at `1 + overshoot`."""
    if not overshoot > 0.0:
        return 0.0
    goal = wide(overshoot) * 6.75

    def miss(s: double) -> tuple[double, double]:
        share = s / (s + 1.0)
        return s * share * share - goal, share * share * (3.0 - 2.0 * share)

    return single(find_root(miss, 0.0, goal + 2.0, goal + 2.0))


def _out_bounce(t: float32) -> float32:
    """Fall, then bounce three times, each a quarter as high as the last."""
    x = t * 2.75
    if x < 1.0:
        return x * x
    if x < 2.0:
        return (x - 1.5) * (x - 1.5) + 0.75
    if x < 2.5:
        return (x - 2.25) * (x - 2.25) + 0.9375
    return (x - 2.625) * (x - 2.625) + 0.984375


def _ease_in(family: int, t: float32) -> float32:
    """Return the `IN` form, of which the other two are mirror images."""
    if family == Ease.IN_QUAD:
        return t * t
    if family == Ease.IN_CUBIC:
        return t * t * t
    if family == Ease.IN_SINE:
        return 1.0 - cos(t * PI * 0.5)
    if family == Ease.IN_EXPO:
        return exp2(10.0 * t - 10.0)
    if family == Ease.IN_BACK:
        return 1.0 - out_back(1.0 - t)
    if family == Ease.IN_ELASTIC:
        return -exp2(10.0 * t - 10.0) * sin((10.0 * t - 10.75) * TAU / 3.0)
    return 1.0 - _out_bounce(1.0 - t)


@rounded
def ease(kind: Ease, t: float32) -> float32:
    """Shape a progress `t`, which is first clamped to 0..1."""
    t = saturate(t)
    if kind == Ease.LINEAR or t == 0.0 or t == 1.0:
        return t
    if kind == Ease.SMOOTH:
        return t * t * (3.0 - 2.0 * t)
    form = (kind - Ease.IN_QUAD) % 3
    family = kind - form
    if form == 0:
        return _ease_in(family, t)
    if form == 1:
        return 1.0 - _ease_in(family, 1.0 - t)
    if t < 0.5:
        return _ease_in(family, 2.0 * t) * 0.5
    return 1.0 - _ease_in(family, 2.0 - 2.0 * t) * 0.5


@rounded
def tween(a: Value, b: Value, t: float32, kind: Ease = Ease.SMOOTH) -> Value:
    """Blend from `a` to `b` by an eased `t`."""
    return a + (b - a) * ease(kind, t)


@inline
def _cubic(a: double, b: double, t: double) -> double:
    """Evaluate the Bezier curve through 0, `a`, `b` and 1."""
    u = 1.0 - t
    return t * (3.0 * u * (u * a + t * b) + t * t)


@rounded
def bezier_ease(x1: float32, y1: float32, x2: float32, y2: float32, x: float32) -> float32:
    """Ease by a curve from (0, 0) to (1, 1) with two handles, as `cubic-bezier` does in CSS."""
    a, b, goal = wide(saturate(x1)), wide(saturate(x2)), wide(saturate(x))

    def miss(t: double) -> tuple[double, double]:
        u = 1.0 - t
        return _cubic(a, b, t) - goal, 3.0 * (u * u * a + 2.0 * u * t * (b - a) + t * t * (1.0 - b))

    return single(_cubic(wide(y1), wide(y2), find_root(miss, 0.0, 1.0, goal)))
