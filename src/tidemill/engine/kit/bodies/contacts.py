"""Turning pairs of parts into contacts, and finding what has changed since the last step's."""

from collections.abc import Iterator

from tidemill.engine.core.primitives.instructions import greatest, least, unlikely
from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32, uint8
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import select
from tidemill.engine.kit.bodies.components import StoredContact
from tidemill.engine.kit.bodies.manifolds import find_manifold, smooth_join
from tidemill.engine.kit.bodies.scratch_lists import ScratchList, room_for, zeros_of
from tidemill.engine.kit.bodies.step_data import (
    HIT_SPEED,
    MARGIN,
    Body,
    Contact,
    Part,
    Report,
    Step,
)
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction, dot, perpendicular
from tidemill.engine.math.vectors import float2, float4
from tidemill.engine.world.api.entity import Entity

ADVANCES = 12
NEAR = 0.05  # A gap across which the normal is taken not to change.
LANDING_DEPTH = 0.05  # How far into a one-way platform a body may be, and still land on it.


@mark(contiguous=True)
@record
class PairIndex:
    """Finds the items of an array that belong to two entities."""

    heads: Ptr[int32]  # These and the next hold an item's index plus 1.
    nexts: Ptr[int32]
    mask: int

    def reset(self, count: int) -> None:
        """Get ready for this many items."""
        buckets = 16
        while buckets < count * 2:
            buckets *= 2
        self.heads, self.nexts, self.mask = (
            zeros_of(int32, buckets),
            room_for(int32, count),
            buckets - 1,
        )

    @inline
    def _bucket(self, a: Entity, b: Entity) -> int:
        return ((a._handle * 0x9E3779B1 + b._handle) * 0x2545F4914F6CDD1D) >> 32 & self.mask

    @inline
    def add(self, a: Entity, b: Entity, item: int) -> None:
        """File an item under two entities."""
        bucket = self._bucket(a, b)
        self.nexts[item], self.heads[bucket] = self.heads[bucket], item + 1

    def candidates(self, a: Entity, b: Entity) -> Iterator[int]:
        """List the items of two entities, among some others."""
        item = self.heads[self._bucket(a, b)]
        while item:
            yield item - 1
            item = self.nexts[item - 1]


def index_contacts(index: PairIndex, contacts: ScratchList[StoredContact]) -> None:
    """File contacts under their entities."""
    index.reset(contacts.count)
    for item in range(contacts.count):
        index.add(contacts.items[item].a, contacts.items[item].b, item)


def _index_links(step: Step, index: PairIndex) -> None:
    index.reset(step.links.count)
    for item in range(step.links.count):
        joint = step.links[item].joint
        if not joint.collide:
            index.add(joint.a, joint.b, item)


def _is_joined(step: Step, links: PairIndex, a: Entity, b: Entity) -> bool:
    for item in links.candidates(a, b):
        if step.links[item].joint.a == a and step.links[item].joint.b == b:
            return True
    return False


@inline
def can_meet(a: Body, b: Body) -> bool:
    """Say whether the kinds and layers of two bodies let them have a contact."""
    if not (a.layer & b.mask != 0 and b.layer & a.mask != 0 and a.entity != b.entity):
        return False
    return a.is_dynamic or b.is_dynamic or a.is_sensor != b.is_sensor


@inline
def approach(step: Step, contact: Contact, first: Part, second: Part) -> bool:
    """Find the manifold of two parts as they first meet in this step. Say whether they may.

    Parts that are far apart are advanced along their paths until they are near. So a fast body
    is stopped by what it would hit, however thin, and not by what it would pass.
    """
    a, b, found = step.bodies[first.body], step.bodies[second.body], contact.manifold
    travel, margin = b.travel - a.travel, MARGIN + a.reach + b.reach
    time, shift = float32(0.0), ZERO
    for attempt in range(ADVANCES):
        find_manifold(step, found, first, second, shift)
        gap, closing = least(found.gap, found.second_gap), -dot(travel, found.normal)
        if gap - margin > greatest(closing, 0.0) * (1.0 - time):
            return False
        if gap <= margin + NEAR or attempt == ADVANCES - 1:
            break
        time = least(time + (gap - MARGIN) / closing, 1.0)
        shift = travel * time
    if unlikely(first.is_link or second.is_link) and not smooth_join(
        step, found, first, second, shift
    ):
        return False
    contact.shift = shift
    found.gap -= dot(shift, found.normal)
    found.second_gap -= dot(shift, found.normal)
    return True


def _lands(platform: Body, normal: float2, contact: Contact) -> bool:
    gap = least(contact.manifold.gap, contact.manifold.second_gap)
    is_above = dot(normal, perpendicular(direction(platform.angle))) > 0.5
    return is_above and (contact.old >= 0 or gap > -LANDING_DEPTH)


@inline
def _is_kept(contact: Contact, a: Body, b: Body) -> bool:
    found = contact.manifold
    if a.is_sensor or b.is_sensor:
        found.count = 0
        closing = greatest(dot(a.travel - b.travel, found.normal), 0.0)
        return least(found.gap, found.second_gap) < closing
    if a.is_one_way and not _lands(a, found.normal, contact):
        return False
    return not b.is_one_way or _lands(b, -found.normal, contact)


@inline
def _inherited(old: StoredContact, points: int) -> float4:
    if old.points == points:
        return old.impulses
    total = old.impulses.xy + old.impulses.zw
    return float4(total, ZERO) if points == 1 else float4(total, total) * 0.5


@inline
def _is_between(step: Step, item: int, first: Part, second: Part) -> bool:
    """Say whether one of the last step's contacts was between these two parts."""
    was, a, b = step.old.items + item, step.bodies[first.body], step.bodies[second.body]
    same_parts = was[0].part_a == first.number and was[0].part_b == second.number
    return was[0].a == a.entity and was[0].b == b.entity and same_parts


def find_contacts(step: Step, old: PairIndex) -> None:
    """Make a contact of each pair that has an active body and may meet."""
    links = PairIndex()
    _index_links(step, links)
    step.contacts.reserve(step.pairs.count)
    step.stored.reserve(step.pairs.count + step.old.count)
    guess = 0  # Contacts mostly come in the last step's order, which spares looking them up.
    for pair in step.pairs:
        i, j = pair.a, pair.b
        swaps = (
            step.bodies[step.parts[i].body].entity._handle
            > step.bodies[step.parts[j].body].entity._handle
        )
        first, second = step.parts[select(swaps, j, i)], step.parts[select(swaps, i, j)]
        a, b = step.bodies[first.body], step.bodies[second.body]
        if not ((a.is_active or b.is_active) and can_meet(a, b)):
            continue
        if unlikely(a.is_jointed and b.is_jointed) and (
            _is_joined(step, links, a.entity, b.entity)
            or _is_joined(step, links, b.entity, a.entity)
        ):
            continue
        contact = step.contacts.items[step.contacts.count]
        if not approach(step, contact, first, second):
            continue
        contact.a, contact.b, contact.old = first.body, second.body, -1
        contact.speed = contact.impulse = 0.0
        if guess < step.old.count and _is_between(step, guess, first, second):
            contact.old = guess
        else:
            for item in old.candidates(a.entity, b.entity):
                if _is_between(step, item, first, second):
                    contact.old = item
                    break
        guess = select(contact.old >= 0, contact.old + 1, guess)
        if _is_kept(contact, a, b):
            points = contact.manifold.count
            impulses = (
                _inherited(step.old[contact.old], points) if contact.old >= 0 else float4(0.0)
            )
            step.contacts.count += 1
            step.stored.add()[0] = StoredContact(
                a.entity,
                b.entity,
                first.number,
                second.number,
                impulses,
                contact.manifold.middle(),
                points,
                step.old[contact.old].colour if contact.old >= 0 else -1,
                False,
            )


def keep_resting_contacts(step: Step) -> None:
    """Carry over the contacts that `find_contacts` did not look at."""
    for old in step.old:
        a = step.body_of(old.a)
        if a and not step.bodies[a].is_active:
            b = step.body_of(old.b)
            if b and not step.bodies[b].is_active:
                step.stored.add()[0] = old


def _first_touch(
    index: PairIndex, contacts: ScratchList[StoredContact], a: Entity, b: Entity
) -> int:
    """Return one contact at which two bodies touch, always the same one, or -1."""
    for item in index.candidates(a, b):
        each = contacts[item]
        if each.touching and each.a == a and each.b == b:
            return item
    return -1


def _report(reports: ScratchList[Report], stored: StoredContact, contact: Contact) -> None:
    report, found = reports.add()[0], contact.manifold
    report.a, report.b, report.normal = stored.a, stored.b, found.normal
    report.impulse, report.speed = contact.impulse, contact.speed
    report.point = stored.point


def report_changes(step: Step, old: PairIndex) -> None:
    """Mark the contacts that touch, and list the events, once for each two bodies."""
    lasts, began = zeros_of(uint8, step.old.count), ScratchList[int32]()
    lasting = 0
    for item in range(step.contacts.count):
        contact, stored = step.contacts[item], step.stored.items + item
        touched = contact.old >= 0 and step.old.items[contact.old].touching
        gap = least(contact.manifold.gap, contact.manifold.second_gap)
        is_close = gap < (MARGIN if touched else MARGIN * 0.25)
        stored[0].touching = is_close or contact.impulse > 0.0 or stored[0].points == 0
        if stored[0].touching and touched:
            lasts[contact.old] = 1
            lasting += 1
        elif stored[0].touching:
            began.add()[0] = item
        if contact.speed > HIT_SPEED and contact.impulse > 0.0:
            _report(step.hits, stored[0], contact)
    if not began.count and lasting == sum(each.touching for each in step.old):
        return
    new = PairIndex()
    index_contacts(new, step.stored)
    for item in began:
        a, b = step.stored[item].a, step.stored[item].b
        if _first_touch(old, step.old, a, b) < 0 and _first_touch(new, step.stored, a, b) == item:
            _report(step.touches, step.stored[item], step.contacts[item])
    for item in range(step.old.count):
        if not lasts[item] and step.old.items[item].touching:
            a, b = step.old[item].a, step.old[item].b
            if (
                _first_touch(new, step.stored, a, b) < 0
                and _first_touch(old, step.old, a, b) == item
            ):
                parting = step.partings.add()[0]
                parting.a, parting.b = a, b
