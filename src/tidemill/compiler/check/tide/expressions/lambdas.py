"""Function values: lambdas, and named functions where a `Func` is wanted.

Each is a closure with a type of its own, so what takes a `Func` is compiled for it.
"""

from dataclasses import replace

from tidemill.compiler.check.core.model import checker
from tidemill.compiler.check.core.model.open_types import is_callable, is_open
from tidemill.compiler.check.core.operations import bodies, closures, functions
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.check.tide.expressions import paths
from tidemill.compiler.check.tide.model import scope, sorts, state
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import permits, values
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl, functions_of
from tidemill.compiler.syntax.walk import names_in, walk

_WRAPPED = "<function>"


def make(body: TideState, node: tree.Function, want: Type | None) -> ir.Expr:
    body.require_run_time(node.span, "be a lambda")
    names = names_in(node.body)
    if any(isinstance(each, tide.This) for each in walk(node.body)):
        names.append(tide.ENTITY)
    if any(paths.receiver_with(body, tree.Name(node.span, name)) for name in names):
        names.append(tide.RECEIVER)
    slots = filter(None, (scope.find(body, name) for name in names))
    captured = {slot.name: _captured(body, slot, node.span) for slot in slots}
    if want and is_callable(want) and values.is_untyped(node):
        result = values.wanted(tide.Default(node.span), sorts.inner_types(want)[-1])
        typed = replace(node, result=tree.Known(node.span, result))
        node = body.program.memo((node, result), lambda: typed)
    made = _closure(body, node, captured)
    signature_of(body, made.type, node.span)  # Its mistakes show even if it is never called.
    return made


def _captured(body: TideState, slot: state.Slot, span: Span) -> ir.Expr:
    if slot.named or slot.labels or sorts.is_supplied(slot.place.type if slot.place else None):
        fix = "put what it needs in a variable first"
        raise Refusal(span, f"a lambda cannot keep `{slot.name}`", fix)
    value = paths.variable(body, slot, span).read()
    return values.copied(body, value, span)


def _closure(body: TideState, node: tree.Function, captured: dict[str, ir.Expr]) -> ir.Expr:
    nested = closures.Nested(node, body.setting, tuple((name, False) for name in captured))
    return closures.carrying(body, nested, list(captured.values()))


def _written_out(kind: Type, span: Span, result: tree.Expr) -> tree.Function:
    """Write a lambda of a `Func`'s types, whose parameters are named by their positions."""
    *given, returned = (tree.Known(span, each) for each in sorts.inner_types(kind))
    parameters = [tree.Parameter(span, f"{i}", each, mode="fixed") for i, each in enumerate(given)]
    return tree.Function(span, "<lambda>", parameters, returned, [tree.Return(span, result)])


def unset(body: TideState, kind: Type, span: Span) -> ir.Expr:
    """Return a `Func`'s default, which gives the default of its result."""
    is_void = sorts.inner_types(kind)[-1] is types.NONE
    result = tree.Constant(span, None) if is_void else tide.Default(span)
    return _closure(body, body.program.memo(kind, lambda: _written_out(kind, span, result)), {})


def signature_of(body: TideState, kind: Type, span: Span) -> Type | None:
    """Return a value's `Func`, if it is one function that takes only values."""
    meaning = getattr(kind, "meaning", None)
    if isinstance(meaning, closures.Nested):
        given = _parameter_types(meaning)
        arguments = checker.given([ir.Local(each) for each in given], span)
        result = closures.call(body, ir.Local(kind), arguments, span, None).type
    elif isinstance(meaning, FunctionDecl) and not meaning.home.trusted:
        setting = functions.setting_of(body.program, meaning, None)
        given = [slot.type for slot in functions.signature(setting, meaning)]
        result = functions.result_of(setting, meaning.node)
    else:
        return None
    signature = [*given, result]
    return None if any(map(is_open, signature)) else types.open_of("Callable", signature)


def _parameter_types(nested: closures.Nested) -> list[Type]:
    return [slot.type for slot in functions.slots_of(nested.setting, nested.node, 0)]


def fits(body: TideState, given: Type, kind: Type, span: Span) -> bool:
    """Say whether a value can be a `Func`. Overloads and generics are tried later."""
    signature = signature_of(body, given, span)
    if signature is None:
        return isinstance(given, types.Static) and bool(functions_of(given.meaning))
    (*own, result), (*wanted, expected) = (sorts.inner_types(each) for each in (signature, kind))
    return own == wanted and coercion.attempt(body, ir.Local(result), expected) is not None


def converted(body: TideState, value: ir.Expr, kind: Type, span: Span) -> ir.Expr | None:
    """Return a closure with exactly a `Func`'s types, which may be a lambda around the value."""
    if not fits(body, value.type, kind, span):
        return None
    if isinstance(value.type, types.Closure) and signature_of(body, value.type, span) is kind:
        return value
    for function in functions_of(getattr(value.type, "meaning", None)):
        permits.check_callable(function, span)
    count = len(sorts.inner_types(kind)) - 1
    arguments = [tree.Argument(tree.Name(span, f"{index}")) for index in range(count)]
    passing_on = tree.Call(span, tree.Name(span, _WRAPPED), arguments)
    node = body.program.memo((span, kind), lambda: _written_out(kind, span, passing_on))
    return _closure(body, node, {_WRAPPED: value})


def call(body: TideState, function: ir.Expr, node: tree.Call) -> ir.Expr:
    nested, name = getattr(function.type, "meaning", None), node.callee.span.text
    assert isinstance(nested, closures.Nested)
    wanted = _parameter_types(nested)
    permits.check_positional(name, node)
    if len(node.arguments) != len(wanted):
        message = f"`{name}` takes {len(wanted)} arguments, not {len(node.arguments)}"
        raise Refusal(node.span, message, f"pass {', '.join(map(body.show, wanted)) or 'none'}")
    checked = [
        (body.expression(argument.value, kind), len(body.writes))
        for argument, kind in zip(node.arguments, wanted)
    ]
    given = []
    for (value, written), argument, kind in zip(checked, node.arguments, wanted):
        slot, span = body.borrowed.get(value), argument.value.span
        if slot and scope.was_written(body, slot, written):
            value = values.copied(body, value, span)
        given.append(body.coerce(value, kind, span, f"`{name}`"))
    return closures.call(body, function, checker.given(given, node.span), node.span, None)


def check_return(body: TideState, node: tree.Return) -> None:
    """Check the value of a lambda, or of a function whose result is a `Func`."""
    assert body.node
    declared = body.annotation(body.node.result) if body.node.result else None
    try:
        if node.value is None:
            fix = "put a lambda or a function's name after `return`"
            raise Refusal(node.span, f"`{body.node.name}` must return a function", fix)
        span = node.value.span
        value = values.copied(body, body.expression(node.value, declared), span)
        if declared:
            value = body.coerce(value, declared, span, "the result")
        elif value.type is not types.NONE:
            sorts.check_storable(value.type, span, "a lambda's result")
        if body.infers_result and body.hints.seen.get(bodies.RESULT, value.type) is not value.type:
            fix = "return one lambda, and choose inside it"
            raise Refusal(span, f"`{body.node.name}` cannot return two different functions", fix)
        body.emit(ir.Return(body.give(value, span)))
    finally:
        body.flow = None
