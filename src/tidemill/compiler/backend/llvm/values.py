"""Expressions, as values and as places."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from tidemill.compiler.backend.llvm.memory import LARGEST_IN_REGISTERS, Place
from tidemill.compiler.backend.llvm.operations import COMPARISONS, Operations
from tidemill.compiler.backend.llvm.spelling import number, spell
from tidemill.compiler.backend.llvm.target import IS_OPTIMISED
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import OVERFLOW_TESTS, Op
from tidemill.compiler.ir.types import BOOL

# The operations whose own result is an `i1`.
_RARE = (Op.INTERRUPTED, Op.OUT_OF_STACK)
_CONDITIONS = {*COMPARISONS, Op.NOT, Op.UNLIKELY, *_RARE, Op.ANY_LANE, Op.ALL_LANES}
_CONDITIONS |= {*OVERFLOW_TESTS}


class Values(Operations, ABC):
    keeps_values = False  # A sweep may come before this statement has used its values.

    @abstractmethod
    def keep(self, value: str, kind: types.Type) -> None: ...

    @abstractmethod
    def run(self, steps: Sequence[ir.Stmt]) -> None: ...

    @abstractmethod
    def call(self, node: ir.Call) -> str: ...

    @abstractmethod
    def variable(self, local: ir.Local) -> Place: ...

    @abstractmethod
    def set_variable(self, local: ir.Local, value: str) -> None: ...

    def value(self, node: ir.Expr) -> str:
        value = _WRITERS.get(type(node), Values._other)(self, node)
        if self.keeps_values:
            self.keep(value, node.type)
        return value

    def _local(self, node: ir.Local) -> str:
        return self.known.get(node) or self.load(self.variable(node))

    def _field(self, node: ir.Field) -> str:
        whole: ir.Expr = node
        while type(whole) is ir.Field and not types.is_address(whole.owner.type):
            whole = whole.owner
        if whole not in self.known and ir.is_place(whole):
            return self.load(self.place(node))
        return self.extract(node.owner.type, self.value(node.owner), node.index)

    def _item(self, node: ir.Element) -> str:
        if not isinstance(lanes := node.owner.type, types.Lanes):
            return self.load(self.place(node))
        held, index = self.value(node.owner), self.value(node.index)
        lane = self.compute(f"extractelement {spell(lanes)} {held}, i64 {index}")
        return self.compute(f"zext i1 {lane} to i8") if lanes.item is BOOL else lane

    def _prim(self, node: ir.Prim) -> str:
        if node.type is BOOL and node.operation in _CONDITIONS:
            return self.compute(f"zext i1 {self.condition(node)} to i8")
        if node.operation is Op.SELECT and node.operands[0].type is BOOL:
            test, *sides = node.operands
            return self.select("i1", self.condition(test), node.type, *map(self.value, sides))
        return self.operate(node, [self.value(operand) for operand in node.operands])

    def _then(self, node: ir.Then) -> str:
        self.run(node.steps)
        return self.value(node.value)

    def _other(self, node: ir.Expr) -> str:
        if type(node) is ir.Make and node.type.parts:
            return self._make(node)
        return self.module.data.constant(node) or self._make(node)

    def condition(self, node: ir.Expr) -> str:
        """Write a `bool` as an `i1`."""
        match node:
            case ir.Const():
                return "true" if node.value else "false"
            case ir.Then():
                self.run(node.steps)
                return self.condition(node.value)
            case ir.Prim(operation=Op.IS_OPTIMISED):
                return IS_OPTIMISED
            case ir.Prim(operation=Op.NOT):
                return self.compute(f"xor i1 {self.condition(node.operands[0])}, true")
            case ir.Prim(operation=Op.UNLIKELY):
                return self.expect(self.condition(node.operands[0]))
            case ir.Prim() if node.operation in _CONDITIONS:
                result = self.operate(node, [self.value(operand) for operand in node.operands])
                return self.expect(result) if node.operation in _RARE else result
            case _:
                return self.compute(f"icmp ne i8 {self.value(node)}, 0")

    def expect(self, condition: str) -> str:
        return self.intrinsic("expect.i1", "i1", [("i1", condition), ("i1", "false")])

    def _make(self, node: ir.Expr) -> str:
        assert isinstance(node, ir.Make), node
        parts = [*map(self.value, node.parts)]
        if not isinstance(lanes := node.type, types.Lanes):
            return self.aggregate(node.type, parts)
        kind, item, built = spell(lanes), spell(lanes.item), "zeroinitializer"
        for index, part in enumerate(parts):
            if part != "zeroinitializer":
                built = self.compute(f"insertelement {kind} {built}, {item} {part}, i32 {index}")
        return built

    def _choose(self, node: ir.Choose) -> str:
        """Merge through a variable: LLVM splits that into scalars, and never splits a `phi`."""
        blocks, end = (self.fresh(), self.fresh()), self.fresh()
        chosen = Place(node.type, self.allocate(node.type), private=True)
        self.branch(self.condition(node.condition), *blocks)
        count = len(self.known)
        for block, side in zip(blocks, (node.chosen, node.other)):
            self.begin(block)
            value = self.value(side)
            if self.block is not None:
                self.store(chosen, value)
            self.forget_since(count)
            self.jump(end)
        self.begin(end)
        return self.load(chosen)

    def _address_of(self, node: ir.AddressOf) -> str:
        place = self.place(node.place)
        if isinstance(node.type, types.Pointer):
            return self.address(place)
        return self.aggregate(node.type, [self.start(place), place.stride or "1", place.row])

    def place(self, node: ir.Expr) -> Place:
        """Locate a place. Any other value is put somewhere first."""
        if type(node) is ir.Local:
            return self.variable(node)
        match node:
            case ir.Field() if isinstance(kind := node.owner.type, types.Class) and kind.by_address:
                offset = self.layout.instance(kind).offsets[node.index]
                return Place(
                    node.type,
                    self.value(node.owner),
                    offset,
                    tag=self.module.field_tag(kind, node.index),
                )
            case ir.Field():
                return self.part(self.place(node.owner), node.index)
            case ir.Deref():
                return self._pointed_at(node)
            case ir.Element():
                return self._element(node)
            case ir.Then():
                self.run(node.steps)
                return self.place(node.value)
            case _:
                spilled = Place(node.type, self.allocate(node.type), private=True)
                self.initialise(spilled, node)
                return spilled

    def _pointed_at(self, node: ir.Deref) -> Place:
        pointer = node.pointer
        if isinstance(pointer, ir.AddressOf) and pointer.place.type is node.type:
            return self.place(pointer.place)
        whole, kind = self.value(pointer), pointer.type
        if not isinstance(kind, types.Reference):
            return Place(node.type, whole)
        base, stride, row = [self.extract(kind, whole, index) for index in range(3)]
        if isinstance(node.type, types.Class) and node.type.decl.traits.contiguous:
            return Place(node.type, base)
        return Place(node.type, base, 0, stride, row)

    def _element(self, node: ir.Element) -> Place:
        kind, private = node.owner.type, False
        if isinstance(kind, types.Class) and kind.by_address:
            first = self.shifted(self.value(node.owner), self.layout.instance(kind).size)
            tag = f"item.{spell(node.type)}"
        elif constant := self.module.data.constant(node.owner):
            first, tag = self.module.data.plain(spell(kind), constant), ""
        else:
            owner = self.place(node.owner)
            if owner.stride and kind.parts:
                gathered = Place(kind, self.allocate(kind), private=True)
                self.store(gathered, self.load(owner))
                owner = gathered
            first, private = self.address(owner), owner.private
            tag = owner.tag if isinstance(kind, types.Fixed) else ""
        item = self.compute(
            f"getelementptr inbounds {spell(node.type)}, ptr {first}, i64 {self.value(node.index)}"
        )
        return Place(node.type, item, tag=tag, private=private)

    def initialise(self, target: Place, node: ir.Expr) -> None:
        """Evaluate into memory that the value cannot be reading."""
        if self.layout.size(node.type) <= LARGEST_IN_REGISTERS:
            self.store(target, self.value(node))
        elif isinstance(node, ir.Make) and node.type.parts:
            for index, part in enumerate(node.parts):
                self.initialise(self.part(target, index), part)
        elif ir.is_place(node) or isinstance(node, ir.Then):
            self.copy(target, self.place(node))
        else:
            self.store(target, self.value(node))

    def assign(self, node: ir.Assign) -> None:
        large = self.layout.size(node.value.type) > LARGEST_IN_REGISTERS
        if large and not isinstance(node.value, ir.Const):
            source = self.place(node.value)
            self.copy(self.place(node.place), source)
        elif type(node.place) is ir.Local:
            self.set_variable(node.place, self.value(node.value))
        else:
            value = self.value(node.value)
            self.store(self.place(node.place), value)


# A table, since a `match` tries each class in turn, and most of a build's nodes come this way.
_WRITERS: dict[type, Callable[[Values, Any], str]] = {
    ir.Local: Values._local,
    ir.Const: lambda _, node: number(node.type, node.value),
    ir.Deref: lambda writer, node: writer.load(writer.place(node)),
    ir.Field: Values._field,
    ir.Element: Values._item,
    ir.Call: lambda writer, node: writer.call(node),
    ir.Prim: Values._prim,
    ir.Then: Values._then,
    ir.Convert: lambda writer, n: writer.convert(writer.value(n.value), n.value.type, n.type),
    ir.AddressOf: Values._address_of,
    ir.Choose: Values._choose,
}
