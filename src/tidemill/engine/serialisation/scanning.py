"""Finding values in what an `Encoder` wrote, from bytes that are not trusted.

Reading has two passes. The first only skips values, which checks the bytes and finds where each
cell is. After it, any value can be found again from its position.
"""

from tidemill.engine.core.containers.text import LAST_CODE, LAST_NARROW
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cells import MOST_ITEMS
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.type_queries import Info, is_address, is_byte, pointee
from tidemill.engine.serialisation.wire import Reader, malformed

DEEPEST = 64  # Of types within types, not counting cells.
# Reading may take this many steps for each byte, and this many more. Only values of no size,
# which a hostile writer could nest or repeat without end, come near it.
STEPS_PER_BYTE = 512
FREE_STEPS = 1 << 16


@record
class Node:
    """A cell in the bytes."""

    stored: Info  # Its own type, once the first pass has reached it.
    position: int  # Of its fields or items.
    count: int  # Of its items.
    constant: bool
    digest: uint64  # Of a constant, and its rank among equal ones.
    rank: int
    last_made: int  # The `Decoder`'s latest cell for it, counted from 1.


@record
class Scanner:
    """The first pass calls `skip` for each value and then `finish`. Its owner calls `release`."""

    source: Reader
    nodes: Buffer[Node]
    checked: bool  # The first pass is over.
    steps: int
    depth: int

    def __init__(self, data: Bytes, size: int) -> None:
        self.source = Reader(data, size)
        self.steps = FREE_STEPS + STEPS_PER_BYTE * size

    @inline
    def spend(self, steps: int) -> None:
        self.steps -= steps
        if unlikely(self.steps < 0 or self.depth > DEEPEST):
            malformed("it is nested or repeated too much")

    def skip(self, stored: Info) -> None:
        """Pass over a value."""
        kind = stored[0].kind
        self.spend(1)
        self.depth += 1
        if kind == Kind.FLOAT:
            self.source.take(stored[0].size)
        elif Kind.BOOL <= kind <= Kind.ENUM:
            self.integer(stored)
        elif kind == Kind.TEXT:
            self._skip_text()
        elif kind == Kind.UNION:
            self.skip(stored[0].parts[self.source.below(stored[0].part_count)].info)
        elif kind == Kind.FIXED:
            self._skip_items(stored[0].item, stored[0].count)
        elif is_address(stored):
            self._skip_address(pointee(stored))
        elif kind == Kind.STRUCT or kind == Kind.TUPLE:
            self._skip_parts(stored)
        self.depth -= 1

    @inline
    def integer(self, stored: Info) -> int:
        """Read a bool, an integer or an enum."""
        if stored[0].kind == Kind.BOOL:
            return self.source.below(2)
        return self.source.take(1)[0] if is_byte(stored) else self.source.signed()

    @inline
    def node_index(self) -> int:
        """In the second pass, read an address. Null is -1."""
        return self.source.below(len(self.nodes) + 1) - 1

    def _skip_text(self) -> None:
        form = self.source.below(MOST_ITEMS)
        length, wide = form >> 1, form & 1 != 0
        data = self.source.take(length * 4 if wide else length)
        if wide:
            highest = 0
            for index in range(length):
                highest = max(highest, data.cast(uint32)[index])
            if not LAST_NARROW < highest <= LAST_CODE:
                malformed("it has text that is not Unicode")

    def _skip_parts(self, stored: Info) -> None:
        for index in range(stored[0].part_count):
            if not stored[0].parts[index].transient:
                self.skip(stored[0].parts[index].info)

    def _skip_items(self, item: Info, count: int) -> None:
        if is_byte(item):
            self.source.take(count)
        else:
            for _ in range(count):
                self.skip(item)

    def _skip_address(self, declared: Info) -> None:
        number = self.source.below(len(self.nodes) + 2)
        if self.checked:
            return
        if number > len(self.nodes):
            self.nodes.resize(number)
            self.nodes[number - 1].stored = declared
        elif number > 0 and declared[0].kind == Kind.ARRAY:
            malformed("two places share an array")

    def finish(self, start: int) -> None:
        """Check the cells, which come last, and leave the reader at `start`."""
        index = 0
        while index < len(self.nodes):
            self._check_node(index)
            index += 1
        self.source.finish()
        self.source.position, self.checked = start, True

    def _check_node(self, index: int) -> None:
        node = self.nodes[index]
        stored = node.stored
        is_array = stored[0].kind == Kind.ARRAY
        form = self.source.below(2 * (MOST_ITEMS if is_array else stored[0].variant_count) + 2)
        node.constant = form & 1 != 0
        if node.constant and not is_array:
            node.digest, node.rank = self.source.word(), self.source.number()
        node.position = self.source.position
        if is_array:
            node.count = form >> 1
            self._skip_items(stored[0].item, form >> 1)
        else:
            stored = node.stored = stored[0].variants[(form >> 1) - 1] if form >> 1 else stored
            self._skip_parts(stored)

    def release(self) -> None:
        self.nodes.release()
