"""Recording a system's one change for each row whose flag it set."""

from tidemill.engine.core.primitives.instructions import trailing_zeros
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import uint16, uint64
from tidemill.engine.core.primitives.raw import Bytes, Ptr, bit_cast, fill_bytes
from tidemill.engine.core.primitives.simd import lane_bits, u8x16
from tidemill.engine.world.storage.allocation import copy_leaf
from tidemill.engine.world.storage.game_info import Routine
from tidemill.engine.world.storage.queue import Operation, item_size
from tidemill.engine.world.storage.runner import (
    FLAGS_IN_A_WORD,
    FLAGS_SIZE,
    STRIP,
    FlaggedRows,
    Runner,
)
from tidemill.engine.world.storage.table import Table

# Multiplied by eight flags, it leaves them as the bits of the product's top byte.
GATHER_FLAGS = 0x0102040810204080


@inline
def begin_flagging(me: Runner, routine: Routine) -> None:
    """Get ready for a range of a routine that sets flags."""
    me.flagged.scanned = me.flagged.count = 0
    if routine.flag_columns.count > 0:
        me.flagged_items.reserve(item_size(routine.flag_value_size) * FLAGS_SIZE)


@inline
def scan_strip(
    found: FlaggedRows, rows: Ptr[uint16], count: int, flags: Ptr[bool], start: int
) -> int:
    """List the set flags of the strip that a loop has just run, and return the new count.

    The loop keeps `found`'s rows and count in registers.
    """
    count = _list_bits(rows, count, lane_bits((flags + start).cast(u8x16)[0] != 0), start)
    found.scanned, found.count = start + STRIP, count
    return count


@inline
def _scan_rest(found: FlaggedRows, flags: Ptr[bool], end: int) -> None:
    """List the set flags that the loop did not, a word at a time."""
    fill_bytes(flags + end, 0, FLAGS_IN_A_WORD)
    rows, count = found.rows, found.count
    for start in range(found.scanned, end, FLAGS_IN_A_WORD):
        eights, bits = (flags + start).cast(uint64), uint64(0)
        for index in range(FLAGS_IN_A_WORD // 8):
            bits |= eights[index] * GATHER_FLAGS >> 56 << (index * 8 & 63)
        count = _list_bits(rows, count, int(bits), start)
    found.count = count


@inline
def _list_bits(rows: Ptr[uint16], count: int, bits: int, start: int) -> int:
    """Add a row for each bit after `count` others, and return the new count.

    Only a second bit costs a branch.
    """
    while True:
        rows[count] = start + trailing_zeros(bits)
        count += bits != 0
        bits &= bits - 1
        if bits == 0:
            return count


def record_flagged(me: Runner, routine: Routine, table: Table, begin: int, end: int) -> None:
    """Queue an entry for each flag that is set in a range of rows."""
    found = me.flagged
    if found.scanned < end - begin:
        _scan_rest(found, me.flags, end - begin)
    if found.count == 0:
        return
    operation, size = Operation(routine.flag_operation), routine.flag_value_size
    if operation == Operation.DESTROY:
        system = bit_cast(Bytes, routine).address
        rows = me.queue.record_many(Operation.DESTROY_ROWS, table.number, system, 0, found.count)
        for index in range(found.count):
            rows.cast(int)[index] = begin + found.rows[index]
    else:
        items = me.queue.record_many(operation, routine.flag_subject, 0, size, found.count)
        _fill_items(me, routine, table.handles + begin, items, item_size(size))


@inline
def _fill_items(me: Runner, routine: Routine, handles: Ptr[int], items: Bytes, step: int) -> None:
    found = me.flagged
    for kept in routine.flag_columns:
        offset, size = kept.offset, kept.size
        values = me.flagged_items.items + offset * FLAGS_SIZE
        if offset == 0:
            handles = values.cast(int)
            continue
        for index in range(found.count):
            copy_leaf(items + (index * step + offset), values + found.rows[index] * size, size)
    for index in range(found.count):
        (items + index * step).cast(int)[0] = handles[found.rows[index]]
