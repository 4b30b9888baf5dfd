"""Letting a task's or a generator's body start at any of its waits.

Waits are numbered in order from 1, and `state` is 0 while the task runs. To resume, the body is
entered from the top with `state` set: it skips every statement until that wait, which restores
its variables and clears `state`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.stored.frames import Live, kept_of
from tidemill.compiler.check.core.stored.waits import Waits
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT32

# Given the cell, a wait, and the steps that save the variables and leave: what the wait becomes.
Suspend = Callable[[Builder, ir.Expr, ir.Call, list[ir.Stmt]], list[ir.Stmt]]


class Machine:
    """A function's statements, the cell that it waits in, and the variables that hold both."""

    def __init__(
        self, frame: types.Class, steps: Sequence[ir.Stmt], live: Live, suspend: Suspend
    ) -> None:
        self.frame, self.steps, self.live, self.suspend = frame, steps, live, suspend
        self.waits, self.kept = Waits(), kept_of(live)
        self.numbers = {wait: number for number, wait in enumerate(live, 1)}
        self.task, self.state = ir.Local(frame, "task"), ir.Local(INT32, "state")
        self.end = ir.Label()

    @property
    def stored_state(self) -> ir.Expr:
        index = self.frame.field_index("state")
        assert index is not None
        return ir.field_of(self.task, index)

    def emit(self, body: Builder) -> None:
        """Emit the body. `task` and `state` have been assigned."""
        body.emit(*(ir.Assign(local, ir.Const(local.type)) for local in self.kept))
        body.emit(ir.Block(self.end, self._sequence(body, self.steps)))

    def _up_to(self, *nodes: ir.Node) -> ir.Expr:
        """Test that the task is running, or is to resume no later than in these nodes."""
        last = max((self.numbers[wait] for wait in self.waits.under(*nodes)), default=0)
        return ir.Prim(BOOL, Op.LE, [self.state, ir.integer(last, INT32)])

    def _sequence(self, body: Builder, steps: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        out: list[ir.Stmt] = []
        plain: list[ir.Stmt] = []
        for step in steps:
            if not self.waits.under(step):
                plain.append(step)
                continue
            out += [ir.If(self._up_to(), plain)] if plain else []
            out.append(ir.If(self._up_to(step), [self._statement(body, step)]))
            plain = []
        return out + plain

    def _statement(self, body: Builder, node: ir.Stmt) -> ir.Stmt:
        if isinstance(node, ir.Do):
            assert isinstance(node.value, ir.Call)
            return ir.If(self._up_to(), self._pause(body, node.value), self._resume(node.value))
        assert isinstance(node, ir.If | ir.Loop | ir.Block | ir.Try | ir.Finally)
        inner = self._sequence(body, node.body)
        if isinstance(node, ir.If):
            taken = ir.Choose(BOOL, self._up_to(), node.condition, self._up_to(*node.body))
            return ir.If(taken, inner, self._sequence(body, node.otherwise))
        if isinstance(node, ir.Finally):
            return ir.Finally(inner, [ir.If(self._up_to(), node.cleanup)])
        return replace(node, body=inner)

    def _field(self, local: ir.Local) -> ir.Expr:
        return ir.field_of(
            self.task, len(self.frame.fields) - len(self.kept) + self.kept.index(local)
        )

    def _pause(self, body: Builder, wait: ir.Call) -> list[ir.Stmt]:
        return self.suspend(body, self.task, wait, [*self.saving(wait), ir.Leave(self.end)])

    def saving(self, wait: ir.Call) -> list[ir.Stmt]:
        """Return the steps that put what a wait keeps in the cell."""
        steps: list[ir.Stmt] = [ir.Assign(self.state, ir.integer(self.numbers[wait], INT32))]
        steps.append(ir.Assign(self.stored_state, self.state))
        return steps + [self.keeping(local, local) for local in self.live[wait]]

    def keeping(self, local: ir.Local, value: ir.Expr) -> ir.Stmt:
        """Return the step that puts a variable's value in the cell."""
        field = self._field(local)
        if isinstance(field.type, types.Union) and field.type is not local.type:
            value = ops.wrap(ir.Make(field.type.members[1], [value]), field.type)
        return ir.Assign(field, value)

    def _resume(self, wait: ir.Call) -> list[ir.Stmt]:
        steps: list[ir.Stmt] = []
        for local in self.live[wait]:
            field = value = self._field(local)
            if isinstance(field.type, types.Union) and field.type is not local.type:
                # Only a task from before a reload, or from a damaged save, lacks a variable.
                steps.append(ir.If(ops.has_member(field, types.NONE), [ir.Leave(self.end)]))
                value = ir.field_of(ops.as_member(field, field.type.members[1]), 0)
            steps += [ir.Assign(local, value), ir.Assign(field, ir.Const(field.type))]
        return [*steps, ir.Assign(self.state, ir.integer(0, INT32))]
