"""Solving a mechanism's rows in turn, for a mesh whose matrix would take too long to factor."""

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.bodies.joint_solver.solver_data import RELAXED, JointSolver, Mechanism
from tidemill.engine.kit.bodies.step_data import Step


def apply_impulses(step: Step, solver: JointSolver, mechanism: Mechanism, sign: float32) -> None:
    """Apply the impulses that a mechanism's rows hold, or with a sign of -1 take them back."""
    for row in solver.rows_of(mechanism):
        if row.impulse != 0.0:
            row.apply(step, row.impulse * sign)


def sweep(step: Step, solver: JointSolver, mechanism: Mechanism, phase: int) -> None:
    """Solve each row once."""
    for row in solver.rows_of(mechanism):
        if row.stiffness == 0.0:
            continue
        # A rigid row is only as stiff as its own mass allows, but a spring is as it was set.
        mass, is_spring = row.mass_of(step), row.scale(RELAXED) < 1.0
        scale = row.stiffness / (row.stiffness + mass) if is_spring else row.scale(phase)
        wanted = (row.impulse - mass * (row.speed(step) + row.bias(phase))) * scale
        impulse = least(greatest(wanted, row.low), row.high)
        row.apply(step, impulse - row.impulse)
        row.impulse = impulse
