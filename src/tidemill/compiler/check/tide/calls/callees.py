"""What a call calls. `overloads` then chooses, `passing` checks arguments and `invoking` calls."""

from collections.abc import Sequence
from dataclasses import replace

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.annotations import lookup
from tidemill.compiler.check.core.operations.calls import prefab_call
from tidemill.compiler.check.tide.calls import invoking, overloads
from tidemill.compiler.check.tide.calls.passing import Passing
from tidemill.compiler.check.tide.expressions import actions, lambdas, paths, sampling
from tidemill.compiler.check.tide.model import messages, scope, sorts
from tidemill.compiler.check.tide.model.fits import Callee, Given
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import (
    accesses,
    buses,
    constructors,
    naming,
    permits,
    tables,
)
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import symbols, tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Diagnostic, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, FunctionDecl, Symbol, functions_of
from tidemill.compiler.syntax.walk import walk


def check(body: TideState, node: tree.Call, want: Type | None) -> ir.Expr:
    try:
        return _check(body, node, want)
    except (Refusal, AlreadyReported):
        for target in (getattr(argument.value, "target", None) for argument in node.arguments):
            if isinstance(target, tide.Declare) and not scope.find(body, target.name.text):
                scope.bind(body, target.name, "local", None)
        raise


def _named(node: tree.Call) -> tree.Expr:
    return node.callee.generic if isinstance(node.callee, tide.Applied) else node.callee


def _check(body: TideState, node: tree.Call, want: Type | None) -> ir.Expr:
    callee = _named(node)
    if isinstance(callee, tree.Attribute):
        holder, node = sampling.adapted(body, paths.locate(body, callee.owner), callee, node)
        return _member(body, holder, callee.name, node, want)
    slot = scope.find(body, callee.text) if isinstance(callee, tree.Name) else None
    held = slot.place.type if slot and slot.place else None
    if isinstance(held, types.Static):
        return _function(body, functions_of(held.meaning), None, None, node)
    if isinstance(held, types.Closure) or not isinstance(callee, tree.Name):
        if not isinstance((function := body.expression(callee)).type, types.Closure):
            fix = "drop the parentheses"
            raise Refusal(callee.span, f"`{callee.span.text}` is not a function", fix)
        return lambdas.call(body, function, node)
    if slot and held is None:
        raise AlreadyReported
    if receiver := paths.receiver_with(body, callee):
        return _member(body, receiver, callee.text, node, want)
    if slot and not body.setting.home.lookup(callee.text, callee.span):
        fix = "drop the parentheses"
        raise Refusal(callee.span, f"`{callee.text}` is a variable, not a function", fix)
    return _symbol(body, paths.declared(body, callee), node, want)


def _symbol(body: TideState, symbol: Symbol, node: tree.Call, want: Type | None) -> ir.Expr:
    if candidates := functions_of(symbol):
        return _function(body, candidates, None, None, node)
    if event := actions.command_named(symbol):
        return actions.command(body, event, None, node)
    meaning = getattr(naming.value_of(body, symbol, node.callee.span).type, "meaning", None)
    if isinstance(meaning, ClassDecl):
        meaning = classes.open_class(body, meaning)
    if not isinstance(meaning, Type):
        fix = "drop the parentheses"
        raise Refusal(node.callee.span, f"`{node.callee.span.text}` is not a function", fix)
    return constructors.construct(body, meaning, node, want)


def _member(
    body: TideState, owner: Place, name: str, node: tree.Call, want: Type | None
) -> ir.Expr:
    meaning, kind, span = paths.static_meaning(owner), owner.type, node.callee.span
    if isinstance(meaning, symbols.Module):
        symbol = lookup(meaning.namespace, name, span)
        if isinstance(symbol, symbols.EnumDecl) and len(node.arguments) > 1:
            # `Curves.Ease` spells both an enum and a function, and a conversion has one argument.
            symbol = meaning.namespace.lookup(f"{name}()", span) or symbol
        return _symbol(body, symbol, node, want)
    if isinstance(meaning, Type):
        return _on_type(body, meaning, name, node)
    candidates = functions_of(naming.member(body, kind, name))
    if candidates and not candidates[0].traits.getter:
        return _function(body, candidates, owner, kind, node)
    if name == "Snap" and kind.traits.role and not node.arguments:
        return actions.snap(body, owner, node.span)
    if name == "Snap" and isinstance(owner, accesses.Field) and not kind.traits.handle:
        if node.arguments:
            fix = "assign the field, and then call `Snap()`"
            raise Refusal(node.span, "`Snap` takes no arguments", fix)
        return actions.snap_field(body, owner, node.span)
    if kind.traits.handle:
        if event := actions.command_named(body.setting.home.lookup(name, span)):
            return actions.command(body, event, owner.read(), node)
    if name == "Sort" and sorts.sort_of(kind) == "list":
        raise Refusal(span, "`Sort` needs a block", "write `items.Sort(a, b) { return a < b; }`")
    paths.member(body, owner, name, span)
    raise Refusal(span, f"`{name}` is not a method", "drop the parentheses")


def _on_type(body: TideState, kind: Type, name: str, node: tree.Call) -> ir.Expr:
    if isinstance(kind, types.Enum) and name == "Count" and not node.arguments:
        return ir.integer(len(kind.decl.numbers), types.INT32)
    if isinstance(kind, types.Enum) and name == "Values" and not node.arguments:
        return tables.members_of(kind, node.span)
    candidates = functions_of(naming.member(body, kind, name))
    if not candidates:
        naming.static_member(body, kind, name, node.callee.span)
        raise Refusal(node.callee.span, f"`{name}` is not a function", "drop the parentheses")
    if candidates[0].kind != "method":
        return _function(body, candidates, None, kind, node)
    if not classes.member(kind, "__shared__"):
        raise Refusal(node.span, f"`{name}` is a method", f"call it on {messages.a(body, kind)}")
    body.require_run_time(node.span, "roll a number")
    shared = body.method(ops.type_value(kind), "__shared__", [], node.span)
    return _function(body, candidates, Place(body, ir.Deref(kind, shared), node.span), kind, node)


def _function(
    body: TideState,
    candidates: Sequence[FunctionDecl],
    receiver: Place | None,
    kind: Type | None,
    node: tree.Call,
) -> ir.Expr:
    first, span, name = candidates[0], node.span, _named(node).span.text
    name = name.rpartition(".")[2] if receiver and receiver.slot else name
    extends = receiver and naming.is_extension(body, receiver.type, first)
    permits.check_callable(first, span)
    if extends or first.traits.lanewise or first.traits.action:
        permits.check_positional(name, node)
    if first.traits.audio:
        permits.check_position(body, first, name, span)
        return body.call_function(first, None, node.arguments, span)
    if made := prefab_call(body, first, node.arguments, span, isinstance(node, tide.LocalCall)):
        permits.check_position(body, first, name, span)
        return made
    if isinstance(node, tide.LocalCall):
        if first.traits.action != "spawn":
            message = "`local` goes only before a spawn, or a load of a prefab"
            raise Refusal(span, message, "remove it")
        permits.check_position(body, first, name, span)
        candidates = functions_of(body.program.hook("spawn_locally"))
    if receiver and first.traits.compares:
        permits.check_comparable(body, name, sorts.inner_types(receiver.type)[0], span)
    written = node.callee.arguments if isinstance(node.callee, tide.Applied) else []
    callee = Callee(name, span, candidates, kind, [body.annotation(each) for each in written])
    arguments = [
        overloads.given(body, each) for each in buses.numbered(body, first, node.arguments)
    ]
    if first.home.trusted and any(each.name == "vertices" for each in first.node.parameters):
        arguments = [part for given in arguments for part in _spread(given)]
    call = _prepare(
        body, callee, receiver if extends or first.kind != "static" else None, arguments
    )
    result = invoking.invoke(call, span)
    if isinstance(result.type, types.Generator):
        if body.trailing is not node.callee:
            raise _needs_block(body, callee)
    elif body.discarded is node and result.type is not types.NONE:
        if not sorts.is_outcome(result.type):
            _warn_if_idle(call, name, span)
    return result


def _spread(given: Given) -> list[Given]:
    """Expand a mesh argument to two, for a function that takes `vertices` and indices."""
    if given.place is None or sorts.sort_of(given.place.type) != "Model":
        return [given]
    parts = (accesses.Field(given.place, index, given.node.span) for index in range(2))
    return [replace(given, place=part, type=part.type) for part in parts]


def _needs_block(body: TideState, callee: Callee) -> Refusal:
    owner, _, last = callee.name.rpartition(".")
    fix = "add `{ ... }` after it"
    if callee.owner and naming.member(body, callee.owner, f"Set{last}"):
        fix += f", or call `{owner}{'.' * bool(owner)}Set{last}`"
    return Refusal(callee.span, f"`{callee.name}` needs a block", fix)


def _prepare(
    body: TideState, callee: Callee, receiver: Place | None, arguments: list[Given]
) -> Passing:
    if receiver and callee.candidates[0].kind == "static":
        # An extension takes the receiver first. It is read last, so this only stands in for it.
        stand_in = Place(body, ir.Local(receiver.type), callee.span)
        arguments = [Given(tree.Name(callee.span, ""), None, stand_in, receiver.type), *arguments]
        callee = replace(callee, owner=None)
    fit = overloads.choose(body, callee, arguments)
    permits.check_position(body, fit.decl, callee.name, callee.span)
    return Passing(body, fit, arguments, receiver)


def with_values(
    body: TideState, callee: Callee, values: Sequence[ir.Expr], receiver: Place | None = None
) -> ir.Expr:
    """Call an operator, or a property's accessor. The receiver's steps are run by the caller."""
    span, written = callee.span, len(body.writes)
    loose = [paths.loose(body, value, span) for value in values]
    arguments = [Given(tree.Known(span, p.value), None, p, p.type, written) for p in loose]
    call = _prepare(body, callee, receiver, arguments)
    del call.steps[: len(receiver.steps) if receiver else 0]
    return invoking.invoke(call, span)


def _warn_if_idle(call: Passing, name: str, span: Span) -> None:
    """Warn of a call whose result is dropped, if it plainly does nothing else."""
    decl = call.decl
    if call.changes_receiver or any(each.mode for each in call.fit.parameters):
        return
    if call.is_engines:
        is_idle = decl.traits.only_result
    else:
        inner = (each for each in walk(decl.node.body) if isinstance(each, tree.Call))
        is_idle = all(each.span.text.startswith("Math.") for each in inner)
    if is_idle and not decl.node.asynchronous:
        message = f"`{name}` only gives a value, which is dropped here"
        call.body.report(Diagnostic(span, message, "use the result, or remove the call", "warning"))
