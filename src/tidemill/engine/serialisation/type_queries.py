"""Questions about a `TypeInfo`: where its cells are, and how plain its bytes are."""

from collections.abc import Iterator
from enum import IntEnum

from tidemill.engine.core.containers.text import code_at
from tidemill.engine.core.memory.cells import Array, Header
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import (
    double,
    float32,
    int8,
    int16,
    int32,
    uint8,
    uint16,
    uint32,
)
from tidemill.engine.core.primitives.raw import Bytes, Ptr, bit_cast, size_of
from tidemill.engine.core.primitives.reflect import Kind, Part, TypeInfo

Info = Ptr[TypeInfo]


class Packing(IntEnum):
    """What a run of values is to a hash."""

    EXACT = 0  # Equal values have equal bytes.
    FLOATS = 1  # The same, but for NaNs of 32 bits.
    DOUBLES = 2
    MIXED = 3  # It has padding or cells, or floats beside other things.


@inline
def info_of(cell: Bytes) -> Info:
    """Return a cell's own type."""
    return cell.cast(Header)[0].info


@inline
def as_array(cell: Bytes) -> Array[uint8]:
    """View an array of any type. Its `used` and `capacity` still count items."""
    return bit_cast(Array[uint8], cell)


@inline
def size_in_use(cell: Bytes) -> int:
    """Return how many of a cell's bytes mean anything."""
    info = info_of(cell)[0]
    items = as_array(cell).used * info.item[0].size if info.kind == Kind.ARRAY else 0
    return info.cell_size + items


@inline
def is_address(info: Info) -> bool:
    """Say whether a value is one cell's address, which may be null."""
    kind = info[0].kind
    return kind == Kind.CELL or kind == Kind.ARRAY or kind == Kind.NULLABLE


@inline
def pointee(info: Info) -> Info:
    """Return the class of an optional cell, or any other type itself."""
    return info[0].item if info[0].kind == Kind.NULLABLE else info


@inline
def is_byte(info: Info) -> bool:
    """Say whether a type is `uint8`, whose runs are written as they are."""
    return info[0].kind == Kind.UNSIGNED and info[0].size == 1


def is_none(info: Info) -> bool:
    """Tell `None` from the other types that have no bytes."""
    return info[0].kind == Kind.NONE and is_named(info[0].name, "None")


@inline
def has_cells(info: Info) -> bool:
    """Say whether a value's own bytes hold any cell's address."""
    return is_address(info) or info[0].ref_count > 0


def item_places(info: Info, items: Bytes, count: int) -> Iterator[Ptr[Bytes]]:
    """Visit each place in a run of values that holds a cell's address or null."""
    direct = is_address(info)
    refs = 1 if direct else info[0].ref_count
    for index in range(count if refs else 0):
        for ref in range(refs):
            yield (items + (index * info[0].size + (0 if direct else info[0].refs[ref]))).cast(
                Bytes
            )


def cell_places(cell: Bytes) -> Iterator[Ptr[Bytes]]:
    """Visit each place in a cell that holds another's address or null."""
    info = info_of(cell)
    if info[0].kind == Kind.ARRAY:
        for place in item_places(info[0].item, as_array(cell).items(), as_array(cell).used):  # noqa: UP028
            yield place
    else:
        for ref in range(info[0].ref_count):
            yield (cell + info[0].refs[ref]).cast(Bytes)


def packing_of(info: Info) -> Packing:
    """Classify a type's bytes."""
    kind = info[0].kind
    if kind == Kind.FLOAT:
        return Packing.FLOATS if info[0].size == size_of(float32) else Packing.DOUBLES
    if kind <= Kind.ENUM:
        return Packing.EXACT
    if kind == Kind.FIXED:
        return packing_of(info[0].item)
    if kind != Kind.STRUCT and kind != Kind.TUPLE:
        return Packing.MIXED
    packing, size = Packing.EXACT, 0
    for index in range(info[0].part_count):
        part = info[0].parts[index]
        inner = packing_of(part.info)
        if part.transient or (index > 0 and inner != packing):
            return Packing.MIXED
        packing, size = inner, size + part.info[0].size
    return packing if size == info[0].size else Packing.MIXED


def read_integer(info: Info, place: Bytes) -> int:
    """Load a bool, an integer or an enum."""
    size, kind = info[0].size, info[0].kind
    signed = kind == Kind.INT or (kind == Kind.ENUM and size >= 4)
    if size == 1:
        return place.cast(int8)[0] if signed else place[0]
    if size == 2:
        return place.cast(int16)[0] if signed else place.cast(uint16)[0]
    if size == 4:
        return place.cast(int32)[0] if signed else place.cast(uint32)[0]
    return place.cast(int)[0]


def write_integer(info: Info, place: Bytes, value: int) -> None:
    """Store the low bits of a number as a bool, an integer or an enum."""
    if info[0].size == 1:
        place[0] = value
    elif info[0].size == 2:
        place.cast(uint16)[0] = value
    elif info[0].size == 4:
        place.cast(uint32)[0] = value
    else:
        place.cast(int)[0] = value


def read_float(info: Info, place: Bytes) -> double:
    """Load a float of either size."""
    return (
        place.cast(double)[0] if info[0].size == size_of(double) else double(place.cast(float32)[0])
    )


def write_float(info: Info, place: Bytes, value: double) -> None:
    """Store a float of either size, rounding it if need be."""
    if info[0].size == size_of(double):
        place.cast(double)[0] = value
    else:
        place.cast(float32)[0] = float32(value)


def name_size(name: Bytes) -> int:
    """Count a name's bytes before its zero."""
    size = 0
    while name[size] != 0:
        size += 1
    return size


def same_name(first: Bytes, second: Bytes) -> bool:
    """Say whether two names are equal."""
    index = 0
    while first[index] == second[index] and first[index] != 0:
        index += 1
    return first[index] == second[index]


def starts_with(name: Bytes, start: str) -> bool:
    """Say whether a name begins with some ASCII text."""
    return all(name[index] == code_at(start, index) for index in range(len(start)))


def is_named(name: Bytes, text: str) -> bool:
    return starts_with(name, text) and name[len(text)] == 0


def former_names(part: Part) -> Iterator[Bytes]:
    """Visit the names that a field `was`."""
    name = part.former_names
    while name and name[0] != 0:
        yield name
        name = name + (name_size(name) + 1)


def answers_to(part: Part, name: Bytes) -> bool:
    """Say whether a field has a name, or once had it."""
    return same_name(part.name, name) or any(same_name(each, name) for each in former_names(part))


def find_part(info: Info, name: Bytes, guess: int) -> int:
    """Return the index of the part with a name, or -1. The search starts at `guess`."""
    count = info[0].part_count
    for index in range(guess, count):
        if same_name(info[0].parts[index].name, name):
            return index
    for index in range(guess if guess < count else count):
        if same_name(info[0].parts[index].name, name):
            return index
    return -1


def find_member(info: Info, number: int) -> int:
    """Return the index of the enum's member with a number, or -1."""
    for index in range(info[0].part_count):
        if info[0].parts[index].offset == number:
            return index
    return -1
