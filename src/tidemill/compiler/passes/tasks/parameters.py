"""What a task may be given."""

from collections.abc import Iterator

from tidemill.compiler.check.core.operations.awaiting import is_async
from tidemill.compiler.game.model.plans import Plan
from tidemill.compiler.game.model.signatures import given_by
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.passes.tasks.splicing import is_fetched
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Span


def signature_problems(function: ir.Function, is_handler: bool) -> Iterator[Diagnostic]:
    assert function.decl
    nodes = function.decl.node.parameters
    for node, local in zip(nodes, function.parameters):
        given, name = given_by(local.type), function.decl.name
        if given in ("query", "devices", "input") or (given == "world" and not is_handler):
            fix = "read it before the task starts, and pass the values"
            yield Diagnostic(node.span, f"`{name}` is async, so it cannot take `{local.type}`", fix)
            return
        if node.mode in ("mut", "out") and (node.mode == "out" or not is_fetched(local.type)):
            message = f"`{name}` outlives its caller, so `{node.name}` cannot be `{node.mode}`"
            yield Diagnostic(node.span, message, "return the value, or change a component")


def tense_problems(plan: Plan) -> Iterator[Diagnostic]:
    """After a wait a task is given its components as they are now, so it takes no other tense."""
    for parameter in plan.taking("component", "singleton"):
        if parameter.tense != "now":
            local = plan.function.parameters[parameter.index]
            for span in _passed_to_tasks(plan.function, local, parameter.span, set()):
                message = f"a task cannot take the {parameter.tense} `{parameter.kind}`"
                yield Diagnostic(span, message, "read it before the task starts, and pass values")


def _passed_to_tasks(
    function: ir.Function, parameter: ir.Local, span: Span, seen: set[ir.Local]
) -> Iterator[Span]:
    """Follow a parameter, which was given at `span`, through calls to any async function."""
    if is_async(function):
        yield span
    elif parameter not in seen:
        seen.add(parameter)
        for call, index, source in _fetched_arguments(function):
            if source is parameter and (callee := ir.callee_of(call)):
                yield from _passed_to_tasks(callee, callee.parameters[index], call.span, seen)


def argument_problems(caller: ir.Function) -> Iterator[Diagnostic]:
    """A task finds its components again on its entity, so they must be that entity's."""
    if not any(map(is_async, caller.callees)):
        return
    for call, index, source in _fetched_arguments(caller):
        if is_async(call.callee) and source not in caller.parameters:
            kind = call.arguments[index].type
            message = f"a task takes a `{kind}` only from its caller's own parameters"
            yield Diagnostic(call.span, message, "pass the parameter itself, or its fields")


def _fetched_arguments(caller: ir.Function) -> Iterator[tuple[ir.Call, int, ir.Expr]]:
    """Visit each component or singleton that a function passes on, with where it came from."""
    held = {node.place: node.value for node in caller.nodes if isinstance(node, ir.Assign)}
    for call in (node for node in caller.references if isinstance(node, ir.Call)):
        for index, source in enumerate(call.arguments):
            if is_fetched(source.type):
                if isinstance(source, ir.Local) and not source.name:
                    source = held.get(source, source)
                while isinstance(source, ir.AddressOf | ir.Deref):
                    source = source.place if isinstance(source, ir.AddressOf) else source.pointer
                yield call, index, source
