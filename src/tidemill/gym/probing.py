"""Planning how the engine reads a field: its probes and its shape, from its type and its values."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from tidemill.engine.core.primitives.reflect import Container, Kind
from tidemill.engine.world.host import probes, stepping
from tidemill.engine.world.host.probes import Form, Probe, Source
from tidemill.gym.task import Column, Task
from tidemill.runtime.match.inspection import handle_of, room_for
from tidemill.runtime.match.match import Match
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.type_info import INLINE, RuntimeType

Shape = tuple[int, ...]
LISTS = (Container.LIST, Container.TUPLE, Container.BYTEARRAY)
GRID_AXES = {"Grid2": ("height", "width"), "Grid3": ("depth", "height", "width")}
MOST_NUMBERS = 1 << 24
DEEPEST = 16


class Plan(NamedTuple):
    probes: list[Any]  # Their offsets count from the start of what holds the value.
    shape: Shape

    @property
    def width(self) -> int:
        return math.prod(self.shape)


class Planner:
    """Plans one column, and owns the memory that its `source` points into.

    A list or a grid with no `shape` gets the largest size that it has in a match just begun. One
    that is `summed` gives a single number.
    """

    def __init__(self, task: Task, column: Column, match: Match, summed: bool = False) -> None:
        self._name, self._summed = column.name, summed
        self._kept: list[Any] = [ctypes.create_string_buffer(column.name.encode())]
        event, field = task.observed.answer_of(column.field) or ("", column.name)
        name, _, path = field.partition(".")
        entry = match.entry(name, "component", "singleton")
        is_singleton = entry.role == "singleton"
        number = match.entry(event, "event").number if event else 0
        if event:
            match.thread.call(probes.ask, match.world, number, 0)
        samples = []
        for handle in [0] if is_singleton else map(handle_of, match.entities(name)):
            self._kept.append(value := room_for(entry.datatype.size))
            samples.append(address := ctypes.addressof(value))
            match.thread.call(stepping.read_component, match.world, handle, entry.number, address)
        wanted = None if column.shape is None else (1,) * bool(event) + tuple(column.shape)
        plan = self._follow(entry.datatype, [*filter(None, path.split("."))], 0, samples, wanted)
        if not plan.probes:
            raise ValueError(f"`{self._name}` is not made of numbers")
        if wanted is not None and not summed and math.prod(wanted) != plan.width:
            raise ValueError(f"`{self._name}` has {plan.width} numbers, unlike {column.shape}")
        self.shape = (column.rows,) * (column.rows > 1) + (wanted or plan.shape)[bool(event) :]
        self._require_room(self.shape)
        self.source = mirror(Source)(
            component=entry.number,
            event=number,
            rows=0 if summed else column.rows,
            mine=column.mine,
            spacing=0 if summed else plan.width,
            probes=self._placed(plan.probes),
            probe_count=len(plan.probes),
        )

    def _require_room(self, shape: Shape) -> None:
        if math.prod(shape) > MOST_NUMBERS:
            raise ValueError(f"`{self._name}` may have up to {MOST_NUMBERS:,} numbers")

    def _placed(self, parts: Sequence[Any]) -> int:
        self._kept.append((mirror(Probe) * len(parts))(*parts))
        return ctypes.addressof(self._kept[-1])

    def _around(self, form: Form, size: int, offset: int, inner: Plan, **more: int) -> Plan:
        probe = mirror(Probe)(form=form, size=size, offset=offset, **more)
        probe.parts, probe.part_count = self._placed(inner.probes), len(inner.probes)
        probe.name = ctypes.addressof(self._kept[0])
        return Plan([probe] if inner.probes else [], inner.shape)

    def _follow(
        self,
        datatype: RuntimeType,
        path: list[str],
        offset: int,
        holders: list[int],
        wanted: Shape | None = None,
        depth: int = 0,
    ) -> Plan:
        """Plan the part at a path of the value at an offset. `holders` are samples' addresses."""
        if depth > DEEPEST:
            raise ValueError(f"`{self._name}` holds objects without end; name the fields inside")
        if datatype.kind == Kind.NULLABLE:
            datatype = datatype.item
        if datatype.code and not path:
            number = mirror(Probe)(kind=datatype.kind, offset=offset, size=datatype.size)
            return Plan([number], ())
        if datatype.kind == Kind.FIXED and not path:
            items = [(datatype.item, n * datatype.item.size) for n in range(datatype.info.count)]
            inner = self._side_by_side(items, [each + offset for each in holders], depth)
            return self._around(Form.INLINE, datatype.size, offset, inner)
        if datatype.kind in INLINE:
            return self._inside(datatype, path, offset, holders, wanted, depth + 1)
        if datatype.kind == Kind.CELL or path:
            inner = self._inside(datatype, path, 0, _cells(holders, offset), wanted, depth + 1)
            return self._around(Form.OBJECT, datatype.size, offset, inner)
        raise ValueError(f"`{self._name}` is not made of numbers: it has a `{datatype.name}`")

    def _inside(
        self,
        datatype: RuntimeType,
        path: list[str],
        start: int,
        holders: list[int],
        wanted: Shape | None,
        depth: int,
    ) -> Plan:
        if path:
            member = datatype.member(path[0])
            at = start + member.offset
            return self._follow(member.datatype, path[1:], at, holders, wanted, depth)
        if datatype.container in LISTS:
            return self._items(datatype, start, holders, wanted, depth, None)
        if datatype.is_engines and datatype.family in GRID_AXES:
            return self._grid(datatype, start, holders, wanted, depth)
        if datatype.container != Container.NONE:
            raise ValueError(f"`{self._name}` has a `{datatype.name}`; observe a list instead")
        members = [(m.datatype, start + m.offset) for m in datatype.members if not m.transient]
        return self._side_by_side(members, holders, depth)

    def _side_by_side(
        self, parts: list[tuple[RuntimeType, int]], holders: list[int], depth: int
    ) -> Plan:
        found, width = [], 0
        for datatype, offset in parts:
            plan = self._follow(datatype, [], offset, holders, None, depth)
            for probe in plan.probes:
                probe.first += 0 if self._summed else width
            found += plan.probes
            width += plan.width if plan.probes else 0
        return Plan(found, (width,))

    def _grid(
        self, grid: RuntimeType, start: int, holders: list[int], wanted: Shape | None, depth: int
    ) -> Plan:
        offsets = [start + grid.member(axis).offset for axis in GRID_AXES[grid.family]]
        sizes = {tuple(_int32(holder + offset) for offset in offsets) for holder in holders}
        axes = wanted[: len(offsets)] if wanted and not sizes else max(sizes, default=(0,))
        if 0 in axes or len(sizes) > 1:
            raise ValueError(
                f"`{self._name}` must be a grid of one size, with no open axis, as a match starts"
            )
        cells = grid.member("cells")
        if cells.datatype.kind == Kind.ARRAY:
            return self._items(grid, start, holders, None, depth, axes, "cells")
        lists = _cells(holders, start + cells.offset)
        inner = self._items(cells.datatype, 0, lists, None, depth, axes)
        return self._around(Form.OBJECT, cells.datatype.size, start + cells.offset, inner)

    def _items(
        self,
        holder: RuntimeType,
        start: int,
        holders: list[int],
        wanted: Shape | None,
        depth: int,
        grid_axes: Shape | None,
        name: str = "items",
    ) -> Plan:
        """Plan the array in a list or a grid."""
        member = holder.member(name)
        array, offset = member.datatype, start + member.offset
        item, used = array.item, array.member("used").offset
        counts = {cell: _int32(cell + used) for cell in _cells(holders, offset)}
        samples = [
            cell + array.info.cell_size + index * item.size
            for cell, count in counts.items()
            for index in range(0 if item.code else count)
        ]
        is_nested = item.container in LISTS or item.family in GRID_AXES
        rest = wanted[1:] if wanted and (is_nested or wanted[0] == 1) else None
        inner = self._follow(item, [], 0, samples, rest or None, depth)
        length = math.prod(wanted) // max(inner.width, 1) if wanted else max([0, *counts.values()])
        axes = grid_axes or (length,)
        if 0 in axes and not self._summed:
            raise ValueError(
                f"`{self._name}` has no room for an item; give its largest size, "
                f'as `Column("{self._name}", shape=(8,))`'
            )
        self._require_room(shape := axes + inner.shape)
        plan = self._around(
            Form.GRID if grid_axes and not self._summed else Form.LIST,
            array.size,
            offset,
            inner,
            item_size=item.size,
            room=(1 << 31) - 1 if self._summed else math.prod(axes),
            spacing=0 if self._summed else inner.width,
        )
        return Plan(plan.probes, shape)


def _int32(address: int) -> int:
    return ctypes.c_int32.from_address(address).value


def _cells(holders: list[int], offset: int) -> list[int]:
    """List the cells that some samples point to."""
    return [cell for each in holders if (cell := ctypes.c_void_p.from_address(each + offset).value)]
