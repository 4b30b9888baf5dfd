"""`breakpoint()`, and the stops that `next` makes in a function that has one."""

from tidemill.compiler.check.python.inference import variables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.syntax.source import Span


def stop(body: PythonState, span: Span, is_step: bool = False) -> ir.Expr:
    """Show the host this place, and each variable that is sure to be set. Then stop."""
    name = body.function.decl.name if body.function.decl else body.function.symbol
    shown = [body.text(span.source.path), ir.integer(span.line), body.text(name)]
    visible = {key: each for scope in body.scopes for key, each in scope.variables.items()}
    for key, variable in visible.items():
        is_set = body.flow and variable in body.flow.assigned and not variable.waiting
        if key.isidentifier() and is_set and variable.place:
            value = variables.read(body, variable, span)
            if not isinstance(value.type, types.Static | types.Closure | types.Generator):
                shown += [body.text(key), value]
    show, wait = (body.program.hook(each) for each in ("show", "stop"))
    steps: list[ir.Stmt] = [ir.Do(body.call(show, [value], span)) for value in shown]
    return ir.then(steps, body.call(wait, [ir.Const(types.BOOL, is_step)], span))


def allow_step(body: PythonState, span: Span) -> None:
    """Let the debugger stop before a statement, if its function calls `breakpoint()`."""
    if body.trusted or not (decl := body.function.decl) or span.text == "breakpoint()":
        return
    whole = decl.node.span
    lines = body.program.memo(("breakpoints", whole.source), lambda: _lines_that_stop(whole))
    if any(whole.line <= line <= whole.end_line for line in lines):
        is_stepping = body.call(body.program.hook("is_stepping"), [], span)
        body.emit(ir.If(is_stepping, [ir.Do(stop(body, span, is_step=True))]))


def _lines_that_stop(span: Span) -> list[int]:
    lines = enumerate(span.source.text.split("\n"), 1)
    return [number for number, line in lines if line.partition("#")[0].count("breakpoint()")]
