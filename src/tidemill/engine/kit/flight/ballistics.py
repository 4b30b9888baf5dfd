"""Things thrown, fired and burning, in closed form."""

from dataclasses import dataclass
from math import factorial
from typing import NamedTuple

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.curves.easing import Value
from tidemill.engine.kit.geometry.lines import Point
from tidemill.engine.kit.numeric.solvers import find_root, is_finite
from tidemill.engine.math import singles
from tidemill.engine.math.extended import polynomial, series
from tidemill.engine.math.functions import atan2, dot, fabs, length_sq, log, sqrt
from tidemill.engine.math.precision import rounded, rounded_fields, single, wide
from tidemill.engine.math.vectors import double2, float2

WEAK_DRAG = series((-1) ** k / factorial(k + 2) for k in range(6))


@rounded
@inline
def fly(p: Value, v: Value, accel: Value, drag: float32, t: float32) -> tuple[Value, Value]:
    """Return the position and velocity after `t` seconds of `v' = accel - drag * v`.

    For wind, add `wind * drag` to `accel`.
    """
    x = wide(drag) * t
    if fabs(x) < 0.1:  # The closed form would cancel, and divide by zero.
        second = wide(polynomial(x, WEAK_DRAG))
    else:
        second = (singles.exp2(-x * singles.LOG2_E) - 1.0 + x) / (x * x)
    first = 1.0 - x * second
    coasting = single(first * t)
    position = p + v * coasting + accel * single(second * t * t)
    return position, v * single(1.0 - x * first) + accel * coasting


class Arcs(NamedTuple):
    """The two angles that hit a target, from +x toward +y."""

    low: float32
    high: float32


@rounded
def aim(offset: float2, speed: float32, g: float32) -> Arcs | None:
    """Return how to hit a point `offset` away under gravity `g`, or `None` if out of range."""
    x, y = double2(offset)
    square = wide(speed) * speed
    fall = g * x * x + 2.0 * y * square
    spare = square * square - g * fall
    if not (spare >= 0.0 and speed > 0.0):
        return None
    lift = square + sqrt(spare)
    low = single(atan2(fall / lift, x))
    return Arcs(low, low if g == 0.0 else single(atan2(lift / g, x)))


@rounded
def intercept(offset: Point, target_velocity: Point, speed: float32) -> float32 | None:
    """Return the soonest time at which a straight shot can meet a steadily moving target.

    Aim at `offset + target_velocity * time`.
    """
    gap, opening = wide(length_sq(offset)), wide(dot(offset, target_velocity))
    if gap == 0.0:
        return 0.0
    lead = wide(speed) * speed - length_sq(target_velocity)
    rate = sqrt(opening * opening + lead * gap) - opening
    return single(gap / rate) if rate > 0.0 and speed >= 0.0 else None


class Burn(NamedTuple):
    """How far a burn raises a rocket, and its speed upward at the end."""

    rise: float32
    v: float32


class Stop(NamedTuple):
    """How far a falling rocket drops while it brakes, and for how many seconds it burns."""

    drop: float32
    t: float32


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Rocket:
    """A rocket that burns straight up, and grows lighter as it does. Up is positive."""

    mass: float32
    thrust: float32
    exhaust_speed: float32

    @property
    def flow(self) -> float32:
        """The mass that it burns each second."""
        return self.thrust / self.exhaust_speed

    @rounded
    def burn(self, v: float32, g: float32, t: float32) -> Burn | None:
        """Burn for `t` seconds from speed `v`. It gives `None` if the whole mass would be gone."""
        rise, speed = self._after(wide(v), wide(g), wide(t))
        return Burn(single(rise), single(speed)) if is_finite(rise) and self.mass > 0.0 else None

    @rounded
    def stop(self, v: float32, g: float32) -> Stop | None:
        """Burn until the fall ends. It gives `None` if it never would."""
        if v >= 0.0:
            return Stop(single(0.0), single(0.0))
        longest = wide(self.mass) * self.exhaust_speed / self.thrust
        if not (longest > 0.0 and is_finite(longest) and self.mass > 0.0):
            return None

        def climb(t: double) -> tuple[double, double]:
            return self._after(wide(v), wide(g), t)[1], self.exhaust_speed / (longest - t) - g

        t = find_root(climb, 0.0, longest, longest * 0.5)
        rise, speed = self._after(wide(v), wide(g), t)
        return Stop(single(-rise), single(t)) if fabs(speed) < -v * 1e-3 + 1e-6 else None

    def _after(self, v: double, g: double, t: double) -> tuple[double, double]:
        push = t * self.thrust / self.mass
        burnt = push / self.exhaust_speed
        if fabs(burnt) < 1e-4:
            gain, lift = push * (1.0 + burnt * 0.5), push * (0.5 + burnt / 6.0)
        else:
            gain = -self.exhaust_speed * log(1.0 - burnt)
            lift = self.exhaust_speed - gain * (1.0 - burnt) / burnt
        return (v - 0.5 * g * t + lift) * t, v - g * t + gain
