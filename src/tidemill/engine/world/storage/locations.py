"""Finding many scattered entities at once.

A cache miss takes some twenty times as long as the processor needs between two, if it knows of
both. So each step is a short loop over a whole batch, with no branch that depends on what it loads.
"""

from typing import Any, Literal

from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Fixed,
    Ptr,
    prefetch,
    size_of,
)
from tidemill.engine.world.storage.game_info import HANDLES, Column
from tidemill.engine.world.storage.world_state import INDEX_MASK, EntitySlot, WorldState

BATCH = 256  # Entities, so that what is fetched for the first is still in the cache after the last.
LOOK_AHEAD = 16  # Entities between a prefetch and its use.
SMALL_WORLD = 1 << 12  # With fewer slots, a world is taken to be in the cache.
ROW_BITS = 32  # A location is a row, with its table's number above it. It is 0 for no entity.
Locations = Fixed[int, Literal[256]]  # Room for a batch.


@inline
def fetch(place: Ptr[Any]) -> int:
    """Bring a valid address into the cache. The result must go to `world.fetched`.

    It is a load, since a processor drops prefetches that come in bursts. Wasm has no prefetch at
    all, so there a loop of these comes before any loop that would use `prefetch_slot`.
    """
    return place.cast(uint8)[0]


@inline
def fetch_slot(world: WorldState, handle: int) -> int:
    """Fetch both ends of any handle's slot, which may span two lines. There must be some slot."""
    start = (world.slots.items + least(handle & INDEX_MASK, world.slots.count - 1)).cast(uint8)
    return fetch(start) + fetch(start + (size_of(EntitySlot) - 1))


@inline
def prefetch_slot(world: WorldState, handle: int) -> None:
    start = (world.slots.items + (handle & INDEX_MASK)).cast(uint8)
    prefetch(start)
    prefetch(start + (size_of(EntitySlot) - 1))


@inline
def prefetch_later_slot(
    slots: Ptr[EntitySlot], handles: Ptr[int], index: int, count: int, direction: int = 1
) -> None:
    """Look ahead from `index`, in a loop over some valid handles. With -1, it reads backwards."""
    prefetch(slots + (handles[direction * least(index + 2 * LOOK_AHEAD, count - 1)] & INDEX_MASK))


@inline
def location_of(slots: Ptr[EntitySlot], last: int, handle: int) -> int:
    """Locate any handle, given the index of the last slot."""
    index = least(handle & INDEX_MASK, last)
    slot = slots[index]
    table, row = slot.table, slot.row
    is_alive = (slot.generation << 32 | index == handle) & (table != 0)
    return (table << ROW_BITS | row) & -int(is_alive)


def locate(world: WorldState, handles: Bytes, step: int, count: int, locations: Ptr[int]) -> None:
    """Locate handles that lie `step` bytes apart. There must be some slot."""
    slots, last = world.slots.items, world.slots.count - 1
    for index in range(count):
        locations[index] = location_of(slots, last, (handles + index * step).cast(int)[0])


def fetch_column(world: WorldState, locations: Ptr[int], count: int, wanted: Column) -> None:
    """Fetch a leaf of those of some entities that have it."""
    fetched = 0
    for index in range(count):
        table, row = world.tables[locations[index] >> ROW_BITS], locations[index] & INDEX_MASK
        is_handle = wanted.component == HANDLES
        block = table.handles.cast(uint8) if is_handle else table.blocks[wanted.component].data
        place = block + (wanted.offset * table.capacity + row * wanted.size)
        fetched += fetch(place if block else locations.cast(uint8))
    world.fetched = fetched
