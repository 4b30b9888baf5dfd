"""A view's query that names both the predicted and the verified world."""

from collections.abc import Iterator
from typing import Any, Generic, Literal, TypeVarTuple

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import mark, struct
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Bytes, Fixed, Ptr, zeroed
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.world.api.primitives import number_of, query_kinds, query_row
from tidemill.engine.world.schedule.glue import world_of
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.table import Table

Ts = TypeVarTuple("Ts")


@struct
@mark(given="query", variadic=True)
class JoinedQuery(Generic[*Ts]):
    """Goes through the predicted entities, and looks each up in the verified world."""

    _tables: Ptr[Buffer[Table]]
    _verified: int32  # A bit for each component that is read there.
    _selection: int32  # What is asked of an entity there.

    def __iter__(self) -> Iterator[Any]:
        verified = world_of(runner(), False, True)
        for table in self._tables[0]:
            for row in range(table.count):
                slot = verified.find(table.handles[row])
                if not slot or not verified.tables[slot[0].table].selected[self._selection]:
                    continue
                blocks = zeroed(Fixed[Bytes, Literal[16]])
                strides, rows = zeroed(Fixed[int, Literal[16]]), zeroed(Fixed[int, Literal[16]])
                for index, kind in unroll(enumerate(query_kinds(self))):
                    is_verified = self._verified >> index & 1
                    holder = verified.tables[slot[0].table] if is_verified else table
                    blocks[index] = holder.blocks[number_of(kind, "component")].seen
                    strides[index] = holder.capacity
                    rows[index] = slot[0].row if is_verified else row
                yield query_row(self, table.handles[row], blocks, strides, rows)
