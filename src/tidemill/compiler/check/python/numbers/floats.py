"""Where a `float` raises in CPython. A `float32` keeps IEEE's results, as in NumPy."""

import math

from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.operations import arithmetic
from tidemill.compiler.check.python.numbers.failing import compared, fail_if, rarely
from tidemill.compiler.check.python.numbers.integers import Integers
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, FLOAT, FLOAT32, INT
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.tree import Operator

_BY_ZERO = {
    Operator.DIVIDE: "float division by zero",
    Operator.FLOOR_DIVIDE: "float floor division by zero",
    Operator.MODULO: "float modulo",
}


def compute(
    body: Checker, operator: Operator, left: ir.Expr, right: ir.Expr, span: Span
) -> ir.Expr:
    """Apply an operator that gives a float."""
    result = arithmetic.compute(body, operator, left, right, span)
    if FLOAT32 in (left.type, right.type) or isinstance(result, ir.Const):
        return result
    constant = right.value if isinstance(right, ir.Const) else None
    if operator in _BY_ZERO and not constant:
        return _divided(body, operator, left, right, span)
    if operator is Operator.POWER and constant != 2:
        return _raised(body, left, right, span)
    return result


def _divided(
    body: Checker, operator: Operator, left: ir.Expr, right: ir.Expr, span: Span
) -> ir.Expr:
    steps: list[ir.Stmt] = []
    a, b = (body.let(ops.convert(side, FLOAT), steps) for side in (left, right))
    message = _BY_ZERO[operator] if FLOAT in (left.type, right.type) else "division by zero"
    steps.append(fail_if(body, compared(Op.EQ, b, 0.0), "fail_by_zero", span, body.text(message)))
    return ir.then(steps, arithmetic.compute(body, operator, a, b, span))


def _raised(body: Checker, base: ir.Expr, exponent: ir.Expr, span: Span) -> ir.Expr:
    steps: list[ir.Stmt] = []
    a, b = (body.let(ops.convert(side, FLOAT), steps) for side in (base, exponent))
    result = body.let(arithmetic.compute(body, Operator.POWER, a, b, span), steps)
    is_finite = compared(Op.LT, ir.Prim(FLOAT, Op.MAGNITUDE, [result]), math.inf)
    explain = ir.Do(body.hook("fail_if_no_power", [a, b, result], span))
    return ir.then([*steps, ir.If(rarely(ops.negate(is_finite)), [explain])], result)


def fractional(body: Checker, integers: Integers, value: ir.Expr) -> ir.Expr:
    """Give a value that is about to be a float. If it is `2**n`, then `n` may be negative."""
    formula = integers.formula_of(value)
    if formula is None or formula.operator is not Operator.POWER:
        return value
    base, exponent = formula.operands
    if integers.range_of(exponent).low >= 0:
        return value
    return compute(body, Operator.POWER, ops.convert(base, FLOAT), exponent, formula.span)


def truncated(body: Checker, value: ir.Expr, span: Span) -> ir.Expr:
    """Check `int(x)` of a float of either width."""
    assert isinstance(value.type, types.Float)
    steps: list[ir.Stmt] = []
    held = body.let(ops.convert(value, value.type), steps)
    ends = [compared(Op.GE, held, -(2.0**63)), compared(Op.LT, held, 2.0**63)]
    is_outside = ops.negate(ir.Prim(BOOL, Op.AND, ends))
    steps.append(fail_if(body, is_outside, "fail_truncation", span, ops.convert(held, FLOAT)))
    return ir.then(steps, ops.convert(held, INT))
