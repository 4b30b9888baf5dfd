"""What a flat body is made of.

Its statements are `Assign` of a variable, `If`, `Loop`, `Block`, `Leave` and `GIVE_UP`. It writes
no memory, and each load is a statement of its own.
"""

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.operations import OVERFLOW_TESTS, Op

GIVE_UP = ir.Fail()
DIVISIONS = {Op.DIV, Op.REM, Op.TOTAL_DIV, Op.TOTAL_REM}
ARITHMETIC = {Op.ADD, Op.SUB, Op.MUL, Op.NEG, Op.MAGNITUDE, *DIVISIONS}
ARITHMETIC |= {Op.AND, Op.OR, Op.XOR, Op.NOT, Op.SHL, Op.SHR, Op.COUNT_ONES, Op.LEADING_ZEROS}
ARITHMETIC |= {Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE, Op.LEAST, Op.GREATEST, Op.SELECT}
ARITHMETIC |= {Op.SQUARE_ROOT, Op.ROUND_DOWN, Op.ROUND_UP, Op.ROUND_IN, Op.ROUND_EVEN, Op.WITH_SIGN}
ARITHMETIC |= {Op.TRAILING_ZEROS, Op.BIT_CAST, Op.RETYPE, Op.OFFSET, Op.UNLIKELY, *OVERFLOW_TESTS}
READING = {Op.INTERRUPTED, Op.CLASS_KEY}


def is_column(node: ir.Node, row: ir.Local) -> bool:
    """Recognise a place in a column, at the running row."""
    is_offset = isinstance(node, ir.Deref) and isinstance(node.pointer, ir.Prim)
    return is_offset and any(each is row for each in ir.walk([node]))


def is_pure(function: ir.Function) -> bool:
    """Recognise a linked function whose result depends on its arguments alone."""
    return function.body is None and bool(function.decl and function.decl.traits.speculable)


def is_rare(step: ir.If) -> bool:
    return isinstance(step.condition, ir.Prim) and step.condition.operation is Op.UNLIKELY


def needs_a_row(value: ir.Expr) -> bool:
    """Say whether a flat value may trap, and so must not be computed when no row is running."""
    if isinstance(value, ir.Prim):
        is_division = value.operation in (Op.DIV, Op.REM) and isinstance(value.type, types.Int)
        return is_division or value.operation in READING
    return isinstance(value, ir.Element | ir.Deref) or (
        isinstance(value, ir.Field)
        and (types.is_address(value.owner.type) or needs_a_row(value.owner))
    )
