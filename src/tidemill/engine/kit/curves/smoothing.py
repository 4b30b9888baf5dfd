"""Ways to follow a target, and to count time, that do not depend on the length of a step."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.curves.easing import Value
from tidemill.engine.kit.numeric.solvers import is_finite
from tidemill.engine.math.functions import (
    TAU,
    cos,
    exp,
    exp2,
    fabs,
    floor,
    length,
    maximum,
    rint,
    sin,
    sqrt,
)
from tidemill.engine.math.precision import rounded, rounded_fields, single, truncate, wide
from tidemill.engine.math.vector_base import Vector


@rounded
@inline
def damp(x: Value, target: Value, half_life: float32, dt: float32) -> Value:
    """Close half of the gap to `target` in every `half_life` seconds. With 0, arrive at once."""
    return target + (x - target) * (exp2(-dt / half_life) if half_life > 0.0 else 0.0)


@rounded
@inline
def move_toward(x: Value, target: Value, step: float32) -> Value:
    """Move up to `step` toward `target`, and never past it."""
    offset = target - x
    gap = length(offset) if isinstance(offset, Vector) else fabs(offset)
    return target if gap <= maximum(step, 0.0) else x + offset / gap * step


@rounded
@inline
def angle_delta(a: float32, b: float32) -> float32:
    """Return the shortest turn from angle `a` to angle `b`, from -pi to pi."""
    return b - a - rint((b - a) / TAU) * TAU


def _spring_terms(rate: double, ratio: double, t: double) -> tuple[double, double]:
    """Return the two free motions of a damped spring, which start as 1 and as `t`."""
    spread = rate * sqrt(fabs(1.0 - ratio * ratio))
    decay = -rate * ratio * t
    if spread * fabs(t) < 1e-6:
        return exp(decay), exp(decay) * t
    if ratio < 1.0:
        return exp(decay) * cos(spread * t), exp(decay) * sin(spread * t) / spread
    slow, fast = exp(decay + spread * t), exp(decay - spread * t)
    return (slow + fast) * 0.5, (slow - fast) * 0.5 / spread


@rounded
def spring(
    x: Value, v: Value, target: Value, hertz: float32, damping: float32, dt: float32
) -> tuple[Value, Value]:
    """Return the position and velocity of a spring after `dt`, exactly and at any step.

    A `damping` of 1 arrives soonest without overshooting. Less rings, and more creeps.
    """
    rate, ratio = wide(fabs(hertz)) * 6.283185307179586, wide(maximum(damping, 0.0))
    even, odd = _spring_terms(rate, ratio, wide(dt))
    gap, loss = x - target, rate * ratio * odd
    position = target + gap * single(even + loss) + v * single(odd)
    return position, v * single(even - loss) - gap * single(rate * rate * odd)


@rounded_fields
@dataclass
class Clock:
    """Turns passing time into whole steps of `step` seconds, at its own speed."""

    step: float32
    scale: float32 = 1.0
    paused: bool = False
    spare: double = 0.0  # Seconds toward the next step.

    @rounded
    @inline
    @mark(changes=True)
    def advance(self, dt: float32) -> int:
        """Let `dt` seconds pass, and return how many steps fell due."""
        passed = wide(dt) * self.scale
        if self.paused or not (passed > 0.0 and is_finite(passed) and self.step > 0.0):
            return 0
        # Rounding in `dt` or `step` must not hold back a step that is due on the dot.
        steps = floor((self.spare + passed) / self.step + 1e-5)
        self.spare += passed - steps * self.step
        return truncate(steps)

    @property
    def alpha(self) -> float32:
        """How far it is from the last step to the next, from 0 to 1."""
        return maximum(single(self.spare / self.step), 0.0)
