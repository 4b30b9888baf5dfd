"""Writing a task out as one body, with the calls that it awaits and its waiting loops in place."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations.awaiting import awaited_calls, is_async
from tidemill.compiler.check.core.stored.waits import is_steady, is_wait
from tidemill.compiler.game.model.roles import role_of
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.expansion import expand, unpack
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span

MOST_SPLICES = 2000
Bodies = dict[ir.Function, Sequence[ir.Stmt]]


def is_fetched(kind: types.Type) -> bool:
    """Say whether a parameter is given anew after each wait, and so is never kept."""
    kind = types.unreferenced(kind)
    given = isinstance(kind, types.Class) and kind.decl.traits.given == "world"
    return given or role_of(kind) in ("component", "scene", "singleton")


def _assigned_once(body: Sequence[ir.Stmt]) -> set[ir.Local]:
    places = (node.place for node in ir.walk(body) if isinstance(node, ir.Assign))
    stores = Counter(each for each in places if isinstance(each, ir.Local) and not each.name)
    return {local for local, count in stores.items() if count == 1}


@dataclass
class _Frame:
    """One copy of a function's body."""

    function: ir.Function
    result: ir.Local | None
    once: set[ir.Local]  # Its temporaries that are assigned just once.
    names: dict[ir.Expr, ir.Expr] = field(default_factory=dict)
    end: ir.Label = field(default_factory=ir.Label)


class Splicer:
    """`bodies` has each async function's body as it was checked."""

    def __init__(self, program: Program, bodies: Bodies, given: Sequence[ir.Expr]) -> None:
        self.awaited = awaited_calls(program)
        self.bodies = bodies
        self.given = given
        self.active: list[ir.Function] = []
        self.splices = 0
        self.awaits: list[str] = []  # For each wait, the names of the calls that lead to it.

    def call(
        self, function: ir.Function, arguments: Sequence[ir.Expr], span: Span, wanted: bool = True
    ) -> ir.Expr:
        """Return a call of an async function as its own statements."""
        name = function.decl.name if function.decl else function.symbol
        if function in self.active:
            fix = "use a loop, or call it without `await` to start another task"
            raise Refusal(span, f"`{name}` awaits itself", fix)
        self.splices += 1
        if self.splices > MOST_SPLICES:
            message = f"this task spreads to more than {MOST_SPLICES} awaited calls"
            raise Refusal(span, message, "await in a loop, in place of repeating the call")
        body, result = self.bodies[function], ir.Local(function.result) if wanted else None
        frame = _Frame(function, result, _assigned_once(body))
        steps = self._bind(function.parameters, arguments, frame)
        self.active.append(function)
        steps.append(ir.Block(frame.end, self._copy(body, frame)))
        self.active.pop()
        return ir.then(steps, result or ir.NOTHING)

    def _bind(
        self, parameters: Sequence[ir.Local], arguments: Sequence[ir.Expr], frame: _Frame
    ) -> list[ir.Stmt]:
        steps: list[ir.Stmt] = []
        for parameter, argument in zip(parameters, arguments):
            if self._stands_in(argument):
                frame.names[parameter] = argument
            else:
                steps.append(ir.Assign(self._copy(parameter, frame), argument))
        return steps

    def _stands_in(self, value: ir.Expr) -> bool:
        is_indirect = isinstance(value.type, types.Reference) or is_fetched(value.type)
        return is_indirect and is_steady(value, self.given)

    def _waits(self, nodes: Sequence[ir.Node]) -> bool:
        return any(is_wait(node) or node in self.awaited for node in ir.walk(nodes))

    def _copy(self, node: Any, frame: _Frame) -> Any:
        if isinstance(node, list | tuple):
            return [self._copy(each, frame) for each in node]
        match node:
            case ir.Local():
                return frame.names.setdefault(node, ir.Local(node.type, node.name))
            case ir.Assign() if node.place in frame.once:
                return self._alias(node, frame)
            case ir.Return():
                value = self._copy(node.value, frame)
                kept = ir.Assign(frame.result, value) if frame.result else ir.Do(value)
                return ir.Block(ir.Label(), [kept, ir.Leave(frame.end)])
            case ir.Each() if self._waits(node.body):
                return self._each(node, frame)
            case ir.Call(callee=ir.Function() as callee) if node in self.awaited and is_async(
                callee
            ):
                return self.call(callee, self._copy(node.arguments, frame), node.span)
            case ir.Call() if is_wait(node):
                self.awaits.append(" ".join(each.decl.name for each in self.active if each.decl))
        return ir.rebuilt(node, lambda child: self._copy(child, frame))

    def _alias(self, node: ir.Assign, frame: _Frame) -> ir.Stmt:
        value = self._copy(node.value, frame)
        if not self._stands_in(value):
            return replace(node, place=self._copy(node.place, frame), value=value)
        frame.names[node.place] = value
        return ir.Do(ir.NOTHING)

    def _each(self, node: ir.Each, frame: _Frame) -> ir.Stmt:
        """Open a loop that waits, so that its generator's variables are kept with the task's."""
        steps, arguments = unpack(self._copy(node.generator, frame))
        generator, block, variables = expand(node, frame.function)
        once = _assigned_once(generator.body or ())
        frame.once |= {copy for local, copy in variables.items() if local in once}
        steps += self._bind([variables[each] for each in generator.parameters], arguments, frame)
        return ir.Block(ir.Label(), [*steps, self._copy(block, frame)])
