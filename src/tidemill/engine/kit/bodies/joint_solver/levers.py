"""How far anchors are from their bodies' centres, which decides whether sweeps are stable."""

from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.kit.bodies.joint_solver.solver_data import JointSolver, Mechanism
from tidemill.engine.kit.bodies.shapes import rotated
from tidemill.engine.kit.bodies.step_data import Body, Step
from tidemill.engine.math.functions import direction, length_sq
from tidemill.engine.math.vectors import float2

LEAST_INERTIA = 0.25  # Of a swept body, as a share of that of the masses at its anchors.
# A hub has at least so many anchors, whose masses have so many times its own inertia.
HUB_ANCHORS = 5
HUB_RATIO = 16.0


@mark(contiguous=True)
@record
class Levers:
    """A body's anchors that are off its centre, each with the lesser mass of its joint's two."""

    count: int32
    inertia: float32


@inline
def arm_squared(body: Body, local: float2) -> float32:
    """Return the square of an anchor's distance from a body's centre, or 0 if it cannot turn."""
    if body.inverse_inertia == 0.0:
        return 0.0
    if body.center == body.position:
        return length_sq(local)
    return length_sq(body.position - body.center + rotated(local, direction(body.angle)))


def weigh_levers(
    step: Step, solver: JointSolver, mechanism: Mechanism, levers: Ptr[Levers]
) -> bool:
    """Fill in the levers of a mechanism's bodies, and say whether one of those is a hub."""
    has_hub = False
    for link in solver.links_of(step, mechanism):
        mass = 1.0 / greatest(step.bodies[link.a].inverse_mass, step.bodies[link.b].inverse_mass)
        for index, local in ((link.a, link.joint._local_a), (link.b, link.joint._local_b)):
            body, own = step.bodies[index], levers[index]
            reach = arm_squared(body, local)
            own.count += reach > 0.0
            own.inertia += mass * reach
            if own.count >= HUB_ANCHORS and own.inertia * body.inverse_inertia > HUB_RATIO:
                has_hub = True
    return has_hub


def raise_inertias(
    step: Step, solver: JointSolver, mechanism: Mechanism, levers: Ptr[Levers]
) -> None:
    """Give more inertia to each of a mechanism's bodies that has too little for its levers."""
    for link in solver.links_of(step, mechanism):
        for index in (link.a, link.b):
            body, needed = step.bodies[index], levers[index].inertia * LEAST_INERTIA
            if needed * body.inverse_inertia > 1.0:
                body.inverse_inertia = 1.0 / needed
