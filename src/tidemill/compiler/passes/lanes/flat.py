"""What a flat body is made of.

Its statements are `Assign` of a variable, `If`, `Loop`, `Block`, `Leave` and `GIVE_UP`. It writes
no memory, and each load is a statement of its own.
"""

from tidemill.compiler.ir import nodes as ir, types

GIVE_UP = ir.Fail()
PURE_MODULE = "tidemill.engine.math.elementary"
DIVISIONS = {"div", "rem", "total_div", "total_rem"}
ARITHMETIC = {"add", "sub", "mul", "neg", "magnitude", *DIVISIONS}
ARITHMETIC |= {"and", "or", "xor", "not", "shl", "shr", "count_ones", "leading_zeros"}
ARITHMETIC |= {"eq", "ne", "lt", "le", "gt", "ge", "least", "greatest", "select", "unlikely"}
ARITHMETIC |= {"square_root", "round_down", "round_up", "round_in", "round_even", "with_sign"}
ARITHMETIC |= {"trailing_zeros", "bit_cast", "retype", "offset"}
READING = {"interrupted", "class_key"}


def is_column(node: ir.Node, row: ir.Local) -> bool:
    """Recognise a place in a column, at the running row."""
    is_offset = isinstance(node, ir.Deref) and isinstance(node.pointer, ir.Prim)
    return is_offset and any(each is row for each in ir.walk([node]))


def is_pure(function: ir.Function) -> bool:
    """Recognise a linked function whose result depends on its arguments alone."""
    return function.body is None and bool(function.decl and function.decl.home.name == PURE_MODULE)


def is_rare(step: ir.If) -> bool:
    return isinstance(step.condition, ir.Prim) and step.condition.operation == "unlikely"


def needs_a_row(value: ir.Expr) -> bool:
    """Say whether a flat value may trap, if no row would have asked for it."""
    if isinstance(value, ir.Prim):
        is_division = value.operation in ("div", "rem") and isinstance(value.type, types.Int)
        return is_division or value.operation in READING
    return isinstance(value, ir.Element | ir.Deref) or (
        isinstance(value, ir.Field)
        and (types.is_address(value.owner.type) or needs_a_row(value.owner))
    )
