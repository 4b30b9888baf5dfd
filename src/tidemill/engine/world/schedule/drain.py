"""Draining a queue: applying its entries in order, and running the handlers that they fire."""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.failure import poll
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least, unlikely
from tidemill.engine.core.primitives.marks import cold, inline, record
from tidemill.engine.core.primitives.raw import Bytes, address_of, bit_cast, on_web, zeroed
from tidemill.engine.world.api.command_packing import report_failed_command
from tidemill.engine.world.schedule.dispatch import run_for_row, run_handler, run_once
from tidemill.engine.world.schedule.local_handlers import overhear
from tidemill.engine.world.schedule.orphans import queue_orphans
from tidemill.engine.world.storage.allocation import reserve_rows, selects
from tidemill.engine.world.storage.entity_slots import free_handle
from tidemill.engine.world.storage.game_info import DESTROYED, SPAWNED, EventInfo, Routine
from tidemill.engine.world.storage.history import note_discontinuity, note_field_jump
from tidemill.engine.world.storage.locations import (
    BATCH,
    LOOK_AHEAD,
    ROW_BITS,
    SMALL_WORLD,
    Locations,
    fetch_column,
    fetch_slot,
    locate,
)
from tidemill.engine.world.storage.queue import HANDLE_SIZE, Operation, Queue, Run
from tidemill.engine.world.storage.referee import Referee
from tidemill.engine.world.storage.runner import Runner
from tidemill.engine.world.storage.structural_changes import (
    apply_change,
    apply_destroys,
    apply_row_destroys,
    apply_spawns,
    handle_at,
    spawn_table,
)
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import INDEX_MASK, WorldState

DEEPEST_CHAIN = 100_000
FEWEST_BATCHED = 8  # Events in a row.
MOST_SCENES = 1 << 16
NO_MORE, STAYS = -1, -2  # In place of a scene's first member.
MOVING = (Operation.ADD, Operation.REMOVE, Operation.DESTROY, Operation.UNLOAD)
ONLY_SETTING = (Operation.SPAWN, Operation.DESTROY_ROWS)  # They read no slot.
NO_MOVER, MANY_MOVERS = 0, -1  # In place of the one system that has moved rows.


def drain(me: Runner, world: WorldState) -> None:
    """Apply entries until there are none. What handlers record waits for those before it."""
    queue, entries, depth = world.queue, world.draining, 0
    has_hierarchy = (world.game.local_transform if world.local else world.game.transform) != 0
    while queue.runs.count > 0:
        depth += 1
        if unlikely(depth > DEEPEST_CHAIN):
            _refuse_chain(world, queue.runs[0])
        poll()
        queue.swap(entries)
        if depth == 1:
            _resolve_rows(world, entries)
        items = entries.items.items
        fetched = items + (entries.items.count if world.slots.count < SMALL_WORLD else 0)
        for index in range(entries.runs.count):
            run, done = entries.runs[index], 0
            while done < run.count:
                item = items + done * run.size
                if unlikely(item.address >= fetched.address):
                    fetched = _fetch_slots(world, entries, index, item, run.count - done)
                done += _apply(me, world, run, item, run.count - done)
            items += run.count * run.size
        entries.clear()
        entries.trim()
        if unlikely(has_hierarchy) and queue.runs.count == 0:
            queue_orphans(world)
    if depth & 1:
        queue.swap(entries)  # The roomier buffers go back to the systems, which record the most.


def _resolve_rows(world: WorldState, entries: Queue) -> None:
    """Turn destroys by row into destroys by handle, where they are not certain to go in bulk.

    Rows spare a system two cache misses for each entity, but hold only until the table's rows move.
    One system names each table in one run, so its own runs do not move each other's rows.
    """
    items, mover = entries.items.items, NO_MOVER
    for run in entries.runs:
        if run.operation == Operation.DESTROY_ROWS:
            table = world.tables[run.subject]
            mover = run.detail if mover == NO_MOVER or mover == run.detail else MANY_MOVERS
            if mover == MANY_MOVERS or not _goes_in_bulk(world, table, run.count):
                run.operation = Operation.DESTROY
                for index in range(run.count):
                    items.cast(int)[index] = table.handles[items.cast(int)[index]]
        elif run.operation in MOVING:
            mover = MANY_MOVERS
        items += run.count * run.size


def _goes_in_bulk(world: WorldState, table: Table, count: int) -> bool:
    if count <= 2 * LOOK_AHEAD or world.game.remembers:
        return False
    for scene in world.scenes:
        if scene != 0 and world.slots[scene & INDEX_MASK].table == table.number:
            return False
    return not _is_noticed(world, world.game.events[DESTROYED], table)


def _fetch_slots(world: WorldState, entries: Queue, index: int, item: Bytes, left: int) -> Bytes:
    """Fetch the slots of a batch, from the last `left` entries of a run. Return where it ends."""
    run = entries.runs[index]
    # What applies a long run prefetches. Wasm cannot, but a store waits for nothing.
    if left > 2 * LOOK_AHEAD and (not on_web() or run.operation in ONLY_SETTING):
        return item + left * run.size
    room, fetched, count = BATCH, 0, least(left, BATCH)
    while count <= room:
        size = entries.runs[index].size
        for offset in range(count):
            fetched += fetch_slot(world, handle_at(item, size, offset))
        item, room, index = item + count * size, room - count, index + 1
        if index == entries.runs.count:
            break
        count = entries.runs[index].count
    world.fetched = fetched
    return item


@cold
def _refuse_chain(world: WorldState, run: Run) -> None:
    number = SPAWNED if run.operation == Operation.SPAWN else DESTROYED
    if run.operation == Operation.SEND or run.operation == Operation.BROADCAST:
        number = run.subject
    name = from_terminated(world.game.events[number].info[0].name)
    raise RecursionError("handlers of `" + name + "` have fired each other 100,000 times in a row")


def _apply(me: Runner, world: WorldState, run: Run, items: Bytes, count: int) -> int:
    """Apply one or more entries, and return how many."""
    operation, handle = run.operation, items.cast(int)[0]
    if operation == Operation.SPAWN or operation == Operation.CREATE:
        return _spawn(me, world, run, items, count)
    if operation == Operation.DESTROY:
        return _destroy(me, world, items, count)
    if operation == Operation.DESTROY_ROWS:
        return apply_row_destroys(world, world.tables[run.subject], items.cast(int), count)
    if operation == Operation.ADD or operation == Operation.REMOVE:
        adding = operation == Operation.ADD
        return apply_change(world, run.subject, adding, items, run.size, count)
    if operation == Operation.SEND or operation == Operation.BROADCAST:
        event = world.game.events[run.subject]
        is_many = least(count, world.slots.count) >= FEWEST_BATCHED
        if is_many and operation == Operation.SEND and not event.command:
            return _send_batch(me, world, event, items, run.size, least(count, BATCH))
        _send(me, world, run, items, count)
        return count
    if operation == Operation.UNLOAD:
        if is_scene(world, handle):
            return _unload(me, world, items, count)
    elif operation == Operation.SNAP_FIELD:
        note_field_jump(world, handle, run.subject, items.cast(int)[1], items.cast(int)[2])
    elif handle != 0 or operation == Operation.SNAP_SINGLETON:
        note_discontinuity(world, handle, run.subject if handle == 0 else -1, True)
    return 1


def _send(me: Runner, world: WorldState, run: Run, items: Bytes, count: int) -> None:
    event, step = world.game.events[run.subject], run.size
    needs_target = run.operation == Operation.SEND
    for index in range(count):
        handle, value = handle_at(items, step, index), items + (index * step + HANDLE_SIZE)
        if world.find(handle) or not needs_target:
            if unlikely(event.command):
                _obey(me, world, event, handle, value, run.detail - 1)
            else:
                _fire(me, world, event, handle, value)


def _send_batch(
    me: Runner, world: WorldState, event: EventInfo, items: Bytes, step: int, count: int
) -> int:
    """Find some events' targets and fetch what their handlers use, before running any.

    What handlers record waits, so no target moves meanwhile.
    """
    handlers = event.local_handlers if world.local else event.handlers
    room = zeroed(Locations)
    assert count <= len(room)
    locations = address_of(room[0])
    locate(world, items, step, count, locations)
    if world.slots.count >= SMALL_WORLD:
        for handler in handlers:
            for wanted in handler.columns:
                fetch_column(world, locations, count, wanted)
    is_heard = event.listeners.count > 0 and world.heard
    for index in range(count):
        if location := locations[index]:
            table, row = world.tables[location >> ROW_BITS], location & INDEX_MASK
            me.event = value = items + (index * step + HANDLE_SIZE)
            for handler in handlers:
                me.handled += 1
                if handler.selection is None:
                    run_once(me, world, handler)
                else:
                    run_for_row(me, world, handler, table, row)
            _tell_referee(me, world, event, handle_at(items, step, index), value)
            if unlikely(is_heard):
                overhear(me, world, event, handle_at(items, step, index), value)
    return count


def fire(me: Runner, world: WorldState, event: EventInfo, target: int, value: Bytes) -> None:
    """Run an event's handlers, and keep it for local ones if it is the match's."""
    _fire(me, world, event, target, value)


@inline
def _fire(me: Runner, world: WorldState, event: EventInfo, target: int, value: Bytes) -> None:
    me.event = value
    for handler in event.local_handlers if world.local else event.handlers:
        run_handler(me, world, handler, target)
    if unlikely(event.listeners.count > 0) and world.heard:
        overhear(me, world, event, target, value)
    _tell_referee(me, world, event, target, value)


@inline
def _tell_referee(
    me: Runner, world: WorldState, event: EventInfo, target: int, value: Bytes
) -> None:
    if unlikely(event.referee_handlers.count > 0) and not world.local:
        bit_cast(Referee, me.referee).hear(event, target, value)


def _obey(
    me: Runner, world: WorldState, event: EventInfo, target: int, value: Bytes, sender: int
) -> None:
    """Run a command. If a player's fails, only that command ends."""
    me.sender = sender
    try:
        fire(me, world, event, target, value)
    except Exception as error:
        if sender < 0:
            raise
        report_failed_command(event, sender, error)
    finally:
        me.sender = -1


def _is_noticed(world: WorldState, event: EventInfo, table: Table) -> bool:
    """Say whether any handler would run for an entity of this table."""
    if _any_selects(event.local_handlers if world.local else event.handlers, table):
        return True
    if not world.local and _any_selects(event.referee_handlers, table):
        return True
    return world.heard and _any_selects(event.listeners, table)


def _any_selects(handlers: Buffer[Routine], table: Table) -> bool:
    for handler in handlers:
        selection = handler.selection
        if selection is None or selects(selection, table):
            return True
    return False


def _spawn(me: Runner, world: WorldState, run: Run, items: Bytes, count: int) -> int:
    bundle, scene = world.game.bundles[run.subject], 0
    if run.detail != 0:
        home = world.find(run.detail)
        if not home:
            free_handle(world, handle_at(items, run.size, 0))
            return 1
        scene = home[0].scene
    table, spawned = spawn_table(world, run.subject), world.game.events[SPAWNED]
    reserve_rows(world.game, table, table.count + count)
    is_quiet = run.operation == Operation.CREATE
    if not bundle.scene and (is_quiet or not _is_noticed(world, spawned, table)):
        return apply_spawns(world, table, bundle, items, run.size, count, scene)
    opened = 0
    for index in range(count):
        item, handle = items + index * run.size, handle_at(items, run.size, index)
        if bundle.scene:
            scene = opened = _open_scene(world, handle, opened + 1)
        apply_spawns(world, table, bundle, item, run.size, 1, scene)
        if not is_quiet:
            fire(me, world, spawned, handle, item)
    return count


def _destroy(me: Runner, world: WorldState, items: Bytes, count: int) -> int:
    handle = items.cast(int)[0]
    slot = world.find(handle)
    if not slot:
        return 1
    if unlikely(is_scene(world, handle)):
        return _unload(me, world, items, count)
    table = world.tables[slot[0].table]
    if _is_noticed(world, world.game.events[DESTROYED], table):
        _destroy_one(me, world, handle)
        return 1
    return apply_destroys(world, table, items, count)


def _destroy_one(me: Runner, world: WorldState, handle: int) -> None:
    item = bit_cast(Bytes, address_of(handle))
    fire(me, world, world.game.events[DESTROYED], handle, item)
    apply_destroys(world, world.tables[world.slots[handle & INDEX_MASK].table], item, 1)


def is_scene(world: WorldState, handle: int) -> bool:
    slot = world.find(handle)
    return bool(slot) and slot[0].scene != 0 and world.scenes[slot[0].scene] == handle


def has_scene(world: WorldState) -> bool:
    return world.scenes.count > 1


def _open_scene(world: WorldState, handle: int, lowest: int) -> int:
    for index in range(lowest, world.scenes.count):
        if world.scenes[index] == 0:
            world.scenes[index] = handle
            return index
    if world.scenes.count == MOST_SCENES:
        raise MemoryError("at most 65,535 scenes can be loaded at once")
    world.scenes.append(handle)
    return world.scenes.count - 1


@record
class Member:
    """An entity of a scene that is being unloaded."""

    handle: int
    following: int  # The scene's next member, or `NO_MORE`.


def _unload(me: Runner, world: WorldState, items: Bytes, count: int) -> int:
    """Unload the scenes at the front of a run, whose members one pass over the slots finds."""
    handles, done = items.cast(int), 0
    firsts, members = Buffer[int](), Buffer[Member]()
    try:
        for _ in range(world.scenes.count):
            firsts.append(STAYS)
        while done < count and is_scene(world, handles[done]):
            firsts[world.slots[handles[done] & INDEX_MASK].scene] = NO_MORE
            done += 1
        _list_members(world, firsts, members)
        for index in range(done):
            if is_scene(world, handles[index]):  # It may be named twice.
                _close_scene(me, world, handles[index], firsts, members)
    finally:
        firsts.release()
        members.release()
    return done


def _list_members(world: WorldState, firsts: Buffer[int], members: Buffer[Member]) -> None:
    for index in range(world.slots.count - 1, -1, -1):
        slot = world.slots[index]
        if firsts[slot.scene] != STAYS and slot.table != 0:
            member = members.extend(1)[0]
            member.handle, member.following = index | slot.generation << 32, firsts[slot.scene]
            firsts[slot.scene] = members.count - 1


def _close_scene(
    me: Runner, world: WorldState, handle: int, firsts: Buffer[int], members: Buffer[Member]
) -> None:
    scene = world.slots[handle & INDEX_MASK].scene
    at = firsts[scene]
    while at != NO_MORE:
        if members[at].handle != handle:
            _destroy_one(me, world, members[at].handle)
        at = members[at].following
    _destroy_one(me, world, handle)
    world.scenes[scene] = 0
    while has_scene(world) and world.scenes[world.scenes.count - 1] == 0:
        world.scenes.pop()
