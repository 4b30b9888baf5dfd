"""The hash of the fields that reach cells, which costs what has changed.

The first hash reads every cell into a graph, whose top has a node for each such field of each
table. From then on each collection brings the graph up to date, and a snapshot saves it with the
heap. It is only a cache, since a new one has the same total. So it is dropped whenever that is
simpler or cheaper: when memory runs out, when cells move, or when nobody has asked for a while.
"""

from tidemill.engine.core.memory.cell_header import MATCH, Header
from tidemill.engine.core.memory.scratch import arenas
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.world.state.change_tracking import ChangeTracker, tracker_of
from tidemill.engine.world.state.field_plans import Field, Role
from tidemill.engine.world.state.hash_graph import TOP
from tidemill.engine.world.state.heap import heap_of
from tidemill.engine.world.storage.table import Table
from tidemill.engine.world.storage.world_state import WorldState

# Keeping a graph is worth this much work for each node, and a little more. A new one takes about 2.
WORK_PER_NODE = 6
SPARE_WORK = 1 << 10
NO_LIMIT = 1 << 62


@inline
def follows_changes(world: WorldState) -> bool:
    """Say whether a world has a graph, and so needs `follow_changes` in each collection."""
    return bool(heap_of(world).tracker) and tracker_of(world).cells.graph.state.node_count > 0


def hash_cells(world: WorldState) -> uint64:
    """Hash what a match's fields reach. It must have just been collected."""
    tracker = tracker_of(world)
    reader = tracker.cells
    if not follows_changes(world):
        try:
            reader.forget()
            reader.begin(heap_of(world))
            reader.graph.open()
            _read_columns(world, tracker)
            reader.finish(NO_LIMIT)
        except MemoryError:
            reader.forget()
            raise
    reader.work = 0
    return reader.graph.state.total


def follow_changes(world: WorldState) -> None:
    """Read what a collection has just visited, if there is a graph. It never fails."""
    if not follows_changes(world):
        return
    tracker = tracker_of(world)
    reader = tracker.cells
    worth = reader.graph.state.node_count * WORK_PER_NODE + SPARE_WORK
    reader.work += 1
    try:
        if reader.work < worth:
            reader.begin(heap_of(world))
            _read_columns(world, tracker)
            for arena in arenas():
                for note in arena.written:
                    if note.cell.cast(Header)[0].state & MATCH:
                        reader.read_written(note.cell, note.item)
            if reader.finish(worth):
                return
        reader.forget()
    except MemoryError:
        reader.forget()


def _read_columns(world: WorldState, tracker: ChangeTracker) -> None:
    """Tables are only ever added, so each field of each one keeps its index."""
    reader, index = tracker.cells, 0
    for table in world.tables:
        for number in table.components:
            for field in tracker.plans.fields_of(number):
                if field.role != Role.SHARED:
                    continue
                if not reader.graph.edge(TOP, index) or _has_changed(world, table, number, field):
                    tracker.put_rows(reader.encoder, world.game.components[number], table, field)
                    reader.take_encoded(reader.part_of(TOP, index))
                index += 1


def _has_changed(world: WorldState, table: Table, number: int, field: Field) -> bool:
    leaves, since = world.game.components[number].leaves, heap_of(world).collected
    stamps = (
        world.stamp_of(table, number, leaves[at]) for at in range(field.first_leaf, field.end_leaf)
    )
    return any(stamp >= since for stamp in stamps)
