"""Turning each joint into a few rows, for where its bodies are in a substep."""

from dataclasses import dataclass
from math import inf, tau

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, record, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.bodies.joint_solver.solver_data import (
    ANGLE,
    FIRST,
    LOWER,
    MOTOR,
    PLACES,
    SECOND,
    SPRING,
    SWAY,
    UPPER,
    JointRow,
    JointSolver,
    Mechanism,
)
from tidemill.engine.kit.bodies.joints import Joint, JointKind
from tidemill.engine.kit.bodies.shapes import rotated, wedge, wrapped
from tidemill.engine.kit.bodies.step_data import Step, softness_of
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction, dot, length, perpendicular
from tidemill.engine.math.vectors import float2

MOUSE_HERTZ = 5.0
SHORTEST = 1e-4  # A distance joint that is shorter has no direction of its own.


@struct
@dataclass
class _Coordinate:
    """A quantity that a joint constrains, and its derivatives, as in `JointRow`."""

    value: float32
    axis: float2
    arm_a: float32
    arm_b: float32
    bend_a: float32
    bend_b: float32
    bend_across: float32

    @inline
    def past(self, limit: float32, sign: float32) -> "_Coordinate":
        """Return how far it is above a limit, or below it with a sign of -1."""
        return _Coordinate(
            (self.value - limit) * sign,
            self.axis * sign,
            self.arm_a * sign,
            self.arm_b * sign,
            self.bend_a * sign,
            self.bend_b * sign,
            self.bend_across * sign,
        )


@inline
def _along(axis: float2, offset: float2, arm_a: float2, arm_b: float2) -> _Coordinate:
    turn_a, turn_b = wedge(arm_a, axis), wedge(arm_b, axis)
    bend_a, bend_b = dot(arm_a, axis), -dot(arm_b, axis)
    return _Coordinate(dot(offset, axis), axis, turn_a, turn_b, bend_a, bend_b, 0.0)


@record
class _Cursor:
    """The row that is aimed next. A joint has the same rows in every substep."""

    link: int
    row: int
    stiffness: float32
    angular_stiffness: float32


def _add_row(step: Step, solver: JointSolver, link: int, place: int) -> None:
    row = solver.rows.add()[0]
    row.a, row.b, row.place = step.links[link].a, step.links[link].b, link * PLACES + place
    row.column_a, row.column_b = solver.column_of[row.a], solver.column_of[row.b]
    row.block = solver.matrix.block_between(row.column_a, row.column_b)
    row.low, row.high, row.impulse = -inf, inf, solver.impulses[row.place]
    if place == LOWER or place == UPPER:
        row.low = 0.0
    elif place == MOTOR:
        row.high = step.links[link].joint.motor_force * solver.h
        row.low = -row.high
    row.impulse = least(greatest(row.impulse, row.low), row.high)
    row.is_at_bound = row.impulse == row.low or row.impulse == row.high


@inline
def _lock(
    step: Step, solver: JointSolver, cursor: _Cursor, place: int, at: _Coordinate
) -> JointRow:
    """Aim the next row so that it holds a coordinate at zero."""
    if cursor.row == solver.rows.count:
        _add_row(step, solver, cursor.link, place)
    row = solver.rows[cursor.row]
    cursor.row += 1
    row.axis, row.arm_a, row.arm_b = at.axis, at.arm_a, at.arm_b
    row.bend_a, row.bend_b, row.bend_across = at.bend_a, at.bend_b, at.bend_across
    row.biases = float2(at.value * solver.softness.rate, 0.0)
    row.scales = float2(solver.softness.scale, 1.0)
    row.stiffness = cursor.angular_stiffness if at.axis == ZERO else cursor.stiffness
    return row


def _spring(
    step: Step, solver: JointSolver, cursor: _Cursor, place: int, at: _Coordinate, hertz: float32
) -> None:
    """Pull a coordinate toward zero, or hold it there if `hertz` is 0.

    The stiffness leaves out the anchors' arms. If it changed as they turned, it could do work.
    """
    row = _lock(step, solver, cursor, place, at)
    if hertz > 0.0:
        spring = softness_of(hertz, step.links[cursor.link].joint.damping_ratio, solver.h)
        a, b = step.bodies[row.a], step.bodies[row.b]
        give = a.inverse_mass + b.inverse_mass
        if at.axis == ZERO:
            give = a.inverse_inertia + b.inverse_inertia
        row.stiffness = least(spring.stiffness(1.0 / give), row.stiffness) if give > 0.0 else 0.0
        row.biases, row.scales = float2(at.value * spring.rate), float2(spring.scale)


def _limit(step: Step, solver: JointSolver, cursor: _Cursor, place: int, room: _Coordinate) -> None:
    row = _lock(step, solver, cursor, place, room)
    if room.value > 0.0:
        row.biases, row.scales = float2(room.value / solver.h), float2(1.0)


@inline
def _drive(
    step: Step, solver: JointSolver, cursor: _Cursor, at: _Coordinate, driven: _Coordinate
) -> None:
    """Aim the rows of a joint's motor and limits."""
    joint = step.links[cursor.link].joint
    if joint.motor_force > 0.0:
        row, speed = _lock(step, solver, cursor, MOTOR, driven), joint.motor_speed
        if joint.kind != JointKind.WHEEL:  # It stops at a limit, which a strong one would break.
            speed = least(speed, greatest(joint.high - at.value, 0.0) / solver.h)
            speed = greatest(speed, least(joint.low - at.value, 0.0) / solver.h)
        row.biases, row.scales = float2(-speed), float2(1.0)
    if joint.low > -inf:
        _limit(step, solver, cursor, LOWER, at.past(joint.low, 1.0))
    if joint.high < inf:
        _limit(step, solver, cursor, UPPER, at.past(joint.high, -1.0))


@inline
def _angle(joint: Joint, between: float32) -> _Coordinate:
    """Return how far a joint has turned, within half a turn of the middle of a hinge's limits."""
    has_middle = joint.kind == JointKind.HINGE and joint.high - joint.low < tau
    middle = (joint.low + joint.high) * 0.5 if has_middle else 0.0
    turned = wrapped(between - joint._rest_angle - middle) + middle
    return _Coordinate(turned, ZERO, 1.0, 1.0, 0.0, 0.0, 0.0)


@inline
def _aim_distance(
    step: Step, solver: JointSolver, cursor: _Cursor, offset: float2, arm_a: float2, arm_b: float2
) -> None:
    joint, distance = step.links[cursor.link].joint, length(offset)
    axis = offset / distance if distance > 0.0 else float2(0, 1)
    span = _along(axis, offset, arm_a, arm_b)
    span.bend_across = 1.0 / greatest(distance, SHORTEST)
    if joint.hertz > 0.0 or not (joint.low > -inf or joint.high < inf or joint.motor_force > 0.0):
        _spring(step, solver, cursor, SPRING, span.past(joint._rest_length, 1.0), joint.hertz)
    _drive(step, solver, cursor, span, span)
    sway = _lock(step, solver, cursor, SWAY, _along(perpendicular(axis), ZERO, arm_a, arm_b))
    sway.stiffness, sway.scales = 0.0, ZERO


@inline
def _aim_joint(step: Step, solver: JointSolver, cursor: _Cursor) -> None:
    link = step.links[cursor.link]
    joint, a, b = link.joint, solver.poses[link.a], solver.poses[link.b]
    arm_a = a.origin + rotated(joint._local_a, a.turn)
    arm_b = b.origin + rotated(joint._local_b, b.turn)
    offset, angle = (b.center - a.center) + (arm_b - arm_a), _angle(joint, b.angle - a.angle)
    if joint.kind == JointKind.DISTANCE:
        _aim_distance(step, solver, cursor, offset, arm_a, arm_b)
    elif joint.kind == JointKind.MOUSE:
        target, hertz = joint.target, joint.hertz if joint.hertz > 0.0 else MOUSE_HERTZ
        offset = offset if target is None else b.center + arm_b - target
        _spring(step, solver, cursor, FIRST, _along(float2(1, 0), offset, arm_a, arm_b), hertz)
        _spring(step, solver, cursor, SECOND, _along(float2(0, 1), offset, arm_a, arm_b), hertz)
    elif joint.kind == JointKind.HINGE or joint.kind == JointKind.WELD:
        if joint.kind == JointKind.WELD or joint.hertz > 0.0:
            _spring(step, solver, cursor, SPRING, angle, joint.hertz)
        _drive(step, solver, cursor, angle, angle)
        _lock(step, solver, cursor, FIRST, _along(float2(1, 0), offset, arm_a, arm_b))
        _lock(step, solver, cursor, SECOND, _along(float2(0, 1), offset, arm_a, arm_b))
    else:
        axis, arm_a = rotated(joint._local_axis, a.turn), arm_a + offset
        travel = _along(axis, offset, arm_a, arm_b)
        if joint.hertz > 0.0:
            _spring(step, solver, cursor, SPRING, travel, joint.hertz)
        _drive(step, solver, cursor, travel, angle if joint.kind == JointKind.WHEEL else travel)
        if joint.kind == JointKind.SLIDER:
            _lock(step, solver, cursor, ANGLE, angle)
        _lock(step, solver, cursor, FIRST, _along(perpendicular(axis), offset, arm_a, arm_b))


def pose_bodies(step: Step, solver: JointSolver) -> None:
    """Find where the joints' bodies are now."""
    for index in solver.posed:
        body, moved, pose = step.bodies[index], step.moves[index], solver.poses[index]
        pose.center, pose.angle = body.center + float2(moved[0], moved[1]), body.angle + moved[2]
        pose.turn, pose.origin = direction(pose.angle), body.position - body.center
        if pose.origin != ZERO:
            pose.origin = rotated(pose.origin, direction(moved[2]))


def aim_rows(step: Step, solver: JointSolver, mechanism: Mechanism) -> None:
    """Aim a mechanism's rows, once the bodies are posed. The first substep adds them."""
    if not mechanism.end_row:
        mechanism.first_row = solver.rows.count
    cursor = _Cursor()
    cursor.row = mechanism.first_row
    cursor.stiffness, cursor.angular_stiffness = mechanism.stiffness, mechanism.angular_stiffness
    for index in range(mechanism.first_link, mechanism.end_link):
        cursor.link = solver.links[index]
        _aim_joint(step, solver, cursor)
    mechanism.end_row, mechanism.is_factored = cursor.row, False
