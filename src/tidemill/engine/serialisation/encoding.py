"""Values as canonical bytes, which depend on no address, capacity, padding or pointer size.

A value's numbers and text are written in place. A cell is written as its number, counted from 1
in the order first met, and `finish` then writes the cells in that order. So sharing and cycles
are kept, and nothing recurses further than types nest. An array has one owner or never changes,
so each mention of one counts as a new array. A constant is written in full and is also named by
its digest, so that a build that has it can use its own.

The hash digests the same bytes a cell at a time, with a digest in place of each plain array and
each constant.
"""

from typing import cast

from tidemill.engine.core.containers.text import Text, byte_size, data_of, is_wide
from tidemill.engine.core.memory.buffer import Buffer, too_large
from tidemill.engine.core.memory.cell_header import CONSTANT, LOCAL, MATCH, Header
from tidemill.engine.core.memory.scratch import MEMORY_LIMIT
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import double, float32, uint8, uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Ptr, address_of, bit_cast, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.digest import DOUBLE_NAN, FLOAT_NAN, digest_of
from tidemill.engine.serialisation.type_queries import (
    Info,
    Packing,
    as_array,
    has_cells,
    info_of,
    is_byte,
    packing_of,
    read_integer,
)
from tidemill.engine.serialisation.wire import put_bytes, put_number, put_signed, put_word

LARGE_ARRAY = 256  # From this many bytes, a constant's plain array is digested by itself.


@record
class Waiting:
    """A cell that has a number but has not been written."""

    cell: Bytes
    declared: Info  # The type of the place where it was first met.


@record
class Encoder:
    """Writes values to `out`. All zeros is ready, and its owner calls `release`."""

    out: Buffer[uint8]
    waiting: Buffer[Waiting]
    numbers: AddressMap
    constants: Ptr[AddressMap]  # Their digests. Only set for a hash, whose cells are in a heap.
    named: AddressMap  # The same digests when it is not hashing, and those of a heap's copies.
    is_shallow: bool  # It lists in `waiting` the cell or null of each place, and writes no cell.

    def put(self, info: Info, place: Bytes) -> None:
        """Write the value at a place."""
        kind = info[0].kind
        if kind == Kind.FLOAT:
            self._put_float(info, place)
        elif kind == Kind.BOOL or is_byte(info):
            self.out.append(place[0])
        elif kind == Kind.INT or kind == Kind.UNSIGNED or kind == Kind.ENUM:
            put_signed(self.out, read_integer(info, place))
        elif kind == Kind.STRUCT or kind == Kind.TUPLE:
            self.put_parts(info, place)
        elif kind == Kind.TEXT:
            text = cast(str, place.cast(Text)[0])
            put_number(self.out, len(text) << 1 | int(is_wide(text)))
            if text:
                put_bytes(self.out, data_of(text), byte_size(text))
        elif kind == Kind.UNION:
            self.out.append(place[0])
            member = info[0].parts[place[0]]
            self.put(member.info, place + member.offset)
        elif kind == Kind.FIXED:
            self.put_items(info[0].item, place, info[0].count)
        elif kind == Kind.CELL or kind == Kind.ARRAY:
            self._put_address(info, place.cast(Bytes)[0])
        elif kind == Kind.NULLABLE:
            self._put_address(info[0].item, place.cast(Bytes)[0])

    def _put_float(self, info: Info, place: Bytes) -> None:
        if info[0].size == size_of(float32):
            single = place.cast(float32)[0]
            bits = FLOAT_NAN if single != single else bit_cast(uint32, single)
            self.out.extend(4).cast(uint32)[0] = bits
        else:
            wide = place.cast(double)[0]
            put_word(self.out, uint64(DOUBLE_NAN) if wide != wide else bit_cast(uint64, wide))

    def put_parts(self, info: Info, place: Bytes) -> None:
        """Write the fields of an inline value or of a cell."""
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            if not part.transient:
                self.put(part.info, place + part.offset)

    def put_items(self, item: Info, items: Bytes, count: int) -> None:
        """Write a run of values."""
        if self.constants and packing_of(item) != Packing.MIXED:
            put_word(self.out, digest_of(items, count * item[0].size, packing_of(item)))
        elif is_byte(item):
            put_bytes(self.out, items, count)
        else:
            for index in range(count):
                self.put(item, items + index * item[0].size)

    def _put_address(self, declared: Info, cell: Bytes) -> None:
        if self.is_shallow:
            self._put_edge(declared, cell)
            return
        if not cell:
            put_number(self.out, 0)
            return
        if declared[0].kind == Kind.CELL:
            known = self.numbers.place(cell)
            if known[0] != 0:
                put_number(self.out, known[0])
                return
            known[0] = len(self.waiting) + 1
        waiting = self.waiting.extend(1)[0]
        waiting.cell, waiting.declared = cell, declared
        put_number(self.out, len(self.waiting))

    def _put_edge(self, declared: Info, cell: Bytes) -> None:
        is_object = bool(cell) and declared[0].kind == Kind.CELL
        is_constant = is_object and _is_constant(cell)
        variant = variant_of(declared, info_of(cell)) if is_object else 0
        put_number(self.out, variant << 2 | int(is_constant) << 1 | int(bool(cell)))
        if is_constant:  # A heap's copy may be freed, so its digest is not kept for long.
            is_copy = cell.cast(Header)[0].state & (MATCH | LOCAL) != 0
            known = address_of(self.named) if is_copy else self.constants
            put_word(self.out, constant_digest(cell, known[0]))
        self.waiting.extend(1)[0].cell = Bytes() if is_constant else cell

    def finish(self) -> None:
        """Write the cells that the values so far can reach."""
        index = 0
        while index < len(self.waiting):
            cell, declared = self.waiting[index].cell, self.waiting[index].declared
            if declared[0].kind == Kind.ARRAY:
                self._put_array(cell)
            else:
                variant = variant_of(declared, info_of(cell))
                put_number(self.out, variant << 1 | int(_is_constant(cell)))
                if _is_constant(cell) and not self.constants:
                    self._name_constant(cell)
                self.put_parts(info_of(cell), cell)
            if len(self.out) > MEMORY_LIMIT:
                too_large()
            index += 1
        self.waiting.clear()
        self.numbers.clear()

    def _put_array(self, cell: Bytes) -> None:
        item, count = info_of(cell)[0].item, as_array(cell).used
        put_number(self.out, count << 1 | int(_is_constant(cell) and not self.constants))
        if not self.constants or count * item[0].size < LARGE_ARRAY or has_cells(item):
            self.put_items(item, as_array(cell).items(), count)
            return
        cache = self.constants[0].place(cell).cast(uint64)
        if cache[0] == 0:
            start = len(self.out)
            self.put_items(item, as_array(cell).items(), count)
            cache[0] = self.take_digest(start)
        put_word(self.out, cache[0])

    def _name_constant(self, cell: Bytes) -> None:
        """Write a constant's digest, and how many equal ones come before it in its class."""
        digest, others = constant_digest(cell, self.named), info_of(cell)[0].constants
        rank = index = 0
        while others[index] and others[index] != cell:
            rank += int(constant_digest(others[index], self.named) == digest)
            index += 1
        put_word(self.out, digest)
        put_number(self.out, rank)

    def take_digest(self, start: int) -> uint64:
        """Remove what was written from `start` on, and return its digest."""
        digest = digest_of(self.out.items + start, len(self.out) - start, Packing.EXACT)
        self.out.count = start
        return digest

    def hand_back(self, out: Buffer[uint8]) -> None:
        """Release an encoder whose `out` began as a copy of this buffer, and update that."""
        out.items, out.count, out.capacity = self.out.items, self.out.count, self.out.capacity
        self.waiting.release()
        self.numbers.release()
        self.named.release()

    def release(self) -> None:
        self.out.release()
        self.waiting.release()
        self.numbers.release()
        self.named.release()


def constant_digest(cell: Bytes, known: AddressMap) -> uint64:
    """Digest a constant and all that it reaches."""
    if known.place(cell)[0] == 0:
        inner, place = Encoder(), cell
        inner.constants = address_of(known)
        inner.put(info_of(cell), address_of(place).cast(uint8))
        inner.finish()
        digest = inner.take_digest(0)
        inner.release()
        known.place(cell)[0] = int(digest)
    return uint64(known.place(cell)[0])


def find_constant(info: Info, digest: uint64, rank: int, known: AddressMap) -> Bytes:
    """Return the constant of a class that was written with a digest and a rank, or null."""
    index = 0
    while cell := info[0].constants[index]:
        if constant_digest(cell, known) == digest:
            if rank == 0:
                break
            rank -= 1
        index += 1
    return cell


@inline
def _is_constant(cell: Bytes) -> bool:
    return cell.cast(Header)[0].state & CONSTANT != 0


def variant_of(declared: Info, actual: Info) -> int:
    """Number a class among those that a place can hold: 0 for its own, then its subclasses."""
    if declared[0].key != actual[0].key:
        for index in range(declared[0].variant_count):
            if declared[0].variants[index][0].key == actual[0].key:
                return index + 1
    return 0
