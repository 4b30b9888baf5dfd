"""Solving batches of contacts. A contact's arms are fixed for the whole step."""

from collections.abc import Iterator

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import address_of
from tidemill.engine.core.primitives.simd import f32x8, select
from tidemill.engine.kit.bodies.batches import (
    ALONE,
    GROUPS,
    LANES,
    Batch,
    ContactSolver,
    Motion,
    Point,
    colour_contacts,
    each_batch,
    gather,
    lanes_at,
    make_batches,
)
from tidemill.engine.kit.bodies.scratch_lists import room_for, zeros_of
from tidemill.engine.kit.bodies.shapes import wedge
from tidemill.engine.kit.bodies.step_data import (
    HIT_SPEED,
    Contact,
    Row,
    Softness,
    Step,
    softness_of,
)
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import dot, sqrt
from tidemill.engine.math.vectors import float2, float4

PUSH_SPEED = 3.0  # The fastest that an overlap is undone.
# A contact's frequency, as a share of the substeps'. With much less a stack of 20 buckles, and
# with more, or with more damping, a pyramid of 60 rows never stops ringing.
STIFFNESS = 0.22
DAMPING_RATIO = 3.0


@inline
def _at_least(x: f32x8, low: f32x8) -> f32x8:
    return select(x > low, x, low)


def _points(batch: Batch) -> Iterator[Point]:
    """Give one point or two. This is quicker than a loop, as their work can overlap."""
    yield batch.points[0]
    if batch.count == 2:
        yield batch.points[1]


@inline
def _along_normal(batch: Batch, point: Point, a: Motion, b: Motion) -> f32x8:
    linear = (b.x - a.x) * batch.x + (b.y - a.y) * batch.y
    return linear + (b.turn * point.normal_b - a.turn * point.normal_a)


@inline
def _push(batch: Batch, a: Motion, b: Motion, x: f32x8, y: f32x8, on_a: f32x8, on_b: f32x8) -> None:
    a.x, a.y, a.turn = (
        a.x - x * batch.mass_a,
        a.y - y * batch.mass_a,
        a.turn - on_a * batch.inertia_a,
    )
    b.x, b.y, b.turn = (
        b.x + x * batch.mass_b,
        b.y + y * batch.mass_b,
        b.turn + on_b * batch.inertia_b,
    )


@inline
def _push_apart(batch: Batch, point: Point, a: Motion, b: Motion, impulse: f32x8) -> None:
    on_a, on_b = impulse * point.normal_a, impulse * point.normal_b
    _push(batch, a, b, impulse * batch.x, impulse * batch.y, on_a, on_b)


@inline
def _push_along(batch: Batch, point: Point, a: Motion, b: Motion, impulse: f32x8) -> None:
    on_a, on_b = impulse * point.tangent_a, impulse * point.tangent_b
    _push(batch, a, b, impulse * batch.y, -impulse * batch.x, on_a, on_b)


@inline
def _wanted(
    batch: Batch, point: Point, a: Motion, b: Motion, rate: float32, soft: Softness
) -> tuple[f32x8, f32x8]:
    """Return the impulse that a point would hold by itself if it were rigid, and its softness."""
    is_open = point.gap > 0.0
    bias = select(is_open, point.gap * rate, _at_least(point.gap * soft.rate, f32x8(-PUSH_SPEED)))
    wanted = point.normal_impulse - point.normal_mass * (_along_normal(batch, point, a, b) + bias)
    return wanted, select(is_open, f32x8(1.0), f32x8(soft.scale))


@inline
def _solve_normals(batch: Batch, a: Motion, b: Motion, rate: float32, soft: Softness) -> None:
    """Solve a batch's points. Two are solved at once, or a narrow post would rock for ever."""
    first, none = batch.points[0], f32x8(0.0)
    wanted, scale = _wanted(batch, first, a, b, rate, soft)
    held = first.normal_impulse
    if batch.count == 1:
        first.normal_impulse = _at_least(wanted * scale, none)
        _push_apart(batch, first, a, b, first.normal_impulse - held)
        return
    second = batch.points[1]
    other_wanted, other_scale = _wanted(batch, second, a, b, rate, soft)
    other_held = second.normal_impulse
    # Each impulse is what it would be alone, less a share of the other, and never negative.
    alone, share = (wanted + first.coupling * other_held) * scale, first.coupling * scale
    other_alone = (other_wanted + second.coupling * held) * other_scale
    other_share = second.coupling * other_scale
    other = _at_least((other_alone - other_share * alone) / (1.0 - share * other_share), none)
    first.normal_impulse = impulse = _at_least(alone - share * other, none)
    second.normal_impulse = other = _at_least(other_alone - other_share * impulse, none)
    change, other_change = impulse - held, other - other_held
    on_a = change * first.normal_a + other_change * second.normal_a
    on_b = change * first.normal_b + other_change * second.normal_b
    change += other_change
    _push(batch, a, b, change * batch.x, change * batch.y, on_a, on_b)


@inline
def _solve_friction(batch: Batch, point: Point, a: Motion, b: Motion) -> None:
    slip = (b.x - a.x) * batch.y - (b.y - a.y) * batch.x - batch.conveyor
    slip += b.turn * point.tangent_b - a.turn * point.tangent_a
    held, most = point.tangent_impulse, batch.friction * point.normal_impulse
    wanted = _at_least(held - point.tangent_mass * slip, -most)
    impulse = select(wanted < most, wanted, most)
    point.tangent_impulse = impulse
    _push_along(batch, point, a, b, impulse - held)


def solve_contacts(step: Step, solver: ContactSolver) -> None:
    """Stop bodies from closing more than their gaps, and push overlapping ones apart softly."""
    a, b, soft, rate = Motion(), Motion(), solver.softness, solver.rate
    for batch in each_batch(solver, step.velocities, a, b):
        _solve_normals(batch, a, b, rate, soft)


def relax_contacts(step: Step, solver: ContactSolver) -> None:
    """After the bodies have moved, take back the speed that parted them, and apply friction."""
    a, b, moved_a, moved_b, rate = Motion(), Motion(), Motion(), Motion(), solver.rate
    for batch in each_batch(solver, step.velocities, a, b):
        gather(moved_a, step.moves, address_of(batch.a).cast(int32))
        gather(moved_b, step.moves, address_of(batch.b).cast(int32))
        for point in _points(batch):
            point.gap = point.first_gap + _along_normal(batch, point, moved_a, moved_b)
        _solve_normals(batch, a, b, rate, Softness(0.0, 1.0))
        for point in _points(batch):
            point.total += point.normal_impulse
            _solve_friction(batch, point, a, b)


@inline
def _seat(step: Step, index: int, batch: Batch, lane: int) -> None:
    """Copy a contact into a lane. Its arms wait in the places of what `_weigh` makes of them."""
    contact, impulses = step.contacts[index], step.stored.items[index].impulses
    a, b, found = step.bodies[contact.a], step.bodies[contact.b], contact.manifold
    batch.a[lane], batch.b[lane] = contact.a, contact.b
    lanes_at(address_of(batch.mass_a))[lane] = a.inverse_mass
    lanes_at(address_of(batch.mass_b))[lane] = b.inverse_mass
    lanes_at(address_of(batch.inertia_a))[lane] = a.inverse_inertia
    lanes_at(address_of(batch.inertia_b))[lane] = b.inverse_inertia
    lanes_at(address_of(batch.x))[lane] = found.normal.x
    lanes_at(address_of(batch.y))[lane] = found.normal.y
    lanes_at(address_of(batch.friction))[lane] = a.friction * b.friction
    lanes_at(address_of(batch.conveyor))[lane] = a.conveyor + b.conveyor
    for second in range(found.count):
        point, where = batch.points[second], found.second_point if second else found.point
        arm_a, arm_b = where - a.center, where - b.center - contact.shift
        lanes_at(address_of(point.normal_a))[lane] = arm_a.x
        lanes_at(address_of(point.tangent_a))[lane] = arm_a.y
        lanes_at(address_of(point.normal_b))[lane] = arm_b.x
        lanes_at(address_of(point.tangent_b))[lane] = arm_b.y
        lanes_at(address_of(point.first_gap))[lane] = found.second_gap if second else found.gap
        lanes_at(address_of(point.normal_impulse))[lane] = impulses.z if second else impulses.x
        lanes_at(address_of(point.tangent_impulse))[lane] = impulses.w if second else impulses.y


@inline
def _mass(batch: Batch, arm_a: f32x8, arm_b: f32x8) -> f32x8:
    give = (
        batch.mass_a
        + batch.mass_b
        + batch.inertia_a * arm_a * arm_a
        + batch.inertia_b * arm_b * arm_b
    )
    return select(give > 0.0, 1.0 / give, f32x8(0.0))


@inline
def _weigh(batch: Batch, point: Point) -> None:
    ax, ay, bx, by = point.normal_a, point.tangent_a, point.normal_b, point.tangent_b
    point.normal_a, point.tangent_a = ax * batch.y - ay * batch.x, -(ax * batch.x + ay * batch.y)
    point.normal_b, point.tangent_b = bx * batch.y - by * batch.x, -(bx * batch.x + by * batch.y)
    point.normal_mass = _mass(batch, point.normal_a, point.normal_b)
    point.tangent_mass = _mass(batch, point.tangent_a, point.tangent_b)
    point.gap, point.total = point.first_gap, f32x8(0.0)


@inline
def _couple(batch: Batch, first: Point, second: Point) -> None:
    give = batch.mass_a + batch.mass_b + batch.inertia_a * first.normal_a * second.normal_a
    give += batch.inertia_b * first.normal_b * second.normal_b
    give *= 0.999  # So that two points in one place still have an answer.
    first.coupling, second.coupling = give * first.normal_mass, give * second.normal_mass


def prepare_contacts(step: Step, solver: ContactSolver) -> None:
    """Put the contacts in batches, and add their impulses to `step.warm_starts`."""
    solver.rate = step.substeps / step.dt
    solver.softness = softness_of(solver.rate * STIFFNESS, DAMPING_RATIO, 1.0 / solver.rate)
    seats, free = room_for(int32, step.contacts.count), zeros_of(int32, GROUPS)
    colour_contacts(step, seats, free)
    make_batches(solver, free)
    solver.seats = seats
    for index in range(step.contacts.count):
        group = seats[index]
        if group >= 0:
            seats[index] = seat = free[group]
            free[group] += LANES if group >= ALONE else 1
            _seat(step, index, solver.batches[seat // LANES], seat % LANES)
    a, b = Motion(), Motion()
    for batch in each_batch(solver, step.warm_starts, a, b):
        for point in _points(batch):
            _weigh(batch, point)
            _push_apart(batch, point, a, b, point.normal_impulse)
            _push_along(batch, point, a, b, point.tangent_impulse)
        if batch.count == 2:
            _couple(batch, batch.points[0], batch.points[1])


def _bounce(step: Step, contact: Contact, bounce: float32) -> None:
    """Part two bodies at a share of the speed at which they met."""
    a, b, found = step.bodies[contact.a], step.bodies[contact.b], contact.manifold
    row, where = Row(), found.middle()
    row.a, row.b, row.axis = contact.a, contact.b, found.normal
    row.arm_a = wedge(where - a.center, found.normal)
    row.arm_b = wedge(where - b.center - contact.shift, found.normal)
    fall = dot(a.acceleration - b.acceleration, found.normal) * least(found.gap, found.second_gap)
    speed = sqrt(greatest(contact.speed * contact.speed + 2.0 * fall, 0.0))
    impulse = greatest((speed * bounce - row.speed(step)) * row.mass_of(step), 0.0)
    row.apply(step, impulse)
    contact.impulse += impulse


def finish_contacts(step: Step, solver: ContactSolver) -> None:
    """Store the impulses for the next step, and apply bounces."""
    for index in range(step.contacts.count):
        seat, contact = solver.seats[index], step.contacts[index]
        if seat < 0:
            continue
        batch, lane, found = solver.batches[seat // LANES], seat % LANES, contact.manifold
        a, b, impulses = step.bodies[contact.a], step.bodies[contact.b], float4(0.0)
        closing, speed, total = (
            dot(a.velocity - b.velocity, found.normal),
            float32(0.0),
            float32(0.0),
        )
        for second in range(found.count):
            point = batch.points[second]
            held = float2(
                lanes_at(address_of(point.normal_impulse))[lane],
                lanes_at(address_of(point.tangent_impulse))[lane],
            )
            impulses = float4(impulses.xy, held) if second else float4(held, ZERO)
            given = lanes_at(address_of(point.total))[lane]
            turning = a.spin * lanes_at(address_of(point.normal_a))[lane]
            turning -= b.spin * lanes_at(address_of(point.normal_b))[lane]
            speed, total = (
                greatest(speed, select(given > 0.0, closing + turning, speed)),
                total + given,
            )
        contact.speed, contact.impulse = speed, total
        if a.bounce + b.bounce > 0.0 and speed > HIT_SPEED:
            _bounce(step, contact, greatest(a.bounce, b.bounce))
            impulses = float4(0.0)
        step.stored.items[index].impulses = impulses
