"""A constraint on one direction of two bodies' motion, solved by itself."""

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.kit.bodies.step_data import Step
from tidemill.engine.math.functions import length_sq
from tidemill.engine.math.vectors import float2


@record
class Row:
    """It holds the speed of `b` from `a`, along `axis` and by the arms' turning, at `-bias`."""

    a: int32
    b: int32
    axis: float2
    arm_a: float32
    arm_b: float32
    mass: float32
    bias: float32
    scale: float32  # See `Softness`.
    relaxed_bias: float32  # These two replace the last two once the bodies have moved.
    relaxed_scale: float32
    low: float32  # The bounds of the impulse.
    high: float32
    impulse: float32

    @inline
    def speed(self, step: Step) -> float32:
        """Return how fast the constrained quantity is growing."""
        a, b = step.velocities[self.a], step.velocities[self.b]
        linear = (b[0] - a[0]) * self.axis.x + (b[1] - a[1]) * self.axis.y
        return linear + b[2] * self.arm_b - a[2] * self.arm_a

    @inline
    def mass_of(self, step: Step) -> float32:
        """Return the impulse that changes `speed` by 1, or 0 if none can."""
        a, b = step.bodies[self.a], step.bodies[self.b]
        give = (a.inverse_mass + b.inverse_mass) * length_sq(self.axis)
        give += (
            a.inverse_inertia * self.arm_a * self.arm_a
            + b.inverse_inertia * self.arm_b * self.arm_b
        )
        return 1.0 / give if give > 0.0 else 0.0

    @inline
    def apply(self, step: Step, impulse: float32) -> None:
        """Change the bodies' velocities by an impulse."""
        a, b, push = step.bodies[self.a], step.bodies[self.b], self.axis * impulse
        on_a, on_b = push * a.inverse_mass, push * b.inverse_mass
        step.velocities[self.a] -= f32x4(
            on_a.x, on_a.y, impulse * self.arm_a * a.inverse_inertia, 0.0
        )
        step.velocities[self.b] += f32x4(
            on_b.x, on_b.y, impulse * self.arm_b * b.inverse_inertia, 0.0
        )

    @inline
    def solve(self, step: Step, bias: float32, scale: float32) -> None:
        """Bring the speed toward `-bias`, within the bounds of the impulse."""
        wanted = (self.impulse - self.mass * (self.speed(step) + bias)) * scale
        impulse = least(greatest(wanted, self.low), self.high)
        self.apply(step, impulse - self.impulse)
        self.impulse = impulse
