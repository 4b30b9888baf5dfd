"""`copy.copy` and `copy.deepcopy`.

A deep copy follows `TypeInfo`, so it is compiled once for every type. It keeps a list of what is
left to do, and so copies a chain of any length.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import Untyped
from tidemill.engine.core.memory.cell_header import CONSTANT, LOCAL, MATCH
from tidemill.engine.core.memory.cells import Header, allocate
from tidemill.engine.core.primitives.context import context
from tidemill.engine.core.primitives.marks import inline, record, struct
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Fixed, Ptr, address_of, bit_cast, copy_bytes
from tidemill.engine.core.primitives.reflect import (
    Kind,
    TypeInfo,
    cases,
    has_member,
    holds_cells,
    item_type,
    kind_of,
    map_parts,
    reaches_member,
    refuse,
    trait,
    type_info,
    type_name,
)

T = TypeVar("T")

HEADER_SIZE = 16
FEW = 8


@struct
@dataclass(frozen=True)
class _Copied:
    original: Bytes
    copy: Bytes


@record
class _Memo:
    """The objects copied so far, in order. Most copies reach too few to need a dict."""

    count: int
    few: Fixed[_Copied, Literal[8]]
    rest: list[Bytes] | None
    by_address: dict[int, Bytes] | None
    owner: int  # The heap whose objects are shared, along with new ones, or 0 to copy them all.


@inline
def _same(value: T) -> T:
    return value


def copy(value: T) -> Any:
    """Return a new object with the same fields or items."""
    for member in cases(value):
        if has_member(member, "__copy__"):
            return member.__copy__()
        if has_member(member, "__brackets__") and has_member(member, "copy"):
            return member.copy()
        if kind_of(member) == Kind.CELL:
            return bit_cast(type(member), _cloned(bit_cast(Bytes, member)))
        if kind_of(member) == Kind.STRUCT:
            return map_parts(_same, member)
        return member
    return value


def deepcopy(value: Any) -> Any:
    """Copy a value and every object that it reaches. What was shared is shared in the copy."""
    if reaches_member(value, "__deepcopy__"):
        refuse(
            "`deepcopy` would not call the `__deepcopy__` in `",
            type_name(value),
            "`\nGive the method another name, and call it yourself.",
        )
    if kind_of(value) == Kind.TEXT or not holds_cells(value):
        return map_parts(_same, value) if kind_of(value) == Kind.STRUCT else value
    if trait(value, "indexed") and has_member(value, "sort"):
        if kind_of(item_type(value)) == Kind.TEXT or not holds_cells(item_type(value)):
            return value.copy()
    if kind_of(value) == Kind.STRUCT:  # In a tuple, a record would be only a reference.
        duplicate = map_parts(_same, value)
        copy_objects(address_of(duplicate).cast(uint8), type_info(type(duplicate)))
        return map_parts(_same, duplicate)
    held = (value,)
    copy_objects(address_of(held).cast(uint8), type_info(held))
    return held[0]


def copy_objects(value: Bytes, info: Ptr[TypeInfo]) -> None:
    """Replace each object that an inline value reaches with a copy."""
    _replace_all(_Memo(), value, info)


def share_objects(value: Bytes, info: Ptr[TypeInfo], is_local: bool) -> None:
    """Ready a value for a world: copy only the constants and the other world's objects in it.

    What local code gives to the match, such as a command, is copied whole.
    """
    memo = _Memo()
    memo.owner = LOCAL if is_local else context().writable & MATCH
    _replace_all(memo, value, info)


def _replace_all(memo: _Memo, value: Bytes, info: Ptr[TypeInfo]) -> None:
    _replace_within(memo, value, info)
    done = 0
    while done < memo.count:
        cell = _copy_number(memo, done)
        _replace_parts(memo, cell, cell.cast(Header)[0].info)
        done += 1
    # A key that is hashed by identity has a new one now.
    for number in range(memo.count - 1, -1, -1):
        cell = _copy_number(memo, number)
        if restored := cell.cast(Header)[0].info[0].restored:
            restored(cell)


def _cloned(cell: Bytes) -> Bytes:
    info = cell.cast(Header)[0].info
    clone = allocate(info, info[0].cell_size)
    copy_bytes(clone + HEADER_SIZE, cell + HEADER_SIZE, info[0].cell_size - HEADER_SIZE)
    return clone


def _copy_number(memo: _Memo, number: int) -> Bytes:
    rest = memo.rest
    return memo.few[number].copy if rest is None or number < FEW else rest[number - FEW]


def _copy_once(memo: _Memo, cell: Bytes) -> Bytes:
    """Return the copy of an object. A new one still refers to the original's objects."""
    state = cell.cast(Header)[0].state
    if state & memo.owner and not state & CONSTANT:
        return cell
    is_new = memo.owner != 0 and state == 0  # It is shared, but may hold what must be copied.
    for number in range(min(memo.count, FEW)):
        if memo.few[number].original.address == cell.address:
            return memo.few[number].copy
    if memo.count < FEW:
        clone = cell if is_new else _cloned(cell)
        memo.few[memo.count] = _Copied(cell, clone)
    else:
        rest, by_address = memo.rest, memo.by_address
        if rest is None or by_address is None:
            rest, by_address = list[Bytes](), dict[int, Bytes]()
            memo.rest, memo.by_address = rest, by_address
        if known := by_address.get(cell.address, Ptr[uint8]()):
            return known
        clone = by_address[cell.address] = cell if is_new else _cloned(cell)
        rest.append(clone)
    memo.count += 1
    return clone


def _replace_parts(memo: _Memo, base: Bytes, info: Ptr[TypeInfo]) -> None:
    for index in range(info[0].part_count if info[0].ref_count else 0):
        part = info[0].parts[index]
        _replace_within(memo, base + part.offset, part.info)


def _replace_items(memo: _Memo, items: Bytes, count: int, item: Ptr[TypeInfo]) -> None:
    kind = item[0].kind
    addresses = kind == Kind.CELL or kind == Kind.NULLABLE or kind == Kind.ARRAY
    if addresses or (item[0].ref_count > 0 and kind != Kind.TEXT):
        for index in range(count):
            _replace_within(memo, items + index * item[0].size, item)


def _replace_within(memo: _Memo, value: Bytes, info: Ptr[TypeInfo]) -> None:
    """Slots that are not in use are zero, so a union's are all followed alike."""
    kind = info[0].kind
    if kind == Kind.STRUCT or kind == Kind.TUPLE or kind == Kind.UNION:
        _replace_parts(memo, value, info)
    elif kind == Kind.FIXED:
        _replace_items(memo, value, info[0].count, info[0].item)
    elif kind == Kind.CELL or kind == Kind.NULLABLE or kind == Kind.ARRAY:
        place = value.cast(Bytes)
        if not place[0]:
            return
        actual = place[0].cast(Header)[0].info
        if actual[0].kind == Kind.ARRAY:  # An array has one owner, so it needs no memo.
            array = bit_cast(Untyped, place[0])
            array = arrays.copied(array, 0, array.used, array.used)
            place[0] = bit_cast(Bytes, array)
            _replace_items(memo, array.items(), array.used, actual[0].item)
        else:
            place[0] = _copy_once(memo, place[0])
