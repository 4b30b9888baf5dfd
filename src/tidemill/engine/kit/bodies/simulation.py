"""The phases of a step, in order."""

from typing import cast

from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.memory.cells import new_array, touch
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.raw import copy_bytes, size_of
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.kit.bodies.batches import ContactSolver
from tidemill.engine.kit.bodies.broad_phase import find_pairs
from tidemill.engine.kit.bodies.components import PhysicsWorld, StoredContact
from tidemill.engine.kit.bodies.contact_solver import (
    finish_contacts,
    prepare_contacts,
    relax_contacts,
    solve_contacts,
)
from tidemill.engine.kit.bodies.contacts import (
    PairIndex,
    find_contacts,
    index_contacts,
    keep_resting_contacts,
    report_changes,
)
from tidemill.engine.kit.bodies.islands import mark_active, settle_islands
from tidemill.engine.kit.bodies.joint_solver.solver import (
    finish_joints,
    prepare_joints,
    relax_joints,
    solve_joints,
)
from tidemill.engine.kit.bodies.joint_solver.solver_data import JointSolver
from tidemill.engine.kit.bodies.scratch_lists import room_for, zeros_of
from tidemill.engine.kit.bodies.shapes import rotated, wrapped
from tidemill.engine.kit.bodies.step_data import SLEEP_TIME, Step, size
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction, fabs
from tidemill.engine.math.vectors import float2

SLEEP_SPEED = 0.05  # Of a body's fastest point.


def _solve(step: Step) -> None:
    """Run the substeps.

    Each starts by applying again the impulses that the constraints hold. Their sum on a body is
    what the last substep changed its velocity by, so that needs no pass over the contacts.
    """
    count, h = step.bodies.count, step.dt / step.substeps
    velocities, moves, warm = room_for(f32x4, count), zeros_of(f32x4, count), zeros_of(f32x4, count)
    gains, keeps, free = room_for(f32x4, count), room_for(f32x4, count), room_for(f32x4, count)
    step.velocities, step.moves, step.warm_starts = velocities, moves, warm
    for index in range(count):
        body = step.bodies[index]
        velocities[index] = f32x4(body.velocity.x, body.velocity.y, body.spin, 0.0)
        gains[index] = (
            f32x4(body.acceleration.x, body.acceleration.y, body.angular_acceleration, 0.0) * h
        )
        keeps[index] = 1.0 / (
            1.0 + f32x4(body.damping, body.damping, body.angular_damping, 0.0) * h
        )
    contacts, joints = ContactSolver(), JointSolver()
    prepare_joints(step, joints)
    prepare_contacts(step, contacts)
    for substep in range(step.substeps):
        for index in range(count):
            held = velocities[index] - free[index] if substep else warm[index]
            free[index] = velocities[index] * keeps[index] + gains[index]
            velocities[index] = free[index] + held
        solve_joints(step, joints)
        solve_contacts(step, contacts)
        for index in range(count):
            moves[index] += velocities[index] * h
        relax_joints(step, joints)
        relax_contacts(step, contacts)
    finish_joints(step, joints)
    finish_contacts(step, contacts)


def _move_bodies(step: Step) -> None:
    for index in range(1, step.bodies.count):
        body, moved, velocity = step.bodies[index], step.moves[index], step.velocities[index]
        if not body.is_active:
            continue
        shift, offset = float2(moved[0], moved[1]), body.position - body.center
        body.position += shift
        if offset != ZERO:
            body.position += rotated(offset, direction(moved[2])) - offset
        if moved[2] != 0.0:
            body.angle = wrapped(body.angle + moved[2])
        body.velocity, body.spin = float2(velocity[0], velocity[1]), velocity[2]
        travel = size(shift) + fabs(moved[2]) * greatest(body.extent, 0.5)
        is_still = greatest(travel / step.dt, size(body.velocity)) < SLEEP_SPEED
        body.rest_time = least(body.rest_time + step.dt, SLEEP_TIME) if is_still else 0.0


def _store_contacts(step: Step, physics: PhysicsWorld) -> None:
    stored, count = cast(List[StoredContact], physics._contacts), step.stored.count
    if count > stored.items.capacity:
        stored.items = new_array(StoredContact, count + count // 2)
    touch(stored.items)
    copy_bytes(stored.items.items(), step.stored.items, count * size_of(StoredContact))
    stored.items.used = count


def simulate(step: Step, physics: PhysicsWorld) -> None:
    """Advance the bodies and joints that have been added."""
    if mark_active(step):
        find_pairs(step)
    settle_islands(step)
    old = PairIndex()
    index_contacts(old, step.old)
    if not step.pairs.count and any(body.is_active for body in step.bodies):
        find_pairs(step)  # An island was woken by the loss of what it rested on.
    find_contacts(step, old)
    keep_resting_contacts(step)
    _solve(step)
    _move_bodies(step)
    report_changes(step, old)
    if step.contacts.count or step.stored.count != step.old.count:
        _store_contacts(step, physics)
