"""Carrying local fields over a restore, which knows nothing of them."""

from tidemill.engine.core.primitives.marks import export
from tidemill.engine.world.storage.allocation import read_row, write_row
from tidemill.engine.world.storage.game_info import ComponentInfo
from tidemill.engine.world.storage.queue import HANDLE_SIZE, Operation
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.structural_changes import prepare
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import SINGLETONS, WorldState


@export
def keep_local_fields(world: WorldState) -> None:
    """Set a match's local fields aside. No local code may run until they are returned."""
    kept = runner().local_fields
    kept.clear()
    for table in world.tables:
        for number in table.components:
            component = world.game.components[number]
            if component.has_local_fields:
                for row in range(table.count):
                    item = kept.record(Operation.ADD, number, 0, component.size)
                    item.cast(int)[0] = table.handles[row]
                    read_row(component, table, table.blocks[number].data, row, item + HANDLE_SIZE)


@export
def return_local_fields(world: WorldState) -> None:
    """Give back what was set aside. What was not there before gets the defaults."""
    for table in world.tables:
        for number in table.components:
            if world.game.components[number].has_local_fields:
                _reset(world, world.game.components[number], table)
    kept = runner().local_fields
    item = kept.items.items
    for run in kept.runs:
        component = world.game.components[run.subject]
        for _ in range(run.count):
            slot = world.find(item.cast(int)[0])
            if component.singleton:
                write_row(component, world.tables[SINGLETONS], 0, item + HANDLE_SIZE, True)
            elif slot and world.tables[slot[0].table].has(run.subject):
                table = world.tables[slot[0].table]
                write_row(component, table, slot[0].row, item + HANDLE_SIZE, True)
            item += run.size
    kept.clear()


def _reset(world: WorldState, component: ComponentInfo, table: Table) -> None:
    value = runner().local.spare
    value.reserve(component.size)
    for row in range(table.count):
        prepare(world, component, table.handles[row], value.items)
        write_row(component, table, row, value.items, True)
    world.stamps[component.number] = world.clock
