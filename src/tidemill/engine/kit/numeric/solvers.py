"""Roots and integrals of functions of one number, in double precision."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import double
from tidemill.engine.math.functions import fabs
from tidemill.engine.math.precision import rounded, wide

MOST_SPLITS = 10_000
DEEPEST = 30
SHALLOWEST = 3  # A few samples can agree by chance, as they do on a sine.


@inline
def is_finite(x: double) -> bool:
    """Say whether a number is neither infinite nor NaN."""
    return fabs(x) < inf


@rounded
def find_root(
    f: Callable[[double], tuple[double, double]], low: double, high: double, guess: double
) -> double:
    """Return where `f`, which gives a value and its slope, rises through zero within a bracket.

    This is Newton's method, halving the bracket whenever a step would leave it.
    """
    x = guess
    for _ in range(100):
        value, slope = f(x)
        if value == 0.0:
            break
        if value < 0.0:
            low = x
        else:
            high = x
        after = x - value / slope
        if fabs(after - x) <= 1e-10 * fabs(x):
            return after
        x = after if low < after < high else (low + high) * 0.5
    return x


class _Panel(NamedTuple):
    start: double
    end: double
    first: double  # The function at the start, the middle and the end.
    middle: double
    last: double
    depth: int


@rounded
def simpson(
    f: Callable[[double], double], start: double, end: double, tolerance: double
) -> tuple[double, double]:
    """Return an integral and an estimate of its error, by Simpson's rule on halving panels."""
    total, error, splits = wide(0.0), wide(0.0), 0
    pending = [_Panel(start, end, f(start), f((start + end) * 0.5), f(end), 0)]
    while pending:
        a, b, first, middle, last, depth = pending.pop()
        center = (a + b) * 0.5
        left, right = f((a + center) * 0.5), f((center + b) * 0.5)
        coarse = (b - a) / 6.0 * (first + 4.0 * middle + last)
        fine = (b - a) / 12.0 * (first + 4.0 * (left + right) + 2.0 * middle + last)
        gain = (fine - coarse) / 15.0
        unsettled = depth < SHALLOWEST or fabs(gain) * (1 << depth) > tolerance
        if unsettled and depth < DEEPEST and splits < MOST_SPLITS:
            splits += 1
            pending.append(_Panel(center, b, middle, right, last, depth + 1))
            pending.append(_Panel(a, center, first, left, middle, depth + 1))
        else:
            total += fine + gain
            error += fabs(fine - coarse) if unsettled else fabs(gain)
    return total, error
