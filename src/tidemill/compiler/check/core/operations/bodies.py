"""Checking a function's body, in as many passes as its inferred types need.

A pass that widens a type, or learns what an empty container holds, asks for another. Types may
also shrink in the first few, since an early guess can have been too wide. After those they only
widen, which is why the passes end.
"""

from collections.abc import Callable
from dataclasses import replace

from tidemill.compiler.check.core.model import classes, inference, learning
from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.model.program import UNKNOWN, Program, Setting
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.types import ANY, NEVER, NONE, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.scopes import own_nodes
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import PYTHON

MOST_PASSES = 12
SHRINKING_PASSES = 4  # After these, inferred types only widen, so that the passes end.
RESULT = "<result>"


def check_function(
    setting: Setting,
    function: ir.Function,
    node: tree.Function,
    hidden: int,
    prepare: Callable[[Checker], None] | None,
) -> None:
    hints, infers = inference.Hints(), function.result is UNKNOWN
    program = setting.program
    if infers:
        program.inferring[function] = set()
        program.inferred.add(function)
        if known := program.resolve.of(learning.key_in(function, RESULT)):
            function.result = hints.types[RESULT] = known
    for attempt in range(MOST_PASSES):
        body = setting.checker(function, hints)
        body.node, body.infers_result, body.span = node, infers, node.span
        try:
            _run(body, node, hidden, prepare)
        except RecursionError:
            body.report(Diagnostic(body.span, "this is nested too deeply", "split it into steps"))
            break
        if program.inferring.get(function):  # What recursive calls were told must not shrink.
            hints.seen.pop(RESULT, None)
        if not hints.next_pass(attempt < SHRINKING_PASSES):
            break
    else:
        fix = "annotate the variables that are assigned from one another"
        body.report(Diagnostic(node.span, f"the types in `{node.name}` never settle", fix))
    function.body = [*body.prologue, *body.out]
    errors = [found for found in body.diagnostics if found.severity == "error"]
    setting.program.problems[function] = body.diagnostics + ([] if errors else body.undetermined)
    for found in body.undetermined if setting.home.language is PYTHON else ():
        if not found.span.source.engine and found.span not in program.learnt.open_sites:
            program.learnt.open_sites.add(found.span)
            program.learnt.note(found.span)
    if infers:
        _conclude(body, result_of_call(node, hints.types.get(RESULT, NEVER)))


def result_of_call(node: tree.Function, result: Type) -> Type:
    """A task may never end, but the call that starts it returns at its first wait."""
    is_endless = result is NEVER and node.asynchronous
    waits = is_endless and any(isinstance(each, tree.Await) for each in own_nodes(node.body))
    return NONE if waits else result


def assume_result(program: Program, function: ir.Function) -> None:
    """Let a function be called while its result is being inferred, as recursion does."""
    if function.result is UNKNOWN:
        function.result = program.resolve.opened(learning.key_in(function, RESULT), ANY, NEVER)
    program.inferring[function].add(function.result)


def _conclude(body: Checker, result: Type) -> None:
    """Fix an inferred result. If a recursive call assumed another, the next round knows better."""
    program, function = body.program, body.function
    key = learning.key_in(function, RESULT)
    if program.inferring.pop(function) - {result} and not learning.is_vacant(result):
        if program.resolve.of(key) is not (known := program.resolve(result)):
            program.learnt.teach(key, known, body.span)
    is_usable = program.learnt.is_provisional and result is not NEVER
    if body.abandoned and not is_usable:
        # A call of a faulty function is refused, but a routine has no call to blame.
        is_routine = body.node is not None and function.origin is body.node.span
        goes_on = (is_routine or program.learnt.is_provisional) and not body.trusted
        result = NONE if goes_on and not _gives_value(body.node) else classes.BROKEN
    function.result = result


def _gives_value(node: tree.Function | None) -> bool:
    lines = own_nodes(node.body) if node else ()
    return any(isinstance(line, tree.Return | tree.Yield) and line.value for line in lines)


def _run(
    body: Checker, node: tree.Function, hidden: int, prepare: Callable[[Checker], None] | None
) -> None:
    with body.reporting():
        if prepare:
            prepare(body)
        bare = replace(body.setting, bindings={})
        for parameter, value in zip(node.parameters, body.function.parameters[hidden:]):
            written = parameter.annotation if node.name != "__exit__" else None
            body.enter(parameter, value, written is None or is_open(evaluate(bare, written)))
        body.emit(*body.block(node.body))
        body.leave(node)


def give(body: Checker, value: ir.Expr, span: Span) -> ir.Expr:
    """Convert what is returned or yielded, learning the result's type if that is inferred."""
    function = body.function
    if body.infers_result:
        value = coercion.natural(body, value)
        function.result = infer(body, RESULT, value.type)
    name = body.node.name if body.node else function.symbol
    return body.coerce(value, function.result, span, f"the result of `{name}`")


def infer(body: Checker, key: object, given: Type) -> Type:
    """Widen the type that is being inferred under `key` to fit another, and return it."""
    hints = body.hints
    hints.seen[key] = coercion.join(body, hints.seen.get(key, given), given)
    before = hints.types.get(key, given)
    hints.types[key] = after = coercion.join(body, before, given)
    if after is not before:
        hints.changed = hints.widened = True
    return after
