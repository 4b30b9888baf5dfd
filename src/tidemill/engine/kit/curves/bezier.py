"""Cubic Bezier curves in two or three dimensions."""

from dataclasses import dataclass
from typing import Generic

from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.geometry.lines import Point
from tidemill.engine.kit.numeric.solvers import find_root, simpson
from tidemill.engine.math.functions import distance, length, lerp
from tidemill.engine.math.precision import rounded, single, wide


@struct
@dataclass(unsafe_hash=True)
class Bezier(Generic[Point]):
    """A curve from `p0` to `p3`, which leaves toward `p1` and arrives from `p2`."""

    p0: Point
    p1: Point
    p2: Point
    p3: Point

    @rounded
    def at(self, t: float32) -> Point:
        """Return the point at `t`, from 0 to 1."""
        u = 1.0 - t
        handles = (self.p1 * u + self.p2 * t) * (3.0 * u * t)
        return self.p0 * (u * u * u) + handles + self.p3 * (t * t * t)

    @rounded
    def velocity(self, t: float32) -> Point:
        """Return the rate at which `at` changes with `t`."""
        middle = self.p2 - self.p1
        return lerp(lerp(self.p1 - self.p0, middle, t), lerp(middle, self.p3 - self.p2, t), t) * 3.0

    def length(self) -> float32:
        """Return the distance along the curve."""
        return single(self._length_to(wide(1.0)))

    @rounded
    def at_distance(self, distance: float32) -> Point:
        """Return the point so far along the curve, or the nearer end if it is off the curve."""
        total = self._length_to(wide(1.0))
        if not 0.0 < distance < total:
            return self.p3 if distance >= total else self.p0

        def miss(t: double) -> tuple[double, double]:
            gap = self._length_to(t) - distance
            return (wide(0.0) if abs(gap) < total * 1e-6 else gap), self._speed(t)

        return self.at(single(find_root(miss, 0.0, 1.0, distance / total)))

    @rounded
    def split(self, t: float32) -> "tuple[Bezier[Point], Bezier[Point]]":
        """Cut the curve in two at `t`."""
        a, b, c = lerp(self.p0, self.p1, t), lerp(self.p1, self.p2, t), lerp(self.p2, self.p3, t)
        before, after = lerp(a, b, t), lerp(b, c, t)
        cut = lerp(before, after, t)
        return Bezier(self.p0, a, before, cut), Bezier(cut, after, c, self.p3)

    def _speed(self, t: double) -> double:
        return wide(length(self.velocity(single(t))))

    def _length_to(self, end: double) -> double:
        hull = distance(self.p0, self.p1) + distance(self.p1, self.p2) + distance(self.p2, self.p3)
        return simpson(lambda t: self._speed(t), 0.0, end, wide(hull) * 1e-6)[0]
