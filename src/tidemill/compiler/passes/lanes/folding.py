"""Working out integer constants, so that the arms that they rule out are never flattened."""

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.folding import OPERATIONS, constant_of
from tidemill.compiler.ir.operations import Op

_FOLDED = {Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE, Op.ADD, Op.SUB, Op.AND}


def folded(value: ir.Prim | ir.Convert) -> ir.Expr:
    """Return a constant in place of an operation on constants, or else the operation."""
    match value, _integers(value):
        case ir.Prim(operation=Op.UNLIKELY, operands=[ir.Const() as test]), _:
            return test
        case ir.Prim(operation=name), [a, b] if name in _FOLDED:
            return constant_of(value.type, OPERATIONS[name](a, b))
        case ir.Convert(type=types.Int()), [number]:
            return constant_of(value.type, number)
    return value


def _integers(value: ir.Expr) -> list[int]:
    """List those of its operands that are constant integers."""
    constants = (each for each in ir.children(value) if isinstance(each, ir.Const))
    return [c.type.wrap(c.value or 0) for c in constants if isinstance(c.type, types.Int)]
