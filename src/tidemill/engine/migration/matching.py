"""Which of this build's types and fields take the place of stored ones.

Names come first. A class or an enum whose name is gone is followed by its fields or members, but
never to one that its place could already hold: a removed `Bow` does not become a `Sword`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record, struct
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, Ptr
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.serialisation.address_map import AddressMap
from tidemill.engine.serialisation.container_types import (
    Form,
    form_of,
    holds_pairs,
    is_record,
    item_type,
    key_part,
    value_part,
)
from tidemill.engine.serialisation.type_queries import (
    Info,
    find_part,
    former_names,
    is_none,
    pointee,
    same_name,
)

TYPE_BITS = 16  # Enough to number the stored types, and few enough to go beside an address.
# The ranks of a match. Within each, a closer match adds a little.
UNFIT = 0
BY_POSITION = 1 << 8
SIMILAR = 1 << 16  # Another number or container, or a class with some of the fields.
COVERS = 1 << 20  # A class with every field, or an enum with every member.
SAME_NAME = 1 << 24


@struct
@dataclass
class Choice:
    """What a place will hold: a type, or null for none, and its tag if the place is a union."""

    info: Info
    tag: int


@record
class Matcher:
    """Remembers its answers. Its owner calls `release`."""

    numbers: AddressMap  # Of the stored types.
    verdicts: AddressMap  # 1 for a pair that is unchanged, or else 2.
    ranks: AddressMap  # Plus one.
    starts: AddressMap  # Into `sources`, plus one.
    sources: Buffer[int]

    def _key(self, stored: Info, info: Info) -> int:
        number = self.numbers.place(stored.cast(uint8))
        number[0] = number[0] or self.numbers.count
        return info.address << TYPE_BITS | number[0]

    def is_unchanged(self, stored: Info, info: Info) -> bool:
        """Say whether every stored value's bytes mean the same in this build's type."""
        verdict = self.verdicts.entry(self._key(stored, info))
        if verdict[0] == 0:
            verdict[0] = 1 if self._compare(stored, info) else 2
        return verdict[0] == 1

    def _compare(self, stored: Info, info: Info) -> bool:
        pending, seen, alike = [(stored, info)], AddressMap(), True
        while pending and alike:
            old, new = pending.pop()
            met = seen.entry(self._key(old, new))
            if met[0] == 0:
                met[0], alike = 1, _is_alike(old, new, pending)
        seen.release()
        return alike

    def choose(self, declared: Info, stored: Info, place: Info) -> Choice:
        """Pick what a place holds for a `stored` value, or `None`, from a `declared` place."""
        if not stored:
            return _choose_none(place)
        best, best_rank, tied = Choice(Info(), 0), UNFIT, False
        for tag, info in _options(place):
            rank = self._rank(stored, info)
            if UNFIT < rank < SAME_NAME and _is_named_type(stored):
                rank = rank if _may_be_renamed(declared, stored, info, rank) else UNFIT
            if rank > best_rank:
                best, best_rank, tied = Choice(info, tag), rank, False
            elif rank == best_rank and rank < SAME_NAME and _is_named_type(stored):
                tied = tied or not _inherits(info, best.info)
        return Choice(Info(), 0) if tied else best

    def fits(self, declared: Info, place: Info) -> bool:
        """Say whether any value but `None` can go from one place to another."""
        return any(bool(self.choose(declared, each, place).info) for _, each in _options(declared))

    def _rank(self, stored: Info, info: Info) -> int:
        key = self._key(stored, info)
        if self.ranks.entry(key)[0] == 0:
            rank = self._work_out_rank(stored, info)
            self.ranks.entry(key)[0] = rank + 1
        return self.ranks.entry(key)[0] - 1

    def _work_out_rank(self, stored: Info, info: Info) -> int:
        old, new = stored[0].kind, info[0].kind
        named = SAME_NAME + int(stored[0].key == info[0].key)
        named = named if same_name(stored[0].name, info[0].name) else UNFIT
        if _is_number(old) and _is_number(new):
            return named or _rank_number(stored, info)
        if is_record(stored) and is_record(info):
            return named or self._rank_record(stored, info)
        if old == Kind.ENUM and new == Kind.ENUM:
            return named or _rank_enum(stored, info)
        if form_of(stored) != Form.OTHER and form_of(info) != Form.OTHER:
            if not self._items_fit(stored, info):
                return UNFIT
            alike = form_of(stored) == form_of(info)
            return named or SIMILAR + int(alike) + 2 * int(
                _same_family(stored[0].name, info[0].name)
            )
        if (old == Kind.TUPLE and is_record(info)) or (new == Kind.TUPLE and is_record(stored)):
            same_count = stored[0].part_count == _count_fields(info)
            return BY_POSITION if same_count and not info[0].is_nominal else UNFIT
        is_plain = old == Kind.TEXT or old == Kind.NONE or old == Kind.OPAQUE
        return named if is_plain and old == new else UNFIT

    def _rank_record(self, stored: Info, info: Info) -> int:
        if info[0].is_nominal:
            return COVERS if _same_family(stored[0].name, info[0].name) else UNFIT
        start, shared = self.match_fields(stored, info), 0
        for index in range(info[0].part_count):
            shared += int(self.sources[start + index] >= 0)
        return _rank_shared(shared, stored[0].part_count, _count_fields(info))

    def _items_fit(self, stored: Info, info: Info) -> bool:
        if form_of(stored) == Form.DICT or form_of(info) == Form.DICT:
            if not (holds_pairs(stored) and holds_pairs(info)):
                return False
            old, new = item_type(stored), item_type(info)
            keys_fit = self.fits(key_part(old).info, key_part(new).info)
            return keys_fit and self.fits(value_part(old).info, value_part(new).info)
        if (form_of(stored) == Form.ARRAY) != (form_of(info) == Form.ARRAY):
            return False
        if stored[0].kind == Kind.TUPLE or info[0].kind == Kind.TUPLE:
            return True  # Each item is judged by itself.
        return self.fits(item_type(stored), item_type(info))

    def match_fields(self, stored: Info, info: Info) -> int:
        """Return where `sources` lists, for each field, the stored one that it takes, or -1."""
        start = self.starts.entry(self._key(stored, info))
        if start[0] == 0:
            start[0] = len(self.sources) + 1
            for index in range(info[0].part_count):
                part = info[0].parts[index]
                self.sources.append(-1 if part.transient else find_part(stored, part.name, index))
            _follow_renames(stored, info, self.sources.items + (start[0] - 1))
        return start[0] - 1

    def is_renamed(self, stored: Info, info: Info) -> bool:
        """Say whether a class has every one of a stored class's fields, and that has some."""
        return stored[0].part_count > 0 and self._rank_record(stored, info) > COVERS

    def release(self) -> None:
        self.numbers.release()
        self.verdicts.release()
        self.ranks.release()
        self.starts.release()
        self.sources.release()


def _is_alike(stored: Info, info: Info, pending: list[tuple[Info, Info]]) -> bool:
    """Compare two types themselves, and add the pairs of types that they mention."""
    old, new = stored[0], info[0]
    if old.kind != new.kind or old.count != new.count or not same_name(old.name, new.name):
        return False
    if old.kind <= Kind.ENUM:
        return old.size == new.size and _keeps_members(stored, info)
    if old.item:
        pending.append((old.item, new.item))
        return True
    if old.variant_count > new.variant_count:
        return False
    for index in range(old.variant_count):
        pending.append((old.variants[index], new.variants[index]))
    taken = 0
    for index in range(new.part_count if old.kind != Kind.TEXT else 0):
        part = new.parts[index]
        if not part.transient:
            if taken == old.part_count or not same_name(old.parts[taken].name, part.name):
                return False
            pending.append((old.parts[taken].info, part.info))
            taken += 1
    return taken == old.part_count


def _keeps_members(stored: Info, info: Info) -> bool:
    for index in range(stored[0].part_count):
        member = find_part(info, stored[0].parts[index].name, index)
        if member < 0 or info[0].parts[member].offset != stored[0].parts[index].offset:
            return False
    return True


def _options(place: Info) -> Iterator[tuple[int, Info]]:
    """Visit each type but `None` that a place can hold, with its tag in a union."""
    is_union = place[0].kind == Kind.UNION
    for tag in range(place[0].part_count if is_union else 1):
        member = pointee(place[0].parts[tag].info if is_union else place)
        for index in range(-1, -1 if is_none(member) else member[0].variant_count):
            yield tag, member if index < 0 else member[0].variants[index]


def _choose_none(place: Info) -> Choice:
    first = place[0].parts[0].info if place[0].kind == Kind.UNION else place
    return Choice(first if first[0].kind == Kind.NULLABLE or is_none(first) else Info(), 0)


def _may_be_renamed(declared: Info, stored: Info, info: Info, rank: int) -> bool:
    """Among several classes, only a new one with every stored field can be an old one renamed."""
    if _same_family(stored[0].name, info[0].name):
        return True
    for _, other in _options(declared):
        if other != stored and _is_named_type(other):
            if rank < COVERS or same_name(other[0].name, info[0].name):
                return False
    return True


def _inherits(info: Info, base: Info) -> bool:
    while info and info != base:
        info = info[0].base
    return bool(info)


def _rank_number(stored: Info, info: Info) -> int:
    """Prefer a number of the same kind that is as wide, then a float, and then the widest."""
    widens = stored[0].kind == info[0].kind and info[0].size >= stored[0].size
    return SIMILAR + 32 * int(widens) + 16 * int(info[0].kind == Kind.FLOAT) + info[0].size


def _rank_enum(stored: Info, info: Info) -> int:
    shared = 0
    for index in range(stored[0].part_count):
        shared += int(find_part(info, stored[0].parts[index].name, index) >= 0)
    return _rank_shared(shared, stored[0].part_count, info[0].part_count)


def _rank_shared(shared: int, had: int, has: int) -> int:
    if shared == had and (had > 0 or has == 0):
        return 2 * COVERS - (has - shared)
    return SIMILAR + shared if shared else UNFIT


def _follow_renames(stored: Info, info: Info, sources: Ptr[int]) -> None:
    """Give each field that has no stored one the first that it `was`, taking it from any other."""
    for _ in range(info[0].part_count):  # Each round follows one link of a chain of renames.
        moved = False
        for index in range(info[0].part_count):
            part = info[0].parts[index]
            for former in former_names(part):
                source = find_part(stored, former, 0)
                if source >= 0 and sources[index] < 0 and not part.transient:
                    for other in range(info[0].part_count):
                        sources[other] = -1 if sources[other] == source else sources[other]
                    sources[index], moved = source, True
        if not moved:
            return


def _same_family(first: Bytes, second: Bytes) -> bool:
    """Say whether two names are equal but for their type arguments."""
    index = 0
    while first[index] == second[index] and first[index] != 0 and first[index] != ord("["):
        index += 1
    return all(end == 0 or end == ord("[") for end in (first[index], second[index]))


def _count_fields(info: Info) -> int:
    return sum(not info[0].parts[index].transient for index in range(info[0].part_count))


def _is_number(kind: Kind) -> bool:
    return Kind.BOOL <= kind <= Kind.FLOAT


def _is_named_type(info: Info) -> bool:
    return info[0].kind == Kind.ENUM or is_record(info)
