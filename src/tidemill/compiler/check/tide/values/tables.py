"""Constant arrays and lists, which are data in the program and cost nothing to read."""

from collections.abc import Sequence

from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import folding
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


def _lists(body: TideState) -> dict[ir.Expr, Sequence[ir.Expr]]:
    found: dict[ir.Expr, Sequence[ir.Expr]] = body.program.memo("constant lists", dict)
    return found


def _array_cell(kind: Type, elements: Sequence[ir.Expr]) -> ir.Data:
    return ir.Data(kind, [ir.integer(len(elements), types.INT32)] * 2, list(elements))


def constant_list(body: TideState, kind: Type, elements: Sequence[ir.Expr], span: Span) -> ir.Expr:
    assert isinstance(kind, types.Class)
    folded = [found for each in elements if (found := folding.fold(body, each))]
    if len(folded) < len(elements):
        message = f"each element of {body.constant} must be known before the game runs"
        raise Refusal(span, message, "write it out")
    fields: list[ir.Expr] = [
        _array_cell(each.type, folded) if each.name == "items" else ir.Const(each.type)
        for each in kind.fields
    ]
    made = ir.Data(kind, fields)
    _lists(body)[made] = folded
    return made


def elements_of(body: TideState, value: ir.Expr) -> Sequence[ir.Expr] | None:
    """Return the elements of a constant array or list, or `None` for any other value."""
    if isinstance(value, ir.Make) and isinstance(value.type, types.Fixed):
        return value.parts if ops.is_constant(value) else None
    return _lists(body).get(value)


def indexable(body: TideState, array: ir.Expr) -> ir.Expr:
    """Return what to index for an array's element, so that a constant one is not built first."""
    if not (elements := elements_of(body, array)):
        return array
    kind = body.program.hook_type("array", elements[0].type)
    cell: ir.Expr = body.program.memo(("table", array), lambda: _array_cell(kind, elements))
    return cell


def members_of(kind: types.Enum, span: Span) -> ir.Expr:
    """Return `Enum.Values()`."""
    members: list[ir.Expr] = [ir.Const(kind, number) for number in kind.decl.numbers.values()]
    if not members:
        raise Refusal(span, f"`{kind}` has no members, and an array cannot be empty", "add one")
    return ir.Make(types.fixed_of(kind, len(members)), members)
