"""Solving all of a mechanism's rows at once.

Each row is a stiff, damped spring, integrated implicitly. With the bodies' masses M, and the rows'
Jacobian J and stiffnesses K, the velocities change by the x for which (M + Jᵀ K J) x = Jᵀ p, where
p is the impulses that the rows would give at the present velocities. A row whose impulse is at a
bound gives just that, and is left out of K. Which rows those are is found by solving again.

A light link under great tension also swings from side to side faster than a substep can follow.
The part of that geometric stiffness which its inertia cannot bear is integrated implicitly too, as
damping: of a body's spin, or across a distance joint.
"""

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import zeroed
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.kit.bodies.joint_solver.matrix import Triple
from tidemill.engine.kit.bodies.joint_solver.solver_data import (
    BIASED,
    PLACES,
    SWAY,
    JointRow,
    JointSolver,
    Mechanism,
)
from tidemill.engine.kit.bodies.step_data import Step

MOST_PASSES = 4  # What is still unsettled after these is taken up by the next phase.
TOLERANCE = 2.0  # Geometric stiffness may grow by this factor before it is solved for again.


@inline
def _jacobian(row: JointRow) -> tuple[Triple, Triple]:
    """Return how a row's speed changes with the velocity of each of its bodies."""
    x, y = float(row.axis.x), float(row.axis.y)
    return Triple(-x, -y, -float(row.arm_a)), Triple(x, y, float(row.arm_b))


@inline
def _wanted(step: Step, row: JointRow, phase: int, change: float) -> float:
    """Return the impulse that a row would give, with no bounds, if its speed changed."""
    return row.carried - row.stiffness * (float(row.speed(step) + row.bias(phase)) + change)


@inline
def _carry_impulses(solver: JointSolver, mechanism: Mechanism, phase: int) -> None:
    """Let each rigid row build on the load that it bears, so that the load does not make it creep.

    The biased impulse also corrects an error, and to build on that would leave some of its speed.
    The one before may hold a stress that has gone. The load is what the two have in common.
    """
    for row in solver.rows_of(mechanism):
        if phase == BIASED:
            row.last_impulse = row.impulse
        load = least(
            greatest(row.last_impulse, least(row.impulse, 0.0)), greatest(row.impulse, 0.0)
        )
        row.carried = load if row.scale(phase) == 1.0 else 0.0


def _update_damping(step: Step, solver: JointSolver, mechanism: Mechanism, is_new: bool) -> None:
    """Damp for the rows' impulses. Unless the rows are new, do so only where they outgrew it."""
    nodes, tension = solver.nodes, float32(0.0)
    for row in solver.rows_of(mechanism):
        load = -row.impulse * solver.h
        if row.place % PLACES != SWAY:
            nodes[row.column_a].bending += load * row.bend_a
            nodes[row.column_b].bending += load * row.bend_b
            tension += load * row.bend_across
            continue
        mass = row.mass_of(step)
        if is_new or tension > TOLERANCE * (mass + row.stiffness):
            row.stiffness, mechanism.is_factored = greatest(tension - mass, 0.0), False
        tension = 0.0
    for index in range(mechanism.first_column, mechanism.end_column):
        node = nodes[index]
        if is_new or node.bending > TOLERANCE * (node.inertia + node.damping):
            node.damping, mechanism.is_factored = greatest(node.bending - node.inertia, 0.0), False
            solver.matrix.columns[index].mass.turn = node.inertia + node.damping
        node.bending = 0.0


def _factor(solver: JointSolver, mechanism: Mechanism) -> None:
    matrix = solver.matrix
    matrix.reset(mechanism.first_column, mechanism.end_column)
    for row in solver.rows_of(mechanism):
        if row.is_at_bound or row.stiffness == 0.0:
            continue
        a, b = _jacobian(row)
        on_a, on_b = a * row.stiffness, b * row.stiffness
        matrix.columns[row.column_a].diagonal.add_outer(on_a, a)
        matrix.columns[row.column_b].diagonal.add_outer(on_b, b)
        if row.column_a > row.column_b:
            matrix.blocks[row.block].add_outer(on_a, b)
        else:
            matrix.blocks[row.block].add_outer(on_b, a)
    matrix.factor(mechanism.first_column, mechanism.end_column)
    mechanism.is_factored = True


def _find_changes(step: Step, solver: JointSolver, mechanism: Mechanism, phase: int) -> None:
    """Leave the change of each body's velocity as its column's vector."""
    columns = solver.matrix.columns
    for index in range(mechanism.first_column, mechanism.end_column):
        node = solver.nodes[index]
        columns[index].vector = Triple(0.0, 0.0, -node.damping * step.velocities[node.body][2])
    for row in solver.rows_of(mechanism):
        impulse = float(row.impulse) if row.is_at_bound else _wanted(step, row, phase, 0.0)
        a, b = _jacobian(row)
        columns[row.column_a].vector += a * impulse
        columns[row.column_b].vector += b * impulse
    columns[0].vector = zeroed(Triple)
    solver.matrix.solve(mechanism.first_column, mechanism.end_column)


def _update_impulses(step: Step, solver: JointSolver, mechanism: Mechanism, phase: int) -> None:
    """Find each row's impulse from the changes, and whether it has reached or left a bound."""
    columns = solver.matrix.columns
    for row in solver.rows_of(mechanism):
        a, b = _jacobian(row)
        change = a.dot(columns[row.column_a].vector) + b.dot(columns[row.column_b].vector)
        wanted = float32(_wanted(step, row, phase, change))
        impulse = least(greatest(wanted, row.low), row.high)
        # A motor never goes straight from one bound to the other, or it could do so for ever.
        is_at_bound = impulse == row.impulse if row.is_at_bound else impulse != wanted
        if is_at_bound != row.is_at_bound:
            row.is_at_bound, mechanism.is_factored = is_at_bound, False
            impulse = impulse if is_at_bound else row.impulse
        row.impulse = impulse


def solve_directly(step: Step, solver: JointSolver, mechanism: Mechanism, phase: int) -> None:
    """Replace what a mechanism's joints have added to the velocities with what they should."""
    for index in range(mechanism.first_column, mechanism.end_column):
        node = solver.nodes[index]
        step.velocities[node.body] -= node.given
    _carry_impulses(solver, mechanism, phase)
    if phase == BIASED:
        _update_damping(step, solver, mechanism, True)
    for _ in range(MOST_PASSES):
        if not mechanism.is_factored:
            _factor(solver, mechanism)
        _find_changes(step, solver, mechanism, phase)
        _update_impulses(step, solver, mechanism, phase)
        if phase == BIASED:
            _update_damping(step, solver, mechanism, False)
        if mechanism.is_factored:
            break
    for index in range(mechanism.first_column, mechanism.end_column):
        node, change = solver.nodes[index], solver.matrix.columns[index].vector
        node.given = f32x4(float32(change.x), float32(change.y), float32(change.turn), 0.0)
        step.velocities[node.body] += node.given
