"""Where 32-bit floats would change an answer that CPython works out exactly."""

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.operations import arithmetic, calls
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import DOUBLE, FLOAT
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.tree import Operator


def _has_no_width(body: PythonState, value: ir.Expr) -> bool:
    is_weak = isinstance(value, ir.Const | ir.Convert) and value.weak
    return is_weak or kinds.is_integer(value.type) or value in body.in_double


def offer_in_double(
    body: PythonState,
    result: ir.Expr,
    operator: Operator,
    sides: tuple[ir.Expr, ir.Expr],
    span: Span,
) -> None:
    def compute() -> ir.Expr:
        left, right = (widest(body, side) for side in sides)
        return arithmetic.compute(body, operator, ops.convert(left, DOUBLE), right, span)

    if all(_has_no_width(body, side) for side in sides):
        body.in_double[result] = compute


def widest(body: PythonState, value: ir.Expr) -> ir.Expr:
    """Evaluate an expression such as `damage * 0.7` as a `double`, before it is rounded."""
    if isinstance(value, ir.Const | ir.Convert) and value.weak and value.type is FLOAT:
        return ops.convert(value, DOUBLE)
    return body.in_double[value]() if value in body.in_double else value


def as_doubles(body: PythonState, arguments: list[tree.Argument]) -> list[ir.Expr]:
    """Return the arguments as `double`s, if none has a width of its own."""
    found = []
    for argument in arguments:
        value = body.expression(argument.value)
        if not (isinstance(value.type, types.Int) or calls.is_float_literal(value)):
            return []
        found.append(ops.convert(value, types.DOUBLE))
    return found


def outgrows_float(value: ir.Expr) -> bool:
    """Python compares an integer with a float exactly, and 32 bits hold only those to 2**24."""
    if not isinstance(value.type, types.Int) or value.type.bits < 32:
        return False
    return not isinstance(value, ir.Const) or abs(value.value or 0) > 1 << 24
