"""Each `ir.Prim` and `ir.Convert` as a WGSL expression."""

from collections.abc import Sequence

from tidemill.compiler.backend.wgsl.spelling import scalar_name
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Layout
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type

INFIX = {Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.DIV: "/", Op.REM: "%", Op.AND: "&", Op.OR: "|"}
INFIX |= {Op.XOR: "^", Op.EQ: "==", Op.NE: "!=", Op.LT: "<", Op.LE: "<=", Op.GT: ">", Op.GE: ">="}
INFIX |= {Op.TOTAL_REM: "%"}
ORDERS = (Op.LT, Op.LE, Op.GT, Op.GE)
BUILT_IN = {
    Op.SQUARE_ROOT: "sqrt",
    Op.ROUND_DOWN: "floor",
    Op.ROUND_UP: "ceil",
    Op.ROUND_IN: "trunc",
    Op.ROUND_EVEN: "round",
    Op.MAGNITUDE: "abs",
    Op.COUNT_ONES: "countOneBits",
    Op.ANY_LANE: "any",
    Op.ALL_LANES: "all",
}


def _as(name: str, value: str, given: Type) -> str:
    return value if scalar_name(given) == name else f"bitcast<{name}>({value})"


def _is_widened_word(node: ir.Expr) -> bool:
    """Say whether a value is a `uint32` as an `int`, whose top bit is not a sign on the CPU."""
    is_whole = isinstance(node.type, types.Int) and node.type.bits == 64
    return is_whole and isinstance(node, ir.Convert) and node.value.type is types.UINT32


def convert(node: ir.Convert, value: str) -> str:
    given, kind = node.value.type, node.type
    if _is_widened_word(node.value):
        value, given = f"u32({value})", types.UINT32
    name, storage = scalar_name(kind), kind.storage if isinstance(kind, types.Enum) else kind
    converted = value if name == scalar_name(given) else f"{name}({value})"
    if isinstance(storage, types.Int) and storage.bits < 32:
        return f"extractBits({converted}, 0u, {storage.bits}u)"
    return converted


def _shift(node: ir.Prim, value: str, count: str) -> str:
    """WGSL takes a count modulo 32. Two halves shift as far as the 64 bits of the CPU do."""
    name, sign = scalar_name(node.type) or "", "<<" if node.operation is Op.SHL else ">>"
    unsigned = name.replace("i32", "u32")
    if sign == ">>" and _is_widened_word(node.operands[0]):
        value = f"u32({value})"
    whole = f"min({unsigned}({count}), {unsigned}(32))"
    return f"{name}(({value} {sign} ({whole} / 2)) {sign} (({whole} + 1) / 2))"


def operate(node: ir.Prim, values: Sequence[str], layout: Layout) -> str | None:
    """Return `None` for what a GPU cannot do."""
    operation, name = node.operation, scalar_name(node.type) or ""
    first = node.operands[0] if node.operands else node
    if operation is Op.XOR and "bool" in name:
        return f"{values[0]} != {values[1]}"
    if operation in ORDERS and first.type is types.BOOL:
        return f"u32({values[0]}) {INFIX[operation]} u32({values[1]})"
    if operation in INFIX:
        return f"{values[0]} {INFIX[operation]} {values[1]}"
    if operation in BUILT_IN:
        return f"{BUILT_IN[operation]}({values[0]})"
    match operation:
        case Op.RETYPE | Op.UNLIKELY:
            return values[0]
        case Op.INTERRUPTED | Op.ADD_OVERFLOWS | Op.SUB_OVERFLOWS | Op.MUL_OVERFLOWS:
            return "false"
        case Op.NEG:
            return f"{name}() - {values[0]}" if "u32" in name else f"-{values[0]}"
        case Op.NOT:
            return f"{'!' if 'bool' in name else '~'}{values[0]}"
        case Op.LEAST | Op.GREATEST:
            relation = "<" if operation is Op.LEAST else ">"
            return f"select({values[1]}, {values[0]}, {values[0]} {relation} {values[1]})"
        case Op.SELECT:
            return f"select({values[2]}, {values[1]}, {values[0]})"
        case Op.LEADING_ZEROS:  # Both count in 64 bits.
            return f"select(32 + countLeadingZeros({values[0]}), 0, {values[0]} < 0)"
        case Op.TRAILING_ZEROS:
            return f"select(countTrailingZeros({values[0]}), 64, {values[0]} == 0)"
        case Op.SPLAT:
            return f"{name}({values[0]})"
        case Op.TOTAL_DIV:
            return f"select({values[0]} / {values[1]}, 0, {values[1]} == 0)"
        case Op.WITH_SIGN:
            return f"select(abs({values[0]}), -abs({values[0]}), bitcast<i32>({values[1]}) < 0)"
        case Op.SHL | Op.SHR:
            return _shift(node, *values)
        case Op.BIT_CAST:
            return _as(name, values[0], first.type)
        case Op.OFFSET:
            assert isinstance(node.type, types.Pointer)
            return f"{values[0]} + u32({values[1]}) * {layout.size(node.type.target)}u"
        case _:
            return None
