"""Reaching the module variables that a game changes, which the compiler keeps in singletons."""

from typing import TypeVar

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.world.api.primitives import is_local, number_of, stored
from tidemill.engine.world.schedule.glue import block_of, world_of
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import SINGLETONS

T = TypeVar("T")


@inline
@mark(reads="variables")
def module_variables(kind: type[T]) -> T:
    """Return a singleton as a parameter would be given it."""
    table = world_of(runner(), is_local(kind), False).tables[SINGLETONS]
    return stored(kind, block_of(table, number_of(kind, "singleton"), False), 1, 0)
