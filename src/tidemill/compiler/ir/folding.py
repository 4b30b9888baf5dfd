"""The constant folder: what operations give on constants, to the bits that compiled code would.

Both checkers and the lanes pass use it, so a value is the same wherever it is worked out.
"""

import math
import operator as python
from collections.abc import Iterable
from typing import Any

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.tree import Operator


def _quotient(a: Any, b: Any) -> Any:
    if isinstance(a, int):
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0
    if b:
        return a / b
    return math.nan if a == 0 or a != a else math.copysign(math.inf, a) * math.copysign(1, b)


_OPERATIONS: dict[Op, Any] = {
    **{Op(name): getattr(python, name) for name in "add sub mul xor neg eq ne lt le gt ge".split()},
    **dict.fromkeys((Op.DIV, Op.TOTAL_DIV), _quotient),
    **dict.fromkeys((Op.REM, Op.TOTAL_REM), lambda a, b: a - _quotient(a, b) * b if b else 0),
    Op.ADD_OVERFLOWS: lambda a, b: types.INT.wrap(a + b) != a + b,
    Op.SUB_OVERFLOWS: lambda a, b: types.INT.wrap(a - b) != a - b,
    Op.MUL_OVERFLOWS: lambda a, b: types.INT.wrap(a * b) != a * b,
    Op.AND: python.and_,
    Op.OR: python.or_,
    Op.SHL: python.lshift,
    Op.SHR: python.rshift,
    Op.NOT: lambda a: not a if isinstance(a, bool) else ~a,
}


def evaluate(operator: Operator, a: Any, b: Any, kind: Type) -> Any:
    """Apply an operator of the source, unrounded. It raises where compiled code would."""
    if isinstance(kind, types.Int):
        if operator in (Operator.MASKED_LEFT, Operator.MASKED_RIGHT):
            b &= kind.bits - 1
        elif operator is Operator.SHIFT_LEFT:
            b = min(b, kind.bits)
        elif operator is Operator.POWER and b >= 0:
            return pow(a, b, 1 << kind.bits)
        elif operator in (Operator.QUOTIENT, Operator.REMAINDER):
            return _OPERATIONS[Op.DIV if operator is Operator.QUOTIENT else Op.REM](a, b)
    return getattr(python, f"__{operator.stem}__")(a, b)


def fold(node: ir.Prim | ir.Convert, numbers: Iterable[Any]) -> ir.Const | None:
    """Return an operation's result, given its operands' values, unless it must be run."""
    if isinstance(node, ir.Convert):
        return constant_of(node.type, *numbers)
    compute = _OPERATIONS.get(node.operation)
    return constant_of(node.type, compute(*numbers)) if compute else None


def fold_integers(node: ir.Prim | ir.Convert) -> ir.Expr:
    """Return a constant in place of an exact operation on constant integers, or else the node."""
    operands = ir.children(node)
    constants = [each for each in operands if isinstance(each, ir.Const)]
    operation = node.operation if isinstance(node, ir.Prim) else None
    if operation is Op.UNLIKELY and constants:
        return constants[0]
    numbers = [c.type.wrap(c.value or 0) for c in constants if isinstance(c.type, types.Int)]
    # In an arm that never runs, a shift's count may be anything.
    if operation in (Op.SHL, Op.SHR) or not (operation or isinstance(node.type, types.Int)):
        return node
    return (fold(node, numbers) if len(numbers) == len(operands) else None) or node


def constant_of(kind: Type, number: Any) -> ir.Const:
    """Round, saturate or wrap a number to a type."""
    if isinstance(kind, types.Float):
        return ir.Const(kind, types.single(number) if kind is types.FLOAT32 else float(number))
    storage = kind.storage if isinstance(kind, types.Enum) else kind
    if not isinstance(storage, types.Int):
        return ir.Const(kind, bool(number))
    if isinstance(number, float):
        half = 1 << storage.bits - 1
        number = int(max(-half, min(half - 1, number))) if number == number else 0
    return ir.Const(kind, storage.wrap(number))
