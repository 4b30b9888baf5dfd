"""Turning a system's one change to its own entity into a flag for each row, so that it vectorises.

The change is a destroy, a remove, or an add of tags. The driver scans the flags after each range
of rows, which records the same entries in the same order if the system records nothing else.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.effects.analysis import Effects
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.ir import nodes as ir, types
from tidemill.engine.world.storage.queue import Operation

OPERATIONS = {"destroy": Operation.DESTROY, "add": Operation.ADD, "remove": Operation.REMOVE}


class Flagging(NamedTuple):
    body: ir.Function  # The system, with a last parameter that it sets in place of the change.
    operation: Operation
    bundle: int


def flagging_of(program: Program, effects: Effects, plan: Plan) -> Flagging | None:
    function, entities = plan.function, plan.taking("entity")
    actions = plan.summary.subjects("action")
    if plan.routine.kind != "system" or not entities or len(actions) != 1 or not function.body:
        return None
    name, kinds = actions[0].name, actions[0].kinds
    if name not in OPERATIONS or (name == "add" and any(map(program.layout.size, kinds))):
        return None
    flag = ir.Local(types.pointer_to(types.BOOL), "flag")
    rewriter = _Rewriter(function.parameters[entities[0].index], flag)
    copy = replace(
        function,
        symbol=program.unique(f"{function.symbol}.flagging"),
        parameters=[*function.parameters, flag],
        body=rewriter.rewrite(function.body),
        attributes=set(function.attributes),
    )
    summary = effects.of(copy)
    if summary.subjects("action", "mark"):
        return None
    return Flagging(
        copy, OPERATIONS[name], registry_of(program).bundle(kinds) if name != "destroy" else 0
    )


class _Rewriter:
    def __init__(self, entity: ir.Local, flag: ir.Local) -> None:
        self.entity = entity
        self.flag = flag

    def rewrite(self, steps: Any) -> list[ir.Stmt]:
        found: list[ir.Stmt] = []
        for step in steps:
            if isinstance(step, ir.Do) and (arguments := self._change(step.value)) is not None:
                found += [
                    *map(ir.Do, arguments),
                    ir.Assign(ir.Deref(types.BOOL, self.flag), ir.TRUE),
                ]
            elif blocks := [name for name in ("body", "otherwise") if hasattr(step, name)]:
                found.append(
                    replace(step, **{name: self.rewrite(getattr(step, name)) for name in blocks})
                )
            else:
                found.append(step)
        return found

    def _change(self, value: ir.Expr) -> list[ir.Expr] | None:
        """Return the other arguments of a call that changes the running entity."""
        decl = getattr(ir.callee_of(value), "decl", None)
        if not isinstance(value, ir.Call) or not decl or not decl.traits.action:
            return None
        receiver, *others = value.arguments
        return others if receiver is self.entity else None
