"""Putting contacts in vector lanes, eight at a time.

Contacts are coloured so that no two of a colour share a body that can move, and each batch is of
one colour and one number of points.
"""

from collections.abc import Iterator
from typing import Literal

from tidemill.engine.core.primitives.instructions import trailing_zeros
from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Fixed, Ptr, address_of, fill_bytes, size_of
from tidemill.engine.core.primitives.simd import f32x4, f32x8, shuffle
from tidemill.engine.kit.bodies.scratch_lists import ScratchList, room_for, zeros_of
from tidemill.engine.kit.bodies.step_data import Contact, Softness, Step

LANES = 8
COLOURS = 63  # A contact for which none is left has a batch to itself.
ALONE = COLOURS * 2  # The first of the two groups of those.
GROUPS = ALONE + 2

Indices = Fixed[int32, Literal[8]]


@mark(contiguous=True)
@record
class Point:
    normal_a: f32x8  # The arm of each body about the normal, and then about the tangent.
    normal_b: f32x8
    normal_mass: f32x8
    coupling: f32x8  # The impulse here that does to its speed what 1 at the other point does.
    gap: f32x8
    normal_impulse: f32x8
    tangent_a: f32x8
    tangent_b: f32x8
    tangent_mass: f32x8
    tangent_impulse: f32x8
    first_gap: f32x8
    total: f32x8


@mark(contiguous=True)
@record
class Batch:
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
    points: Ptr[Point]
    count: int


@mark(contiguous=True)
@record
class Motion:
    x: f32x8
    y: f32x8
    turn: f32x8


@mark(contiguous=True)
@record
class ContactSolver:
    """A step's contacts, in batches."""

    batches: ScratchList[Batch]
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
def gather(motion: Motion, source: Ptr[f32x4], bodies: Ptr[int32]) -> None:
    p, q = _two(source, bodies[0], bodies[4]), _two(source, bodies[1], bodies[5])
    r, s = _two(source, bodies[2], bodies[6]), _two(source, bodies[3], bodies[7])
    motion.x, motion.y, motion.turn, _ = _transposed(p, q, r, s)


@inline
def _store_two(target: Ptr[f32x4], bodies: Ptr[int32], both: f32x8) -> None:
    target[bodies[0]] = shuffle(both, both, (0, 1, 2, 3))
    target[bodies[4]] = shuffle(both, both, (4, 5, 6, 7))


@inline
def scatter(motion: Motion, target: Ptr[f32x4], bodies: Ptr[int32]) -> None:
    p, q, r, s = _transposed(motion.x, motion.y, motion.turn, f32x8(0.0))
    _store_two(target, bodies, p)
    _store_two(target, bodies + 1, q)
    _store_two(target, bodies + 2, r)
    _store_two(target, bodies + 3, s)


@inline
def lanes_at(place: Ptr[f32x8]) -> Ptr[float32]:
    return place.cast(float32)


def each_batch(
    solver: ContactSolver, velocities: Ptr[f32x4], a: Motion, b: Motion
) -> Iterator[Batch]:
    """Load each batch's velocities for the body of a loop, and store them after it."""
    for batch in solver.batches:
        first, second = address_of(batch.a).cast(int32), address_of(batch.b).cast(int32)
        gather(a, velocities, first)
        gather(b, velocities, second)
        yield batch
        scatter(a, velocities, first)
        scatter(b, velocities, second)


@inline
def _take(step: Step, taken: Ptr[int], contact: Contact, colour: int) -> int:
    """Give a contact a colour, and return its group."""
    bit = 1 << (colour & 63) if colour < COLOURS else 0
    taken[contact.a] |= bit if step.bodies[contact.a].inverse_mass > 0.0 else 0
    taken[contact.b] |= bit if step.bodies[contact.b].inverse_mass > 0.0 else 0
    return colour * 2 + contact.manifold.count - 1


def colour_contacts(step: Step, groups: Ptr[int32], sizes: Ptr[int32]) -> None:
    """Group each contact by its colour and points, or as -1 if there is nothing to solve.

    A contact keeps its colour if it can, since a changing order of solving shakes a stack.
    """
    taken, stored, new = zeros_of(int, step.bodies.count), step.stored.items, ScratchList[int32]()
    for index in range(step.contacts.count):
        contact, colour = step.contacts[index], stored[index].colour
        groups[index] = -1
        can_move = step.bodies[contact.a].inverse_mass + step.bodies[contact.b].inverse_mass > 0.0
        if contact.manifold.count and can_move:
            is_taken = (taken[contact.a] | taken[contact.b]) >> (colour & 63) & 1
            if 0 <= colour < COLOURS and not is_taken:
                groups[index] = _take(step, taken, contact, colour)
                sizes[groups[index]] += 1
            else:
                new.add()[0] = index
    for index in new:
        contact = step.contacts[index]
        stored[index].colour = colour = trailing_zeros(~(taken[contact.a] | taken[contact.b]))
        groups[index] = _take(step, taken, contact, colour)
        sizes[groups[index]] += 1


def make_batches(solver: ContactSolver, sizes: Ptr[int32]) -> None:
    """Make each group's batches, and replace its size with its first seat."""
    sizes[ALONE] *= LANES
    sizes[ALONE + 1] *= LANES
    batches = points = 0
    for group in range(GROUPS):
        batches += (sizes[group] + LANES - 1) // LANES
        points += (sizes[group] + LANES - 1) // LANES * (group % 2 + 1)
    solver.batches.reserve(batches)
    free = room_for(Point, points)
    for group in range(GROUPS):
        left, count = sizes[group], group % 2 + 1
        sizes[group] = solver.batches.count * LANES
        while left > 0:
            batch = solver.batches.add()
            if left < LANES or group >= ALONE:
                fill_bytes(batch, 0, size_of(Batch))
                fill_bytes(free, 0, count * size_of(Point))
            batch[0].points, batch[0].count = free, count
            free, left = free + count, left - LANES
