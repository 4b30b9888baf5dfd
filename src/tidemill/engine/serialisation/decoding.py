"""The second pass of reading, for values whose types have not changed since they were written.

It makes only the cells that a wanted value reaches, in the scratch arena. A new cell is queued
and filled in later, so nothing recurses further than types nest. `converting` reads the rest.
"""

from typing import cast

from tidemill.engine.core.containers.text import Text, new_chars, text_in
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cell_header import CONSTANT, Header
from tidemill.engine.core.memory.cells import allocate, is_instance
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes, fill_bytes, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.encoding import find_constant
from tidemill.engine.serialisation.scanning import Scanner
from tidemill.engine.serialisation.type_queries import (
    Info,
    as_array,
    find_member,
    info_of,
    is_address,
    is_byte,
    pointee,
    read_integer,
    same_name,
    starts_with,
    write_integer,
)
from tidemill.engine.serialisation.wire import malformed


@record
class Made:
    """A new cell, and what it is to be filled from."""

    cell: Bytes
    stored: Info  # Null if it is filled already.
    position: int
    node: int  # Or -1, for what was not a cell.
    earlier: int  # The cell of another type that was made for the same node, counted from 1.
    has_gaps: bool  # An array whose owner's `__restored__` says which items may be null.


@record
class Decoder:
    """Reads values with `take`, then fills each of `made` and calls `finish`, then `release`."""

    scanner: Scanner
    made: Buffer[Made]
    digests: AddressMap  # Of this build's constants.
    thaws: bool  # What was a constant becomes an ordinary cell.
    has_gaps: bool  # The place being read may hold null, whatever its type says.
    owner_checks: bool  # The cell being read has a `__restored__`.
    blanks: int  # How many places were given an empty cell, as their own was null.

    def __init__(self, data: Bytes, size: int) -> None:
        self.scanner = Scanner(data, size)

    def take(self, stored: Info, info: Info, place: Bytes) -> None:
        """Read a value into a place. The two types must have the same structure."""
        kind, source = info[0].kind, self.scanner.source
        self.scanner.spend(1)
        if kind == Kind.FLOAT:
            copy_bytes(place, source.take(info[0].size), info[0].size)
        elif Kind.BOOL <= kind <= Kind.ENUM:
            number = self.scanner.integer(stored)
            write_integer(info, place, number)
            if read_integer(info, place) != number:
                malformed("a value does not fit its type")
        elif kind == Kind.TEXT:
            self._take_text(place)
        elif kind == Kind.UNION:
            tag = source.below(stored[0].part_count)
            fill_bytes(place, 0, info[0].size)
            place[0], member = tag, info[0].parts[tag]
            self.take(stored[0].parts[tag].info, member.info, place + member.offset)
        elif kind == Kind.FIXED:
            self._take_items(stored[0].item, info[0].item, place, info[0].count)
        elif is_address(info):
            self._take_address(info, place)
        elif kind == Kind.STRUCT or kind == Kind.TUPLE:
            self._take_parts(stored, info, place)

    def _take_text(self, place: Bytes) -> None:
        form = self.scanner.source.number()
        length, wide = form >> 1, form & 1 != 0
        size = length * 4 if wide else length
        data = self.scanner.source.take(size)
        if size == 0:
            place.cast(Text)[0] = cast(Text, "")
        else:
            chars = new_chars(size)
            chars.used = size
            copy_bytes(chars.items(), data, size)
            place.cast(Text)[0] = cast(Text, text_in(chars, 0, length, wide))

    def _take_parts(self, stored: Info, info: Info, place: Bytes) -> None:
        has_gaps, taken = self.has_gaps, 0
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            if not part.transient:
                # A file leaves transient fields out of its types.
                written = stored[0].parts[index if stored == info else taken].info
                self.has_gaps = has_gaps or (part.may_be_unset and is_address(part.info))
                self.take(written, part.info, place + part.offset)
                taken += 1
            elif part.default and stored != info:
                part.default(place + part.offset)
        self.has_gaps = has_gaps

    def _take_items(self, stored: Info, info: Info, items: Bytes, count: int) -> None:
        if is_byte(info):
            copy_bytes(items, self.scanner.source.take(count), count)
        else:
            for index in range(count):
                self.take(stored, info, items + index * info[0].size)

    def _take_address(self, info: Info, place: Bytes) -> None:
        index = self.scanner.node_index()
        if index >= 0:
            own = _own_class(pointee(info), self.scanner.nodes[index].stored)
            place.cast(Bytes)[0] = self.known_cell(index, own, True) or self.add_cell(index, own)
            return
        place.cast(Bytes)[0] = Bytes()
        if info[0].kind != Kind.NULLABLE and not self.has_gaps:
            self.blanks += 1
            self.complete(info, place)

    def known_cell(self, index: int, info: Info, unchanged: bool) -> Bytes:
        """Return the cell of a type that already stands for a node, or null."""
        node = self.scanner.nodes[index]
        if info[0].kind == Kind.ARRAY:
            return Bytes()
        number = node.last_made
        while number > 0:
            if is_instance(self.made[number - 1].cell, info[0].key):
                return self.made[number - 1].cell
            number = self.made[number - 1].earlier
        if node.constant and unchanged and not self.thaws:
            return find_constant(info, node.digest, node.rank, self.digests)
        return Bytes()

    def add_cell(self, index: int, info: Info) -> Bytes:
        """Queue a new cell for a node."""
        node = self.scanner.nodes[index]
        self.scanner.spend(node.count)
        made = self.queue(new_cell(info, node.count), node.stored, node.position)
        made.node, made.earlier, made.has_gaps = index, node.last_made, self.owner_checks
        node.last_made = len(self.made)
        return made.cell

    def queue(self, cell: Bytes, stored: Info, position: int) -> Made:
        """Queue a cell that stands for no node."""
        made = self.made.extend(1)[0]
        made.cell, made.stored, made.position = cell, stored, position
        made.node, made.earlier, made.has_gaps = -1, 0, False
        return made

    def fill(self, index: int) -> None:
        """Fill a queued cell, whose type must have the structure of the stored one."""
        made = self.made[index]
        cell, stored, info = made.cell, made.stored, info_of(made.cell)
        self.scanner.source.position = made.position
        self.has_gaps = made.has_gaps and info[0].kind == Kind.ARRAY
        self.owner_checks = bool(info[0].restored)
        if info[0].kind == Kind.ARRAY:
            array = as_array(cell)
            self._take_items(stored[0].item, info[0].item, array.items(), array.used)
        else:
            self._take_parts(stored, info, cell)
        self.has_gaps = self.owner_checks = False

    def complete(self, info: Info, place: Bytes) -> None:
        """Make a value sound: an empty cell for each null, and a member for each enum."""
        kind = info[0].kind
        self.scanner.depth += 1
        self.scanner.spend(0)
        if kind == Kind.UNION:
            member = info[0].parts[place[0]]
            self.complete(member.info, place + member.offset)
        elif kind == Kind.FIXED:
            for index in range(info[0].count):
                self.complete(info[0].item, place + index * info[0].item[0].size)
        elif kind == Kind.STRUCT or kind == Kind.TUPLE:
            self._complete_parts(info, place)
        elif kind == Kind.ENUM and not info[0].is_flag and info[0].part_count > 0:
            if read_integer(info, place) == 0 and find_member(info, 0) < 0:
                write_integer(info, place, info[0].parts[0].offset)
        elif (kind == Kind.CELL or kind == Kind.ARRAY) and not place.cast(Bytes)[0]:
            cell = place.cast(Bytes)[0] = new_cell(info, 0)
            self.queue(cell, Info(), 0)
            self._complete_parts(info, cell)
        self.scanner.depth -= 1

    def _complete_parts(self, info: Info, place: Bytes) -> None:
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            if not part.transient:
                if part.default and is_zero(place + part.offset, part.info[0].size):
                    part.default(place + part.offset)
                self.complete(part.info, place + part.offset)

    def finish(self) -> None:
        """Rebuild what was not written, once every cell is filled."""
        for may_be_key in (True, False):  # A table hashes its keys, so those come first.
            for index in range(len(self.made) - 1, -1, -1):
                cell = self.made[index].cell
                info = info_of(cell)[0]
                if info.restored and starts_with(info.name, "frozenset[") == may_be_key:
                    if not info.restored(cell):
                        malformed("it has a container that is not sound")
        for made in self.made:
            if made.node >= 0 and self.scanner.nodes[made.node].constant and not self.thaws:
                made.cell.cast(Header)[0].state = CONSTANT

    def release(self) -> None:
        self.scanner.release()
        self.made.release()
        self.digests.release()


def is_zero(place: Bytes, size: int) -> bool:
    return not any(place[index] for index in range(size))


def new_cell(info: Info, count: int) -> Bytes:
    """Return a cell of zeros. An array has `count` items."""
    size = info[0].cell_size + (count * info[0].item[0].size if info[0].kind == Kind.ARRAY else 0)
    cell = allocate(info, size)
    fill_bytes(cell + size_of(Header), 0, size - size_of(Header))
    if info[0].kind == Kind.ARRAY:
        as_array(cell).used = as_array(cell).capacity = count
    return cell


def _own_class(declared: Info, stored: Info) -> Info:
    """Find a stored class among those that a place can hold. Its key settles a tie of names."""
    if declared[0].key == stored[0].key and declared[0].kind == stored[0].kind:
        return declared
    found = Info()
    for index in range(-1, declared[0].variant_count):
        info = declared if index < 0 else declared[0].variants[index]
        if info[0].kind == stored[0].kind and same_name(info[0].name, stored[0].name):
            found = info if not found or info[0].key == stored[0].key else found
    if not found:
        malformed("a value does not fit its type")
    return found
