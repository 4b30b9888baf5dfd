"""Work on arrays that needs only the size of an item, so it is compiled once for every type.

The access rules do not look inside these functions, so a caller that lets one change an array
also calls `touch` itself.
"""

from typing import Any

from tidemill.engine.core.containers.slices import Slice
from tidemill.engine.core.memory.buffer import too_large
from tidemill.engine.core.memory.cells import MOST_ITEMS, Array, allocate, header_of, touch
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint8, uint32, uint64
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    bit_cast,
    copy_bytes,
    instance_size,
    move_bytes,
)
from tidemill.engine.core.primitives.reflect import Kind, TypeInfo

Untyped = Array[uint8]  # Any array. Its `used` and `capacity` still count items.


@inline
def untyped(array: Array[Any]) -> Untyped:
    """Forget an array's item type. `bit_cast` gives it back."""
    return bit_cast(Untyped, array)


@inline
def _item_size(array: Untyped) -> int:
    return header_of(array).info[0].item[0].size


def copied(array: Untyped, start: int, count: int, capacity: int) -> Untyped:
    """Return a new array of the same type that holds `count` of the items."""
    if capacity > MOST_ITEMS:
        too_large()
    size = _item_size(array)
    cell = allocate(header_of(array).info, instance_size(Untyped) + capacity * size)
    copy = bit_cast(Untyped, cell)
    copy.used = count
    copy.capacity = capacity
    copy_bytes(copy.items(), array.items() + start * size, count * size)
    return copy


def grown(array: Untyped, needed: int) -> Untyped:
    """Return a copy with room for `needed` items, and enough more that appending stays linear."""
    doubled = least(greatest(array.capacity * 2, 4), MOST_ITEMS)
    return copied(array, 0, array.used, greatest(needed, doubled))


def sliced(array: Untyped, where: Slice) -> Untyped:
    """Return a new array of the items that a slice picks."""
    start, step, count = where.positions(array.used)
    if step == 1:
        return copied(array, start, count, count)
    size = _item_size(array)
    picked = copied(array, 0, 0, count)
    for index in range(count):
        source = array.items() + (start + index * step) * size
        copy_item(picked.items() + index * size, source, size)
    picked.used = count
    return picked


def joined(first: Untyped, second: Untyped) -> Untyped:
    """Return a new array of one's items and then the other's."""
    both = copied(first, 0, first.used, first.used + second.used)
    return replaced(both, both.used, 0, second)


def repeated(array: Untyped, times: int) -> Untyped:
    """Return a new array that holds the items `times` over."""
    count = array.used * least(greatest(times, 0), MOST_ITEMS + 1)
    result = copied(array, 0, least(array.used, count), count)
    size = _item_size(array)
    repeat_bytes(result.items(), result.used * size, count * size)
    result.used = count
    return result


def repeat_bytes(data: Bytes, filled: int, size: int) -> None:
    """Fill `size` bytes with copies of the first `filled`."""
    while filled < size:
        copy_bytes(data + filled, data, least(filled, size - filled))
        filled *= 2


def spliced(array: Untyped, start: int, removed: int, added: int) -> Untyped:
    """Swap `removed` items for `added` unset ones, in the array or in a larger one."""
    touch(array)
    used = array.used
    if used - removed + added > array.capacity:
        array = grown(array, used - removed + added)
    size = _item_size(array)
    gap = array.items() + start * size
    move_bytes(gap + added * size, gap + removed * size, (used - start - removed) * size)
    array.used = used - removed + added
    return array


def replaced(array: Untyped, start: int, removed: int, source: Untyped) -> Untyped:
    """Swap `removed` items for those of `source`, in the array or in a larger one."""
    if source is array:
        source = copied(array, 0, array.used, array.used)
    array = spliced(array, start, removed, source.used)
    size = _item_size(array)
    copy_bytes(array.items() + start * size, source.items(), source.used * size)
    return array


def assign_slice(array: Untyped, where: Slice, source: Untyped) -> Untyped:
    """Do `array[where] = source`, in the array or in a larger one."""
    start, step, count = where.positions(array.used)
    if step == 1:
        return replaced(array, start, count, source)
    if count != source.used:
        raise ValueError(
            f"attempt to assign sequence of size {source.used} to extended slice of size {count}"
        )
    touch(array)
    size = _item_size(array)
    items = copied(source, 0, count, count).items()
    for index in range(count):
        copy_item(array.items() + (start + index * step) * size, items + index * size, size)
    return array


def delete_slice(array: Untyped, where: Slice) -> None:
    """Do `del array[where]`."""
    start, step, count = where.positions(array.used)
    if step < 0 and count > 0:
        start, step = start + (count - 1) * step, -step
    if step == 1 or count <= 1:
        spliced(array, greatest(start, 0), count, 0)
        return
    touch(array)
    size = _item_size(array)
    for index in range(count):
        kept = start + index * step + 1
        end = kept + step - 1 if index < count - 1 else array.used
        source = array.items() + kept * size
        move_bytes(source - (index + 1) * size, source, (end - kept) * size)
    array.used -= count


def permuted(array: Untyped, order: Array[uint32]) -> Untyped:
    """Return a new array of the items at each position of `order`."""
    size = _item_size(array)
    result = copied(array, 0, 0, order.used)
    for index in range(order.used):
        copy_item(result.items() + index * size, array.items() + order[index] * size, size)
    result.used = order.used
    return result


@inline
def copy_item(target: Bytes, source: Bytes, size: int) -> None:
    """Copy a few bytes, without a call for the commonest sizes."""
    if size == 8:
        target.cast(uint64)[0] = source.cast(uint64)[0]
    elif size == 4:
        target.cast(uint32)[0] = source.cast(uint32)[0]
    elif size == 16:
        copy_bytes(target, source, 16)
    else:
        copy_bytes(target, source, size)


def is_whole(value: Bytes, info: Ptr[TypeInfo]) -> bool:
    """Say whether a value has every object that its type promises, as a zeroed slot may not."""
    kind = info[0].kind
    if kind == Kind.CELL or kind == Kind.ARRAY:
        return bool(value.cast(Bytes)[0])
    if kind == Kind.STRUCT or kind == Kind.TUPLE or kind == Kind.UNION:
        for index in range(info[0].part_count if info[0].ref_count else 0):
            part = info[0].parts[index]
            present = kind != Kind.UNION or index == value[0]
            if present and not is_whole(value + part.offset, part.info):
                return False
    return True
