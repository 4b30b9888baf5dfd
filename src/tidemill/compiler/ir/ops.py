"""Small pieces of IR, folded where their operands are constant: tests, unions and conversions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.checked import type_key
from tidemill.compiler.ir.folding import constant_of
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, FLOAT, Type


def retype(value: ir.Expr, kind: Type) -> ir.Expr:
    """See an address as another type of address."""
    return value if value.type is kind else ir.Prim(kind, Op.RETYPE, [value])


def known(condition: ir.Expr) -> bool | None:
    """Return a condition's value, if it is known at compile time."""
    if isinstance(condition, ir.Then):
        return known(condition.value)
    return bool(condition.value) if isinstance(condition, ir.Const) else None


def after(value: ir.Expr, result: ir.Expr) -> ir.Expr:
    """Evaluate a value for its effects alone, and give another."""
    while isinstance(value, ir.Field):
        value = value.owner
    value = value.pointer if isinstance(value, ir.Deref) else value
    return result if isinstance(value, ir.Const | ir.Local) else ir.then([ir.Do(value)], result)


def negate(condition: ir.Expr) -> ir.Expr:
    fixed = known(condition)
    if fixed is None:
        return ir.Prim(BOOL, Op.NOT, [condition])
    return after(condition, ir.Const(BOOL, not fixed))


def choose(condition: ir.Expr, chosen: ir.Expr, other: ir.Expr) -> ir.Expr:
    fixed = known(condition)
    if fixed is None:
        return ir.Choose(chosen.type, condition, chosen, other)
    return after(condition, chosen if fixed else other)


def either(conditions: Sequence[ir.Expr]) -> ir.Expr:
    live = [each for each in conditions if not (isinstance(each, ir.Const) and not each.value)]
    return reduce(lambda a, b: choose(a, ir.TRUE, b), live) if live else ir.FALSE


def both(conditions: Sequence[ir.Expr]) -> ir.Expr:
    live = [each for each in conditions if not (isinstance(each, ir.Const) and each.value)]
    return reduce(lambda a, b: choose(a, b, ir.FALSE), live) if live else ir.TRUE


def first_of(arms: Sequence[tuple[ir.Expr, ir.Expr]]) -> ir.Expr:
    """Give the value of the first arm whose test holds. The last arm's test is not run."""
    result = arms[-1][1]
    for test, value in reversed(arms[:-1]):
        result = choose(test, value, result)
    return result


def is_null(value: ir.Expr) -> ir.Expr:
    return ir.Prim(BOOL, Op.EQ, [value, ir.Const(value.type)])


def has_member(value: ir.Expr, member: Type) -> ir.Expr:
    """Test which member a union is holding."""
    union = value.type
    if not isinstance(union, types.Union):
        return ir.Const(BOOL, union is member)
    if union.nullable:
        return is_null(value) if member is types.NONE else negate(is_null(value))
    tag = ir.integer(union.members.index(member), types.UINT8)
    return ir.Prim(BOOL, Op.EQ, [ir.field_of(value, 0), tag])


def as_member(value: ir.Expr, member: Type) -> ir.Expr:
    """Take out the member that a union is known to be holding."""
    union = value.type
    if not isinstance(union, types.Union):
        return value
    if member is types.NONE:
        return after(value, ir.NOTHING)
    if union.nullable:
        return retype(value, member)
    return ir.field_of(value, 1 + union.members.index(member))


def wrap(value: ir.Expr, union: types.Union) -> ir.Expr:
    """Put a value, whose type is one of the members, into a union."""
    if value.type is types.NONE:
        return after(value, ir.Const(union))
    if union.nullable:
        return retype(value, union)
    slots = [value if member is value.type else ir.Const(member) for member in union.members]
    return ir.Make(union, [ir.integer(union.members.index(value.type), types.UINT8), *slots])


def is_exactly(value: ir.Expr, kind: Type) -> ir.Expr:
    return ir.Prim(BOOL, Op.EQ, [ir.Prim(types.UINT64, Op.CLASS_KEY, [value]), class_key(kind)])


def class_key(kind: Type) -> ir.Expr:
    return ir.integer(type_key(kind), types.UINT64)


def convert(value: ir.Expr, kind: Type) -> ir.Expr:
    """Change a number to another type of number, as `int(x)` and `float(x)` do."""
    if not isinstance(value, ir.Const) or isinstance(kind, types.Lanes):
        return value if value.type is kind else ir.Convert(kind, value)
    number = 0 if value.value is None else value.value
    if isinstance(value.type, types.Float) and not isinstance(kind, types.Float):
        return ir.Convert(kind, ir.Const(FLOAT, float(number or 0)))
    return constant_of(kind, number)


def is_constant(value: ir.Expr) -> bool:
    if isinstance(value, ir.Make):
        return all(map(is_constant, value.parts))
    if isinstance(value, ir.Prim) and value.operation is Op.RETYPE:
        return is_constant(value.operands[0])
    return isinstance(value, ir.Const | ir.Data | ir.InfoOf)


def part_of(owner: ir.Expr, index: int) -> ir.Expr:
    """Select a part of an inline value, without building the others if nothing would notice."""
    if isinstance(owner, ir.Make) and all(map(is_quiet, owner.parts)):
        return owner.parts[index]
    return ir.field_of(owner, index)


def is_quiet(value: ir.Expr) -> bool:
    while isinstance(value, ir.Field | ir.Deref):
        value = value.owner if isinstance(value, ir.Field) else value.pointer
    return isinstance(value, ir.Local) or is_constant(value)


def type_value(kind: Type) -> ir.Expr:
    return ir.Const(types.type_of(kind))
