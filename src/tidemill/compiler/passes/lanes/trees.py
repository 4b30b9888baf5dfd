"""Values as trees, whose leaves are expressions that each give one number or one address."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type

LONGEST_ARRAY = 16


class Unsuitable(Exception):
    """The code does something that lanes cannot."""


@dataclass(eq=False)
class Slot:
    """A variable, or a part of one. As a value, it is the address of that."""

    holder: list[Tree]
    index: int
    type: Type

    def get(self) -> Tree:
        """Return what it holds, after making a variable for each leaf that has none."""
        if self.holder[self.index] is None and is_leaf(self.type):
            self.holder[self.index] = ir.Local(self.type)
        held = self.holder[self.index]
        if held is SHARED:
            raise Unsuitable
        if held is None or isinstance(held, list):
            return [self.part(index).get() for index in range(len(parts_of(self.type)))]
        return held

    def part(self, index: int) -> Slot:
        kinds = parts_of(self.type)
        if self.holder[self.index] is None:
            self.holder[self.index] = [None] * len(kinds)
        return Slot(branches(self.holder[self.index]), index, kinds[index])

    def is_same(self, other: Tree) -> bool:
        return isinstance(other, Slot) and other.holder is self.holder and other.index == self.index


Tree = ir.Expr | Slot | list["Tree"] | None
SHARED = ir.Const(types.NEVER)  # Stands for a leaf that one row may change and the next read.


def is_number(kind: Type) -> bool:
    return kind is types.BOOL or isinstance(kind, types.Int | types.Float | types.Enum)


def is_leaf(kind: Type) -> bool:
    return is_number(kind) or types.is_address(kind)


def parts_of(kind: Type) -> Sequence[Type]:
    if isinstance(kind, types.Fixed) and kind.count <= LONGEST_ARRAY:
        return [kind.item] * kind.count
    if isinstance(kind, types.Fixed | types.Lanes):
        raise Unsuitable
    return kind.parts


def leaf(tree: Tree) -> ir.Expr:
    if not isinstance(tree, ir.Expr):
        raise Unsuitable
    return tree


def branches(tree: Tree) -> list[Tree]:
    if not isinstance(tree, list):
        raise Unsuitable
    return tree


def split(value: ir.Expr) -> Tree:
    """Select each leaf of a place, or of a constant zero."""
    if is_leaf(value.type):
        return value
    return [split(part_of(value, index, kind)) for index, kind in enumerate(parts_of(value.type))]


def part_of(value: ir.Expr, index: int, kind: Type) -> ir.Expr:
    if isinstance(value, ir.Const):
        return ir.Const(kind)
    if isinstance(value.type, types.Fixed):
        return ir.Element(kind, value, ir.integer(index))
    return ir.Field(kind, value, index)


def mapped(tree: Tree, change: Callable[[ir.Expr], ir.Expr]) -> Tree:
    if isinstance(tree, list):
        return [mapped(each, change) for each in tree]
    return change(tree) if isinstance(tree, ir.Expr) else tree


def put(holder: list[Tree], path: Sequence[int], value: Tree) -> None:
    """Replace a part of the one tree in `holder`."""
    *way, last = 0, *path
    for index in way:
        holder = branches(holder[index])
    holder[last] = value


def selected(test: ir.Expr, chosen: Tree, other: Tree) -> Tree:
    if isinstance(chosen, list):
        return [selected(test, *pair) for pair in zip(chosen, branches(other))]
    return ir.Prim(leaf(chosen).type, Op.SELECT, [test, leaf(chosen), leaf(other)])
