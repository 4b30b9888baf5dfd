"""Sorting by numbers and text without comparing them, compiled once for every type of key.

Each number, and each few characters, becomes a 64-bit rank. A radix sort orders the keys by their
first rank, then each stretch that is still tied by the next.
"""

from dataclasses import dataclass

from tidemill.engine.core.containers.text import code_at, is_wide
from tidemill.engine.core.memory.cells import Array, new_array
from tidemill.engine.core.primitives.instructions import greatest, leading_zeros, least
from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import (
    double,
    float32,
    int8,
    int16,
    int32,
    uint32,
    uint64,
)
from tidemill.engine.core.primitives.raw import (
    Bytes,
    Ptr,
    bit_cast,
    copy_bytes,
    fill_bytes,
    size_of,
)
from tidemill.engine.core.primitives.reflect import Kind, TypeInfo

Order = Array[uint32]  # Positions of items.

SMALL = 24  # Up to this many, insertion is faster than buckets.
MOST_BUCKET_BITS = 11


@struct
@dataclass(frozen=True)
class Stretch:
    """Entries that are tied before character `depth` of their key's scalar number `leaf`."""

    start: int32
    stop: int32
    leaf: int32
    depth: int32


@struct
@dataclass(frozen=True)
class _Leaf:
    offset: int32
    size: int32
    kind: Kind


@struct
@dataclass(frozen=True)
class _Entry:
    rank: uint64
    position: int


def rank(order: Order, keys: Bytes, info: Ptr[TypeInfo], backward: bool) -> list[Stretch]:
    """Fill `order`, and return the stretches that only comparing their keys can settle."""
    count, stride = order.used, info[0].size
    leaves: list[_Leaf] = []
    whole = _list_leaves(leaves, info, 0)
    entries = new_array(_Entry, count).items()
    for index in range(count):
        entries[index] = _Entry(0, count - 1 - index if backward else index)
    spare = new_array(_Entry, count if count > SMALL else 0).items()
    ties: list[Stretch] = []
    pending = [Stretch(0, count, 0, 0)]
    while pending:
        tie = pending.pop()
        if tie.leaf == len(leaves):
            ties.append(tie)
            continue
        leaf, first, length = leaves[tie.leaf], entries + tie.start, tie.stop - tie.start
        read = 0
        if leaf.kind == Kind.TEXT:
            read = _rank_texts(first, length, keys + leaf.offset, stride, tie.depth)
        else:
            _rank_numbers(first, length, keys + leaf.offset, stride, leaf)
        _sort(first, spare, length)
        last = whole and tie.leaf + 1 == len(leaves)
        if read or not last:
            _split(pending, entries, tie, read, last)
    for index in range(count):
        order.items()[index] = entries[index].position
    return ties


def flip(order: Order) -> None:
    """Turn an order around."""
    positions, last = order.items(), order.used - 1
    for index in range(order.used >> 1):
        positions[index], positions[last - index] = positions[last - index], positions[index]


def _list_leaves(leaves: list[_Leaf], info: Ptr[TypeInfo], offset: int) -> bool:
    """Add a key's scalars up to the first that has no rank, and say whether that is all."""
    kind = info[0].kind
    if kind == Kind.TUPLE:
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            if not _list_leaves(leaves, part.info, offset + part.offset):
                return False
        return True
    ranked = kind in (Kind.BOOL, Kind.INT, Kind.UNSIGNED, Kind.FLOAT, Kind.TEXT)
    if ranked:
        leaves.append(_Leaf(offset, info[0].size, kind))
    return ranked


def _split(
    pending: list[Stretch], entries: Ptr[_Entry], tie: Stretch, read: int, last: bool
) -> None:
    """Note each stretch of equal ranks, after `read` characters went into them."""
    start = int(tie.start)
    while start < tie.stop:
        stop = start + 1
        while stop < tie.stop and entries[stop].rank == entries[start].rank:
            stop += 1
        if stop - start > 1:
            if read and entries[start].rank & 1:
                pending.append(Stretch(start, stop, tie.leaf, tie.depth + read))
            elif not last:
                pending.append(Stretch(start, stop, tie.leaf + 1, 0))
        start = stop


@inline
def _rank_number(place: Bytes, leaf: _Leaf) -> uint64:
    if leaf.kind == Kind.FLOAT:
        number = place.cast(double)[0] if leaf.size == 8 else double(place.cast(float32)[0])
        bits = bit_cast(int, number + 0.0)  # Adding zero makes -0.0 tie with 0.0.
        return uint64(bits ^ (bits >> 63 | -1 << 63))
    if leaf.size == 8:
        value = place.cast(int)[0]
    elif leaf.size == 4:
        value = place.cast(int32)[0]
    else:
        value = place.cast(int16)[0] if leaf.size == 2 else place.cast(int8)[0]
    # A narrow unsigned number keeps its order when its top bit is smeared upward.
    return uint64(value ^ -1 << 63 if leaf.kind == Kind.INT else value)


def _rank_numbers(entries: Ptr[_Entry], count: int, keys: Bytes, stride: int, leaf: _Leaf) -> None:
    for index in range(count):
        position = entries[index].position
        entries[index] = _Entry(_rank_number(keys + position * stride, leaf), position)


def _rank_texts(entries: Ptr[_Entry], count: int, keys: Bytes, stride: int, depth: int) -> int:
    """Rank by some characters from `depth`, and return how many. An odd rank has more to come."""
    bits, read = 9, 7
    for index in range(count):
        if is_wide((keys + entries[index].position * stride).cast(str)[0]):
            bits, read = 21, 3
    for index in range(count):
        position = entries[index].position
        text = (keys + position * stride).cast(str)[0]
        packed = 0
        for place in range(depth, depth + read):
            packed = packed << (bits & 63) | (code_at(text, place) + 1 if place < len(text) else 0)
        entries[index] = _Entry(uint64(packed << 1 | (len(text) > depth + read)), position)
    return read


@inline
def _insertion_sort(target: Ptr[_Entry], source: Ptr[_Entry], count: int) -> None:
    for index in range(count):
        entry, place = source[index], index
        while place > 0 and target[place - 1].rank > entry.rank:
            target[place] = target[place - 1]
            place -= 1
        target[place] = entry


def _sort(entries: Ptr[_Entry], spare: Ptr[_Entry], count: int) -> None:
    """Scatter the entries into buckets that divide their range evenly, then sort each."""
    if count <= SMALL:
        _insertion_sort(entries, entries, count)
        return
    low, high, descents = entries[0].rank, entries[0].rank, 0
    for index in range(1, count):
        each = entries[index].rank
        low, high = least(low, each), greatest(high, each)
        descents += each < entries[index - 1].rank
    if descents == 0:
        return
    bits = least(64 - leading_zeros(count), MOST_BUCKET_BITS)
    shift = greatest(64 - int(leading_zeros(high - low)) - bits, 0)
    buckets = int(high - low >> (shift & 63)) + 1
    ends = new_array(uint32, buckets + 1).items()
    fill_bytes(ends, 0, (buckets + 1) * 4)
    for index in range(count):
        ends[int(entries[index].rank - low >> (shift & 63)) + 1] += 1
    largest = 0
    for bucket in range(buckets):
        largest = greatest(largest, ends[bucket + 1])
        ends[bucket + 1] += ends[bucket]
    for index in range(count):
        bucket = int(entries[index].rank - low >> (shift & 63))
        spare[ends[bucket]] = entries[index]
        ends[bucket] += 1
    if shift == 0:
        copy_bytes(entries, spare, count * size_of(_Entry))
        return
    if largest > SMALL:
        start = 0
        for bucket in range(buckets):
            if ends[bucket] - start > SMALL:
                _sort(spare + start, entries + start, ends[bucket] - start)
            start = ends[bucket]
    _insertion_sort(entries, spare, count)
