"""Applying spawns, adds, removes and destroys. Handlers are `drain`'s business.

Each function takes the items of a run, applies as many from the front as it can at once, and
returns how many that was.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least, unlikely
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Bytes, Ptr, on_web
from tidemill.engine.math.hashing import mix
from tidemill.engine.world.storage.allocation import (
    copy_leaf,
    place_history,
    reserve_rows,
    table_for,
    write_row,
)
from tidemill.engine.world.storage.entity_slots import free_handle, free_handles
from tidemill.engine.world.storage.game_info import Bundle, ComponentInfo
from tidemill.engine.world.storage.history import begin_rows, keeps_history, note_departure
from tidemill.engine.world.storage.locations import BATCH
from tidemill.engine.world.storage.queue import HANDLE_SIZE
from tidemill.engine.world.storage.row_moves import (
    admit,
    close_gaps,
    fetch_for_vacating,
    prefetch_for_vacating,
    remove_rows,
    scatter,
    vacate,
)
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import INDEX_MASK, SINGLETONS, WorldState


@inline
def handle_at(items: Bytes, step: int, index: int) -> int:
    return (items + index * step).cast(int)[0]


def destination(world: WorldState, source: Table, bundle: int, adding: bool) -> Table:
    """Return the table that a change leads to. A spawn starts from the singletons' table."""
    change = bundle * 2 + adding
    for edge in source.edges:
        if edge.change == change:
            return world.tables[edge.table]
    numbers = Buffer[int32]()
    for number in range(world.game.components.count):
        had = source.number != SINGLETONS and source.has(number)
        if adding if _names(world.game.bundles[bundle], number) else had:
            numbers.append(number)
    try:
        found = table_for(world, numbers)
    finally:
        numbers.release()
    added = source.edges.extend(1)[0]
    added.change = change
    added.table = found.number
    return found


def _names(bundle: Bundle, number: int) -> bool:
    for member in bundle.members:
        if member.component.number == number:
            return True
    return False


def spawn_table(world: WorldState, bundle: int) -> Table:
    return destination(world, world.tables[SINGLETONS], bundle, True)


def apply_spawns(
    world: WorldState, table: Table, bundle: Bundle, items: Bytes, step: int, count: int, scene: int
) -> int:
    """Create entities in the scene with this index."""
    count = least(count, BATCH)
    _make_room(world, table, count)
    admit(world, table, items, step, count)
    if scene != 0:  # A free slot is in no scene.
        for index in range(count):
            world.slots[handle_at(items, step, index) & INDEX_MASK].scene = scene
    _fill(world, table, None, bundle, items, step, count)
    return count


def apply_change(
    world: WorldState, number: int, adding: bool, items: Bytes, step: int, count: int
) -> int:
    """Add a bundle to entities, or remove it."""
    slot = world.find(handle_at(items, step, 0))
    if not slot:
        return 1
    bundle, source = world.game.bundles[number], world.tables[slot[0].table]
    target = destination(world, source, number, adding)
    if target is source:
        if adding:
            _replace(world, source, slot[0].row, bundle, items)
        return 1
    left, count = count, least(count, BATCH)
    if unlikely(world.game.remembers) and not adding:
        count = 1
        for member in bundle.members:
            if member.component.remembered:
                note_departure(world, source, slot[0].row, member.component)
    _make_room(world, target, count)
    if on_web() and count > 1:
        fetch_for_vacating(world, source, items, step, count)
    done = 0
    while done < count:
        prefetch_for_vacating(world, source, items + done * step, step, left - done)
        slot = world.find(handle_at(items, step, done))
        if not slot or slot[0].table != source.number:
            break
        vacate(world, source, slot[0])
        done += 1
    admit(world, target, items, step, done)
    close_gaps(world, source, target)
    if adding:
        _fill(world, target, source, bundle, items, step, done)
    return done


def apply_destroys(world: WorldState, table: Table, items: Bytes, count: int) -> int:
    """Remove entities of one table, none of which is a scene."""
    handles, done = items.cast(int), 0
    left, count = count, 1 if world.game.remembers else least(count, BATCH)
    if on_web() and count > 1:
        fetch_for_vacating(world, table, items, HANDLE_SIZE, count)
    while done < count:
        prefetch_for_vacating(world, table, items + done * HANDLE_SIZE, HANDLE_SIZE, left - done)
        slot = world.find(handles[done])
        if slot:
            if slot[0].table != table.number:
                break
            if unlikely(world.game.remembers):
                _note_departures(world, table, slot[0].row)
            vacate(world, table, slot[0])
            free_handle(world, handles[done])
        done += 1
    close_gaps(world, table, None)
    return done


def apply_row_destroys(world: WorldState, table: Table, items: Ptr[int], count: int) -> int:
    """Remove the entities in ascending rows. None is a scene, and no component is remembered."""
    remove_rows(world, table, items, count)
    free_handles(world, items, count)
    return count


def _note_departures(world: WorldState, table: Table, row: int) -> None:
    for number in table.components:
        if world.game.components[number].remembered:
            note_departure(world, table, row, world.game.components[number])


@inline
def _make_room(world: WorldState, table: Table, count: int) -> None:
    reserve_rows(world.game, table, table.count + count)
    if unlikely(keeps_history(world)) and not table.history:
        place_history(world.game, table, table.capacity)
    table.stamp = world.clock


def _fill(
    world: WorldState,
    table: Table,
    source: Table | None,
    bundle: Bundle,
    items: Bytes,
    step: int,
    count: int,
) -> None:
    """Give the table's last rows their bundles' values. They came from `source`, or are new."""
    for member in bundle.members:
        component, values = member.component, items + (HANDLE_SIZE + member.offset)
        gained = source is None or not source.has(component.number)
        if unlikely(bundle.prepared):
            for index in range(count):
                prepare(world, component, handle_at(items, step, index), values + index * step)
        scatter(component, table, values, step, count, gained)
        if unlikely(keeps_history(world)) and gained and (component.blends or component.remembered):
            begin_rows(world, component, table, table.count - count)


def _replace(world: WorldState, table: Table, row: int, bundle: Bundle, item: Bytes) -> None:
    for member in bundle.members:
        value = item + (HANDLE_SIZE + member.offset)
        if bundle.prepared:
            prepare(world, member.component, table.handles[row], value)
        write_row(member.component, table, row, value, False)
    table.stamp = world.clock


def prepare(world: WorldState, component: ComponentInfo, handle: int, value: Bytes) -> None:
    """Seed a value's unseeded generators, and give its local fields their defaults."""
    if component.has_local_fields:
        world.spare.reserve(component.size)
        component.local_defaults(world.spare.items)
    for leaf in component.leaves:
        place = value + leaf.offset
        if leaf.local:
            copy_leaf(place, world.spare.items + leaf.offset, leaf.size)
        if leaf.random and place.cast(int)[0] == 0:
            moment = mix(mix(world.seed << 32 ^ world.tick) ^ handle)
            place.cast(int)[0] = mix(mix(moment ^ int(component.key)) ^ leaf.offset)
