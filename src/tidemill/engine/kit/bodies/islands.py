"""Sleep. An island is the dynamic bodies that contacts and joints connect.

It sleeps while all of them have been at rest for `SLEEP_TIME`, so waking one body wakes the rest.
"""

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.kit.bodies.contacts import approach, can_meet
from tidemill.engine.kit.bodies.scratch_lists import room_for, zeros_of
from tidemill.engine.kit.bodies.step_data import SLEEP_TIME, Contact, Step
from tidemill.engine.kit.physics.level import ZERO


def mark_active(step: Step) -> bool:
    """Mark the bodies that are active in themselves, and say whether there are any."""
    found = False
    for index in range(1, step.bodies.count):
        body = step.bodies[index]
        is_changed = body.fingerprint != body.old_fingerprint
        is_moving = body.velocity != ZERO or body.spin != 0.0
        if body.is_dynamic:
            is_woken = body.was_asleep and (is_changed or is_moving)
            if is_woken or body.is_pushed or not body.can_sleep:
                body.rest_time = 0.0
            body.is_active = body.rest_time < SLEEP_TIME
        else:
            body.is_active = is_changed or is_moving
        found = found or body.is_active
    return found


@inline
def separate_sets(count: int) -> Ptr[int32]:
    """Return each body's parent, where every body is a set of its own."""
    parents = room_for(int32, count)
    for index in range(count):
        parents[index] = index
    return parents


@inline
def root_of(parents: Ptr[int32], body: int) -> int:
    """Return the body that stands for a body's set."""
    while parents[body] != body:
        parents[body] = parents[parents[body]]
        body = parents[body]
    return body


@inline
def _connect(step: Step, parents: Ptr[int32], a: int, b: int) -> None:
    """Join two dynamic bodies' islands, or wake one that is on something that moves."""
    first, second = step.bodies[a], step.bodies[b]
    if first.is_dynamic and second.is_dynamic:
        parents[root_of(parents, a)] = root_of(parents, b)
    elif first.is_dynamic and (second.is_active or second.conveyor != 0.0):
        first.rest_time = 0.0
    elif second.is_dynamic and (first.is_active or first.conveyor != 0.0):
        second.rest_time = 0.0


def _connect_held(step: Step, parents: Ptr[int32]) -> None:
    for old in step.old:
        a, b = step.body_of(old.a), step.body_of(old.b)
        if old.points and a and b:
            _connect(step, parents, a, b)
        elif old.points:
            step.bodies[a + b].rest_time = 0.0  # What it rested on has gone.
    for link in step.links:
        if not link.is_lost:
            _connect(step, parents, link.a, link.b)


def _connect_arrivals(step: Step, parents: Ptr[int32]) -> None:
    contact = Contact()
    for pair in step.pairs:
        first, second = step.parts[pair.a], step.parts[pair.b]
        a, b = step.bodies[first.body], step.bodies[second.body]
        may_wake = (a.is_active and b.was_asleep) or (b.is_active and a.was_asleep)
        is_solid = not (a.is_sensor or b.is_sensor)
        if may_wake and is_solid and can_meet(a, b) and approach(step, contact, first, second):
            _connect(step, parents, first.body, second.body)


def settle_islands(step: Step) -> None:
    """Make active every body of an island that is awake, and hold the others still."""
    count, resting = step.bodies.count, 0
    for body in step.bodies:
        resting += body.is_dynamic and not body.is_active
    if not resting:
        return
    parents, is_awake = separate_sets(count), zeros_of(uint8, count)
    _connect_held(step, parents)
    _connect_arrivals(step, parents)
    for index in range(count):
        if step.bodies[index].rest_time < SLEEP_TIME:
            is_awake[root_of(parents, index)] = 1
    for index in range(count):
        body = step.bodies[index]
        if body.is_dynamic:
            body.is_active = is_awake[root_of(parents, index)] != 0
            if not body.is_active:
                body.inverse_mass = body.inverse_inertia = 0.0
                body.spin = body.angular_acceleration = 0.0
                body.velocity = body.travel = body.acceleration = ZERO
