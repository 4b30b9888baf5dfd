"""Queries: a second set of entities, beside the one that the code runs for."""

from collections.abc import Iterator
from typing import Generic, Literal, TypeVarTuple

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import mark, struct
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Bytes, Fixed, Ptr, zeroed
from tidemill.engine.core.primitives.reflect import unroll
from tidemill.engine.world.api.entity import Entity
from tidemill.engine.world.api.primitives import number_of, query_kinds, query_row
from tidemill.engine.world.storage.table import Table

Ts = TypeVarTuple("Ts")


@struct
@mark(given="query", variadic=True)
class Query(Generic[*Ts]):
    """As a parameter: the entities that have these components. A row is `(entity, a, b)`."""

    _tables: Ptr[Buffer[Table]]
    _previous: int32  # A bit for each component that is read as the tick began.

    def __iter__(self) -> Iterator[tuple[Entity, *Ts]]:
        for table in self._tables[0]:
            blocks = zeroed(Fixed[Bytes, Literal[16]])
            for index, kind in unroll(enumerate(query_kinds(self))):
                block = table.blocks[number_of(kind, "component")]
                blocks[index] = block.previous if self._previous >> index & 1 else block.seen
            handles, stride, count = table.handles, table.capacity, table.count
            row = 0
            while row < count:
                yield query_row(self, handles[row], blocks, stride, row)
                row += 1

    def __len__(self) -> int:
        count = 0
        for table in self._tables[0]:
            count += table.count
        return count

    def __bool__(self) -> bool:
        return len(self) > 0

    def first(self) -> tuple[Entity, *Ts] | None:
        """Return the first row, or `None` if there are none."""
        for row in self:
            return row
        return None
