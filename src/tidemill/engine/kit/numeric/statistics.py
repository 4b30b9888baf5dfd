"""Percentiles, weighted picks and chances."""

from collections.abc import Sequence
from math import inf

from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.numeric.solvers import find_root, is_finite, simpson
from tidemill.engine.math.functions import (
    asin,
    ceil,
    clamp,
    cos,
    exp,
    fabs,
    maximum,
    saturate,
    sin,
)
from tidemill.engine.math.precision import rounded, single, truncate, wide
from tidemill.engine.math.vectors import double2, float2
from tidemill.engine.random import Random

MOST_TERMS = 1_000_000


@rounded
def percentile(xs: Sequence[float32], pct: float32) -> float32 | None:
    """Return the smallest sample that has `pct` percent of them at or below it. NaN is ignored."""
    ordered = sorted([single(x) for x in xs if x == x])
    if len(ordered) == 0 or pct != pct:
        return None
    # The nearest float to 99.9 is a little more, which must not raise the rank.
    rank = truncate(ceil(wide(pct) * len(ordered) * 0.0099999994))
    return ordered[clamp(rank, 1, len(ordered)) - 1]


def _odds(weight: float32) -> double:
    return wide(weight if 0.0 < weight < inf else 0.0)


@mark(alters="rng")
def pick_weighted(rng: Random, weights: Sequence[float32], avoid: int = -1) -> int | None:
    """Pick an index with odds in proportion to its weight, by exactly one draw.

    `avoid` is picked only if nothing else can be. With no positive weight, it gives `None`.
    """
    roll, total = rng.next_bits(), wide(0.0)
    for index in range(len(weights)):
        if index != avoid:
            total += _odds(weights[index])
    mark, passed = total * roll / 4294967296.0, wide(0.0)
    for index in range(len(weights)):
        if index != avoid:
            passed += _odds(weights[index])
            if mark < passed:
                return index
    return avoid if 0 <= avoid < len(weights) and _odds(weights[avoid]) > 0.0 else None


def _normal_density(x: double) -> double:
    return exp(-0.5 * x * x) * 0.3989422804014327


def _normal_below(x: double) -> double:
    """Return the share of a standard normal that lies below `x`."""
    size = fabs(x)
    if size < 3.0:
        total = x * 0.0
        for order in range(61, 0, -2):
            total = (x + total * x * x) / order
        return 0.5 + _normal_density(x) * total
    fraction = size
    for depth in range(30, 0, -1):
        fraction = size + depth / fraction
    tail = _normal_density(x) / fraction
    return tail if x < 0.0 else 1.0 - tail


@rounded
def hit_chance(miss: float2, sigma: float2, radius: float32) -> float32:
    """Return the chance of landing within `radius` of the origin, or 0 for arguments with NaN.

    The shot is expected at `miss`, with a standard deviation of `sigma` along each axis.
    """
    if not (radius > 0.0 and miss == miss and sigma == sigma):
        return 0.0
    if not is_finite(radius):
        return 1.0
    center, spread = double2(fabs(miss)) / radius, maximum(double2(fabs(sigma)) / radius, 1e-9)
    if spread.x > spread.y:
        center, spread = center.yx, spread.yx

    def strip(angle: double) -> double:
        """Return the chance within the chord at `sin(angle)`, for each unit of angle."""
        half = cos(angle)
        below = _normal_below((half - center.y) / spread.y)
        within = below - _normal_below((-half - center.y) / spread.y)
        return _normal_density((sin(angle) - center.x) / spread.x) / spread.x * within * half

    # Sampling only where the narrower axis has any weight keeps a tight group from being missed.
    start = asin(clamp(center.x - 8.0 * spread.x, -1.0, 1.0))
    end = asin(clamp(center.x + 8.0 * spread.x, -1.0, 1.0))
    return saturate(single(simpson(strip, start, end, wide(1e-7))[0]))


def _binomial_side(count: int, others: int, odds: double) -> double:
    """Add up the chances of fewer than `count`, as multiples of the chance of exactly `count`."""
    total, term = wide(0.0), wide(1.0)
    for step in range(min(count, MOST_TERMS)):
        term *= odds * (count - step) / (others + step + 1)
        total += term
        if term < total * 1e-16 or total > 1e30:
            break
    return total


@rounded
def chance_at_most(hits: int, n: int, confidence: float32 = 0.95) -> float32 | None:
    """Return the greatest chance that `hits` in `n` trials leaves believable.

    This is the one-sided Clopper-Pearson bound. Impossible arguments give `None`.
    """
    if not (0 <= hits <= n and 0.0 < confidence < 1.0):
        return None
    if hits == n:
        return 1.0

    def miss(p: double) -> tuple[double, double]:
        above = _binomial_side(n - hits, hits, p / (1.0 - p))
        total = _binomial_side(hits, n - hits, (1.0 - p) / p) + 1.0 + above
        return above / total - confidence, (n - hits) / (1.0 - p) / total

    return single(find_root(miss, 0.0, 1.0, wide(hits + 1) / (n + 1)))
