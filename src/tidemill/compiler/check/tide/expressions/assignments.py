"""Declaring variables, and storing to places."""

from collections.abc import Callable

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.flow import Variable
from tidemill.compiler.check.core.model.open_types import is_callable
from tidemill.compiler.check.tide.expressions import operators, paths
from tidemill.compiler.check.tide.model import messages, scope, sorts, state
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import Slot, TideState
from tidemill.compiler.check.tide.values import accesses, loans, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.tree import Operator


def is_discard(body: TideState, node: tree.Expr) -> bool:
    return isinstance(node, tree.Name) and node.text == "_" and scope.find(body, "_") is None


def check_local_type(kind: Type, name: tree.Name, span: Span) -> None:
    sorts.check_storable(kind, span, f"`{name.text}`")
    if sorts.holds_grid(kind):
        fix = "copy its fields, or pass it to a function"
        raise Refusal(
            name.span, f"`{name.text}` would hold a grid's owner, which is never copied", fix
        )


def declare(body: TideState, node: tide.Declare) -> None:
    kind, value, shares, is_lent = None, None, False, False
    try:
        kind = body.annotation(node.annotation) if node.annotation else None
        if node.value:
            value = body.expression(node.value, kind)
        if isinstance(node.value, tree.Constant) and node.value.value is None:
            values.wanted(node.value, kind)
        kind = kind or (value.type if value else None)
        assert kind
        check_local_type(kind, node.name, (node.annotation or node.value or node).span)
        if value and node.value:
            source = body.borrowed.get(value)
            shares = node.mode == "fixed" and value in body.borrowed
            shares = shares and not (source and source.may_change)
            is_lent = node.mode == "fixed" and source is not None and not shares
            is_lent = is_lent and value.type is kind and sorts.holds_collections(kind)
            if not is_lent:
                value = value if shares else values.copied(body, value, node.value.span)
                value = body.coerce(value, kind, node.value.span, f"`{node.name.text}`")
        if is_callable(kind) or isinstance(kind, types.Closure):
            if value is None or node.mode == "mut":
                fix = "give it its function where it is declared, without `mut`"
                raise Refusal(node.name.span, f"`{node.name.text}` can hold only one function", fix)
            kind = value.type
    except (Refusal, AlreadyReported):
        usable = node.annotation and kind and kind is not types.NONE and not is_callable(kind)
        place = ir.Local(kind, node.name.text) if kind and usable else None
        scope.bind(body, node.name, "local", place, node.mode != "mut")
        raise
    local = ir.Local(kind, node.name.text)
    role: state.Role = "counter" if node.mode == "counter" else "local"
    slot = scope.add(body, node.name, role, local, node.mode != "mut")
    slot.shares = shares
    if value:
        scope.note_assigned(body, slot)
        if is_lent:
            body.emit(loans.initialise(body, slot, value, node.span))
        else:
            body.emit(ir.Assign(local, value, node.span))
    else:
        leave_unassigned(body, slot)


def leave_unassigned(body: TideState, slot: Slot) -> None:
    """Start tracking a variable that is assigned later: once, or else perhaps field by field."""
    assert slot.place
    kind = slot.place.type
    if slot.fixed:
        slot.unset = Variable(slot.name, object())
        body.flow = body.flow and body.flow.assigning(slot.unset)
    elif isinstance(kind, types.Class) and sorts.is_game_type(kind):
        slot.fields = [Variable(f"{slot.name}.{field.name}", object()) for field in kind.fields]


def prepare_store(body: TideState, place: Place) -> Callable[[], None]:
    """Check that a place is writable, and return a callback that marks it as assigned."""
    slot, whole = place.slot, not isinstance(place, accesses.Step)
    if slot and whole and slot.unset and slot.level > body.restricted_level:
        scope.check_first_assignment(body, slot, place.span)
        body.writes.append((slot,))
    else:
        place.require_writable()
    if slot and whole:
        return lambda: scope.note_assigned(body, slot)
    if slot and slot.fields and isinstance(place, accesses.Field):
        if not isinstance(place.owner, accesses.Step):
            return lambda: scope.note_assigned(body, slot, place.index)
    place.require_assigned()
    return lambda: None


def assign(body: TideState, node: tree.Assign) -> None:
    [target], source = node.targets, node.value
    assert source
    if is_discard(body, target):
        body.emit(ir.Do(body.expression(source)))
        return
    place = paths.locate(body, target)
    assigned = prepare_store(body, place)
    try:
        value = values.owned(body, source, place.type, f"`{target.span.text}`")
    finally:
        assigned()
    body.emit(*place.steps)
    body.emit(*place.store(value if place.is_direct else body.let(value)))


def _changing(body: TideState, target: tree.Expr) -> tuple[Place, ir.Expr]:
    """Find a place that is read and then stored to, and read it."""
    place = paths.locate(body, target)
    place.require_writable()
    was_read = bool(place.slot and place.slot.was_read)
    place.require_assigned()
    if place.slot:
        place.slot.was_read = was_read
    if place.type is types.CHAR:
        fix = f"write `{target.span.text} = char({target.span.text} + 1)`"
        raise Refusal(target.span, "a `char` cannot be changed by arithmetic", fix)
    return place, body.let(place.load(), place.steps)


def _fitted(body: TideState, result: ir.Expr, place: Place, span: Span) -> ir.Expr:
    if place.type is types.UINT8 and isinstance(result.type, types.Int):
        return ops.convert(result, place.type)
    return body.coerce(result, place.type, span, f"`{place.span.text}`")


def update(body: TideState, node: tree.Update) -> None:
    place, old = _changing(body, node.target)
    body.borrowed[old], written = place.slot, len(body.writes)
    right = body.operand(node.value)
    old = operators.as_read(body, old, written, node.target.span)
    result = operators.binary(body, node.operator, old, right, node.span)
    body.emit(*place.steps)
    body.emit(*place.store(body.let(_fitted(body, result, place, node.span))))


def increment(body: TideState, node: tide.Increment) -> ir.Expr:
    body.require_run_time(node.span, "change a variable")
    place, old = _changing(body, node.target)
    if not sorts.is_number(place.type):
        fix = "use `+= 1`" if kinds.is_vector(place.type) else "assign it with `=`"
        raise Refusal(
            node.span, f"{messages.a(body, place.type)} cannot be counted up or down", fix
        )
    if place.slot and body.discarded is not node:
        place.slot.was_read = True
    amount = ir.integer(node.amount, types.INT32)
    result = _fitted(
        body, operators.binary(body, Operator.ADD, old, amount, node.span), place, node.span
    )
    new = body.let(result, place.steps)
    return ir.then([*place.steps, *place.store(new)], new if node.prefix else old)
