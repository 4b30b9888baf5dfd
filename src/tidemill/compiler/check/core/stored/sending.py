"""The value of a `yield`, and the `send` that gives it.

It is a variable that is `None` before the `yield` and read after it. So a stored generator keeps
it in its cell, where `send` overwrites it. All of a game's generators receive one type.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tidemill.compiler.check.core.model import learning
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.made_classes import Variant
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.model.sites import Site, implements
from tidemill.compiler.check.core.stored import dispatch
from tidemill.compiler.check.core.stored.resuming import Machine
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT32, NONE, Type
from tidemill.compiler.syntax import scopes, tree

RECEIVED = "<received>"  # The variable's name.
_KEY = ("sent to a generator",)


class Receiver(NamedTuple):
    """A stored generator, with the variables of its own `yield`s."""

    machine: Machine
    variables: Sequence[ir.Local]
    generator: ir.Function


def receivers(program: Program) -> dict[Type, Receiver]:
    """Return each stored generator by the class of its cell."""
    found: dict[Type, Receiver] = program.memo("receivers", dict)
    return found


def receive(body: Checker, node: tree.Receive) -> ir.Expr:
    """Check a `yield` whose value is used."""
    kind = body.program.resolve.of(_KEY) or body.program.resolve.opened(_KEY, types.ANY, NONE)
    with body.collect() as steps:
        body.statement(node.handing)
    *before, handing = steps
    received = ir.Local(kind, RECEIVED)
    empty = ir.Const(kind) if learning.is_vacant(kind) else body.coerce(ir.NOTHING, kind)
    return ir.then([*before, ir.Assign(received, empty), handing], received)


@implements("hand_to_generator")
def _hand_over(site: Site) -> ir.Expr:
    body, program = site.body, site.body.program
    cell, value = site.value(0), coercion.natural(body, site.value(1))
    known = program.resolve.of(_KEY)
    kind = coercion.join(body, known or NONE, value.type)
    if kind is not known:
        program.learnt.teach(_KEY, kind, site.span)
        return ir.TRUE
    function = dispatch.switch(program, "send", [cell.type, kind], BOOL, _arm)
    return ir.Call(BOOL, function, [cell, body.coerce(value, kind, site.span)], site.span)


def _arm(body: Checker, variant: Variant, values: Sequence[ir.Expr]) -> ir.Expr:
    """Store the value if the generator waits for one. Give `False` if it may be delegating."""
    cell, value = values
    machine, variables, generator = receivers(body.program)[cell.type]
    steps: list[ir.Stmt] = [ir.Assign(machine.task, cell), ir.Do(body.hook("touch", [cell]))]
    for wait, number in machine.numbers.items():
        is_here = ir.Prim(BOOL, Op.EQ, [machine.stored_state, ir.integer(number, INT32)])
        for variable in (each for each in machine.live[wait] if each in variables):
            stored = machine.keeping(variable, body.coerce(value, variable.type))
            steps.append(ir.If(is_here, [stored, ir.Return(ir.TRUE)]))
    may_delegate = generator.decl is not None and scopes.delegates(generator.decl.node)
    if not may_delegate:
        return ir.then(steps, ir.TRUE)
    return ir.then(steps, ir.Prim(BOOL, Op.EQ, [machine.stored_state, ir.integer(0, INT32)]))
