"""Checking the components, and copying them into a step."""

from typing import cast

from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import zeroed
from tidemill.engine.kit.bodies.components import (
    BodyKind,
    Collider,
    PhysicsWorld,
    RigidBody,
    StoredContact,
)
from tidemill.engine.kit.bodies.parts import Weight, add_parts, place_corners
from tidemill.engine.kit.bodies.scratch_lists import zeros_of
from tidemill.engine.kit.bodies.shapes import rotated, wedge
from tidemill.engine.kit.bodies.step_data import (
    LARGEST,
    MARGIN,
    SLEEP_TIME,
    Body,
    Step,
    mixed,
    refuse,
    size,
    slot_of,
)
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction, fabs, length_sq, maximum, minimum, sqrt
from tidemill.engine.math.precision import float_bits
from tidemill.engine.math.vectors import float2, float4
from tidemill.engine.world.api.entity import Entity

MOST_SUBSTEPS = 64


def begin(step: Step, physics: PhysicsWorld, dt: float32, bodies: int) -> None:
    """Start a step that will have this many bodies."""
    if not size(physics.gravity) < LARGEST:
        raise ValueError("`PhysicsWorld.gravity` is not finite")
    if not 1 <= physics.substeps <= MOST_SUBSTEPS:
        raise ValueError(f"`PhysicsWorld.substeps` must be from 1 to {MOST_SUBSTEPS}")
    step.dt, step.substeps, step.gravity = dt, physics.substeps, physics.gravity
    step.bodies.reserve(bodies + 1)
    step.parts.reserve(bodies)
    step.bounds.reserve(bodies)
    step.corners.reserve(bodies * 4)
    step.normals.reserve(bodies * 4)
    step.bodies.add()[0] = zeroed(Body)
    step.old.items = cast(List[StoredContact], physics._contacts).items.items()
    step.old.count = len(physics._contacts)


@inline
def _new_body(step: Step, entity: Entity, source: RigidBody) -> Body:
    total = size(source.position) + fabs(source.angle)
    total += size(source.velocity) + fabs(source.angular_velocity) + fabs(source.gravity_scale)
    pushes = size(source._force) + fabs(source._torque)
    pushes += size(source._impulse) + fabs(source._angular_impulse)
    if not total + pushes < LARGEST:
        refuse(entity, "has a position, a velocity or a force that is NaN, or over a billion")
    if not (0.0 <= source.damping < LARGEST and 0.0 <= source.angular_damping < LARGEST):
        refuse(entity, "has a damping that is negative or not finite")
    place = step.bodies.add()
    place[0] = zeroed(Body)
    body = place[0]
    body.entity, body.position, body.angle = entity, source.position, source.angle
    body.center, body.is_dynamic = source.position, source.kind == BodyKind.DYNAMIC
    if source.kind != BodyKind.STATIC:
        body.velocity = source.velocity
        body.spin = 0.0 if source.fixed_rotation else source.angular_velocity
    body.was_asleep, body.can_sleep, body.is_pushed = source._asleep, source.can_sleep, pushes > 0.0
    body.rest_time, body.old_fingerprint = source._rest_time, source._fingerprint
    return body


@inline
def _weigh(step: Step, body: Body, source: RigidBody, weight: Weight, density: float32) -> None:
    """Give a dynamic body its mass, and apply what the game has pushed it with."""
    given = source.mass
    mass = weight.area * density if given is None else given
    if not 1 / LARGEST < mass < LARGEST:
        refuse(body.entity, "is dynamic and has no mass: give it a solid `Collider`, or a `mass`")
    gyration = body.extent * body.extent * 0.5
    if weight.area > 0.0:
        gyration = weight.inertia / weight.area - length_sq(weight.moment / weight.area)
    body.inverse_mass = 1.0 / mass
    if gyration > 0.0 and not source.fixed_rotation:
        body.inverse_inertia = body.inverse_mass / gyration
    body.acceleration = step.gravity * source.gravity_scale
    body.damping, body.angular_damping = source.damping, source.angular_damping
    if body.is_pushed:
        offset = body.center - body.position
        body.acceleration += source._force * body.inverse_mass
        torque = source._torque - wedge(offset, source._placed_force)
        body.angular_acceleration = torque * body.inverse_inertia
        body.velocity += source._impulse * body.inverse_mass
        twist = source._angular_impulse - wedge(offset, source._placed_impulse)
        body.spin += twist * body.inverse_inertia


@inline
def _bound_parts(step: Step, body: Body, first: int) -> None:
    body.travel = (body.velocity + body.acceleration * step.dt) * step.dt
    body.reach = minimum(fabs(body.spin) * step.dt, 2.0) * body.extent
    for index in range(first, step.parts.count):
        part = step.parts[index]
        part.body, part.number = step.bodies.count - 1, index - first
        low = high = step.corners[part.first]
        for corner in range(part.first + 1, part.first + part.count):
            low, high = minimum(low, step.corners[corner]), maximum(high, step.corners[corner])
        margin = part.radius + body.reach + MARGIN * 0.5
        low += minimum(body.travel, ZERO) - margin
        high += maximum(body.travel, ZERO) + margin
        step.bounds.add()[0] = float4(low, high)


@inline
def _fingerprint(step: Step, body: Body, first: int) -> int:
    """Sum up all that the game could change, and that what rests on the body would feel."""
    flags = body.is_dynamic + 2 * body.is_sensor + 4 * body.is_one_way
    total = mixed(mixed(body.layer, body.position) + body.mask, body.acceleration) + flags
    total = mixed(total, float2(body.friction, body.conveyor))
    total = mixed(total, float2(body.inverse_mass, body.inverse_inertia))
    for index in range(first, step.parts.count):
        part = step.parts[index]
        for corner in range(part.first, part.first + part.count):
            total = mixed(total + float_bits(part.radius), step.corners[corner])
    return total


@inline
def _finish(step: Step, body: Body, first: int) -> None:
    _bound_parts(step, body, first)
    if not body.is_dynamic or body.rest_time >= SLEEP_TIME:
        body.fingerprint = _fingerprint(step, body, first)


def add_body(step: Step, entity: Entity, source: RigidBody, collider: Collider) -> None:
    """Add a body that has a collider."""
    body = _new_body(step, entity, source)
    total = collider.friction + collider.bounce + collider.density + fabs(collider.conveyor)
    if not (total < LARGEST and min(collider.friction, collider.bounce, collider.density) >= 0.0):
        refuse(entity, "has a `Collider` with a number that is negative or not finite")
    body.friction, body.bounce = sqrt(collider.friction), collider.bounce
    body.layer, body.mask, body.conveyor = collider.layer, collider.mask, collider.conveyor
    body.is_sensor, body.is_one_way = collider.sensor, collider.one_way

    first, first_corner, weight = step.parts.count, step.corners.count, Weight()
    add_parts(step, entity, collider.shape, weight)
    if step.corners.count == first_corner + 1 and step.corners[first_corner] == ZERO:
        step.corners.items[first_corner] = body.position  # A disc looks the same at any angle.
    else:
        turn = direction(body.angle)
        place_corners(step, first_corner, body.position, turn)
        if body.is_dynamic and weight.area > 0.0:
            body.center += rotated(weight.moment / weight.area, turn)
        furthest = float32(0.0)
        for index in range(first_corner, step.corners.count):
            furthest = greatest(furthest, length_sq(step.corners[index] - body.center))
        body.extent = sqrt(furthest)
    if body.is_dynamic:
        _weigh(step, body, source, weight, collider.density)
    _finish(step, body, first)


def add_bare_body(step: Step, entity: Entity, source: RigidBody) -> None:
    """Add a body that has no collider."""
    body = _new_body(step, entity, source)
    if body.is_dynamic:
        _weigh(step, body, source, Weight(), 0.0)
    _finish(step, body, step.parts.count)


def index_bodies(step: Step) -> None:
    """Get `body_of` ready, once every body has been added."""
    slots = 0
    for body in step.bodies:
        slots = greatest(slots, slot_of(body.entity) + 1)
    step.body_at.items, step.body_at.count = zeros_of(int32, slots), slots
    for index in range(1, step.bodies.count):
        step.body_at.items[slot_of(step.bodies[index].entity)] = index
