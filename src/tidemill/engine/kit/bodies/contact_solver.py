"""Solving contacts, eight at a time.

Contacts are coloured so that no two of a colour share a body that can move, and each batch is of
one colour and one number of points. A contact's arms are fixed for the whole step.
"""

from collections.abc import Iterator
from typing import Literal

from tidemill.engine.core.primitives.instructions import greatest, least, trailing_zeros
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Fixed, Ptr, address_of, fill_bytes, size_of
from tidemill.engine.core.primitives.simd import f32x4, f32x8, select, shuffle
from tidemill.engine.kit.bodies.rows import Row
from tidemill.engine.kit.bodies.scratch_lists import ScratchList, room_for, zeros_of
from tidemill.engine.kit.bodies.shapes import wedge
from tidemill.engine.kit.bodies.step_data import (
    HIT_SPEED,
    Contact,
    Softness,
    Step,
    softness_of,
)
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import dot, sqrt
from tidemill.engine.math.vectors import float2, float4

LANES = 8
COLOURS = 63  # A contact for which none is left has a batch to itself.
ALONE = COLOURS * 2  # The first of the two groups of those.
GROUPS = ALONE + 2
PUSH_SPEED = 3.0  # The fastest that an overlap is undone.
STIFFNESS = 1 / 4  # A contact's frequency, as a share of the substeps'.
DAMPING_RATIO = 5.0

Indices = Fixed[int32, Literal[8]]


@record
class _Point:
    normal_a: f32x8  # The arm of each body about the normal, and then about the tangent.
    normal_b: f32x8
    normal_mass: f32x8
    gap: f32x8
    normal_impulse: f32x8
    tangent_a: f32x8
    tangent_b: f32x8
    tangent_mass: f32x8
    tangent_impulse: f32x8
    first_gap: f32x8
    total: f32x8


@record
class _Batch:
    a: Indices  # An unused lane has body 0, and no mass.
    b: Indices
    mass_a: f32x8  # These four are inverses.
    mass_b: f32x8
    inertia_a: f32x8
    inertia_b: f32x8
    x: f32x8  # The normal. The tangent is (y, -x).
    y: f32x8
    friction: f32x8
    conveyor: f32x8
    points: Ptr[_Point]
    count: int


@record
class _Motion:
    x: f32x8
    y: f32x8
    turn: f32x8


@record
class ContactSolver:
    """A step's contacts, in batches."""

    batches: ScratchList[_Batch]
    seats: Ptr[int32]  # Each contact's batch times `LANES` plus its lane, or -1.
    softness: Softness
    rate: float32  # Substeps in a second.


@inline
def _two(source: Ptr[f32x4], low: int, high: int) -> f32x8:
    both: f32x8 = shuffle(source[low], source[high], (0, 1, 2, 3, 4, 5, 6, 7))
    return both


@inline
def _transposed(p: f32x8, q: f32x8, r: f32x8, s: f32x8) -> tuple[f32x8, f32x8, f32x8, f32x8]:
    """Transpose the low halves of four vectors, and the high halves."""
    low, high = (
        shuffle(p, r, (0, 8, 1, 9, 4, 12, 5, 13)),
        shuffle(p, r, (2, 10, 3, 11, 6, 14, 7, 15)),
    )
    lower = shuffle(q, s, (0, 8, 1, 9, 4, 12, 5, 13))
    higher = shuffle(q, s, (2, 10, 3, 11, 6, 14, 7, 15))
    return (
        shuffle(low, lower, (0, 8, 1, 9, 4, 12, 5, 13)),
        shuffle(low, lower, (2, 10, 3, 11, 6, 14, 7, 15)),
        shuffle(high, higher, (0, 8, 1, 9, 4, 12, 5, 13)),
        shuffle(high, higher, (2, 10, 3, 11, 6, 14, 7, 15)),
    )


@inline
def _gather(motion: _Motion, source: Ptr[f32x4], bodies: Ptr[int32]) -> None:
    p, q = _two(source, bodies[0], bodies[4]), _two(source, bodies[1], bodies[5])
    r, s = _two(source, bodies[2], bodies[6]), _two(source, bodies[3], bodies[7])
    motion.x, motion.y, motion.turn, _ = _transposed(p, q, r, s)


@inline
def _store_two(target: Ptr[f32x4], bodies: Ptr[int32], both: f32x8) -> None:
    target[bodies[0]] = shuffle(both, both, (0, 1, 2, 3))
    target[bodies[4]] = shuffle(both, both, (4, 5, 6, 7))


@inline
def _scatter(motion: _Motion, target: Ptr[f32x4], bodies: Ptr[int32]) -> None:
    p, q, r, s = _transposed(motion.x, motion.y, motion.turn, f32x8(0.0))
    _store_two(target, bodies, p)
    _store_two(target, bodies + 1, q)
    _store_two(target, bodies + 2, r)
    _store_two(target, bodies + 3, s)


@inline
def _lanes(place: Ptr[f32x8]) -> Ptr[float32]:
    return place.cast(float32)


@inline
def _at_least(x: f32x8, low: f32x8) -> f32x8:
    return select(x > low, x, low)


@inline
def _along_normal(batch: _Batch, point: _Point, a: _Motion, b: _Motion) -> f32x8:
    linear = (b.x - a.x) * batch.x + (b.y - a.y) * batch.y
    return linear + (b.turn * point.normal_b - a.turn * point.normal_a)


@inline
def _push(
    batch: _Batch, a: _Motion, b: _Motion, x: f32x8, y: f32x8, on_a: f32x8, on_b: f32x8
) -> None:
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
def _push_apart(batch: _Batch, point: _Point, a: _Motion, b: _Motion, impulse: f32x8) -> None:
    on_a, on_b = impulse * point.normal_a, impulse * point.normal_b
    _push(batch, a, b, impulse * batch.x, impulse * batch.y, on_a, on_b)


@inline
def _push_along(batch: _Batch, point: _Point, a: _Motion, b: _Motion, impulse: f32x8) -> None:
    on_a, on_b = impulse * point.tangent_a, impulse * point.tangent_b
    _push(batch, a, b, impulse * batch.y, -impulse * batch.x, on_a, on_b)


@inline
def _solve_normal(
    batch: _Batch, point: _Point, a: _Motion, b: _Motion, bias: f32x8, scale: f32x8
) -> None:
    held = point.normal_impulse
    wanted = held - point.normal_mass * (_along_normal(batch, point, a, b) + bias)
    impulse = _at_least(wanted * scale, f32x8(0.0))
    point.normal_impulse = impulse
    _push_apart(batch, point, a, b, impulse - held)


@inline
def _solve_friction(batch: _Batch, point: _Point, a: _Motion, b: _Motion) -> None:
    slip = (b.x - a.x) * batch.y - (b.y - a.y) * batch.x - batch.conveyor
    slip += b.turn * point.tangent_b - a.turn * point.tangent_a
    held, most = point.tangent_impulse, batch.friction * point.normal_impulse
    wanted = _at_least(held - point.tangent_mass * slip, -most)
    impulse = select(wanted < most, wanted, most)
    point.tangent_impulse = impulse
    _push_along(batch, point, a, b, impulse - held)


def _each_batch(
    solver: ContactSolver, velocities: Ptr[f32x4], a: _Motion, b: _Motion
) -> Iterator[_Batch]:
    """Load each batch's velocities for the body of a loop, and store them after it."""
    for batch in solver.batches:
        first, second = address_of(batch.a).cast(int32), address_of(batch.b).cast(int32)
        _gather(a, velocities, first)
        _gather(b, velocities, second)
        yield batch
        _scatter(a, velocities, first)
        _scatter(b, velocities, second)


def solve_contacts(step: Step, solver: ContactSolver) -> None:
    """Stop bodies from closing more than their gaps, and push overlapping ones apart softly."""
    a, b, soft, rate = _Motion(), _Motion(), solver.softness, solver.rate
    for batch in _each_batch(solver, step.velocities, a, b):
        for index in range(batch.count):
            point = batch.points[index]
            is_open = point.gap > 0.0
            bias = select(
                is_open, point.gap * rate, _at_least(point.gap * soft.rate, f32x8(-PUSH_SPEED))
            )
            _solve_normal(batch, point, a, b, bias, select(is_open, f32x8(1.0), f32x8(soft.scale)))


def relax_contacts(step: Step, solver: ContactSolver) -> None:
    """After the bodies have moved, take back the speed that parted them, and apply friction."""
    a, b, moved_a, moved_b, rate = _Motion(), _Motion(), _Motion(), _Motion(), solver.rate
    for batch in solver.batches:
        _gather(moved_a, step.moves, address_of(batch.a).cast(int32))
        _gather(moved_b, step.moves, address_of(batch.b).cast(int32))
        for index in range(batch.count):
            point = batch.points[index]
            point.gap = point.first_gap + _along_normal(batch, point, moved_a, moved_b)
    for batch in _each_batch(solver, step.velocities, a, b):
        for index in range(batch.count):
            point = batch.points[index]
            _solve_normal(batch, point, a, b, _at_least(point.gap, f32x8(0.0)) * rate, f32x8(1.0))
            point.total += point.normal_impulse
        for index in range(batch.count):
            _solve_friction(batch, batch.points[index], a, b)


def _colour(step: Step, groups: Ptr[int32], sizes: Ptr[int32]) -> None:
    """Group each contact by its colour and points, or as -1 if there is nothing to solve."""
    taken = zeros_of(int, step.bodies.count)
    for index in range(step.contacts.count):
        contact = step.contacts[index]
        moves_a = step.bodies[contact.a].inverse_mass > 0.0
        moves_b = step.bodies[contact.b].inverse_mass > 0.0
        groups[index] = -1
        if contact.manifold.count and (moves_a or moves_b):
            colour = trailing_zeros(~(taken[contact.a] | taken[contact.b]))
            bit = 1 << (colour & 63) if colour < COLOURS else 0
            taken[contact.a] |= bit if moves_a else 0
            taken[contact.b] |= bit if moves_b else 0
            groups[index] = colour * 2 + contact.manifold.count - 1
            sizes[groups[index]] += 1


def _make_batches(solver: ContactSolver, sizes: Ptr[int32]) -> None:
    """Make each group's batches, and replace its size with its first seat."""
    sizes[ALONE] *= LANES
    sizes[ALONE + 1] *= LANES
    batches = points = 0
    for group in range(GROUPS):
        batches += (sizes[group] + LANES - 1) // LANES
        points += (sizes[group] + LANES - 1) // LANES * (group % 2 + 1)
    solver.batches.reserve(batches)
    free = room_for(_Point, points)
    for group in range(GROUPS):
        left, count = sizes[group], group % 2 + 1
        sizes[group] = solver.batches.count * LANES
        while left > 0:
            batch = solver.batches.add()
            if left < LANES or group >= ALONE:
                fill_bytes(batch, 0, size_of(_Batch))
                fill_bytes(free, 0, count * size_of(_Point))
            batch[0].points, batch[0].count = free, count
            free, left = free + count, left - LANES


@inline
def _seat(step: Step, index: int, batch: _Batch, lane: int) -> None:
    """Copy a contact into a lane. Its arms wait in the places of what `_weigh` makes of them."""
    contact, impulses = step.contacts[index], step.stored.items[index].impulses
    a, b, found = step.bodies[contact.a], step.bodies[contact.b], contact.manifold
    batch.a[lane], batch.b[lane] = contact.a, contact.b
    _lanes(address_of(batch.mass_a))[lane] = a.inverse_mass
    _lanes(address_of(batch.mass_b))[lane] = b.inverse_mass
    _lanes(address_of(batch.inertia_a))[lane] = a.inverse_inertia
    _lanes(address_of(batch.inertia_b))[lane] = b.inverse_inertia
    _lanes(address_of(batch.x))[lane] = found.normal.x
    _lanes(address_of(batch.y))[lane] = found.normal.y
    _lanes(address_of(batch.friction))[lane] = a.friction * b.friction
    _lanes(address_of(batch.conveyor))[lane] = a.conveyor + b.conveyor
    for second in range(found.count):
        point, where = batch.points[second], found.second_point if second else found.point
        arm_a, arm_b = where - a.center, where - b.center - contact.shift
        _lanes(address_of(point.normal_a))[lane] = arm_a.x
        _lanes(address_of(point.tangent_a))[lane] = arm_a.y
        _lanes(address_of(point.normal_b))[lane] = arm_b.x
        _lanes(address_of(point.tangent_b))[lane] = arm_b.y
        _lanes(address_of(point.first_gap))[lane] = found.second_gap if second else found.gap
        _lanes(address_of(point.normal_impulse))[lane] = impulses.z if second else impulses.x
        _lanes(address_of(point.tangent_impulse))[lane] = impulses.w if second else impulses.y


@inline
def _mass(batch: _Batch, arm_a: f32x8, arm_b: f32x8) -> f32x8:
    give = (
        batch.mass_a
        + batch.mass_b
        + batch.inertia_a * arm_a * arm_a
        + batch.inertia_b * arm_b * arm_b
    )
    return select(give > 0.0, 1.0 / give, f32x8(0.0))


@inline
def _weigh(batch: _Batch, point: _Point) -> None:
    ax, ay, bx, by = point.normal_a, point.tangent_a, point.normal_b, point.tangent_b
    point.normal_a, point.tangent_a = ax * batch.y - ay * batch.x, -(ax * batch.x + ay * batch.y)
    point.normal_b, point.tangent_b = bx * batch.y - by * batch.x, -(bx * batch.x + by * batch.y)
    point.normal_mass = _mass(batch, point.normal_a, point.normal_b)
    point.tangent_mass = _mass(batch, point.tangent_a, point.tangent_b)
    point.gap, point.total = point.first_gap, f32x8(0.0)


def prepare_contacts(step: Step, solver: ContactSolver) -> None:
    """Put the contacts in batches, and add their impulses to `step.warm_starts`."""
    solver.rate = step.substeps / step.dt
    solver.softness = softness_of(solver.rate * STIFFNESS, DAMPING_RATIO, 1.0 / solver.rate)
    seats, free = room_for(int32, step.contacts.count), zeros_of(int32, GROUPS)
    _colour(step, seats, free)
    _make_batches(solver, free)
    solver.seats = seats
    for index in range(step.contacts.count):
        group = seats[index]
        if group >= 0:
            seats[index] = seat = free[group]
            free[group] += LANES if group >= ALONE else 1
            _seat(step, index, solver.batches[seat // LANES], seat % LANES)
    a, b = _Motion(), _Motion()
    for batch in _each_batch(solver, step.warm_starts, a, b):
        for index in range(batch.count):
            point = batch.points[index]
            _weigh(batch, point)
            _push_apart(batch, point, a, b, point.normal_impulse)
            _push_along(batch, point, a, b, point.tangent_impulse)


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
                _lanes(address_of(point.normal_impulse))[lane],
                _lanes(address_of(point.tangent_impulse))[lane],
            )
            impulses = float4(impulses.xy, held) if second else float4(held, ZERO)
            given = _lanes(address_of(point.total))[lane]
            turning = a.spin * _lanes(address_of(point.normal_a))[lane]
            turning -= b.spin * _lanes(address_of(point.normal_b))[lane]
            speed, total = (
                greatest(speed, select(given > 0.0, closing + turning, speed)),
                total + given,
            )
        contact.speed, contact.impulse = speed, total
        if a.bounce + b.bounce > 0.0 and speed > HIT_SPEED:
            _bounce(step, contact, greatest(a.bounce, b.bounce))
            impulses = float4(0.0)
        step.stored.items[index].impulses = impulses
