"""What holds cells, besides the stack, when the scratch arena is swept in the middle of a tick.

Native memory that holds a cell while a routine runs must be listed here.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tidemill.engine.core.memory.marking import Marker
from tidemill.engine.core.memory.sweeping import sweeping
from tidemill.engine.core.primitives.raw import Bytes, bit_cast, code_of
from tidemill.engine.world.schedule.local_handlers import Calls, LocalHandlers
from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.queue import Queue
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState


@contextmanager
def freeing_garbage(is_share: bool = False) -> Iterator[None]:
    """Let the routines that a block runs free their garbage as they go."""
    with sweeping(code_of(find_roots), is_share):
        yield


def find_roots(data: Bytes) -> None:
    """Scan for this thread's runner. One for a worker's share has only its worlds and a queue."""
    marker, me = bit_cast(Marker, data), runner()
    marker.scan(me.flagged_items.items, me.flagged_items.capacity)
    if me.in_match:
        _scan_queue(marker, me.queue)
    _scan_world(marker, me.local)
    if (match := me.match) is not None:
        _scan_world(marker, match)
    if (verified := me.verified) is not None and verified is not me.match:
        _scan_world(marker, verified)
    if me.listening:
        _scan_queue(marker, me.announced)
        _scan_queue(marker, me.local_fields)
        handlers = bit_cast(LocalHandlers, me.listening)
        _scan_calls(marker, handlers.calls)
        _scan_calls(marker, handlers.spare)
        for watch in handlers.watches:
            _scan_calls(marker, watch.selected)


def _scan_calls(marker: Marker, calls: Calls) -> None:
    marker.scan(calls.data.items, len(calls.data))


def _scan_queue(marker: Marker, queue: Queue) -> None:
    marker.scan(queue.items.items, len(queue.items))


def _scan_world(marker: Marker, world: WorldState) -> None:
    _scan_queue(marker, world.queue)
    _scan_queue(marker, world.draining)
    _scan_queue(marker, world.departed)
    marker.scan(world.spare.items, world.spare.capacity)
    for table in world.tables:
        for number in table.components:
            if world.game.components[number].has_cells:
                _scan_block(marker, world, table, number)


def _scan_block(marker: Marker, world: WorldState, table: Table, number: int) -> None:
    block = table.blocks[number]
    for leaf in world.game.components[number].leaves:
        for values in (block.data, block.previous, block.blended):
            if leaf.cells and values:
                marker.scan(column(values, table, leaf), table.count * leaf.size)
