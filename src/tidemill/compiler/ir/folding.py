"""What primitives give on constants, to the bits that compiled code would give."""

import math
import operator
from typing import Any

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.operations import Op
from tidemill.compiler.ir.types import Type


def _quotient(a: Any, b: Any) -> Any:
    if isinstance(a, int):
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0
    if b:
        return a / b
    return math.nan if a == 0 or a != a else math.copysign(math.inf, a) * math.copysign(1, b)


OPERATIONS: dict[Op, Any] = {
    **{
        Op(name): getattr(operator, name)
        for name in "add sub mul xor neg eq ne lt le gt ge".split()
    },
    **dict.fromkeys((Op.DIV, Op.TOTAL_DIV), _quotient),
    **dict.fromkeys((Op.REM, Op.TOTAL_REM), lambda a, b: a - _quotient(a, b) * b if b else 0),
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.SHL: operator.lshift,
    Op.SHR: operator.rshift,
    Op.NOT: lambda a: not a if isinstance(a, bool) else ~a,
}


def constant_of(kind: Type, number: Any) -> ir.Const:
    """Round, saturate or wrap a number to a type."""
    if isinstance(kind, types.Float):
        return ir.Const(kind, types.single(number) if kind is types.FLOAT else float(number))
    storage = kind.storage if isinstance(kind, types.Enum) else kind
    if not isinstance(storage, types.Int):
        return ir.Const(kind, bool(number))
    if isinstance(number, float):
        half = 1 << storage.bits - 1
        number = int(max(-half, min(half - 1, number))) if number == number else 0
    return ir.Const(kind, storage.wrap(number))
