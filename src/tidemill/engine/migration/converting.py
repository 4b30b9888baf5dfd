"""Reading values whose types have changed, by the rules in `docs/basics/saving.md`.

A value that does not fit is noted in `losses`. A container then drops it, and a field takes its
default. Whatever is unchanged goes to the `Decoder`, which keeps even a table's unused entries,
so a world that the same build wrote comes back with the same hash.
"""

from dataclasses import dataclass

from tidemill.engine.core.containers.arrays import is_whole
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cells import is_instance
from tidemill.engine.core.primitives.marks import record, struct
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.core.primitives.raw import Bytes, Code, copy_bytes, fill_bytes, size_of
from tidemill.engine.core.primitives.reflect import Kind, Needs, Part
from tidemill.engine.migration.locating import Items, Stored, locate
from tidemill.engine.migration.losses import MUTED, Losses, Reason, Report
from tidemill.engine.migration.matching import Matcher
from tidemill.engine.migration.scalar_conversion import (
    Fit,
    convert_integer,
    convert_member,
    convert_real,
)
from tidemill.engine.serialisation.container_types import (
    Form,
    array_type,
    close_ring,
    form_of,
    is_record,
    item_type,
    key_part,
    live_part,
    ring_limit,
    ring_size,
    value_part,
)
from tidemill.engine.serialisation.decoding import Decoder, is_zero, new_cell
from tidemill.engine.serialisation.type_queries import (
    Info,
    as_array,
    find_member,
    info_of,
    is_address,
)
from tidemill.engine.serialisation.wire import malformed


@struct
@dataclass
class Target:
    """A place to convert a value into."""

    info: Info
    place: Bytes
    path: int
    fresh: bool  # It holds zeros. Otherwise it holds a default, which stays where nothing fits.
    dense: bool = False  # It is a container whose items keep their positions, as in a grid.
    by_fields: bool = False  # Its default is only what each `Part.default` wrote.

    def holding(self, info: Info, place: Bytes, fresh: bool) -> "Target":
        return Target(info, place, self.path, fresh, self.dense)


@record
class LateDefault:
    """A default that uses module variables, so it waits until everything else has been read."""

    write: Code[[Bytes], None]
    place: Bytes
    path: int


@record
class Converter:
    """Its owner makes the scanner's pass, and calls `take`, `fill`, `write_late` for each of
    `late`, `finish` and `release`.
    """

    decoder: Decoder
    matcher: Matcher
    losses: Losses
    targets: Buffer[Target]  # For each of the decoder's cells. Zeros for those that it queued.
    tables: Buffer[tuple[Target, int]]  # Each converted table, and how many entries it was given.
    offers: Needs  # Whose module variables will be there for `write_late`.
    late: Buffer[LateDefault]

    def __init__(self, data: Bytes, size: int) -> None:
        self.decoder = Decoder(data, size)

    def take(self, declared: Info, target: Target) -> bool:
        """Read the next value, and say whether it fitted."""
        source = self.decoder.scanner.source
        if self.matcher.is_unchanged(declared, target.info):
            self.decoder.take(declared, target.info, target.place)
            return True
        value = locate(self.decoder.scanner, declared, source.position)
        fitted = self._convert(value, target)
        source.position = value.end
        return fitted

    def _convert(self, value: Stored, target: Target) -> bool:
        """On failure, a target that had a default still has it, and a fresh one is zeros."""
        info, place = target.info, target.place
        choice = self.matcher.choose(value.declared, value.info, info)
        if not choice.info:
            return self._refuse(value, target)
        if info[0].kind != Kind.UNION:
            return self._convert_to(value, target.holding(choice.info, place, target.fresh))
        before, slot = info[0].parts[place[0]], place + info[0].parts[choice.tag].offset
        fresh = target.fresh or place[0] != choice.tag
        if not self._convert_to(value, target.holding(choice.info, slot, fresh)):
            return False
        if place[0] != choice.tag:
            fill_bytes(place + before.offset, 0, before.info[0].size)
            place[0] = choice.tag
        return True

    def _refuse(self, value: Stored, target: Target) -> bool:
        name = value.info[0].name if value.info else Bytes()
        self.losses.note(target.path, Reason.UNFIT, name, target.info[0].name)
        return False

    def _convert_to(self, value: Stored, target: Target) -> bool:
        """Convert to the very type that was chosen."""
        info, scanner = target.info, self.decoder.scanner
        if not value.info:
            fill_bytes(target.place, 0, info[0].size)
            return True
        if is_address(info):
            target.place.cast(Bytes)[0] = self._cell_for(value, target)
            return True
        scanner.source.position = value.position
        if info[0].kind == Kind.TEXT or self.matcher.is_unchanged(value.info, info):
            self.decoder.take(value.info, info, target.place)
            return True
        if Kind.BOOL <= info[0].kind <= Kind.ENUM:
            return self._convert_scalar(value, target)
        scanner.depth += 1
        fitted = self._convert_contents(value, target)
        scanner.depth -= 1
        if not fitted:
            fill_bytes(target.place, 0, info[0].size)
        return fitted

    def _convert_scalar(self, value: Stored, target: Target) -> bool:
        stored, info, scanner = value.info, target.info, self.decoder.scanner
        name, reason = stored[0].name, Reason.ROUNDED
        if stored[0].kind == Kind.FLOAT:
            data, narrow = scanner.source.take(stored[0].size), stored[0].size == size_of(float32)
            real = double(data.cast(float32)[0]) if narrow else data.cast(double)[0]
            fit = convert_real(real, info, target.place)
        elif stored[0].kind != Kind.ENUM:
            unsigned = stored[0].kind == Kind.UNSIGNED
            fit = convert_integer(scanner.integer(stored), unsigned, info, target.place)
        else:
            number = scanner.integer(stored)
            fit, reason = convert_member(number, stored, info, target.place), Reason.FLAGS
            if fit != Fit.WHOLE and (member := find_member(stored, number)) >= 0:
                name, reason = stored[0].parts[member].name, Reason.NO_MEMBER
        if fit == Fit.NONE and reason != Reason.NO_MEMBER:
            reason = Reason.UNFIT
        if fit != Fit.WHOLE:
            self.losses.note(target.path, reason, name, info[0].name)
        return fit != Fit.NONE

    def _cell_for(self, value: Stored, target: Target) -> Bytes:
        """Find or queue a cell. It starts as a copy of the default's, if that is of its class."""
        decoder, info = self.decoder, target.info
        if value.node < 0:
            cell = decoder.queue(new_cell(info, 0), value.info, value.position).cell
        elif known := decoder.known_cell(
            value.node, info, self.matcher.is_unchanged(value.info, info)
        ):
            return known
        else:
            cell = decoder.add_cell(value.node, info)
        default = Bytes() if target.fresh else target.place.cast(Bytes)[0]
        copies = bool(default) and info[0].kind == Kind.CELL and is_instance(default, info[0].key)
        for index in range(info[0].part_count if copies else 0):
            part = info[0].parts[index]
            if not part.transient:
                copy_bytes(cell + part.offset, default + part.offset, part.info[0].size)
        self.targets.resize(len(decoder.made))
        self.targets[len(self.targets) - 1] = target.holding(info, cell, not copies)
        return cell

    def _convert_contents(self, value: Stored, target: Target) -> bool:
        if form_of(target.info) > Form.INLINE:
            self._convert_items(value, target)
        elif is_record(value.info) and is_record(target.info):
            self.convert_fields(value.info, value.position, target)
        elif form_of(target.info) == Form.INLINE or is_record(target.info):
            return self._convert_by_position(value, target)
        return True

    def convert_fields(self, stored: Info, position: int, target: Target, first: int = 0) -> None:
        """Convert a class's fields from `first` on, by name, and leave the reader after them."""
        info, scanner = target.info, self.decoder.scanner
        sources = self.matcher.match_fields(stored, info)
        for index in range(first, info[0].part_count):
            if self.matcher.sources[sources + index] < 0:
                self._keep_default(info[0].parts[index], target)
        for source in range(stored[0].part_count):
            part, index = stored[0].parts[source], info[0].part_count - 1
            while index >= 0 and self.matcher.sources[sources + index] != source:
                index -= 1
            value = locate(scanner, part.info, position)
            if index >= first:
                self._convert_field(value, info[0].parts[index], target)
            elif first == 0:
                path = self.losses.within(target.path, part.name)
                self.losses.note(path, Reason.REMOVED, Bytes(), Bytes())
            position = value.end
        scanner.source.position = position

    def _convert_field(self, value: Stored, part: Part, owner: Target) -> bool:
        place, path = owner.place + part.offset, self.losses.within(owner.path, part.name)
        if part.may_be_unset and not value.info and _is_required(value.declared, part.info):
            return True
        # A default is worth making if it may supply fields that the stored value lacks.
        lends = owner.fresh and bool(part.default) and part.info[0].kind > Kind.TEXT
        lends = lends and not self.matcher.is_unchanged(value.declared, part.info)
        if lends:
            part.default(place)
        fresh = owner.fresh and not lends if part.default else is_zero(place, part.info[0].size)
        if self._convert(value, Target(part.info, place, path, fresh, owner.info[0].is_nominal)):
            return True
        self._keep_default(part, owner.holding(owner.info, owner.place, fresh))
        return False

    def _keep_default(self, part: Part, owner: Target) -> None:
        place = owner.place + part.offset
        if part.default and (owner.fresh or (part.transient and is_address(owner.info))):
            part.default(place)
        if part.needs != Needs.NOTHING and (owner.fresh or owner.by_fields):
            self._postpone_default(part, owner)
        if not part.transient:
            self.losses.resets += int(owner.path != MUTED)
            self.decoder.complete(part.info, place)

    def _postpone_default(self, part: Part, owner: Target) -> None:
        path = self.losses.within(owner.path, part.name)
        stays_put = owner.by_fields or is_address(owner.info)  # A container may move its items.
        if part.needs == self.offers and stays_put:
            late = self.late.extend(1)[0]
            late.write, late.place, late.path = part.late_default, owner.place + part.offset, path
        else:
            self.losses.note(path, Reason.NO_DEFAULT, Bytes(), Bytes())

    def _convert_by_position(self, value: Stored, target: Target) -> bool:
        """Fill a tuple, a `Fixed` or a class. A tuple with no default fits whole or not at all."""
        info, items, whole = target.info[0], Items(self.decoder.scanner, value), True
        for index in range(info.count):
            place = target.place + index * info.item[0].size
            item = Target(info.item, place, self.losses.within(target.path, Bytes()), target.fresh)
            if not (items.advance() and self._convert(items.current, item)):
                self.decoder.complete(info.item, place)
        for index in range(info.part_count):
            if info.parts[index].transient or not items.advance():
                self._keep_default(info.parts[index], target)
            elif not self._convert_field(items.current, info.parts[index], target):
                whole = False
        while items.advance():
            self.losses.note(target.path, Reason.SURPLUS, Bytes(), info.name)
        return whole or not target.fresh or info.kind != Kind.TUPLE

    def _convert_items(self, value: Stored, target: Target) -> None:
        info, form = target.info, form_of(target.info)
        items, kept = Items(self.decoder.scanner, value), 0
        self.decoder.scanner.spend(items.count)
        room = ring_size(items.count) if form == Form.RING else items.count
        array = target.place if form == Form.ARRAY else new_cell(array_type(info), room)
        slot, path = array_type(info)[0].item, self.losses.within(target.path, Bytes())
        while items.advance():
            place = as_array(array).items() + kept * slot[0].size
            if self._convert_item(items, info, Target(slot, place, path, True)):
                kept += 1
                continue
            fill_bytes(place, 0, slot[0].size)
            if form == Form.ARRAY or (target.dense and form == Form.LIST):
                kept += 1
                if not is_whole(place, slot):
                    self.decoder.complete(slot, place)
        if form == Form.ARRAY:
            return
        (target.place + info[0].parts[0].offset).cast(Bytes)[0] = array
        if form == Form.RING:
            keeps_limit = items.form != Form.RING and not target.fresh
            limit = ring_limit(info, target.place) if keeps_limit else items.limit
            surplus = close_ring(info, target.place, kept, limit)
            self.losses.note(target.path, Reason.SURPLUS, Bytes(), info[0].name, surplus)
            return
        as_array(array).used = kept
        if form >= Form.SET:
            self.tables.append((target, kept))
        if items.form == form:  # A `defaultdict` has one more field.
            self.convert_fields(value.info, value.position, target, 1)
        else:
            for index in range(1, info[0].part_count):
                self._keep_default(info[0].parts[index], target)

    def _convert_item(self, items: Items, container: Info, slot: Target) -> bool:
        form, value = form_of(container), items.current
        if form >= Form.SET:
            slot.place[live_part(slot.info).offset] = 1
        offset = key_part(slot.info).offset if form == Form.SET else 0
        item = slot.holding(item_type(container), slot.place + offset, True)
        altered = self.losses.altered
        if form != Form.DICT and items.form != Form.DICT:
            return self._convert(value, item) and (
                form != Form.SET or altered == self.losses.altered
            )
        # A key that was altered is dropped, or it could take the place of another.
        key = locate(self.decoder.scanner, key_part(value.info).info, value.position)
        part = key_part(item.info)
        if not self._convert(key, item.holding(part.info, item.place + part.offset, True)):
            return False
        if form >= Form.SET and altered != self.losses.altered:
            return False
        mapped = locate(self.decoder.scanner, value_part(value.info).info, key.end)
        part = value_part(item.info)
        return self._convert(mapped, item.holding(part.info, item.place + part.offset, True))

    def fill(self) -> None:
        """Fill every cell."""
        decoder, index = self.decoder, 0
        while index < len(decoder.made):
            made = decoder.made[index]
            if made.stored and self.matcher.is_unchanged(made.stored, info_of(made.cell)):
                decoder.fill(index)
            elif made.stored:
                if index >= len(self.targets) or not self.targets[index].info:
                    malformed("a value does not fit its type")
                value = Stored(made.stored, made.stored, made.position, made.node, 0)
                self._convert_contents(value, self.targets[index])
            index += 1
        decoder.finish()
        for table, given in self.tables:
            entries = (table.place + table.info[0].parts[0].offset).cast(Bytes)[0]
            merged = given - as_array(entries).used
            self.losses.note(table.path, Reason.REPEATED, Bytes(), table.info[0].name, merged)

    def write_late(self, index: int) -> None:
        """Run one of `late`. The variables may not be what it expects, so it may well raise."""
        late = self.late[index]
        try:
            late.write(late.place)
        except Exception:
            self.losses.note(late.path, Reason.DEFAULT_RAISED, Bytes(), Bytes())

    def finish(self, report: Report, root: str = "") -> None:
        """Add to a report."""
        if len(self.late) > 0:
            self.decoder.finish()  # A table's keys may hash by the fields that were just written.
        self.losses.describe(report, root)

    def release(self) -> None:
        self.decoder.release()
        self.matcher.release()
        self.losses.release()
        self.targets.release()
        self.tables.release()
        self.late.release()


def _is_required(stored: Info, info: Info) -> bool:
    """Say whether two places both promise a cell, so that null means a field that was not set."""
    return stored[0].kind == Kind.CELL and info[0].kind == Kind.CELL
