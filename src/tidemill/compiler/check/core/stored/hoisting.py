"""Making each wait a statement of its own, with what was evaluated before it put in variables."""

from collections.abc import Sequence
from dataclasses import replace

from tidemill.compiler.check.core.stored.waits import Waits, is_steady, is_wait
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.syntax.diagnostics import Refusal


def hoist(steps: Sequence[ir.Stmt], given: Sequence[ir.Expr]) -> list[ir.Stmt]:
    return _Hoister(given).statements(steps)


class _Hoister:
    def __init__(self, given: Sequence[ir.Expr]) -> None:
        self.given = given
        self.waits = Waits()

    def statements(self, steps: Sequence[ir.Stmt]) -> list[ir.Stmt]:
        out: list[ir.Stmt] = []
        for step in steps:
            out.append(self._statement(step, out) if self.waits.under(step) else step)
        return out

    def _statement(self, node: ir.Stmt, out: list[ir.Stmt]) -> ir.Stmt:
        match node:
            case ir.If():
                condition = self._value(node.condition, out)
                return ir.If(condition, self.statements(node.body), self.statements(node.otherwise))
            case ir.Loop() | ir.Block():
                return replace(node, body=self.statements(node.body))
            case ir.Try():
                failed = ir.Local(types.BOOL)
                out.append(ir.Assign(failed, ir.FALSE))
                out.append(ir.Try(self.statements(node.body), [ir.Assign(failed, ir.TRUE)]))
                return ir.If(failed, self.statements(node.handler))
            case ir.Finally():
                for wait in self.waits.under(*node.cleanup):
                    raise Refusal(wait.span, "a task cannot wait in a `finally`", "wait after it")
                return ir.Finally(self.statements(node.body), node.cleanup)
            case ir.Each():
                return replace(node, generator=self._value(node.generator, out))
        return self._in_order(node, out)  # type: ignore[return-value]

    def _value(self, node: ir.Expr, out: list[ir.Stmt]) -> ir.Expr:
        if not self.waits.under(node):
            return node
        if isinstance(node, ir.Then):
            out += self.statements(node.steps)
            return self._value(node.value, out)
        if isinstance(node, ir.Choose):
            result = ir.Local(node.type)
            chosen, other = ([ir.Assign(result, side)] for side in (node.chosen, node.other))
            out += self.statements([ir.If(node.condition, chosen, other)])
            return result
        made: ir.Expr = self._in_order(node, out)  # type: ignore[assignment]
        if not is_wait(made):
            return made
        out.append(ir.Do(made))
        return ir.NOTHING

    def _in_order(self, node: ir.Node, out: list[ir.Stmt]) -> ir.Node:
        """Hoist a node's operands. Those before a wait are evaluated before it, and kept."""
        operands = [each for each in ir.children(node) if isinstance(each, ir.Expr)]
        hoisted: list[ir.Expr] = []
        for index, operand in enumerate(operands):
            value = self._value(operand, out)
            is_place = index == 0 and isinstance(node, ir.Element) and ir.is_place(value)
            if self.waits.under(*operands[index + 1 :]) and not is_place:
                if not is_steady(value, self.given) or isinstance(value, ir.Deref):
                    out.append(ir.Assign(kept := ir.Local(value.type), value))
                    value = kept
            hoisted.append(value)
        return ir.rebuilt(node, lambda _: hoisted.pop(0))
