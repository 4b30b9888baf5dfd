"""Operators as they are written, and exact arithmetic on literals such as `2**64 - 1`."""

import operator as python

from tidemill.compiler.check.core.model import inference, kinds
from tidemill.compiler.check.core.operations import operators
from tidemill.compiler.check.core.values import constants
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.check.python.numbers.integers import ALL_BITS, MASKS
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import FLOAT, INT, Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.tree import Operator

_MOST_BITS = 1000  # Nothing larger is worked out, and a `float` holds all that is.


def _literal_value(node: tree.Expr) -> int | None:
    """Work out an expression, if it is a whole number made of literals."""
    if isinstance(node, tree.Constant):
        return node.value if type(node.value) is int else None
    if isinstance(node, tree.Unary) and node.operator == "-":
        return None if (operand := _literal_value(node.operand)) is None else -operand
    if not isinstance(node, tree.Binary) or (right := _literal_value(node.right)) is None:
        return None
    if (left := _literal_value(node.left)) is None:
        return None
    grows = {Operator.POWER: (left.bit_length() - 1) * right, Operator.SHIFT_LEFT: right}
    if grows.get(node.operator, 0) > _MOST_BITS:
        raise _too_large(node)
    try:
        result = getattr(python, f"__{node.operator.stem}__")(left, right)
    except (ArithmeticError, ValueError, TypeError):
        return None
    if type(result) is int and result.bit_length() > _MOST_BITS:
        raise _too_large(node)
    return result if type(result) is int else None


def _literal(body: PythonState, node: tree.Binary) -> ir.Expr | None:
    """Return the constant that an expression of literals is, and refuse one that would wrap."""
    if (value := _literal_value(node)) is None:
        return None
    if types.INT.wrap(value) != value and value not in MASKS:
        raise _too_large(node)
    return constants.capture(body, value, None, node.span)


def _too_large(node: tree.Expr) -> Refusal:
    fix = "use a smaller number, such as `10**18`, or `math.inf`"
    return Refusal(node.span, f"`{node.span.text}` does not fit in 64 bits", fix)


def check_binary(body: PythonState, node: tree.Binary, want: Type | None) -> ir.Expr:
    """Check a binary operation. With `+` and `*`, `want` gives a container operand its type."""
    if not body.trusted and (whole := _literal(body, node)):
        return whole
    passes = want if isinstance(want, types.Class) and not kinds.is_vector(want) else None
    try:
        left = body.expression(node.left, passes)
    except inference.Undetermined:
        left = body.expression(node.left, body.expression(node.right).type)
    alike = left.type if types.is_cell(left.type) else passes
    # What a set is only compared with is never stored, so it is not narrowed to that set's items.
    is_sought = node.operator in (Operator.AND, Operator.SUBTRACT) and isinstance(
        node.right, tree.Display
    )
    if not body.trusted and (divided := _by_huge_divisor(body, node, left)):
        return divided
    if node.operator is Operator.ADD and left.type.hook == "list" and not body.trusted:
        return _joined_lists(body, node, left, passes)
    right = body.expression(node.right, None if is_sought else alike)
    may_be_fraction = body.numbers.are_checked and left.type is INT and want is not INT
    if node.operator is Operator.POWER and _is_negated(node.right) and may_be_fraction:
        left = ops.convert(left, body.real)  # `10**-n` is meant as a fraction.
    result = operators.binary(body, node.operator, left, right, node.span)
    return body.numbers.for_type(result, want)


def _is_negated(node: tree.Expr) -> bool:
    return isinstance(node, tree.Unary) and node.operator == "-"


def check_unary(body: PythonState, node: tree.Unary, want: Type | None) -> ir.Expr:
    """Check `-`, `+` or `~`. The lowest `int` has no negative."""
    operand = body.expression(node.operand, want)
    if node.operator == "-" and operand.type is INT and body.numbers.are_checked:
        zero = ir.Const(INT, 0, weak=True)
        return body.numbers.for_type(
            body.arithmetic(Operator.SUBTRACT, zero, operand, node.span), want
        )
    return operators.unary(body, node.operator, operand, node.span)


def _joined_lists(
    body: PythonState, node: tree.Binary, left: ir.Expr, want: Type | None
) -> ir.Expr:
    """Check `+` on a list. Lists of two types give a list of either."""
    try:
        right = body.expression(node.right, left.type)
    except Refusal:
        right = body.expression(node.right)
    if right.type.hook != "list" or right.type is left.type:
        return operators.binary(body, node.operator, left, right, node.span)
    sides: list[tree.Expr] = [
        tree.Starred(side.span, tree.Known(side.span, value))
        for side, value in ((node.left, left), (node.right, right))
    ]
    return body.expression(tree.Display(node.span, "list", sides), want)


def _by_huge_divisor(body: PythonState, node: tree.Binary, left: ir.Expr) -> ir.Expr | None:
    """Check `x % 2**64` or `x / 2**64`, common in hashes, whose divisor is too large for `int`."""
    if node.operator not in (Operator.MODULO, Operator.DIVIDE):
        return None
    divisor = _literal_value(node.right) or _module_integer(body, node.right)
    if divisor <= ALL_BITS:
        return None
    if node.operator is Operator.DIVIDE:
        return operators.binary(
            body, node.operator, left, ir.Const(FLOAT, float(divisor), True), node.span
        )
    mask = ir.integer(ALL_BITS, types.UINT64)
    is_wrapping = divisor - 1 == mask.value and kinds.is_integer(left.type)
    return operators.binary(body, Operator.AND, left, mask, node.span) if is_wrapping else None


def _module_integer(body: PythonState, node: tree.Expr) -> int:
    """Return the value of a name that is a module's integer, or else 0."""
    if not isinstance(node, tree.Name) or body.find(node.text):
        return 0
    symbol = body.setting.home.lookup(node.text, node.span)
    return symbol.value if isinstance(symbol, symbols.Captured) and type(symbol.value) is int else 0
