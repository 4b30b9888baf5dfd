"""`Changed<T.field>`: noting watched fields as a tick starts, and sending what differs as it ends.

Such an event is `old` and then `value`, so its leaves are those of the field twice over. The notes
are a queue of these events, one for each entity, whose `old` is what was last announced.
"""

from typing import NoReturn

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.failure import poll
from tidemill.engine.core.primitives.marks import cold
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, copy_bytes, fill_bytes
from tidemill.engine.world.schedule.drain import DEEPEST_CHAIN, drain
from tidemill.engine.world.storage.allocation import copy_leaf
from tidemill.engine.world.storage.game_info import EventInfo
from tidemill.engine.world.storage.queue import HANDLE_SIZE, Operation, Run
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import SINGLETONS, WorldState


def note_fields() -> None:
    world = bit_cast(WorldState, runner().match)
    world.noted.clear()
    for event in world.game.events:
        if not event.watches:
            continue
        if world.game.components[event.component].singleton:
            _note(world, event, Operation.BROADCAST, 0, world.tables[SINGLETONS], 0)
            continue
        for table in world.tables:
            for row in range(table.count if table.has(event.component) else 0):
                _note(world, event, Operation.SEND, table.handles[row], table, row)


def _note(
    world: WorldState, event: EventInfo, operation: Operation, handle: int, table: Table, row: int
) -> None:
    size = event.info[0].size
    item = world.noted.record(operation, event.number, 0, size)
    item.cast(int)[0] = handle
    fill_bytes(item + HANDLE_SIZE, 0, size)
    _read(event, table, row, item + HANDLE_SIZE)


def _read(event: EventInfo, table: Table, row: int, value: Bytes) -> None:
    """Gather the watched field of a row into plain bytes."""
    field = table.blocks[event.component].data + event.offset * table.capacity
    for index in range(event.leaves.count // 2):
        leaf = event.leaves[index]
        copy_leaf(
            value + leaf.offset, field + (leaf.offset * table.capacity + row * leaf.size), leaf.size
        )


def send_changes() -> None:
    """Announce each difference, in rounds, until handlers make no more."""
    me = runner()
    world, rounds = bit_cast(WorldState, me.match), 0
    while True:
        item = world.noted.items.items
        for run in world.noted.runs:
            for _ in range(run.count):
                _compare(world, run, item)
                item += run.size
        if world.queue.runs.count == 0:
            return
        rounds += 1
        if rounds > DEEPEST_CHAIN:
            _refuse_rounds(world.game.events[world.queue.runs[0].subject])
        poll()
        drain(me, world)


@cold
def _refuse_rounds(event: EventInfo) -> NoReturn:
    name = from_terminated(event.info[0].name)
    raise RecursionError("`" + name + "` was sent in 100,000 rounds of one tick")


def _compare(world: WorldState, run: Run, item: Bytes) -> None:
    event, table, row = world.game.events[run.subject], world.tables[SINGLETONS], 0
    if run.operation == Operation.SEND:
        slot = world.find(item.cast(int)[0])
        if not slot or not world.tables[slot[0].table].has(event.component):
            return
        table, row = world.tables[slot[0].table], slot[0].row
    size = event.info[0].size // 2
    old = item + HANDLE_SIZE
    _read(event, table, row, old + size)
    for index in range(size):
        if old[index] != old[size + index]:
            sent = world.queue.record(run.operation, run.subject, 0, 2 * size)
            copy_bytes(sent, item, HANDLE_SIZE + 2 * size)
            copy_bytes(old, old + size, size)
            return
