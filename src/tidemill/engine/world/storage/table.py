"""Tables: the entities that have one set of components, with a column for each scalar."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Bytes, Ptr


@record
class Block:
    """One component of a table: `size * capacity` bytes, in which each leaf is a column."""

    data: Bytes  # Null if the table lacks the component.
    seen: Bytes  # What parameters and queries are given: `data`, or `blended` while views run.
    previous: Bytes  # The values as the tick began, row for row. Null until they are needed.
    blended: Bytes
    stamp: int  # The world's clock when a system last wrote here.


@record
class Edge:
    """Where an entity goes when it gains or loses a bundle."""

    change: int
    table: int


@native
class Table:
    """Rows of entities. It grows and is reordered only while a queue drains."""

    number: int  # Its index in the world's tables.
    count: int
    capacity: int  # Also the stride of its columns.
    stamp: int  # The world's clock when a row was last added, removed or set from outside.
    handles: Ptr[int]  # Each row's entity.
    blocks: Ptr[Block]  # By component number, for every component of the game.
    components: Buffer[int32]  # The numbers of those that it has, ascending.
    selected: Ptr[bool]  # By selection.
    edges: Buffer[Edge]
    memory: Bytes  # The one allocation that holds `handles` and each block's `data`.
    history: Bytes  # Likewise for `previous` and `blended`.

    @inline
    def has(self, component: int) -> bool:
        return bool(self.blocks[component].data)
