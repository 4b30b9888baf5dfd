"""`await`, and telling waits, awaited calls and starts apart in the typed program."""

from collections.abc import Iterator

from tidemill.compiler.check import shapes, special
from tidemill.compiler.check.body import Body
from tidemill.compiler.check.program import Program
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.typed import ir
from tidemill.compiler.typed.types import Type

WAIT = "world.api.waits:wait"


def is_async(function: object) -> bool:
    decl = function.decl if isinstance(function, ir.Function) else None
    return decl is not None and not decl.home.dialect.trusted and decl.node.asynchronous


def is_wait(node: ir.Node) -> bool:
    callee = ir.callee_of(node) if isinstance(node, ir.Call) else None
    return bool(callee and callee.decl and callee.decl.symbol.endswith(WAIT.replace(":", ".")))


def awaited_calls(program: Program) -> set[ir.Expr]:
    found: set[ir.Expr] = program.memo("awaited", set)
    return found


def _results(value: ir.Expr) -> Iterator[ir.Expr]:
    """Visit the expressions of which one gives this one's value."""
    if isinstance(value, ir.Then):
        yield from _results(value.value)
    elif isinstance(value, ir.Choose):
        yield from _results(value.chosen)
        yield from _results(value.other)
    else:
        yield value


@special.expression.register
def _await(node: tree.Await, body: Body, want: Type | None) -> ir.Expr:
    if body.node is None or not body.node.asynchronous:
        fix = "make the function `async`, or call the async function without `await` to start it"
        raise Refusal(node.span, "`await` goes only in async code", fix)
    value = body.expression(node.value)
    results = list(_results(value))
    is_delay = shapes.trait(value.type, "delay")
    if not all(isinstance(r, ir.Call) and (is_delay or is_async(r.callee)) for r in results):
        message = f"`{node.value.span.text}` is neither a `Wait` nor a call of an async function"
        raise Refusal(node.value.span, message, "drop the `await`")
    awaited_calls(body.program).update(results)
    return body.call(body.program.engine(WAIT), [value], node.span) if is_delay else value


def _is_discard(place: ir.Expr) -> bool:
    return isinstance(place, ir.Local) and place.name == "_"


def starts_in(program: Program, function: ir.Function, problems: list[Diagnostic]) -> list[ir.Call]:
    """List the calls that start tasks, and report those that needed an `await`."""
    starts, awaited = [], awaited_calls(program)
    dropped: set[ir.Expr] = set()
    for node in function.nodes:
        if isinstance(node, ir.Do) or (isinstance(node, ir.Assign) and _is_discard(node.place)):
            dropped.update(_results(node.value))
        if not isinstance(node, ir.Call) or node in awaited or node.span.source.engine:
            continue
        if shapes.trait(node.type, "delay"):
            problems.append(Diagnostic(node.span, "a `Wait` does nothing alone", "add `await`"))
        elif is_async(node.callee) and node in dropped:
            starts.append(node)
        elif is_async(node.callee):
            message = f"`{node.span.text}` starts a task, so it has no value yet"
            problems.append(Diagnostic(node.span, message, "`await` it, in async code"))
    return starts
