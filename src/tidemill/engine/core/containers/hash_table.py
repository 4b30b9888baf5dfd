"""The hash table behind `dict` and `set`, which keeps the order of insertion.

As in CPython, there are two arrays. `entries` holds the keys and values in the order that they
came, so a loop over them never depends on a hash. A removed entry is zeroed, and stays until the
dead outnumber the living.

`index` finds an entry by its hash. Its size is a power of two, it is at most half full, and it is
probed linearly. A slot is 0 if free, and otherwise holds an entry's position, plus one, under the
high bits of its hash, so a probe that misses seldom reads an entry. Removal shifts later slots
back, so there are no tombstones.

Only the entries are state, and `__restored__` rebuilds the rest. When they are compacted depends on
nothing but their own history, so every machine has the same ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, TypeVar

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import is_whole, untyped
from tidemill.engine.core.containers.equality import hash_of, same_item
from tidemill.engine.core.memory.byte_runs import scramble
from tidemill.engine.core.memory.cells import (
    Array,
    header_of,
    new_array,
    set_used,
    touch,
    touch_item,
)
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline, mark, struct
from tidemill.engine.core.primitives.numbers import int32, uint32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Ptr, bit_cast, copy_bytes, fill_bytes
from tidemill.engine.core.primitives.reflect import Container, Kind, has_member, kind_of, same_type

K = TypeVar("K")
V = TypeVar("V")

FIRST_ROOM = 4
CHANGED_BY_COMPARING = "a dict or a set was changed by comparing its keys"


@struct
@mark(transient=("hash",), container=Container.ENTRY)
@dataclass
class Entry(Generic[K, V]):
    """All zeros is a removed entry."""

    hash: uint32
    live: bool
    key: K
    value: V


@cold
def fail_missing(key: Any) -> NoReturn:
    """Raise KeyError."""
    raise KeyError(key)


@cold
def fail_changed(message: str) -> NoReturn:
    """Raise RuntimeError for a container that changed under a loop or a search."""
    raise RuntimeError(message)


@inline
def spread_hash(key: Any) -> int:
    """Return 32 bits, each of which depends on the whole of a key's hash."""
    plain = uint64(hash_of(key))
    return int(scramble(uint64(0), plain ^ plain >> 32) >> 32)


def slots_for(count: int) -> int:
    """Return a size of index that is at most half full with one more entry than `count`."""
    slots = FIRST_ROOM * 2
    while slots < (count + 1) * 2:
        slots *= 2
    return slots


def captured_table(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    """Return the fields of a constant table. `__restored__` fills in the hashes and the index."""
    entries = [Entry(0, True, key, value) for key, value in pairs]
    index = [0] * slots_for(len(entries))
    return {"entries": entries, "index": index, "count": len(entries), "first": 0, "changes": 0}


@mark(transient=("index", "count", "first", "changes", "held"))
class Table(Generic[K, V]):
    """The last entry is always live."""

    entries: Array[Entry[K, V]]
    index: Array[uint32]
    count: int32
    first: int32  # No entry before this one is live.
    changes: int32  # Goes up whenever entries come, go or move.
    held: int32  # How many loops need the entries to stay where they are, even a dead last one.

    def __restored__(self) -> bool:
        return _restore(self._untyped(), K)  # type: ignore[misc]

    @inline
    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[K]:
        for position in self.positions():
            yield self.entries[position].key

    def __reversed__(self) -> Iterator[K]:
        for position in self.positions_backward():
            yield self.entries[position].key

    def positions(self) -> Iterator[int]:
        """Give the position of each live entry."""
        count, position = self.count, int(self.first)
        while position < self.entries.used:
            position += 1
            if self.entries[position - 1].live:
                yield position - 1
                if unlikely(self.count != count):
                    fail_changed(self._resized())

    def positions_while_changing(self) -> Iterator[int]:
        """Give the position of each live entry, as entries come and go. It writes to the table."""
        position = int(self.first)
        self.held += 1
        try:
            while position < self.entries.used:
                position += 1
                if self.entries[position - 1].live:
                    yield position - 1
        finally:
            release(self._untyped())

    def positions_backward(self) -> Iterator[int]:
        """Give the position of each live entry, the newest first."""
        count, position = self.count, int(self.entries.used)
        while position > 0:
            position -= 1
            if position < self.entries.used and self.entries[position].live:
                yield position
                if unlikely(self.count != count):
                    fail_changed(self._resized())

    def seek(self, position: int) -> int:
        """Return the first position of a live entry from `position` on, or -1."""
        return _seek(self._untyped(), position)

    def item_at(self, position: int) -> K:
        """Return what a loop gives for a live entry."""
        return self.entries[position].key

    def _clear(self) -> None:
        touch(self)
        _clear(self._untyped())

    @inline
    def _resized(self) -> str:
        if kind_of(self.entries[0].value) == Kind.NONE:
            return "Set changed size during iteration"
        return "dictionary changed size during iteration"

    @inline
    def _untyped(self) -> "AnyTable":
        return bit_cast(AnyTable, self)

    def _open(self) -> None:
        """Set the fields of a new, empty table."""
        self.entries = new_array(Entry[K, V], FIRST_ROOM)
        _reindex(self._untyped(), FIRST_ROOM * 2)

    def _copy_from(self, other: "Table[K, V]") -> None:
        """Replace the contents, or set the fields of a new table."""
        touch(self)
        _copy(self._untyped(), other._untyped())

    @inline
    def _took_whole(self, source: Any) -> bool:
        """Fill an empty table from another's arrays, if adding each item would do the same."""
        if has_member(source, "_took_whole") and same_type(source.entries, self.entries):
            if not (self.count or self.held) and source.count == source.entries.used > FIRST_ROOM:
                self._copy_from(source)
                return True
        return False

    def _find(self, key: Any, hashed: int) -> int:
        """Return the position of a key's entry, or -1."""
        index, changes = self.index, self.changes
        mask = index.used - 1
        slot = hashed & mask
        while tagged := index[slot]:
            if tagged ^ hashed <= mask:
                position = (tagged & mask) - 1
                found = same_item(self.entries[position].key, key)
                if unlikely(self.changes != changes):
                    fail_changed(CHANGED_BY_COMPARING)
                if found:
                    return position
            slot = slot + 1 & mask
        return -1

    @inline
    def _position(self, key: Any) -> int:
        return self._find(key, spread_hash(key))

    def _append(self, key: K, hashed: int, value: V) -> int:
        """Add an entry for a key that is absent, and return its position."""
        touch(self)
        position = add_entry(self._untyped(), hashed)
        entry = self.entries.items() + position
        entry[0].key = key
        entry[0].value = value
        return position

    @inline
    def _remove(self, position: int) -> None:
        touch(self)
        remove_entry(self._untyped(), position)


AnyTable = Table[None, None]


def _restore(table: AnyTable, key: type[K]) -> bool:
    """Rebuild what is not state. This is compiled for each type of key, whatever the values are."""
    was_read = not bit_cast(Bytes, table.index)
    if not _empty_index(table):
        return False
    count = table.count
    for position in range(table.entries.used):
        entry = _entry(table, position).cast(Entry[K, None])
        if entry[0].live:
            entry[0].hash = spread_hash(entry[0].key)
            # Keys that were converted may now be equal, and the first one stays.
            _link_or_drop(table, position, was_read and _has_key_of(table, entry))
    if table.count < count:
        _compact(table)
    return True


def _has_key_of(table: AnyTable, entry: Ptr[Entry[K, None]]) -> bool:
    """Say whether the index leads to an entry with the same key as this one."""
    index, changes = table.index, table.changes
    slot = entry[0].hash & index.used - 1
    while tagged := index[slot]:
        other = _entry(table, (tagged & index.used - 1) - 1).cast(Entry[K, None])
        if other[0].hash == entry[0].hash and same_item(other[0].key, entry[0].key):
            return True
        if table.changes != changes:
            fail_changed(CHANGED_BY_COMPARING)
        slot = slot + 1 & index.used - 1
    return False


# What follows needs only an entry's size and its first two fields, so it is compiled once.


@inline
def _stride(table: AnyTable) -> int:
    return header_of(table.entries).info[0].item[0].size


@inline
def _entry(table: AnyTable, position: int) -> Ptr[Entry[None, None]]:
    return (untyped(table.entries).items() + position * _stride(table)).cast(Entry[None, None])


@inline
def _link(index: Array[uint32], hashed: int, position: int, touches: bool = False) -> None:
    mask = index.used - 1
    slot = hashed & mask
    while index[slot]:
        slot = slot + 1 & mask
    if touches:
        touch_item(index, slot)
    index.items()[slot] = hashed & ~mask | position + 1


def _fill_index(table: AnyTable) -> None:
    index = table.index
    fill_bytes(index.items(), 0, index.used * 4)
    for position in range(table.entries.used):
        entry = _entry(table, position)
        if entry[0].live:
            _link(index, entry[0].hash, position)


def _new_index(table: AnyTable, slots: int) -> None:
    index = new_array(uint32, slots)
    index.used = slots
    table.index = index


def _reindex(table: AnyTable, slots: int) -> None:
    _new_index(table, slots)
    _fill_index(table)


def _empty_index(table: AnyTable) -> bool:
    """Get a table that was copied or read ready to be linked, and say whether it is sound."""
    if table.held:  # A copy, made inside a loop that held it.
        table.held = 0
        _tidy(table)
    if not bit_cast(Bytes, table.index) and not _adopt_entries(table):
        return False
    fill_bytes(table.index.items(), 0, table.index.used * 4)
    return True


def _link_or_drop(table: AnyTable, position: int, is_repeated: bool) -> None:
    entry = _entry(table, position)
    if is_repeated:
        entry[0].live = False
        table.count -= 1
    else:
        _link(table.index, entry[0].hash, position)


def _adopt_entries(table: AnyTable) -> bool:
    """Check entries that were read from bytes, and make room for their index."""
    used, info = table.entries.used, header_of(table.entries).info[0].item
    table.count = table.first = 0
    for position in range(used):
        if _entry(table, position)[0].live:
            if not is_whole(bit_cast(Bytes, _entry(table, position)), info):
                return False
            table.count += 1
    _new_index(table, slots_for(used))
    return used == 0 or _entry(table, used - 1)[0].live


def _copy(table: AnyTable, other: AnyTable) -> None:
    used, slots = other.entries.used, other.index.used
    entries = arrays.copied(untyped(other.entries), 0, used, used)
    table.entries = bit_cast(Array[Entry[None, None]], entries)
    table.index = bit_cast(Array[uint32], arrays.copied(untyped(other.index), 0, slots, slots))
    table.count, table.first = other.count, other.first
    table.changes += 1


def _clear(table: AnyTable) -> None:
    touch(table.entries)
    if table.held:
        fill_bytes(_entry(table, 0), 0, table.entries.used * _stride(table))
    else:
        table.entries.used = 0
    table.count = table.first = 0
    table.changes += 1
    _reindex(table, slots_for(table.entries.used))


def _seek(table: AnyTable, position: int) -> int:
    for each in range(position if position > table.first else table.first, table.entries.used):
        if _entry(table, each)[0].live:
            return each
    return -1


def add_entry(table: AnyTable, hashed: int) -> int:
    """Add a live entry for the caller to fill in at once, and return its position."""
    table.changes += 1
    position = int(table.entries.used)
    if unlikely(position == table.entries.capacity):
        grown = arrays.grown(untyped(table.entries), position + 1)
        table.entries = bit_cast(Array[Entry[None, None]], grown)
    if unlikely((position + 1) * 2 > table.index.used):
        _reindex(table, table.index.used * (4 if position < 1 << 14 else 2))
    touch_item(table.entries, position)
    set_used(table.entries, position + 1)
    _revive(table, position, hashed)
    return position


def add_first_entry(table: AnyTable, hashed: int) -> int:
    """Do as `add_entry` does, but before the rest. It leaves dead entries there for next time."""
    position = _seek(table, 0)
    if position < 0:
        return add_entry(table, hashed)
    table.changes += 1
    if position == 0:
        position = table.count // 2 + 1
        moved = arrays.spliced(untyped(table.entries), 0, 0, position)
        table.entries = bit_cast(Array[Entry[None, None]], moved)
        fill_bytes(_entry(table, 0), 0, position * _stride(table))
        _reindex(table, slots_for(table.entries.used))
    table.first = position - 1
    touch_item(table.entries, position - 1)
    _revive(table, position - 1, hashed)
    return position - 1


@inline
def _revive(table: AnyTable, position: int, hashed: int) -> None:
    entry = _entry(table, position)
    entry[0].hash = hashed
    entry[0].live = True
    _link(table.index, hashed, position, True)
    table.count += 1


def remove_entry(table: AnyTable, position: int) -> None:
    """Remove a live entry."""
    table.changes += 1
    touch_item(table.entries, position)
    _unlink(table, position)
    fill_bytes(_entry(table, position), 0, _stride(table))
    table.count -= 1
    if not table.held:
        _tidy(table)


def release(table: AnyTable) -> None:
    """End a loop that held the entries in place."""
    table.held -= 1
    if not table.held and table.count < table.entries.used:
        _tidy(table)


def _tidy(table: AnyTable) -> None:
    """Drop dead entries from the end, and the rest of them once they outnumber the living."""
    used = int(table.entries.used)
    while used > 0 and not _entry(table, used - 1)[0].live:
        used -= 1
    if used < table.entries.used:
        touch_item(table.entries, used)
        set_used(table.entries, used)
    table.first = _seek(table, 0) if used else 0
    if used > table.count * 2 + 8:
        _compact(table)


def _unlink(table: AnyTable, position: int) -> None:
    """Empty an entry's slot, and move back each later one that a probe would then miss."""
    slots, mask = table.index, table.index.used - 1
    gap = _entry(table, position)[0].hash & mask
    while slots[gap] & mask != position + 1:
        gap = gap + 1 & mask
    slot = gap + 1 & mask
    while tagged := slots[slot]:
        home = _entry(table, (tagged & mask) - 1)[0].hash
        if slot - home & mask >= slot - gap & mask:
            slots[gap], gap = tagged, slot
        slot = slot + 1 & mask
    slots[gap] = 0


def _compact(table: AnyTable) -> None:
    touch(table.entries)
    touch(table.index)
    kept = 0
    for position in range(table.entries.used):
        if _entry(table, position)[0].live:
            if kept < position:
                copy_bytes(_entry(table, kept), _entry(table, position), _stride(table))
            kept += 1
    table.entries.used = kept
    table.first = 0
    if table.index.used > slots_for(kept) * 8:
        _new_index(table, slots_for(kept))
    _fill_index(table)
