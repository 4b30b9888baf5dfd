"""Working out which bodies have touched, parted or hit each other in a step."""

from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.kit.bodies.components import StoredContact
from tidemill.engine.kit.bodies.contacts import PairIndex, index_contacts
from tidemill.engine.kit.bodies.scratch_lists import ScratchList, zeros_of
from tidemill.engine.kit.bodies.step_data import HIT_SPEED, MARGIN, Contact, Report, Step
from tidemill.engine.world.api.entity import Entity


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
    for item in range(step.contacts.count):
        contact, stored = step.contacts[item], step.stored.items + item
        touched = contact.old >= 0 and step.old.items[contact.old].touching
        gap = least(contact.manifold.gap, contact.manifold.second_gap)
        is_close = gap < (MARGIN if touched else MARGIN * 0.25)
        stored[0].touching = is_close or contact.impulse > 0.0 or stored[0].points == 0
        if stored[0].touching and touched:
            lasts[contact.old] = 1
        elif stored[0].touching:
            began.add()[0] = item
        if contact.speed > HIT_SPEED and contact.impulse > 0.0:
            _report(step.hits, stored[0], contact)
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
