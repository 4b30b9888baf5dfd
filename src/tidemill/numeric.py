"""Integrals, differential equations, fits and chances."""

from tidemill.engine.kit.numeric.calculus import Integral, gdop, integrate, least_squares, rk4
from tidemill.engine.kit.numeric.statistics import (
    chance_at_most,
    hit_chance,
    percentile,
    pick_weighted,
)

__all__ = [
    "Integral",
    "chance_at_most",
    "gdop",
    "hit_chance",
    "integrate",
    "least_squares",
    "percentile",
    "pick_weighted",
    "rk4",
]
