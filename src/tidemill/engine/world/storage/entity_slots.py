"""Handing out and taking back entity handles."""

from tidemill.engine.core.memory.buffer import Buffer, allocate_native, too_large
from tidemill.engine.core.primitives.instructions import greatest, unlikely
from tidemill.engine.core.primitives.marks import cold, inline
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import copy_bytes, host_free, on_web, size_of
from tidemill.engine.world.storage.allocation import HUGE_PAGE, LINE, advise_huge_pages
from tidemill.engine.world.storage.locations import BATCH, LOOK_AHEAD, fetch_slot, prefetch_slot
from tidemill.engine.world.storage.world_state import INDEX_MASK, EntitySlot, WorldState

MOST_SLOTS = (1 << 31) - 1
MOST_HINTS = 1 << 16


@inline
def reserve_handle(world: WorldState) -> int:
    """Return a handle that no entity has had. It finds nothing until its slot gets a table.

    Following the free list alone would wait for each miss in turn, so later slots are fetched.
    """
    index = world.first_free
    if unlikely(index < 0):
        return add_slot(world)
    if world.freed.count > 0:
        world.freed.count -= 1
        if on_web():
            if unlikely(world.freed.count % BATCH == 0):
                _fetch_freed(world)
        elif world.freed.count >= 2 * LOOK_AHEAD:
            prefetch_slot(world, world.freed[world.freed.count - 2 * LOOK_AHEAD])
    slot = world.slots[index]
    world.first_free = slot.row
    return index | (slot.generation << 32)


def _fetch_freed(world: WorldState) -> None:
    fetched = 0
    for index in range(greatest(world.freed.count - BATCH, 0), world.freed.count):
        fetched += fetch_slot(world, world.freed[index])
    world.fetched = fetched


@cold
def add_slot(world: WorldState) -> int:
    index = world.slots.count
    if index == MOST_SLOTS:
        too_large()
    if index == world.slots.capacity and index * size_of(EntitySlot) >= HUGE_PAGE // 2:
        _grow_onto_huge_pages(world.slots)
    slot = world.slots.extend(1)[0]
    slot.generation = 1
    slot.row = slot.table = slot.scene = 0
    return index | (1 << 32)


def _grow_onto_huge_pages(slots: Buffer[EntitySlot]) -> None:
    """Slots are visited at random, so small pages would cost a page walk for each."""
    size = (2 * slots.count * size_of(EntitySlot) + HUGE_PAGE - 1) & -HUGE_PAGE
    size -= LINE  # With the allocator's header, whole pages, which a system may then align.
    grown = allocate_native(size)
    if not on_web():
        advise_huge_pages(grown, size)
    copy_bytes(grown, slots.items, slots.count * size_of(EntitySlot))
    host_free(slots.items.cast(uint8))
    slots.items, slots.capacity = grown.cast(EntitySlot), size // size_of(EntitySlot)


@inline
def free_handle(world: WorldState, handle: int) -> None:
    """End a handle. A slot whose generations have run out is never used again."""
    slot = world.slots[handle & INDEX_MASK]
    slot.table = slot.scene = 0
    world.stamp_slot(handle)
    if slot.generation != INDEX_MASK:
        slot.generation += 1
        slot.row = world.first_free
        world.first_free = handle & INDEX_MASK
        if world.freed.count < MOST_HINTS:
            world.freed.append(handle & INDEX_MASK)
