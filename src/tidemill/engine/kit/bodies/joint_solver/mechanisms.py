"""Grouping the joints that are awake into mechanisms, and laying out the matrix of each."""

from math import inf

from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, int32, uint8
from tidemill.engine.core.primitives.raw import Ptr, zeroed
from tidemill.engine.kit.bodies.islands import root_of, separate_sets
from tidemill.engine.kit.bodies.joint_solver.levers import (
    Levers,
    arm_squared,
    raise_inertias,
    weigh_levers,
)
from tidemill.engine.kit.bodies.joint_solver.matrix import Block, Column, Triple
from tidemill.engine.kit.bodies.joint_solver.ordering import Graph
from tidemill.engine.kit.bodies.joint_solver.solver_data import JointSolver, Mechanism, Node
from tidemill.engine.kit.bodies.scratch_lists import room_for, zeros_of
from tidemill.engine.kit.bodies.step_data import Step

# Past so many bodies a mesh is swept. One with a hub, which sweeps may spin up, is worth more time.
LARGEST_MESH = 128
LARGEST_MESH_WITH_HUB = 4096
LEAST_MASS = 1e-12  # As a share of the stiffness that is added to it, so that rounding leaves it.


@inline
def _can_move(step: Step, body: int) -> bool:
    return step.bodies[body].inverse_mass > 0.0


def _group_links(step: Step, solver: JointSolver) -> None:
    """Make the mechanisms, and sort the links by them."""
    parents, homes = separate_sets(step.bodies.count), room_for(int32, step.links.count)
    for link in step.links:
        if not link.is_lost and _can_move(step, link.a) and _can_move(step, link.b):
            parents[root_of(parents, link.b)] = root_of(parents, link.a)
    numbers = zeros_of(int32, step.bodies.count)  # Of each root's mechanism, from 1.
    for index in range(step.links.count):
        link = step.links[index]
        body, homes[index] = link.b if _can_move(step, link.b) else link.a, -1
        if not link.is_lost and _can_move(step, body):
            root = root_of(parents, body)
            if not numbers[root]:
                solver.mechanisms.add()[0] = zeroed(Mechanism)
                numbers[root] = solver.mechanisms.count
            homes[index] = numbers[root] - 1
            solver.mechanisms[homes[index]].end_link += 1
    solver.links.reserve(step.links.count)
    for mechanism in solver.mechanisms:
        first = solver.links.count
        solver.links.count += mechanism.end_link
        mechanism.first_link = mechanism.end_link = first
    for index in range(step.links.count):
        if homes[index] >= 0:
            mechanism = solver.mechanisms[homes[index]]
            solver.links.items[mechanism.end_link] = index
            mechanism.end_link += 1


def _gather(
    step: Step, solver: JointSolver, mechanism: Mechanism, graph: Graph, is_seen: Ptr[uint8]
) -> None:
    """Put a mechanism in the graph, and make each of its joints stiff enough to carry all of it."""
    reach, mass, inertia = float32(0.0), float32(0.0), float32(0.0)
    for link in solver.links_of(step, mechanism):
        for body, local in ((link.a, link.joint._local_a), (link.b, link.joint._local_b)):
            reach = greatest(reach, arm_squared(step.bodies[body], local))
            if not is_seen[body]:
                is_seen[body] = 1
                solver.posed.add()[0] = body
                if _can_move(step, body):
                    graph.left.add()[0] = body
        if _can_move(step, link.a) and _can_move(step, link.b):
            graph.connect(link.a, link.b)
    for body in graph.left:
        mass += 1.0 / step.bodies[body].inverse_mass
        if step.bodies[body].inverse_inertia > 0.0:
            inertia += 1.0 / step.bodies[body].inverse_inertia
    mechanism.stiffness = solver.softness.stiffness(mass)
    mechanism.angular_stiffness = solver.softness.stiffness(inertia + mass * reach)


def _add_column(step: Step, solver: JointSolver, mechanism: Mechanism, graph: Graph) -> None:
    """Add the column of the next body in the graph's order."""
    rows, index = solver.matrix.rows, solver.matrix.columns.count
    column, node = solver.matrix.columns.add()[0], solver.nodes[index]
    node.body, column.first = graph.order[index], rows.count
    solver.column_of[node.body] = index
    for other in graph.neighbours(node.body):
        row, place = graph.vertices[other].rank, rows.count
        if row > index:
            rows.add()
            while place > column.first and rows[place - 1] > row:
                rows.items[place] = rows[place - 1]
                place -= 1
            rows.items[place] = row
    column.end = rows.count
    body = step.bodies[node.body]
    mass = greatest(1.0 / body.inverse_mass, mechanism.stiffness * LEAST_MASS)
    inertia = 1.0 / body.inverse_inertia if body.inverse_inertia > 0.0 else inf
    node.inertia = greatest(inertia, mechanism.angular_stiffness * LEAST_MASS)
    column.mass = Triple(mass, mass, node.inertia)


def find_mechanisms(step: Step, solver: JointSolver) -> None:
    """Fill in all of the solver that depends on which bodies are joined."""
    _group_links(step, solver)
    count, graph, matrix = step.bodies.count, Graph(), solver.matrix
    most_columns = min(count, solver.links.count + solver.mechanisms.count + 1)
    graph.begin(count, solver.links.count)
    solver.nodes, solver.column_of = zeros_of(Node, most_columns), zeros_of(int32, count)
    matrix.columns.reserve(most_columns)
    matrix.columns.add()[0], matrix.rows.add()[0] = zeroed(Column), 0
    is_seen, levers = zeros_of(uint8, count), zeros_of(Levers, count)
    for mechanism in solver.mechanisms:
        _gather(step, solver, mechanism, graph, is_seen)
        mechanism.is_direct = graph.eliminate_left(LARGEST_MESH)
        if not mechanism.is_direct and weigh_levers(step, solver, mechanism, levers):
            mechanism.is_direct = graph.eliminate_left(LARGEST_MESH_WITH_HUB)
        if not mechanism.is_direct:
            graph.order.count, graph.left.count = matrix.columns.count, 0
            raise_inertias(step, solver, mechanism, levers)
        mechanism.first_column, mechanism.end_column = matrix.columns.count, graph.order.count
        for _ in range(mechanism.first_column, mechanism.end_column):
            _add_column(step, solver, mechanism, graph)
    matrix.blocks = room_for(Block, matrix.rows.count)
    matrix.blocks[0] = zeroed(Block)
