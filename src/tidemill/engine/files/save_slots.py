"""The list of a game's saved matches."""

from dataclasses import dataclass, field

from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.dates import Date
from tidemill.engine.files.host_calls import MATCH_SUFFIX, FileError, Operation, ask, holds


@struct
@dataclass(frozen=True)
class SaveSlot:
    """A match that `Session.save` wrote: its name, and when."""

    name: str = ""
    date: Date = field(default_factory=Date)


def list_slots() -> list[SaveSlot]:
    """List the saved matches, the newest first. The host reports a failure."""
    slots: list[SaveSlot] = []
    try:
        listing = ask(Operation.LIST_SAVES, MATCH_SUFFIX)
    except FileError:
        return slots
    start = 0
    while start < len(listing):  # A name may hold any character, so its length comes first.
        middle = listing.find(" ", start)
        head = listing.find(" ", middle + 1)
        date = Date.from_timestamp(int(listing[start:middle]))
        start = head + 1 + int(listing[middle + 1 : head])
        slots.append(SaveSlot(listing[head + 1 : start], date))
    return slots


def delete_slot(name: str) -> None:
    holds(Operation.DELETE_SAVE, name + MATCH_SUFFIX)
