"""Checking joints, and copying them into a step."""

from math import inf

from tidemill.engine.kit.bodies.joints import Joint, JointKind
from tidemill.engine.kit.bodies.shapes import rotated
from tidemill.engine.kit.bodies.step_data import LARGEST, Body, Step, mixed, refuse, size
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction, fabs, length, normalize
from tidemill.engine.math.vectors import float2
from tidemill.engine.world.api.entity import Entity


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
