"""Solving joints. Each is a few rows, which are aimed afresh in every substep."""

from dataclasses import dataclass
from math import inf, tau

from tidemill.engine.core.primitives.marks import inline, mark, record, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.kit.bodies.joints import Joint, JointKind
from tidemill.engine.kit.bodies.scratch_lists import ScratchList, room_for, zeros_of
from tidemill.engine.kit.bodies.shapes import rotated, wedge, wrapped
from tidemill.engine.kit.bodies.step_data import (
    LARGEST,
    Body,
    Link,
    Row,
    Softness,
    Step,
    mixed,
    refuse,
    size,
    softness_of,
)
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction, dot, fabs, length, normalize, perpendicular
from tidemill.engine.math.vectors import float2, float4
from tidemill.engine.world.api.entity import Entity

STIFFNESS_OF_JOINTS = 1 / 4  # A joint's frequency, as a share of the substeps'.
JOINT_DAMPING_RATIO = 2.0
MOUSE_HERTZ = 5.0

# The places of a joint's impulses, in the order in which their rows are solved.
SPRING, MOTOR, LOWER, UPPER, ANGLE, FIRST, SECOND = range(7)
PLACES = 7


@mark(contiguous=True)
@record
class JointSolver:
    """The rows of the joints that are awake."""

    rows: ScratchList[Row]
    places: ScratchList[int32]  # Of each row's impulse.
    impulses: Ptr[float32]  # `PLACES` for each joint.
    skews: Ptr[float32]  # For each joint: see `_pin`.
    softness: Softness
    h: float32
    link: int  # The one whose rows are being made.


@struct
@dataclass
class _Coordinate:
    """A quantity that a joint constrains, and how it changes with the bodies' motion."""

    value: float32
    axis: float2
    arm_a: float32
    arm_b: float32


def _check(entity: Entity, joint: Joint) -> None:
    other, target = joint.other_anchor, joint.target
    total = size(joint.anchor) + size(joint.axis) + fabs(joint.motor_speed)
    total += (0.0 if other is None else size(other)) + (0.0 if target is None else size(target))
    if not total + joint.hertz + joint.damping_ratio < LARGEST:
        refuse(entity, "has a `Joint` with a number that is not finite")
    is_positive = joint.hertz >= 0.0 and joint.damping_ratio >= 0.0
    if not (is_positive and joint.motor_force >= 0.0 and joint.breaking_force >= 0.0):
        refuse(entity, "has a `Joint` with a spring or a force that is negative or NaN")
    if not (joint.low <= joint.high and joint.low < inf and joint.high > -inf):
        refuse(entity, "has a `Joint` whose `low` is not at or below its `high`")
    if joint.a == joint.b or not joint.b:
        refuse(entity, "has a `Joint` that needs a body as `b`, and another or none as `a`")
    if joint.axis == ZERO:
        refuse(entity, "has a `Joint` whose `axis` has no length")
    is_driven = joint.low > -inf or joint.high < inf or joint.motor_force > 0.0
    if is_driven and (joint.kind == JointKind.WELD or joint.kind == JointKind.MOUSE):
        refuse(entity, "has a weld or a mouse `Joint` with a limit or a motor: leave those out")
    if joint.motor_speed != 0.0 and joint.motor_force == 0.0 and not joint._is_placed:
        refuse(entity, "has a `Joint` with a `motor_speed` and no `motor_force`: give it one")


def _place(joint: Joint, a: Body, b: Body) -> None:
    other = joint.other_anchor
    on_b, undo = joint.anchor if other is None else other, direction(-a.angle)
    joint._local_a = rotated(joint.anchor - a.position, undo)
    joint._local_b = rotated(on_b - b.position, direction(-b.angle))
    joint._local_axis = rotated(normalize(joint.axis), undo)
    joint._rest_angle, joint._rest_length = b.angle - a.angle, length(on_b - joint.anchor)
    joint._is_placed = True


def add_joint(step: Step, entity: Entity, source: Joint) -> None:
    """Add a joint, once the bodies are indexed."""
    _check(entity, source)
    link = step.links.add()[0]
    link.entity, link.joint = entity, source
    link.a, link.b = step.body_of(source.a), step.body_of(source.b)
    link.is_lost = link.b == 0 or (link.a == 0 and bool(source.a))
    if link.is_lost:
        return
    joint, a, b, target = link.joint, step.bodies[link.a], step.bodies[link.b], source.target
    if not joint._is_placed:
        _place(joint, a, b)
    settings = mixed(entity._handle + joint.collide, ZERO if target is None else target)
    settings = mixed(settings, float2(joint.low, joint.high))
    settings = mixed(settings, float2(joint.motor_speed, joint.motor_force))
    settings = mixed(settings, float2(joint.hertz, joint.damping_ratio))
    a.fingerprint += settings if a.is_dynamic else 0
    b.fingerprint += settings if b.is_dynamic else 0
    a.is_jointed = b.is_jointed = True
    if joint.motor_speed != 0.0 and joint.motor_force > 0.0:
        a.rest_time = b.rest_time = 0.0


@inline
def _add_row(step: Step, solver: JointSolver, place: int, at: _Coordinate, soft: Softness) -> Row:
    """Add a row that brings a coordinate to zero."""
    link, row = step.links[solver.link], solver.rows.add()[0]
    solver.places.add()[0] = solver.link * PLACES + place
    row.a, row.b, row.axis, row.arm_a, row.arm_b = link.a, link.b, at.axis, at.arm_a, at.arm_b
    row.mass, row.low, row.high = row.mass_of(step), -inf, inf
    row.bias, row.scale = at.value * soft.rate, soft.scale
    row.relaxed_bias, row.relaxed_scale = 0.0, 1.0
    row.impulse = solver.impulses[solver.link * PLACES + place] if row.mass > 0.0 else 0.0
    return row


def _lock(step: Step, solver: JointSolver, place: int, at: _Coordinate, spring: Softness) -> None:
    """Hold a coordinate at zero: rigidly, or with a spring if one is given."""
    row = _add_row(step, solver, place, at, spring if spring.scale > 0.0 else solver.softness)
    if spring.scale > 0.0:
        row.relaxed_bias, row.relaxed_scale = row.bias, row.scale


def _limit(step: Step, solver: JointSolver, place: int, room: _Coordinate) -> None:
    row = _add_row(step, solver, place, room, solver.softness)
    row.low = 0.0
    if room.value > 0.0:
        row.bias, row.scale = room.value / solver.h, 1.0
        row.relaxed_bias = row.bias


@inline
def _less(at: _Coordinate, amount: float32) -> _Coordinate:
    return _Coordinate(at.value - amount, at.axis, at.arm_a, at.arm_b)


@inline
def _along(axis: float2, offset: float2, arm_a: float2, arm_b: float2) -> _Coordinate:
    return _Coordinate(dot(offset, axis), axis, wedge(arm_a, axis), wedge(arm_b, axis))


def _drive(
    step: Step, solver: JointSolver, joint: Joint, at: _Coordinate, driven: _Coordinate
) -> None:
    """Add the rows of a joint's motor and limits."""
    if joint.motor_force > 0.0:
        row = _add_row(step, solver, MOTOR, driven, Softness(0.0, 1.0))
        row.bias = row.relaxed_bias = -joint.motor_speed
        row.low, row.high = -joint.motor_force * solver.h, joint.motor_force * solver.h
    if joint.low > -inf:
        _limit(step, solver, LOWER, _less(at, joint.low))
    if joint.high < inf:
        _limit(
            step, solver, UPPER, _Coordinate(joint.high - at.value, -at.axis, -at.arm_a, -at.arm_b)
        )


def _pin(
    step: Step, solver: JointSolver, offset: float2, arm_a: float2, arm_b: float2, spring: Softness
) -> None:
    """Hold two points together.

    The second axis is skewed so that an impulse along it changes no speed along the first. Solving
    the two rows in turn then solves both at once.
    """
    link = step.links[solver.link]
    a, b = step.bodies[link.a], step.bodies[link.b]
    turning = arm_a * (a.inverse_inertia * arm_a.y) + arm_b * (b.inverse_inertia * arm_b.y)
    skew = turning.x / (a.inverse_mass + b.inverse_mass + turning.y)
    impulses = solver.impulses + solver.link * PLACES
    impulses[FIRST] += (solver.skews[solver.link] - skew) * impulses[SECOND]
    solver.skews[solver.link] = skew
    _lock(step, solver, FIRST, _along(float2(1, 0), offset, arm_a, arm_b), spring)
    _lock(step, solver, SECOND, _along(float2(skew, 1), offset, arm_a, arm_b), spring)


@inline
def _pose(step: Step, index: int, local: float2) -> tuple[float32, float2, float2]:
    """Return a body's angle now, and a point of it: from its centre, and in the world."""
    body, moved = step.bodies[index], step.moves[index]
    angle, arm = body.angle + moved[2], rotated(local, direction(body.angle + moved[2]))
    if body.center != body.position:
        arm += rotated(body.position - body.center, direction(moved[2]))
    return angle, arm, body.center + float2(moved[0], moved[1]) + arm


def _add_rows(step: Step, solver: JointSolver, link: Link) -> None:
    joint, rigid = link.joint, Softness(0.0, 0.0)
    angle_a, arm_a, on_a = _pose(step, link.a, joint._local_a)
    angle_b, arm_b, on_b = _pose(step, link.b, joint._local_b)
    hertz = MOUSE_HERTZ if joint.kind == JointKind.MOUSE and joint.hertz == 0.0 else joint.hertz
    spring = softness_of(hertz, joint.damping_ratio, solver.h) if hertz > 0.0 else rigid
    middle = (joint.low + joint.high) * 0.5 if joint.high - joint.low < tau else 0.0
    middle = middle if joint.kind == JointKind.HINGE else 0.0
    turned = wrapped(angle_b - angle_a - joint._rest_angle - middle) + middle
    angle, offset, target = _Coordinate(turned, ZERO, 1.0, 1.0), on_b - on_a, joint.target
    if joint.kind == JointKind.MOUSE:
        _pin(step, solver, offset if target is None else on_b - target, arm_a, arm_b, spring)
    elif joint.kind == JointKind.WELD:
        _lock(step, solver, ANGLE, angle, spring)
        _pin(step, solver, offset, arm_a, arm_b, rigid)
    elif joint.kind == JointKind.HINGE:
        if hertz > 0.0:
            _lock(step, solver, SPRING, angle, spring)
        _drive(step, solver, joint, angle, angle)
        _pin(step, solver, offset, arm_a, arm_b, rigid)
    elif joint.kind == JointKind.DISTANCE:
        span = _along(normalize(offset) if offset != ZERO else float2(0, 1), offset, arm_a, arm_b)
        if hertz > 0.0 or not (joint.low > -inf or joint.high < inf or joint.motor_force > 0.0):
            _lock(step, solver, SPRING, _less(span, joint._rest_length), spring)
        _drive(step, solver, joint, span, span)
    else:
        axis = rotated(joint._local_axis, direction(angle_a))
        travel = _along(axis, offset, arm_a + offset, arm_b)
        if hertz > 0.0:
            _lock(step, solver, SPRING, travel, spring)
        _drive(step, solver, joint, travel, angle if joint.kind == JointKind.WHEEL else travel)
        if joint.kind == JointKind.SLIDER:
            _lock(step, solver, ANGLE, angle, rigid)
        _lock(
            step, solver, FIRST, _along(perpendicular(axis), offset, arm_a + offset, arm_b), rigid
        )


@inline
def _is_awake(step: Step, link: Link) -> bool:
    return (
        not link.is_lost
        and step.bodies[link.a].inverse_mass + step.bodies[link.b].inverse_mass > 0.0
    )


def prepare_joints(step: Step, solver: JointSolver) -> None:
    """Take up the impulses that the joints held in the last step."""
    solver.h = step.dt / step.substeps
    solver.softness = softness_of(STIFFNESS_OF_JOINTS / solver.h, JOINT_DAMPING_RATIO, solver.h)
    solver.impulses = room_for(float32, step.links.count * PLACES)
    solver.skews = zeros_of(float32, step.links.count)
    for index in range(step.links.count):
        joint, impulses = step.links[index].joint, solver.impulses + index * PLACES
        impulses[FIRST], impulses[SECOND] = joint._held.x, joint._held.y
        impulses[ANGLE], impulses[MOTOR] = joint._held.z, joint._held.w
        impulses[SPRING], impulses[LOWER], impulses[UPPER] = (
            joint._free.x,
            joint._free.y,
            joint._free.z,
        )


def aim_joints(step: Step, solver: JointSolver) -> None:
    """Make the rows for a substep. The warm start has applied the last ones' impulses again."""
    for index in range(solver.rows.count):
        row = solver.rows[index]
        solver.impulses[solver.places[index]] = row.impulse
        row.apply(step, -row.impulse)
    solver.rows.count = solver.places.count = 0
    for index in range(step.links.count):
        solver.link = index
        if _is_awake(step, step.links[index]):
            _add_rows(step, solver, step.links[index])
    for row in solver.rows:
        row.apply(step, row.impulse)


def solve_joints(step: Step, solver: JointSolver) -> None:
    """Solve each row once, correcting its error."""
    for row in solver.rows:
        row.solve(step, row.bias, row.scale)


def relax_joints(step: Step, solver: JointSolver) -> None:
    """After the bodies have moved, take back the speed that corrected the errors."""
    for row in solver.rows:
        row.solve(step, row.relaxed_bias, row.relaxed_scale)


def finish_joints(step: Step, solver: JointSolver) -> None:
    """Store each joint's impulses, and the force that it bore."""
    impulses, forces = (
        zeros_of(float32, step.links.count * PLACES),
        zeros_of(float2, step.links.count),
    )
    for index in range(solver.rows.count):
        row, place = solver.rows[index], solver.places[index]
        impulses[place] = row.impulse
        forces[place // PLACES] += row.axis * row.impulse
    for index in range(step.links.count):
        if _is_awake(step, step.links[index]):
            joint, held = step.links[index].joint, impulses + index * PLACES
            first = held[FIRST] + solver.skews[index] * held[SECOND]
            joint._held = float4(first, held[SECOND], held[ANGLE], held[MOTOR])
            joint._free = float4(held[SPRING], held[LOWER], held[UPPER], 0.0)
            joint._force = length(forces[index]) / solver.h
