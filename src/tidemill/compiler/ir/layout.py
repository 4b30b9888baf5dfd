"""Sizes and offsets, by C's rules, so that ctypes and LLVM agree with them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.symbols import Storage


class Packing(NamedTuple):
    size: int
    alignment: int
    offsets: tuple[int, ...] = ()


class Leaf(NamedTuple):
    """A part of a value that has no parts of its own, and so is one column of a table."""

    path: tuple[int, ...]  # Field indexes from the whole value down.
    offset: int
    type: Type


class Layout:
    """The layouts of one target."""

    def __init__(self, pointer_size: int) -> None:
        self.pointer_size = pointer_size
        self.is_wasm = pointer_size == 4  # No other target has 32-bit addresses.
        # A cell's header: its `TypeInfo`, then two 32-bit words. Its fields start 8-aligned.
        self.header_size = 16
        self._known: dict[Type, Packing] = {}
        self._instances: dict[Type, Packing] = {}
        self.size: Callable[[Type], int] = cache(lambda kind: self.of(kind).size)

    def of(self, kind: Type) -> Packing:
        """Lay out a value as a field holds it."""
        if kind not in self._known:
            self._known[kind] = self._measure(kind)
        return self._known[kind]

    def instance(self, kind: types.Class) -> Packing:
        """Lay out what a cell or a native object points at. An array's items follow it."""
        if kind not in self._instances:
            start = self.header_size if kind.storage is Storage.CELL else 0
            self._instances[kind] = self._pack([f.type for f in kind.fields], start)
        return self._instances[kind]

    def leaves(self, kind: Type, path: tuple[int, ...] = (), offset: int = 0) -> Iterator[Leaf]:
        """List the leaves that take up bytes, in order."""
        if parts := kind.parts:
            for index, (part, start) in enumerate(zip(parts, self.of(kind).offsets)):
                yield from self.leaves(part, (*path, index), offset + start)
        elif self.size(kind):
            yield Leaf(path, offset, kind)

    def cell_offsets(self, kind: Type, offset: int = 0) -> Iterator[int]:
        """List where in a value the addresses of cells are."""
        for leaf in self.leaves(kind, offset=offset):
            if not types.holds_cells(leaf.type):
                continue
            if isinstance(leaf.type, types.Fixed):
                for index in range(leaf.type.count):
                    start = leaf.offset + index * self.size(leaf.type.item)
                    yield from self.cell_offsets(leaf.type.item, start)
            else:
                yield leaf.offset

    def _measure(self, kind: Type) -> Packing:
        if types.is_address(kind):
            return Packing(self.pointer_size, self.pointer_size)
        match kind:
            case types.Int() | types.Float():
                return Packing(kind.bits // 8, kind.bits // 8)
            case types.Enum():
                return self.of(kind.storage)
            case types.Lanes():
                size = self.size(kind.item) * kind.count
                return Packing(size, size)
            case types.Fixed():
                item = self.of(kind.item)
                return Packing(item.size * kind.count, item.alignment)
            case _:
                return Packing(1, 1) if kind is types.BOOL else self._pack(kind.parts, 0)

    def _pack(self, parts: Sequence[Type], start: int) -> Packing:
        offsets, end, alignment = [], start, 1
        for part in map(self.of, parts):
            end += -end % part.alignment
            offsets.append(end)
            end += part.size
            alignment = max(alignment, part.alignment)
        return Packing(end + -end % alignment, alignment, tuple(offsets))
