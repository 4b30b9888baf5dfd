"""Orbits about a body at the origin."""

from dataclasses import dataclass
from math import inf

from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.numeric.solvers import find_root, is_finite
from tidemill.engine.math.functions import (
    atan2,
    cos,
    dot,
    length,
    length_sq,
    maximum,
    perpendicular,
    rint,
    sin,
    sqrt,
)
from tidemill.engine.math.precision import rounded, rounded_fields, single, wide
from tidemill.engine.math.vectors import double2, float2

FULL_TURN = double(6.283185307179586)


def _solve_kepler(mean: double, e: double) -> double:
    turns = rint(mean / FULL_TURN) * FULL_TURN
    rest = mean - turns

    def miss(angle: double) -> tuple[double, double]:
        return angle - e * sin(angle) - rest, 1.0 - e * cos(angle)

    return turns + find_root(miss, rest - 1.0, rest + 1.0, rest + e * sin(rest))


@rounded
def eccentric_anomaly(mean: float32, e: float32) -> float32 | None:
    """Solve Kepler's equation, `mean = E - e * sin(E)`, for an `e` from 0 up to but excluding 1."""
    if not (0.0 <= e < 1.0 and is_finite(mean)):
        return None
    return single(_solve_kepler(wide(mean), wide(e)))


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Orbit:
    """The path of a body that has this position and velocity at time 0.

    `mu` is the pull at distance 1. A body that escapes has an infinite period and apoapsis, and
    no answer for `at`.
    """

    mu: float32
    position: float2
    velocity: float2

    @property
    def bound(self) -> bool:
        """Whether the path is an ellipse."""
        return self.mu > 0.0 and 0.0 < self._size() < inf

    @property
    def period(self) -> float32:
        """The time that one lap takes."""
        size = self._size()
        return single(FULL_TURN * size * sqrt(size / self.mu) if self.bound else inf)

    @property
    def eccentricity(self) -> float32:
        """0 for a circle, and 1 or more for an escape."""
        return single(self._eccentricity())

    @property
    def apoapsis(self) -> float32:
        """The greatest distance from the origin."""
        return single(self._size() * (1.0 + self._eccentricity()) if self.bound else inf)

    @property
    def periapsis(self) -> float32:
        """The least distance from the origin."""
        return single(self._width() / (1.0 + self._eccentricity()))

    @rounded
    def at(self, t: float32) -> float2 | None:
        """Return the position at time `t`."""
        later = self.after(t)
        return None if later is None else later.position

    @rounded
    def after(self, t: float32) -> "Orbit | None":
        """Return the same orbit, with the position and velocity of time `t`."""
        if not (self.bound and is_finite(t)):
            return None
        p, v, size = double2(self.position), double2(self.velocity), self._size()
        rate, radius = sqrt(self.mu / size) / size, length(p)
        # The eccentric anomaly at time 0, as a vector whose length is the eccentricity.
        start = double2(1.0 - radius / size, dot(p, v) / (rate * size * size))
        angle = atan2(start.y, start.x)
        swept = _solve_kepler(angle - start.y + rate * t, length(start)) - angle
        # Lagrange's coefficients give the new state as a blend of the old.
        sine, bend = sin(swept), 1.0 - cos(swept)
        position = p * (1.0 - size / radius * bend)
        position += v * ((radius / size * sine + start.y * bend) / rate)
        stretch = size / length(position)
        velocity = v * (1.0 - stretch * bend) - p * (stretch * rate * size / radius * sine)
        return Orbit(self.mu, float2(position), float2(velocity))

    def _size(self) -> double:
        """Return the semi-major axis."""
        speed_sq = length_sq(double2(self.velocity))
        return 1.0 / (2.0 / length(double2(self.position)) - speed_sq / self.mu)

    def _width(self) -> double:
        """Return the semi-latus rectum."""
        momentum = dot(double2(perpendicular(self.position)), double2(self.velocity))
        return momentum * momentum / self.mu

    def _eccentricity(self) -> double:
        return sqrt(maximum(1.0 - self._width() / self._size(), 0.0))
