"""Which operands each operator takes. The checker itself then does the arithmetic."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.flow import Flow, Test
from tidemill.compiler.check.core.operations import comparisons, control, operators
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.fits import Callee
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import folding, text, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BOOL, FLOAT32, INT, NONE, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import functions_of
from tidemill.compiler.syntax.tree import Operator

_ARITHMETIC = (Operator.ADD, Operator.SUBTRACT, Operator.MULTIPLY, Operator.QUOTIENT)
_SHIFTS = (Operator.MASKED_LEFT, Operator.MASKED_RIGHT)


def _refuse(body: TideState, symbol: str, operands: Sequence[ir.Expr], span: Span) -> Exception:
    given = [operand.type for operand in operands]
    if classes.BROKEN in given:
        return AlreadyReported()
    for kind in given:
        messages.require_unwrapped(body, kind, span, "an operand")
    shown = " and ".join(f"`{body.show(kind)}`" for kind in given)
    return Refusal(span, f"`{symbol}` does not work on {shown}", _fix(symbol, given))


def _fix(symbol: str, given: list[Type]) -> str:
    if {INT, FLOAT32} <= set(given):
        return "convert one side, with `float(x)` or `long(x)`"
    if symbol == "%" and any(isinstance(kind, types.Float) for kind in given):
        return "write `a - b * Math.Floor(a / b)`"
    if symbol in "&|^" and BOOL in given:
        return "use `&&`, `||` or `!=`"
    if symbol in comparisons.NAMES and kinds.is_vector(given[0]):
        return "compare the components, as in `a.x == b.x && a.y == b.y`"
    if any(isinstance(kind, types.Enum) for kind in given):
        return "take an enum's number with `int(x)`"
    if sorts.is_game_type(given[0]):
        return f"declare `operator {symbol}` in `{given[0]}`"
    if symbol == "*" and classes.member(given[0], "identity"):
        return "use `Math.Mul`"
    if any(map(sorts.is_collection, given)):
        return "loop over the elements"
    if symbol in comparisons.NAMES and any(map(sorts.is_text, given)):
        return "compare two `string`s with `==` or `!=`, or their characters one by one"
    return "convert the operands to types that have it"


def _declared(body: TideState, symbol: str, operands: list[ir.Expr], span: Span) -> ir.Expr | None:
    """Call an operator that one of the operands' structs declares."""
    owners = dict.fromkeys(each.type for each in operands if sorts.is_game_type(each.type))
    found = [f for kind in owners for f in functions_of(classes.member(kind, f"operator{symbol}"))]
    fitting = [function for function in found if len(function.node.parameters) == len(operands)]
    return body.call_accessor(Callee(symbol, span, fitting), operands) if fitting else None


def _lane(kind: Type) -> Type:
    return kind.parts[0] if kinds.is_vector(kind) else kind


def _takes(operator: Operator, left: Type, right: Type) -> bool:
    lanes = [_lane(left), _lane(right)]
    if not all(map(sorts.is_number, lanes)) or {INT, FLOAT32} <= set(lanes):
        return False
    whole = all(isinstance(lane, types.Int) for lane in lanes)
    if lanes == [left, right]:
        return operator in _ARITHMETIC or (whole and not (operator in _SHIFTS and right is INT))
    if INT in lanes and types.FLOAT not in (_lane(each) for each in (left, right) if each.parts):
        return False
    if left is not right and all(map(kinds.is_color, (left, right))):
        return False
    if kinds.is_color(left) != kinds.is_color(right):
        scales = operator is Operator.QUOTIENT and kinds.is_color(left)
        return (scales or operator is Operator.MULTIPLY) and types.FLOAT not in lanes
    return operator in _ARITHMETIC or (whole and operator is Operator.REMAINDER)


def binary(
    body: TideState, operator: Operator, left: ir.Expr, right: ir.Expr, span: Span
) -> ir.Expr:
    if _takes(operator, left.type, right.type):
        return operators.binary(body, operator, left, right, span)
    if declared := _declared(body, operator.symbol, [left, right], span):
        return declared
    if operator is Operator.ADD and (sorts.is_text(left.type) or sorts.is_text(right.type)):
        return text.joined(body, left, right, span)
    if left.type.traits.matrix or right.type.traits.matrix:
        scales = sorts.is_number(left.type) or sorts.is_number(right.type)
        if operator in _ARITHMETIC and scales == (operator in _ARITHMETIC[2:]):
            return operators.binary(body, operator, left, right, span)
    raise _refuse(body, operator.symbol, [left, right], span)


def as_read(body: TideState, left: ir.Expr, written: int, span: Span) -> ir.Expr:
    """Copy a left operand if there have been writes since `body.writes` had this length."""
    return values.copied(body, left, span) if len(body.writes) > written else left


def check_binary(body: TideState, node: tree.Binary) -> ir.Expr:
    left, written = body.operand(node.left), len(body.writes)
    right = body.operand(node.right)
    left = as_read(body, left, written, node.left.span)
    return binary(body, node.operator, left, right, node.span)


def unary(body: TideState, node: tree.Unary) -> ir.Expr:
    operand = body.operand(node.operand)
    kind, symbol = operand.type, "!" if node.operator == "not" else node.operator
    if symbol == "!" and kind is BOOL:
        return ops.negate(operand)
    negates = symbol == "-" and (sorts.is_number(_lane(kind)) or kind.traits.matrix)
    if negates or (symbol == "~" and isinstance(kind, types.Int)):
        return operators.unary(body, symbol, operand, node.span)
    if declared := _declared(body, symbol, [operand], node.span):
        return declared
    raise _refuse(body, symbol, [operand], node.span)


def check_comparison(body: TideState, node: tree.Compare) -> ir.Expr:
    [(relation, other)] = node.rest
    if values.is_untyped(node.first) and not values.is_untyped(other):
        right = body.expression(other)
        left = body.expression(node.first, right.type)
    else:
        left, written = body.expression(node.first), len(body.writes)
        right = body.expression(other, left.type if values.is_untyped(other) else None)
        left = as_read(body, left, written, node.first.span)
    return compare(body, relation, left, right, node.span)


def compare(body: TideState, relation: str, left: ir.Expr, right: ir.Expr, span: Span) -> ir.Expr:
    first, second = left.type, right.type
    if sorts.is_number(first) and sorts.is_number(second) and {first, second} != {INT, FLOAT32}:
        return comparisons.compare(body, relation, left, right, span)
    if relation in ("==", "!="):
        if first is second and sorts.is_handle(first):
            sides = [ir.field_of(side, 0) for side in (left, right)]
            return ir.Prim(BOOL, comparisons.NAMES[relation], sides)
        if first is second and (sorts.has_equality(first) or _is_engine_enum(first)):
            return comparisons.compare(body, relation, left, right, span)
        for optional, null in ((left, right), (right, left)):
            if sorts.optional_item(optional.type) and _is_null(null):
                return comparisons.compare(body, relation, optional, ir.NOTHING, span)
    if declared := _declared(body, relation, [left, right], span):
        return declared
    raise _refuse(body, relation, [left, right], span)


def _is_null(value: ir.Expr) -> bool:
    absent = value.type is NONE or sorts.optional_item(value.type) is not None
    return absent and isinstance(value, ir.Const)


def _is_engine_enum(kind: Type) -> bool:
    """Say whether it is one of the engine's handles that games use like an enum, such as a font."""
    if sorts.is_game_type(kind) or not kind.traits.frozen or len(kind.parts) != 1:
        return False
    return isinstance(kind.parts[0], types.Int)


def test(body: TideState, node: tree.Expr) -> Test:
    """Check a condition that is not `!`, `&&`, `||` or `is`."""
    value = body.coerce(body.operand(node), BOOL, node.span, "a condition")
    return control.plain(body, folding.fold(body, value, only_maths=True) or value)


def logical(body: TideState, node: tree.Logical) -> Test:
    conjunction = node.operator == "and"
    with body.binding_names(conjunction and body.binds_names):
        left = body.condition(node.left)
        onward = left.yes if conjunction else left.no
        where = f"on the right of `{'&&' if conjunction else '||'}`"
        with body.resuming(onward), body.conditionally(where):
            right = body.condition(node.right)
    if onward is None:
        return left
    if conjunction:
        body.merge(left.no, right.no)
        return Test(ops.choose(left.value, right.value, ir.FALSE), right.yes, body.flow)
    body.merge(left.yes, right.yes)
    return Test(ops.choose(left.value, ir.TRUE, right.value), body.flow, right.no)


def common_type(body: TideState, sides: Sequence[ir.Expr], span: Span) -> Type:
    """Return the type of one of the values that all of the others convert to."""
    for kind in dict.fromkeys(side.type for side in sides):
        if all(coercion.attempt(body, ir.Local(side.type), kind) for side in sides):
            return kind
    shown = " and ".join(dict.fromkeys(f"`{body.show(side.type)}`" for side in sides))
    nothing = any(side.type is NONE for side in sides)
    fix = "use `if`, and assign a `T?` in each branch" if nothing else "convert one to the other"
    raise Refusal(span, f"{shown} have no type in common", fix)


def alternatives(
    body: TideState,
    ways: Sequence[tuple[Flow | None, tree.Expr]],
    want: Type | None,
    span: Span,
    prefers_wanted: bool = False,
) -> list[ir.Expr]:
    """Check expressions of which just one runs, and convert them to one type."""
    found: dict[int, ir.Expr] = {}
    ends: list[Flow | None] = []
    for index in sorted(range(len(ways)), key=lambda index: values.is_untyped(ways[index][1])):
        flow, node = ways[index]
        hint = want if prefers_wanted and want else next((v.type for v in found.values()), want)
        with body.resuming(flow):
            found[index] = values.copied(body, body.expression(node, hint), node.span)
        ends.append(body.flow)
    body.merge(*ends)
    sides = [found[index] for index in range(len(ways))]
    fits = want and prefers_wanted and all(coercion.attempt(body, side, want) for side in sides)
    kind = want if want and fits else common_type(body, sides, span)
    return [body.coerce(side, kind, span) for side in sides]


def conditional(body: TideState, node: tree.Conditional, want: Type | None) -> ir.Expr:
    with body.binding_names(False):
        condition = body.condition(node.condition)
    ways = (condition.yes, node.chosen), (condition.no, node.other)
    with body.conditionally("in a side of `?:`"):
        return ops.choose(condition.value, *alternatives(body, ways, want, node.span))
