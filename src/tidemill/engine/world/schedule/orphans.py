"""Destroying the entities whose parents have gone.

No entity lists its children, so a parent may be assigned like any other field. The column of
parents is read once a queue has drained, and again for each level that dies.
"""

from tidemill.engine.world.storage.allocation import column
from tidemill.engine.world.storage.queue import Operation
from tidemill.engine.world.storage.world_state import WorldState


def queue_orphans(world: WorldState) -> None:
    """Record a destroy for each. The game must have a transform for this world."""
    number = world.game.local_transform if world.local else world.game.transform
    leaves = world.game.components[number].leaves
    for table in world.tables:
        if table.has(number):
            parents = column(table.blocks[number].data, table, leaves[leaves.count - 1]).cast(int)
            for row in range(table.count):
                if parents[row] != 0 and not world.find(parents[row]):
                    item = world.queue.record(Operation.DESTROY, 0, 0, 0)
                    item.cast(int)[0] = table.handles[row]
