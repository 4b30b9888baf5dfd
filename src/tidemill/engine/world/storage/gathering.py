"""Reading a component of many scattered entities, for a system that runs in lanes.

Through its slot, an entity costs one cache miss and then another for each leaf. So when a system
looks up about as many entities as have the component, what it reads of them is first packed by
slot, and each then costs one miss in all.

`offsets` is a tuple with each leaf's offset in the component, and `outs` has a pointer to the type
of each. So these functions are compiled for each use, as one loop over all the leaves.
"""

from typing import Any, TypeVar

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint8, uint32
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    bit_cast,
    fill_bytes,
    on_web,
    prefetch,
    size_of,
)
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.world.storage.locations import ROW_BITS, location_of
from tidemill.engine.world.storage.world_state import INDEX_MASK, Packing, WorldState

T = TypeVar("T")

FEWEST_PACKED = 1 << 15  # Fewer entities are in the cache as they are.
SPARSEST = 4  # Slots for each entity.
LARGEST_RECORD = 40
ALIGNMENT = 16  # Of a packing's start.
MOST_PACKED_BYTES = 1 << 28
GENERATION_SIZE = 4
READ_AHEAD = 64  # Entities.
WRITE_AHEAD = 1024  # Bytes. Lines that are only written would be sent past the cache.


def pack(world: WorldState, lookups: int, component: int, offsets: Any, outs: Any) -> None:
    """Pack some leaves, if so many lookups repay it. That holds until the system has run."""
    size = _record_size(outs)
    packing = reserve_packing(world, lookups, component, size)
    if not packing:
        return
    records = world.packed.items + (packing[0].start - packing[0].lowest * size)
    for table in world.tables:
        block, handles, stride = table.blocks[component].data, table.handles, table.capacity
        for row in range(table.count if block else 0):
            handle = handles[row]
            place = records + (handle & INDEX_MASK) * size
            prefetch(place + WRITE_AHEAD)
            place.cast(uint32)[0] = handle >> 32
            place += GENERATION_SIZE
            for leaf in unroll(range(len(outs))):
                _like(outs[leaf], place)[0] = _like(outs[leaf], block + offsets[leaf] * stride)[row]
                place += size_of(outs[leaf][0])


@inline
def _record_size(outs: Any) -> int:
    """Pad a small record so that it lies in one cache line, which one prefetch brings."""
    size = GENERATION_SIZE
    for leaf in unroll(range(len(outs))):
        size += size_of(outs[leaf][0])
    if size > ALIGNMENT or on_web():
        return size
    return ALIGNMENT if size > ALIGNMENT // 2 else ALIGNMENT // 2


def reserve_packing(world: WorldState, lookups: int, component: int, size: int) -> Ptr[Packing]:
    """Make room for a component's records, or return null if they are not worth making."""
    holders = 0
    for table in world.tables:
        holders += table.count if table.has(component) else 0
    if not FEWEST_PACKED <= holders <= 2 * lookups or size > LARGEST_RECORD:
        return Ptr[Packing]()
    lowest, highest = uint32(INDEX_MASK), uint32(0)  # Vectors compare 32 bits, but not 64.
    for table in world.tables:
        for row in range(table.count if table.has(component) else 0):
            slot = uint32(table.handles[row])
            lowest, highest = least(lowest, slot), greatest(highest, slot)
    span, start = highest - lowest + 1, world.packed.count
    if span > SPARSEST * holders or start + span * size > MOST_PACKED_BYTES:
        return Ptr[Packing]()
    records = world.packed.extend(((span + 1) * size + ALIGNMENT - 1) & -ALIGNMENT)
    written = span if span == holders else 0
    fill_bytes(records + written * size, 0, (span + 1 - written) * size)
    packing = world.packings.extend(1)
    packing[0].component, packing[0].start = component, start
    packing[0].lowest, packing[0].span, packing[0].size = lowest, span, size
    return packing


def gather(
    world: WorldState,
    handles: Ptr[int],
    count: int,
    known: int,
    has: Ptr[bool],
    component: int,
    offsets: Any,
    outs: Any,
) -> None:
    """Say which entities have a component, and copy its leaves. The others' get any value.

    There are `known` handles in all. Those after `count` are prefetched, and arrive while the
    caller works on these.
    """
    later = handles + least(READ_AHEAD, known - count)
    for packing in world.packings:
        if packing.component == component:
            _gather_packed(
                world.packed.items + packing.start, packing, handles, later, count, has, outs
            )
            return
    slots, last, tables = world.slots.items, world.slots.count - 1, world.tables.items
    for index in range(count):
        prefetch(slots + (later[index] & INDEX_MASK))
        location = location_of(slots, last, handles[index])
        table = tables[location >> ROW_BITS]
        block, stride, row = table.blocks[component].data, table.capacity, location & INDEX_MASK
        has[index] = bool(block)
        mask = -int(bool(block))
        block, stride, row = block if block else handles.cast(uint8), stride & mask, row & mask
        for leaf in unroll(range(len(outs))):
            outs[leaf][index] = _like(outs[leaf], block + offsets[leaf] * stride)[row]


@inline
def _gather_packed(
    records: Bytes,
    packing: Packing,
    handles: Ptr[int],
    later: Ptr[int],
    count: int,
    has: Ptr[bool],
    outs: Any,
) -> None:
    lowest, span = packing.lowest, packing.span
    size = _record_size(outs) if len(outs) else packing.size  # A constant spares two products.
    for index in range(count):
        handle, coming = handles[index], records + (later[index] - lowest & INDEX_MASK) * size
        prefetch(coming)
        if size > ALIGNMENT:
            prefetch(coming + (size - 1))
        place = records + least(handle - lowest & INDEX_MASK, span) * size
        generation = place.cast(uint32)[0]
        has[index] = (generation == handle >> 32 & INDEX_MASK) & (generation != 0)
        place += GENERATION_SIZE
        for leaf in unroll(range(len(outs))):
            outs[leaf][index] = _like(outs[leaf], place)[0]
            place += size_of(outs[leaf][0])


def gather_existence(world: WorldState, handles: Ptr[int], count: int, out: Ptr[bool]) -> None:
    slots, last = world.slots.items, world.slots.count - 1
    for index in range(count):
        out[index] = location_of(slots, last, handles[index]) != 0


@inline
def _like(_example: Ptr[T], address: Bytes) -> Ptr[T]:
    return bit_cast(Ptr[T], address)
