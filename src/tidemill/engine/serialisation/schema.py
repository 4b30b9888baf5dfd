"""The head of every saved value or world: a version, and the types that its bytes follow.

The types are read back as `TypeInfo`s with names and parts but no layout, so one decoder serves
both saved bytes and those of a peer that runs the same build.
"""

from tidemill.engine.core.memory.buffer import Buffer, allocate_native
from tidemill.engine.core.memory.cells import MOST_ITEMS
from tidemill.engine.core.primitives.instructions import least
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import Bytes, address_of, host_free, size_of
from tidemill.engine.core.primitives.reflect import Kind, Part, TypeInfo
from tidemill.engine.serialisation.digest import digest_of
from tidemill.engine.serialisation.type_queries import Info, Packing, name_size
from tidemill.engine.serialisation.wire import (
    Malformed,
    Output,
    Reader,
    malformed,
    put_bytes,
    put_number,
    put_signed,
    put_word,
)

VALUE_MAGIC = 0x6C61_762D_6564_6974  # "tide-val"
WORLD_MAGIC = 0x646C_772D_6564_6974  # "tide-wld"
VERSION = 1
MOST_TYPES = 1 << 14
MOST_PARTS = 1 << 12  # Of one type, and its subclasses.
LONGEST_NAME = 1 << 12


class OtherVersion(Malformed):
    """A file that may well be sound, in a format that this release does not know."""


@record
class TypeTable:
    """The types to be written, numbered. Its owner releases `types`."""

    types: Buffer[Info]

    def number_of(self, info: Info) -> int:
        """Return a type's number, adding it if it is new."""
        for index in range(len(self.types)):
            if self.types[index][0].key == info[0].key:
                return index
        self.types.append(info)
        return len(self.types) - 1

    def put(self, out: Output, magic: int) -> None:
        """Start a file, with the types so far and all that they mention."""
        body = Buffer[uint8]()
        index = 0
        while index < len(self.types):
            self._put_type(body, self.types[index])
            index += 1
        put_word(out, uint64(magic))
        put_number(out, VERSION)
        put_number(out, len(self.types))
        put_bytes(out, body.items, len(body))
        body.release()

    def _put_type(self, out: Output, info: Info) -> None:
        kind = info[0].kind
        put_number(out, int(kind))
        put_name(out, info[0].name)
        put_word(out, info[0].key)
        if kind <= Kind.ENUM:
            put_number(out, info[0].size)
        if kind == Kind.FIXED:
            put_number(out, info[0].count)
        if _has_item(kind):
            put_number(out, self.number_of(info[0].item))
        if _has_parts(kind):
            self._put_parts(out, info)
        if kind == Kind.CELL:
            put_number(out, info[0].variant_count)
            for index in range(info[0].variant_count):
                put_number(out, self.number_of(info[0].variants[index]))

    def _put_parts(self, out: Output, info: Info) -> None:
        count = 0
        for index in range(info[0].part_count):
            count += int(not info[0].parts[index].transient)
        put_number(out, count)
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            if not part.transient:
                put_name(out, part.name)
                put_signed(out, self.number_of(part.info) if part.info else part.offset)


def _has_item(kind: Kind) -> bool:
    return kind == Kind.NULLABLE or kind == Kind.FIXED or kind == Kind.ARRAY


def _has_parts(kind: Kind) -> bool:
    return kind == Kind.ENUM or kind == Kind.CELL or Kind.STRUCT <= kind <= Kind.UNION


def put_name(out: Output, name: Bytes) -> None:
    put_bytes(out, name, name_size(name) + 1)


def seal(out: Output, start: int) -> None:
    """End a file that began at `start` with a digest of its bytes, to catch damage."""
    put_word(out, digest_of(out.items + start, len(out) - start, Packing.EXACT))


@record
class Schema:
    """The types of a file. Their names point into its bytes. Its owner calls `release`."""

    types: Buffer[TypeInfo]  # They never move. A world has room to add its components.
    written: int  # How many of them the file lists.

    def read(self, source: Reader, magic: int) -> None:
        """Check a whole file, read its head, and leave `source` on its body."""
        if source.left() < 16 or source.word() != uint64(magic):
            malformed("it is not a save of this kind")
        if source.number() != VERSION:
            raise OtherVersion("it was saved by another version of Tidemill")
        source.size -= 8
        digest = digest_of(source.data, source.size, Packing.EXACT)
        if source.left() < 0 or (source.data + source.size).cast(uint64)[0] != digest:
            malformed("it is damaged or cut short")
        count = source.below(MOST_TYPES)
        self.types.reserve(count + (MOST_PARTS if magic == WORLD_MAGIC else 0))
        self.types.resize(count)
        self.written = count
        for index in range(len(self.types)):
            self._read_type(source, self.types[index])
        for index in range(len(self.types)):
            _check_links(self.types[index])

    def read_reference(self, source: Reader) -> Info:
        """Read the number of a type."""
        return self.types.items + source.below(self.written)

    def read_component(self, source: Reader) -> Info:
        """Read a component's name and fields, as a struct."""
        self.types.resize(len(self.types) + 1)
        info = self.types[len(self.types) - 1]
        info.kind, info.name, info.key = Kind.STRUCT, read_name(source), source.word()
        _allocate_parts(info, source.below(least(MOST_PARTS, source.left() + 1)))
        for index in range(info.part_count):
            info.parts[index].name = read_name(source)
            info.parts[index].info = self.read_reference(source)
        return address_of(info)

    def _read_type(self, source: Reader, info: TypeInfo) -> None:
        kind = info.kind = Kind(source.below(int(Kind.OPAQUE) + 1))
        info.name, info.key = read_name(source), source.word()
        if kind <= Kind.ENUM:
            info.size = source.below(9)
            if kind == Kind.FLOAT and info.size != 4 and info.size != 8:
                malformed("it has a float of an unknown size")
        if kind == Kind.FIXED:
            info.count = source.below(MOST_ITEMS)
        if _has_item(kind):
            info.item = self.read_reference(source)
        if _has_parts(kind):
            _allocate_parts(info, _read_count(source))
            for index in range(info.part_count):
                self._read_part(source, info.parts[index], kind)
        if kind == Kind.CELL:
            info.variant_count = _read_count(source)
            info.variants = allocate_native(info.variant_count * size_of(Info) + 1).cast(Info)
            for index in range(info.variant_count):
                info.variants[index] = self.read_reference(source)

    def _read_part(self, source: Reader, part: Part, kind: Kind) -> None:
        part.name, number = read_name(source), source.signed()
        if kind == Kind.ENUM:
            part.offset = number
        elif 0 <= number < len(self.types):
            part.info = self.types.items + number
        else:
            malformed("a field has no type")

    def release(self) -> None:
        for index in range(len(self.types)):
            host_free(self.types[index].parts.cast(uint8))
            host_free(self.types[index].variants.cast(uint8))
        self.types.release()


def _allocate_parts(info: TypeInfo, count: int) -> None:
    info.part_count, info.parts = count, allocate_native(count * size_of(Part) + 1).cast(Part)


def _read_count(source: Reader) -> int:
    return source.below(least(MOST_PARTS, source.left()))


def read_name(source: Reader) -> Bytes:
    name = source.take(0)
    while source.take(1)[0] != 0:
        if source.take(0).address - name.address > LONGEST_NAME:
            malformed("a name is too long")
    return name


def _check_links(info: TypeInfo) -> None:
    sound = info.kind != Kind.NULLABLE or Kind.CELL <= info.item[0].kind <= Kind.ARRAY
    for index in range(info.variant_count):
        sound = sound and info.variants[index][0].kind == Kind.CELL
    if not sound:
        malformed("a type that must be a class is not one")
