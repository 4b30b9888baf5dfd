"""Stepping through stored values in any order, once a `Scanner` has checked them."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import record, struct
from tidemill.engine.core.primitives.raw import Ptr, address_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.container_types import (
    UNBOUNDED,
    Form,
    array_type,
    form_of,
    key_part,
    live_part,
)
from tidemill.engine.serialisation.scanning import Scanner
from tidemill.engine.serialisation.type_queries import Info, is_address, is_none
from tidemill.engine.serialisation.wire import malformed


@struct
@dataclass
class Stored:
    """A value in the bytes, seen through any union or address."""

    declared: Info  # The type of its place.
    info: Info  # Its own type, or null for `None`.
    position: int  # Of its contents.
    node: int  # Or -1, if it is inline.
    end: int  # Of its place.


def locate(scanner: Scanner, declared: Info, start: int) -> Stored:
    """Find the value whose place begins at `start`."""
    source, info = scanner.source, declared
    source.position = start
    while info[0].kind == Kind.UNION:
        info = info[0].parts[source.below(info[0].part_count)].info
    if not is_address(info):
        position = source.position
        scanner.skip(info)
        return Stored(declared, Info() if is_none(info) else info, position, -1, source.position)
    index = scanner.node_index()
    if index < 0:
        return Stored(declared, Info(), 0, -1, source.position)
    node = scanner.nodes[index]
    return Stored(declared, node.stored, node.position, index, source.position)


@record
class Items:
    """Steps through a stored container in its own order, or through the fields of a class."""

    scanner: Ptr[Scanner]
    form: Form
    owner: Info
    item: Info  # Null if each has a type of its own.
    count: int  # Of slots, which in a table may be unused.
    taken: int
    position: int
    first: int  # Where a ring goes on once it has given `until_wrap` items.
    until_wrap: int
    limit: int  # A deque's `maxlen`.
    current: Stored

    def __init__(self, scanner: Scanner, value: Stored) -> None:
        self.scanner, self.owner, self.form = address_of(scanner), value.info, form_of(value.info)
        self.position, self.until_wrap, self.limit = value.position, -1, UNBOUNDED
        if value.info[0].kind == Kind.FIXED:
            self.item, self.count = value.info[0].item, value.info[0].count
        elif self.form <= Form.INLINE:
            self.count = value.info[0].part_count
        elif self.form == Form.ARRAY:
            self._open(value)
        else:
            array = locate(scanner, array_type(value.info), value.position)
            self._open(array)
            if self.form == Form.RING:
                self._open_ring(array.end)

    def _open(self, array: Stored) -> None:
        if array.node < 0:
            malformed("it has a container that is not sound")
        self.item, self.position = array.info[0].item, array.position
        self.count = self.scanner[0].nodes[array.node].count

    def _open_ring(self, fields: int) -> None:
        source = self.scanner[0].source
        source.position = fields
        head, length, self.limit = source.signed(), source.signed(), source.signed()
        if not (0 <= head <= self.count and 0 <= length <= self.count and self.limit >= UNBOUNDED):
            malformed("it has a container that is not sound")
        self.first, self.until_wrap, self.count = self.position, self.count - head, length
        for _ in range(head):
            self.position = locate(self.scanner[0], self.item, self.position).end

    def advance(self) -> bool:
        """Move `current` to the next item, if there is one. A dict's items are its entries."""
        while self.taken < self.count:
            start = self.first if self.taken == self.until_wrap else self.position
            item = self.item or self.owner[0].parts[self.taken].info
            self.current = locate(self.scanner[0], item, start)
            self.position, self.taken = self.current.end, self.taken + 1
            if self.form < Form.SET or self._enter(start):
                return True
        return False

    def _enter(self, entry: int) -> bool:
        """Say whether a table's entry is in use, and move `current` to its key."""
        scanner = self.scanner[0]
        key = locate(scanner, live_part(self.item).info, entry).end
        if self.form == Form.SET:
            self.current = locate(scanner, key_part(self.item).info, key)
        else:
            self.current = Stored(self.item, self.item, key, -1, self.position)
        scanner.source.position = entry
        return scanner.source.below(2) != 0
