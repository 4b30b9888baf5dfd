"""Tidying a flat body, so that it needs fewer masks.

A `Leave` costs a mask of the rows that wait, so those that an `else` can express become one, as
with a `match` or an early `return`. A branch that only picks a value becomes one operation.
"""

from collections.abc import Sequence

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.passes.lanes.flat import LONGEST_TEST, is_rare, needs_a_row, operations_in
from tidemill.compiler.passes.lanes.trees import is_number

DEEPEST = 24  # Of the `else` arms that are made, one inside another.


def structured(
    steps: Sequence[ir.Stmt], exits: frozenset[ir.Label] = frozenset(), depth: int = 0
) -> list[ir.Stmt]:
    """To leave one of `exits` is the same as to reach the end of these steps."""
    found: list[ir.Stmt] = []
    for index, step in enumerate(steps):
        rest = steps[index + 1 :]
        if rest and depth < DEEPEST and (joined := _with_else(step, rest, exits)):
            return found + structured(joined, exits, depth + 1)
        own = frozenset() if rest else exits
        match step:
            case ir.Leave() if step.label in own:
                pass
            case ir.If():
                body, other = (structured(arm, own, depth) for arm in (step.body, step.otherwise))
                found.append(_as_choice(ir.If(step.condition, body, other)))
            case ir.Block():
                body = structured(step.body, own | {step.label}, depth)
                found += [ir.Block(step.label, body)] if _leaves(body, step.label) else body
            case ir.Loop():
                found.append(ir.Loop(step.label, structured(step.body, frozenset(), depth)))
            case _:
                found.append(step)
    return found


def _with_else(step: ir.Stmt, rest: Sequence[ir.Stmt], exits: frozenset[ir.Label]) -> list[ir.Stmt]:
    """Move what follows a step into the one arm of it that goes on, if there is such an arm."""
    if isinstance(step, ir.If) and _exits(step.body, exits):
        return [ir.If(step.condition, step.body, [*step.otherwise, *rest])]
    if isinstance(step, ir.If) and _exits(step.otherwise, exits):
        return [ir.If(step.condition, [*step.body, *rest], step.otherwise)]
    if isinstance(step, ir.Block) and _exits(step.body, exits):
        for index, test in enumerate(step.body):
            after = step.body[index + 1 :]
            if _leaves([test], step.label):
                match test:
                    case ir.If(body=[], otherwise=[ir.Leave()]) if not _leaves(after, step.label):
                        return [*step.body[:index], ir.If(test.condition, after, rest)]
                break
    return []


def _exits(steps: Sequence[ir.Stmt], exits: frozenset[ir.Label]) -> bool:
    return bool(steps) and isinstance(steps[-1], ir.Leave) and steps[-1].label in exits


def _leaves(steps: Sequence[ir.Stmt], label: ir.Label) -> bool:
    return any(isinstance(node, ir.Leave) and node.label is label for node in ir.walk(steps))


def _as_choice(step: ir.If) -> ir.Stmt:
    match step.body, step.otherwise:
        case [ir.Assign(place=place, value=chosen)], [ir.Assign(value=other) as second]:
            is_one = place is second.place and is_number(place.type) and not is_rare(step)
            if is_one and _is_cheap(chosen) and _is_cheap(other):
                return ir.Assign(place, _choice(step.condition, chosen, other))
    return step


def _is_cheap(value: ir.Expr) -> bool:
    return not needs_a_row(value) and operations_in([value]) <= LONGEST_TEST


def _choice(test: ir.Expr, chosen: ir.Expr, other: ir.Expr) -> ir.Expr:
    if chosen.type is types.BOOL and isinstance(chosen, ir.Const) and chosen.value:
        return ir.Prim(types.BOOL, Op.OR, [test, other])
    if other.type is types.BOOL and isinstance(other, ir.Const) and not other.value:
        return ir.Prim(types.BOOL, Op.AND, [test, chosen])
    return ir.Prim(chosen.type, Op.SELECT, [test, chosen, other])
