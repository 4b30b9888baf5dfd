"""An estimate of whether a flat body is quicker in lanes than row by row."""

from collections.abc import Callable, Sequence

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.passes.lanes.divergence import Divergence
from tidemill.compiler.passes.lanes.flat import DIVISIONS, arms_of, is_rare, operations_in

# What each saves for a row, in instructions. Two 64-bit integers to a vector save nothing.
OPERATION, BRANCH, NARROW_DIVISION, GATHER = 1, 4, 4, -4
PRODUCT, WIDE_PRODUCT = -2, -24  # Signed ones are mostly of 32-bit numbers, and hashes are not.
OVERFLOW_TEST = 3  # Lanes share one branch, and a scalar loop that has one is not unrolled.
VARIABLE_DIVISION = -12  # No target has it for lanes, so each is taken out and put back.
# A loop that rows leave one by one pays for masks and idle lanes, in each of its several rounds.
RAGGED_ROUND, ROUNDS = -24, 4
SHALLOW = 8  # Few rows reach a branch inside more than so many others, but lanes pay for them all.
# In the time of one operation in lanes, for one row: a scalar one, and a choice among several arms.
SCALAR_OPERATION, DISPATCH = 2.5, 70


def is_wasteful(steps: Sequence[ir.Stmt], varies: Callable[[ir.Expr], bool]) -> bool:
    """Say whether running every arm of its state machines would cost more than lanes save."""
    return (
        not any(isinstance(node, ir.Loop) for node in ir.walk(steps)) and _waste(steps, varies) > 0
    )


def _waste(steps: Sequence[ir.Stmt], varies: Callable[[ir.Expr], bool]) -> float:
    total = 0.0
    for step in steps:
        if isinstance(step, ir.If) and varies(step.condition) and len(arms_of(step)) > 2:
            whole = operations_in([step]) + sum(isinstance(n, ir.Assign) for n in ir.walk([step]))
            total += whole - SCALAR_OPERATION * whole / len(arms_of(step)) - DISPATCH
        elif isinstance(step, ir.If):
            total += max(_waste(step.body, varies), _waste(step.otherwise, varies))
        elif isinstance(step, ir.Block):
            total += _waste(step.body, varies)
        else:
            total += operations_in([step]) * (1 - SCALAR_OPERATION)
    return total


def is_quicker(steps: Sequence[ir.Stmt], divergence: Divergence) -> bool:
    return _gain_of(steps, divergence) > 0 and not is_wasteful(steps, divergence.varies)


def _gain_of(steps: Sequence[ir.Stmt], divergence: Divergence, depth: int = 0) -> int:
    """`depth` counts the branches around the steps at which rows may differ."""
    total = 0
    for step in steps:
        match step:
            case ir.Assign() if divergence.varies(step.value):
                total += _gain_of_value(step.value)
            case ir.If() if divergence.varies(step.condition) and is_rare(step):
                total += _gain_of(step.otherwise, divergence, depth)
                total += OVERFLOW_TEST * any(map(_tests_overflow, ir.walk([step.condition])))
            case ir.If() if divergence.varies(step.condition):
                total += _gain_of([*step.body, *step.otherwise], divergence, depth + 1)
                total += BRANCH - max(depth - SHALLOW, 0)
            case ir.If():
                total += _gain_of([*step.body, *step.otherwise], divergence, depth)
            case ir.Loop() if divergence.is_ragged(step):
                total += ROUNDS * (_gain_of(step.body, divergence, depth) + RAGGED_ROUND)
            case ir.Loop() | ir.Block():
                total += _gain_of(step.body, divergence, depth)
    return total


def _tests_overflow(node: ir.Node) -> bool:
    return isinstance(node, ir.Prim) and node.operation in (Op.ADD_OVERFLOWS, Op.SUB_OVERFLOWS)


def _gain_of_value(value: ir.Node) -> int:
    match value:
        case ir.Deref():
            return 0
        case ir.Element():
            return GATHER
        case ir.Prim(operation=Op.MUL, type=types.INT):
            own = PRODUCT
        case ir.Prim(operation=Op.MUL, type=types.UINT64):
            own = WIDE_PRODUCT
        case ir.Prim(operation=name, type=types.Int(), operands=[_, by]) if name in DIVISIONS:
            is_narrow = value.type is types.INT32
            own = NARROW_DIVISION * is_narrow if isinstance(by, ir.Const) else VARIABLE_DIVISION
        case ir.Prim() if value.type not in (types.INT, types.UINT64):
            own = OPERATION
        case _:
            own = 0
    return own + sum(map(_gain_of_value, ir.children(value)))
