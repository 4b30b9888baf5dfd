"""State as the running view sees it, for engine code that copies some, such as a shader's."""

from typing import TypeVar

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.reflect import is_marked, type_name
from tidemill.engine.world.api.primitives import is_local, number_of, stored
from tidemill.engine.world.schedule.glue import block_of, singletons_of, world_of
from tidemill.engine.world.storage.runner import runner

T = TypeVar("T")


@inline
def seen_by_view(kind: type[T]) -> T:
    """Return a singleton, or a component of the view's entity, blended between ticks."""
    if is_marked(kind, "role", "singleton"):
        return _singleton(kind)
    return _component(kind)


@mark(reads="shader")
def _singleton(kind: type[T]) -> T:
    me = runner()
    if not is_local(kind) and me.match is None:
        raise LookupError(f"a shader takes `{type_name(kind)}`, and there is no match yet")
    table = singletons_of(me, is_local(kind), False)
    return stored(kind, block_of(table, number_of(kind, "singleton"), False), 1, 0)


@mark(reads="shader", needs_entity=True)
def _component(kind: type[T]) -> T:
    me, number = runner(), number_of(kind, "component")
    routine = me.routine
    selection = None if routine is None else routine.selection
    if selection is not None and selection.local == is_local(kind):
        world = world_of(me, is_local(kind), False)
        slot = world.find(me.entity)
        if slot and world.tables[slot[0].table].has(number):
            table = world.tables[slot[0].table]
            return stored(kind, block_of(table, number, False), table.capacity, slot[0].row)
    raise LookupError(f"a shader takes `{type_name(kind)}`, so the view that draws it must too")
