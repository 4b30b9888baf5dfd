"""Calls that are no function's: a command, and `Snap` on a singleton or a field."""

from tidemill.compiler.check.tide.model import messages, scope
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import accesses, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl


def command_named(symbol: object) -> ClassDecl | None:
    """Return the event that carries a command's values, if a symbol is one."""
    return symbol if isinstance(symbol, ClassDecl) and symbol.traits.handler else None


def command(body: TideState, decl: ClassDecl, target: ir.Expr | None, node: tree.Call) -> ir.Expr:
    """Send a command's values. With no `target`, it is for the running entity of the match."""
    body.require_run_time(node.span, f"call `{decl.name}`")
    kind, steps = body.program.class_type(decl), list[ir.Stmt]()
    this = scope.find(body, tide.ENTITY)
    if target is None and this and this.place and this.place.type.traits.handle == "match":
        target = this.place
    targets = [body.let(target, steps)] if target else []
    if all(each.name != tide.ENTITY for each in decl.traits.handler.node.parameters):
        targets = []  # It runs whatever becomes of the target.
    event = values.with_fields(body, kind, _values(body, kind, node), node.span)
    return ir.then(steps, body.hook("send", [event, *targets], node.span))


def _values(body: TideState, kind: types.Class, node: tree.Call) -> dict[int, ir.Expr]:
    given: dict[int, ir.Expr] = {}
    names = [field.name for field in kind.fields]
    for position, argument in enumerate(node.arguments):
        span, name = argument.value.span, argument.name
        if name and name not in names:
            fix = did_you_mean(name, names, f"it has {', '.join(names) or 'none'}")
            raise Refusal(span, f"`{kind}` has no parameter `{name}`", fix)
        index = names.index(name) if name else position
        if index >= len(names):
            fix = f"it takes {', '.join(names) or 'none'}"
            raise Refusal(span, f"`{kind}` is given too many arguments", fix)
        if index in given:
            raise Refusal(span, f"`{kind}` is given `{names[index]}` twice", "keep one")
        field = kind.fields[index]
        given[index] = values.owned(body, argument.value, field.type, f"`{field.name}`")
    for index, field in enumerate(kind.fields):
        if index not in given and not (field.decl and getattr(field.decl.default, "value", None)):
            fix = "pass it, or give that parameter a default"
            raise Refusal(node.span, f"`{kind}` needs an argument for `{field.name}`", fix)
    return given


def snap(body: TideState, owner: Place, span: Span) -> ir.Expr:
    if owner.type.traits.role != "singleton" or owner.type.traits.local:
        shown = messages.a(body, owner.type)
        message = f"`Snap` is for an entity or a singleton of the match, not {shown}"
        raise Refusal(span, message, "for a component, write `this.Snap()`")
    owner.require_writable("`Snap` it")
    return body.hook("snap", [owner.read()], span)


def snap_field(body: TideState, field: accesses.Field, span: Span) -> ir.Expr:
    layout, start = body.program.layout, 0
    holder: Place = field
    while isinstance(holder, accesses.Field):
        start += layout.of(holder.owner.type).offsets[holder.index]
        holder = holder.owner
    traits, entity = holder.type.traits, _entity_of(body, holder)
    is_stored = traits.role == "singleton" or (traits.role in ("component", "scene") and entity)
    if not is_stored or traits.local:
        message = "`Snap` is for a field of the match's singleton, or of an entity's own component"
        raise Refusal(span, message, "call it on a field of a parameter, or of a query's row")
    field.require_writable("`Snap` it")
    field.require_assigned()
    kind = ops.type_value(holder.type)
    bounds = map(ir.integer, (start, start + layout.size(field.type)))
    if entity is None or traits.role == "singleton":
        return body.hook("snap_singleton_field", [kind, *bounds], span)
    return body.hook("snap_component_field", [kind, ir.field_of(entity, 0), *bounds], span)


def _entity_of(body: TideState, component: Place) -> ir.Expr | None:
    """Return the entity of a query's row, or of a routine's parameter."""
    if component.slot and "entity" in component.slot.named:
        return component.slot.named["entity"][0]
    this, decl = scope.find(body, tide.ENTITY), body.function.decl
    is_given = component.slot and component.slot.role == "parameter"
    return this.place if this and is_given and decl and decl.traits.run_as else None
