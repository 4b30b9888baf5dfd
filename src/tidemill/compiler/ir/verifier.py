"""Checking the IR's invariants, so that a faulty pass is caught before LLVM miscompiles its work.

It runs only under `TIDEMILL_CHECKED`, and only on code in which the checker found no error.
"""

from collections.abc import Sequence

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import OVERFLOW_TESTS, Op
from tidemill.compiler.ir.printer import function_text
from tidemill.compiler.ir.types import BOOL, Type

_COMPARISONS = {Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE, *OVERFLOW_TESTS}
_UNARY = {Op.NEG, Op.NOT, Op.MAGNITUDE, Op.SQUARE_ROOT, Op.UNLIKELY, Op.ROUND_DOWN, Op.ROUND_UP}
_BINARY = {Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.TOTAL_DIV, Op.TOTAL_REM, Op.WITH_SIGN}
_BINARY |= {Op.AND, Op.OR, Op.XOR, Op.SHL, Op.SHR, Op.LEAST, Op.GREATEST}


class MalformedError(AssertionError):
    """A fault of the compiler's: some IR breaks a rule of `nodes`."""


def verify(function: ir.Function, after: str, is_inlined: bool = False) -> None:
    """Raise `MalformedError` if a function is wrong after a pass. An inlined one has no `Each`."""
    pending: list[tuple[ir.Node, tuple[ir.Label, ...]]] = [(n, ()) for n in function.body or ()]
    while pending:
        node, labels = pending.pop()
        if isinstance(node, ir.Loop | ir.Block):
            labels = (*labels, node.label)
        if isinstance(node, ir.Leave) and node.label not in labels:
            problem = "leaves a label that is not around it"
        elif is_inlined and isinstance(node, ir.Each):
            problem = "has not been inlined"
        else:
            problem = _problem(node, function)
        if problem:
            message = f"after `{after}`, a `{type(node).__name__}` of `{function.symbol}` {problem}"
            raise MalformedError(f"{message}\n{function_text(function)}")
        pending += ((child, labels) for child in ir.children(node))


def _problem(node: ir.Node, function: ir.Function) -> str:
    match node:
        case ir.Local() | ir.Const():
            return ""
        case ir.Field(owner=ir.Expr(type=types.Class(fields=fields))):
            return _mismatch([node], [each.type for each in fields[node.index : node.index + 1]])
        case ir.Field() if node.owner.type is not types.NEVER:
            return _mismatch([node], node.owner.type.parts[node.index : node.index + 1])
        case ir.Prim():
            return _operation_problem(node)
        case ir.Assign() if not ir.is_place(node.place):
            return "assigns to what is not a place"
        case ir.Assign():
            return _mismatch([node.value], [node.place.type])
        case ir.Call(callee=ir.Function() as callee):
            kinds = [each.type for each in callee.parameters]
            return _mismatch([*node.arguments, node], [*kinds, callee.result])
        case ir.Call(callee=ir.Expr(type=types.Code() as code)):
            return _mismatch([*node.arguments, node], [*code.parameters, code.result])
        case ir.Call():
            return "calls what is not code"
        case ir.Deref() if not isinstance(node.pointer.type, types.Pointer | types.Reference):
            return f"looks through a `{node.pointer.type}`"
        case ir.Make() if node.type.parts:
            return _mismatch(node.parts, node.type.parts)
        case ir.Then():
            return _mismatch([node.value], [node.type])
        case ir.Choose(type=kind):
            return _mismatch([node.condition, node.chosen, node.other], [BOOL, kind, kind])
        case ir.If():
            return _mismatch([node.condition], [BOOL])
        case ir.Return() | ir.Yield() if node.value is not ir.NOTHING:
            return _mismatch([node.value], [function.result])
        case ir.Each(generator=ir.Expr(type=types.Generator(function=generator))):
            return _mismatch([node.item], [generator.result])
        case ir.Each():
            return "runs what is not a generator"
    return ""


def _operation_problem(node: ir.Prim) -> str:
    if node.operation in _COMPARISONS:
        return _mismatch(node.operands, [each.type for each in node.operands[:1]] * 2)
    if node.operation is Op.SELECT:
        return _mismatch(node.operands[1:], [node.type] * 2)
    count = 1 if node.operation in _UNARY else 2 if node.operation in _BINARY else 0
    return _mismatch(node.operands, [node.type] * count) if count else ""


def _mismatch(values: Sequence[ir.Expr], kinds: Sequence[Type]) -> str:
    """A value that never finishes fits any type."""
    if len(values) != len(kinds):
        return f"has {len(values)} values where {len(kinds)} belong"
    for value, kind in zip(values, kinds):
        if value.type is not kind and value.type is not types.NEVER:
            return f"has a `{value.type}` where a `{kind}` belongs"
    return ""
