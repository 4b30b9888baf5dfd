"""The joints' part in each phase of a step."""

from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.bodies.joint_solver.direct import solve_directly
from tidemill.engine.kit.bodies.joint_solver.mechanisms import find_mechanisms
from tidemill.engine.kit.bodies.joint_solver.rows import aim_rows, pose_bodies
from tidemill.engine.kit.bodies.joint_solver.solver_data import (
    ANGLE,
    BIASED,
    FIRST,
    LOWER,
    MOTOR,
    PLACES,
    RELAXED,
    SECOND,
    SPRING,
    UPPER,
    JointSolver,
    Pose,
)
from tidemill.engine.kit.bodies.joint_solver.sweeps import apply_impulses, sweep
from tidemill.engine.kit.bodies.scratch_lists import room_for, zeros_of
from tidemill.engine.kit.bodies.step_data import Step, softness_of
from tidemill.engine.math.functions import length
from tidemill.engine.math.vectors import float2, float4

STIFFNESS_OF_JOINTS = 1 / 4  # A joint's frequency, as a share of the substeps'.
JOINT_DAMPING_RATIO = 2.0


def prepare_joints(step: Step, solver: JointSolver) -> None:
    """Find the mechanisms, and take up the impulses that their joints held in the last step.

    It may change a body's inertia, so contacts are prepared after it.
    """
    if not step.links.count:
        return
    solver.h = step.dt / step.substeps
    solver.softness = softness_of(STIFFNESS_OF_JOINTS / solver.h, JOINT_DAMPING_RATIO, solver.h)
    find_mechanisms(step, solver)
    solver.rows.reserve(solver.links.count * 2)
    solver.poses = room_for(Pose, step.bodies.count)
    solver.impulses = zeros_of(float32, step.links.count * PLACES)
    for index in solver.links:
        joint, impulses = step.links[index].joint, solver.impulses + index * PLACES
        impulses[FIRST], impulses[SECOND] = joint._held.x, joint._held.y
        impulses[ANGLE], impulses[MOTOR] = joint._held.z, joint._held.w
        impulses[SPRING] = joint._free.x
        impulses[LOWER], impulses[UPPER] = joint._free.y, joint._free.z


def solve_joints(step: Step, solver: JointSolver) -> None:
    """Aim the rows and correct their errors. The warm start has repeated their last impulses."""
    pose_bodies(step, solver)
    for mechanism in solver.mechanisms:
        if mechanism.is_direct:
            aim_rows(step, solver, mechanism)
            solve_directly(step, solver, mechanism, BIASED)
        else:
            apply_impulses(step, solver, mechanism, -1.0)
            aim_rows(step, solver, mechanism)
            apply_impulses(step, solver, mechanism, 1.0)
            sweep(step, solver, mechanism, BIASED)


def relax_joints(step: Step, solver: JointSolver) -> None:
    """After the bodies have moved, take back the speed that corrected the errors."""
    for mechanism in solver.mechanisms:
        if mechanism.is_direct:
            solve_directly(step, solver, mechanism, RELAXED)
        else:
            sweep(step, solver, mechanism, RELAXED)


def finish_joints(step: Step, solver: JointSolver) -> None:
    """Store each joint's impulses, and the force that it bore."""
    impulses = zeros_of(float32, step.links.count * PLACES)
    forces = zeros_of(float2, step.links.count)
    for row in solver.rows:
        impulses[row.place] = row.impulse
        forces[row.place // PLACES] += row.axis * row.impulse
    for index in solver.links:
        joint, held = step.links[index].joint, impulses + index * PLACES
        joint._held = float4(held[FIRST], held[SECOND], held[ANGLE], held[MOTOR])
        joint._free = float4(held[SPRING], held[LOWER], held[UPPER], 0.0)
        joint._force = length(forces[index]) / solver.h
