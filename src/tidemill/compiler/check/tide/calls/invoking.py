"""Making a call whose arguments are checked: of a game's function, or of the engine's."""

from tidemill.compiler.check.core.model import checker
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.operations import calls, functions
from tidemill.compiler.check.tide.calls import overloads
from tidemill.compiler.check.tide.calls.passing import Passing
from tidemill.compiler.check.tide.model import scope, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import accesses, values
from tidemill.compiler.ir import checked as graphs, nodes as ir, ops, types
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span

DEEPEST_GENERIC = 8


def invoke(call: Passing, span: Span) -> ir.Expr:
    result = ir.then(call.steps, (_of_engine if call.is_engines else _of_game)(call, span))
    if call.receiver and call.is_engines and call.changes_receiver:
        if result.type is call.receiver.type:  # It gives itself back, for a chain of calls.
            call.body.borrowed[result] = call.receiver.slot
            call.body.changeable.add(result)
    return _lent(call, result, span) if call.decl.traits.lends else result


def _lent(call: Passing, result: ir.Expr, span: Span) -> ir.Expr:
    """Deal with a result, or an `out` argument, that has been given its lender's collections."""
    body = call.body
    if call.afterwards:
        held = ir.Local(result.type)
        return ir.then([ir.Assign(held, result), *call.afterwards], held)
    # No later step may copy a grid's owner, and not every change to an object is noticed.
    if sorts.holds_grid(result.type) or sorts.holds_objects(result.type):
        return body.coerce(body.hook("deep_copy", [result], span), result.type, span)
    if sorts.holds_collections(result.type):
        body.borrowed[result] = call.lender
    return result


def _of_game(call: Passing, span: Span) -> ir.Expr:
    body, fit, decl = call.body, call.fit, call.decl
    given = {fit.parameters[index].slot.name: v for index, v in zip(fit.targets, call.values)}
    for slot, kind in ((parameter.slot, parameter.type) for parameter in fit.parameters):
        if slot.name not in given and slot.default:
            given[slot.name] = body.coerce(slot.default(kind, span), kind, span)
    passed = [
        given.get(each.name) or _hidden(call, each.name, span) for each in decl.node.parameters
    ]
    function = functions.instance(decl, fit.setting, [value.type for value in passed], span)
    if decl.traits.variables:
        depths: dict[ir.Function, int] = body.program.memo("generic depths", dict)
        if depths.setdefault(function, depths.get(body.function, 0) + 1) > DEEPEST_GENERIC:
            message = f"`{decl.name}` is instantiated more than {DEEPEST_GENERIC} deep"
            raise Refusal(span, message, "do not call it with ever larger types")
    if decl.node.generator:
        _check_not_circular(body, function, span)
    return calls.apply(body, function, decl.node, passed, span)


def _check_not_circular(body: TideState, callee: ir.Function, span: Span) -> None:
    """Refuse recursion in a function that takes a block, since such a function is inlined."""
    if body.node is None or not body.node.generator:
        return
    edges: dict[ir.Function, list[ir.Function]] = body.program.memo("block takers", dict)
    if body.function in graphs.reachable([callee], edges):
        message = f"`{body.node.name}` takes a block, so it cannot call itself"
        raise Refusal(span, message, "use a loop")
    edges.setdefault(body.function, []).append(callee)


def _hidden(call: Passing, name: str, span: Span) -> ir.Expr:
    """Supply a parameter that the front end added."""
    receiver, own = call.receiver, scope.find(call.body, name)
    if name == tide.LAST_INPUT:
        given = (each.place.slot for each in call.arguments if each.place and each.place.slot)
        inputs = [each for each in given if each.place and each.place.type.traits.role == "input"]
        if own and own.place and [each.role for each in inputs] == ["parameter"]:
            return own.place
        raise Refusal(
            span, f"`{call.decl.name}` borrows the input", "pass your own input parameter"
        )
    assert receiver
    if name == tide.RECEIVER and call.changes_receiver:
        return receiver.address(f"call the `mut` method `{call.decl.name}`")
    if name == tide.RECEIVER:
        call.body.borrowed[value := receiver.load()] = receiver.slot
        changed = any(parameter.mode for parameter in call.fit.parameters)
        if changed or any(each.slot and each.slot.writes_rows for each in call.places):
            value = call.unshared(receiver, value, call.arguments[0].written)
        return call.lent(value)
    slot = receiver.slot
    is_bound = slot and slot.role in ("parameter", "receiver") and receiver.value is slot.place
    if own and own.place and is_bound and not isinstance(receiver, accesses.Step):
        return own.place
    message = f"`{call.decl.name}` uses `this`, so it needs the running entity's own component"
    raise Refusal(span, message, "call it on a parameter of a system, view or handler")


def _of_engine(call: Passing, span: Span) -> ir.Expr:
    body, fit, decl, receiver = call.body, call.fit, call.decl, call.receiver
    arguments = [
        tree.Argument(
            tree.Known(given.node.span, value), given.name and fit.parameters[i].slot.name
        )
        for given, i, value in zip(call.arguments, fit.targets, call.values)
    ]
    for each in overloads.type_slots(fit):
        arguments.append(tree.Argument(tree.Known(span, ir.Const(each.type)), each.slot.name))

    def on(owner: ir.Expr | None) -> ir.Expr:
        if owner and decl.kind == "static":
            extended = checker.given([owner], span) + arguments[1:]
            return body.call_function(decl, None, extended, span)
        return body.call_function(decl, owner, arguments, span)

    if receiver is None:
        kind = fit.setting.owner if decl.kind == "class" else None
        result = on(ops.type_value(kind) if kind else None)
    elif not call.changes_receiver or receiver.is_direct:
        result = on(receiver.load())
    elif types.is_cell(receiver.type):
        held = ir.Local(on(ir.Local(receiver.type)).type)
        changing = receiver.change(lambda owner: [ir.Assign(held, on(owner))])
        result = ir.then([ir.Assign(held, ir.Const(held.type)), *changing], held)
    else:
        result = on(receiver.address("change it"))
    return result if _stays_long(call, result) else values.from_engine(body, result)


def _stays_long(call: Passing, result: ir.Expr) -> bool:
    """Say whether a result keeps 64 bits, because a generic function was given a `long`."""
    if result.type is not types.INT:
        return False
    setting = functions.setting_of(call.body.program, call.decl, None)
    is_generic = is_open(functions.result_of(setting, call.decl.node))
    return is_generic and any(types.INT in sorts.types_within(each.type) for each in call.values)
