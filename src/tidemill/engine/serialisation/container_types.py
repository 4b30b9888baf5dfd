"""The engine's containers, as a `TypeInfo` shows them. Each keeps its array in its first field."""

from enum import IntEnum

from tidemill.engine.core.primitives.raw import Bytes, fill_bytes
from tidemill.engine.core.primitives.reflect import Kind, Part
from tidemill.engine.serialisation.type_queries import (
    Info,
    as_array,
    is_named,
    read_integer,
    write_integer,
)

HEAD, LENGTH, LIMIT = 1, 2, 3  # The fields of a deque, after its ring.
UNBOUNDED = -1


class Form(IntEnum):
    """How a type holds a run of items."""

    OTHER = 0
    INLINE = 1  # A tuple or a `Fixed`.
    ARRAY = 2  # A bare array, as in a grid.
    LIST = 3  # Also a `tuple[T, ...]`.
    RING = 4  # A deque.
    SET = 5
    DICT = 6


def form_of(info: Info) -> Form:
    """Classify a type, which may be forged. A game's own classes cannot hold an array."""
    kind = info[0].kind
    if kind == Kind.TUPLE or kind == Kind.FIXED:
        return Form.INLINE
    if kind == Kind.ARRAY:
        return Form.ARRAY
    if (kind != Kind.CELL and kind != Kind.STRUCT) or info[0].part_count == 0:
        return Form.OTHER
    first = info[0].parts[0]
    if first.info[0].kind != Kind.ARRAY:
        return Form.OTHER
    if is_named(first.name, "items"):
        return Form.LIST
    if is_named(first.name, "ring") and info[0].part_count == LIMIT + 1:
        return Form.RING
    entry = first.info[0].item
    if is_named(first.name, "entries") and entry[0].kind == Kind.STRUCT and entry[0].part_count > 2:
        return Form.SET if value_part(entry).info[0].kind == Kind.NONE else Form.DICT
    return Form.OTHER


def is_record(info: Info) -> bool:
    """Say whether a type is a class with named fields, and no container."""
    kind = info[0].kind
    return (kind == Kind.CELL or kind == Kind.STRUCT) and form_of(info) == Form.OTHER


def array_type(info: Info) -> Info:
    """Return the type of the array behind a container."""
    return info if info[0].kind == Kind.ARRAY else info[0].parts[0].info


def item_type(info: Info) -> Info:
    """Return the type of the items of anything but a tuple. A dict's are its entries."""
    if info[0].kind == Kind.FIXED:
        return info[0].item
    item = array_type(info)[0].item
    return key_part(item).info if form_of(info) == Form.SET else item


def holds_pairs(info: Info) -> bool:
    """Say whether a container is a dict, or has tuples of two for its items."""
    if form_of(info) <= Form.ARRAY:
        return False
    item = item_type(info)[0]
    return form_of(info) == Form.DICT or (item.kind == Kind.TUPLE and item.part_count == 2)


def live_part(entry: Info) -> Part:
    """Return the field that says whether a table's entry is in use."""
    return entry[0].parts[entry[0].part_count - 3]


def key_part(pair: Info) -> Part:
    """Return the key of a table's entry, or the first of a tuple of two."""
    return pair[0].parts[pair[0].part_count - 2]


def value_part(pair: Info) -> Part:
    return pair[0].parts[pair[0].part_count - 1]


def ring_size(count: int) -> int:
    """Return a size of ring that holds so many items."""
    size = 1
    while size < count:
        size *= 2
    return size


def ring_limit(info: Info, deque: Bytes) -> int:
    return read_integer(info[0].parts[LIMIT].info, deque + info[0].parts[LIMIT].offset)


def close_ring(info: Info, deque: Bytes, count: int, limit: int) -> int:
    """Finish a deque whose ring starts with `count` items, and say how many it had to drop."""
    surplus = count - limit if UNBOUNDED < limit < count else 0
    ring = as_array((deque + info[0].parts[0].offset).cast(Bytes)[0])
    fill_bytes(ring.items(), 0, surplus * item_type(info)[0].size)
    for index, number in ((HEAD, surplus % ring.used), (LENGTH, count - surplus), (LIMIT, limit)):
        write_integer(info[0].parts[index].info, deque + info[0].parts[index].offset, number)
    return surplus
