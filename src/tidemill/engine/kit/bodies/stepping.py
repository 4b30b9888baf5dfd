"""The system that steps rigid bodies. A game that uses `RigidBody` is given it."""

from typing import Annotated

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.bodies.components import (
    Collider,
    Hit,
    Parted,
    PhysicsStage,
    PhysicsWorld,
    RigidBody,
    Touched,
)
from tidemill.engine.kit.bodies.gathering import add_bare_body, add_body, begin, index_bodies
from tidemill.engine.kit.bodies.joint_solver.links import add_joint
from tidemill.engine.kit.bodies.joints import Joint, JointBroke
from tidemill.engine.kit.bodies.simulation import simulate
from tidemill.engine.kit.bodies.step_data import Body, Link, Step, refuse
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.world.api.actions import send
from tidemill.engine.world.api.builtin import Time
from tidemill.engine.world.api.declare import Without, system
from tidemill.engine.world.api.entity import Entity
from tidemill.engine.world.api.query import Query


@inline
def _write_back(target: RigidBody, body: Body) -> None:
    target._fingerprint, target._rest_time = body.fingerprint, body.rest_time
    target._asleep = body.is_dynamic and not body.is_active
    target.position, target.angle = body.position, body.angle
    target.velocity, target.angular_velocity = body.velocity, body.spin
    if body.is_pushed:
        target._force = target._placed_force = target._impulse = target._placed_impulse = ZERO
        target._torque = target._angular_impulse = 0.0


@inline
def _write_joint(entity: Entity, joint: Joint, link: Link) -> None:
    solved = link.joint
    joint._is_placed, joint._local_axis = solved._is_placed, solved._local_axis
    joint._local_a, joint._local_b = solved._local_a, solved._local_b
    joint._rest_angle, joint._rest_length = solved._rest_angle, solved._rest_length
    joint._held, joint._free, joint._force = solved._held, solved._free, solved._force
    if link.is_lost:
        entity.destroy()
    elif joint._force > joint.breaking_force:
        send(JointBroke(joint.a, joint.b), to=entity)
        entity.destroy()


@inline
def _send_events(step: Step) -> None:
    for each in step.partings:
        send(Parted(each.b), to=each.a)
        send(Parted(each.a), to=each.b)
    for each in step.touches:
        send(Touched(each.b, each.point, -each.normal, each.impulse), to=each.a)
        send(Touched(each.a, each.point, each.normal, each.impulse), to=each.b)
    for each in step.hits:
        send(Hit(each.b, each.point, -each.normal, each.impulse, each.speed), to=each.a)
        send(Hit(each.a, each.point, each.normal, each.impulse, each.speed), to=each.b)


@system(stage=PhysicsStage.STEP)
@inline
def step_bodies(
    physics: PhysicsWorld,
    time: Time,
    solid: Query[RigidBody, Collider],
    bare: Annotated[Query[RigidBody], Without(Collider)],
    stray: Annotated[Query[Collider], Without(RigidBody)],
    joints: Query[Joint],
) -> None:
    """Advance every rigid body by one tick."""
    for entity, _ in stray:
        refuse(entity, "has a `Collider` and no `RigidBody`: give it one, which may be static")
    step = Step()
    begin(step, physics, float32(time.dt), len(solid) + len(bare))
    for entity, body, collider in solid:
        add_body(step, entity, body, collider)
    for entity, body in bare:
        add_bare_body(step, entity, body)
    index_bodies(step)
    for entity, joint in joints:
        add_joint(step, entity, joint)
    simulate(step, physics)
    index = 0
    for _, body, _collider in solid:
        index += 1
        _write_back(body, step.bodies[index])
    for _, body in bare:
        index += 1
        _write_back(body, step.bodies[index])
    _send_events(step)
    index = 0
    for entity, joint in joints:
        _write_joint(entity, joint, step.links[index])
        index += 1
