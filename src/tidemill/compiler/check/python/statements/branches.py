"""Sequences of statements, `if` and `return`."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import flow
from tidemill.compiler.check.core.model.program import UNKNOWN
from tidemill.compiler.check.core.operations import control
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.check.python.statements import breakpoints
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal


def check_all(body: PythonState, nodes: Sequence[tree.Stmt]) -> None:
    """Check statements until one cannot be reached."""
    for node in nodes:
        if body.flow is None:
            return
        body.span = node.span
        with body.reporting():
            breakpoints.allow_step(body, node.span)
            body.statement(node)


def for_effect(body: PythonState, node: tree.Expr) -> ir.Expr:
    """Check an expression whose value is dropped, and refuse one such as an uncalled function."""
    value = body.expression(node)
    if not body.trusted:
        if isinstance(value.type, types.Generator) and isinstance(node, tree.Call):
            fix = "put it after `with` or `for`"
            raise Refusal(node.span, f"`{node.span.text}` does nothing alone", fix)
        if isinstance(value.type, types.Closure) and isinstance(node, tree.Attribute):
            raise Refusal(node.span, f"`{node.span.text}` is never called", "add `()`")
    return value


def recovering(body: PythonState, node: tree.Expr) -> flow.Test:
    """Check a condition. If it is refused, go on as if it could be either, to check the rest."""
    with body.reporting():
        return body.condition(node)
    return control.plain(body, ir.Local(types.BOOL))


def check_if(body: PythonState, node: tree.If) -> None:
    test = recovering(body, node.condition)
    body.flow = test.yes
    chosen, after = body.block(node.body), body.flow
    body.flow = test.no
    other = body.block(node.otherwise)
    body.merge(after, body.flow)
    if test.yes and test.no:
        body.emit(ir.If(test.value, chosen, other, node.span))
    else:
        body.emit(*[ir.Do(test.value)] * (not isinstance(test.value, ir.Const)), *chosen, *other)


def check_return(body: PythonState, node: tree.Return) -> None:
    try:
        if body.node and body.node.generator:
            body.emit(*[ir.Do(body.expression(node.value))] if node.value else [])
            body.emit(ir.Return(ir.NOTHING))
            return
        result = body.function.result
        want = body.setting.aim if result is UNKNOWN else result
        value = body.expression(node.value, want) if node.value else ir.NOTHING
        span = node.value.span if node.value else node.span
        body.emit(ir.Return(body.give(value, span), span))
    finally:
        body.flow = None
