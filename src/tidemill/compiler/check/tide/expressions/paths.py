"""Names, members and indexes: from the syntax of a path to its place."""

from collections.abc import Sequence
from dataclasses import is_dataclass, replace

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.annotations import lookup
from tidemill.compiler.check.core.operations import functions
from tidemill.compiler.check.core.values import vectors
from tidemill.compiler.check.tide.model import fits, messages, scope, sorts
from tidemill.compiler.check.tide.model.fits import Callee
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import Slot, TideState
from tidemill.compiler.check.tide.values import (
    accesses,
    buses,
    folding,
    loans,
    naming,
    sweeps,
    tables,
    values,
)
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.ops import is_constant
from tidemill.compiler.ir.types import BOOL, INT32, Type
from tidemill.compiler.syntax import symbols, tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl, functions_of

_NO_ENTITY = "it needs a component or a filter among the parameters, or a component's method"


def locate(body: TideState, node: tree.Expr) -> Place:
    match node:
        case tree.Name():
            return _name(body, node)
        case tide.This():
            if slot := scope.find(body, tide.ENTITY):
                return variable(body, slot, node.span)
            raise Refusal(node.span, "there is no `this` here", _NO_ENTITY)
        case tree.Attribute():
            return _attribute(body, node)
        case tree.Index():
            return _index(body, locate(body, node.owner), node)
        case _:
            if (value := body.expression(node)) not in body.changeable:
                value = loans.for_statement(body, value, node.span)
            return loose(body, value, node.span)


def loose(body: TideState, value: ir.Expr, span: Span) -> Place:
    """Start a path from a value that is in no variable."""
    steps: list[ir.Stmt] = []
    place = Place(body, body.let(value, steps), span)
    if value in body.borrowed:
        place.slot = body.borrowed[place.value] = body.borrowed[value]
    place.steps = steps
    if is_constant(value):
        place.read_only = "it is not a variable", "copy it to a `mut var`"
    elif value not in body.changeable:
        place.read_only = "it is a copy that is in no variable", "put it in a `mut var` first"
    return place


def variable(body: TideState, slot: Slot, span: Span) -> Place:
    if slot.place is None:
        raise AlreadyReported
    body.require_run_time(span, f"read `{span.text}`")
    if slot.named:
        fix = "read one of " + ", ".join(f"`{slot.name}.{name}`" for name in slot.named)
        raise Refusal(span, f"`{slot.name}` is not a value by itself", fix)
    place = Place(body, slot.place, span, slot)
    place.read_only = scope.why_read_only(body, slot)
    return place


def receiver_with(body: TideState, name: tree.Name) -> Place | None:
    """Return the receiver of the method being checked, if it has a member of this name."""
    slot = scope.find(body, tide.RECEIVER)
    if slot is None or slot.place is None or name.text not in classes.member_names(slot.place.type):
        return None
    return variable(body, slot, name.span)


def _name(body: TideState, node: tree.Name) -> Place:
    if slot := scope.find(body, node.text):
        return variable(body, slot, node.span)
    if receiver := receiver_with(body, node):
        return member(body, receiver, node.text, node.span)
    return loose(body, naming.value_of(body, declared(body, node), node.span), node.span)


def declared(body: TideState, node: tree.Name) -> symbols.Symbol:
    """Find a name that is no variable."""
    home = body.setting.home
    if symbol := home.lookup(node.text, node.span):
        return symbol
    nearby = [name for each in body.scopes for name in each.variables if name not in tide.HIDDEN]
    if owner := body.function.decl and body.function.decl.owner:
        own = classes.member_names(classes.open_class(body, owner))
        if node.text in own:
            message = f"`{node.text}` cannot be named here, where only the parameters can"
            raise Refusal(node.span, message, "read it from a parameter")
        nearby += own
    fix = did_you_mean(node.text, [*home.names(), *nearby], "declare it")
    raise Refusal(node.span, f"`{node.text}` is not defined", fix)


def static_meaning(place: Place) -> object:
    return place.type.meaning if isinstance(place.type, types.Static) else None


def _attribute(body: TideState, node: tree.Attribute) -> Place:
    slot = scope.find(body, node.owner.text) if isinstance(node.owner, tree.Name) else None
    if slot and slot.named:
        return _labelled(body, slot, node)
    owner = locate(body, node.owner)
    if owner.type is BOOL and node.name in ("down", "up") and _is_input(body, owner):
        return loose(body, _edge(body, owner, node), node.span)
    meaning = static_meaning(owner)
    if isinstance(meaning, symbols.Module):
        symbol = lookup(meaning.namespace, node.name, node.span)
        return loose(body, naming.value_of(body, symbol, node.span), node.span)
    if isinstance(meaning, Type):
        return loose(body, naming.static_member(body, meaning, node.name, node.span), node.span)
    return member(body, owner, node.name, node.span)


def _labelled(body: TideState, slot: Slot, node: tree.Attribute) -> Place:
    if node.name not in slot.named:
        fix = did_you_mean(node.name, slot.named, f"it has {', '.join(slot.named)}")
        raise Refusal(node.span, f"`{slot.name}` has no `{node.name}`", fix)
    value, writable = slot.named[node.name]
    place = Place(body, value, node.span, slot)
    if not writable or slot.level <= body.restricted_level:
        place.read_only = scope.why_read_only(body, slot)
    return place


def _is_input(body: TideState, place: Place) -> bool:
    if place.slot is None or place.slot.role != "parameter":
        return False
    has_past = scope.find(body, tide.LAST_INPUT) is not None
    return has_past and place.value.type.traits.role == "input"


def _edge(body: TideState, held: Place, node: tree.Attribute) -> ir.Expr:
    """Check `.down` or `.up`, by comparing an input's `bool` with its value a tick earlier."""

    def before(path: tree.Expr) -> tree.Expr:
        if isinstance(path, tree.Attribute | tree.Index):
            return replace(path, owner=before(path.owner))
        return tree.Name(path.span, tide.LAST_INPUT)

    now, then = held.read(), body.expression(before(node.owner))
    sides = [now, ops.negate(then)] if node.name == "down" else [ops.negate(now), then]
    return ir.Prim(BOOL, Op.AND, sides)


def member(body: TideState, owner: Place, name: str, span: Span) -> Place:
    kind = owner.type
    if (index := naming.field_index(body, kind, name, span)) is not None:
        return _field(body, owner, index, span)
    if indexes := vectors.swizzle_indexes(kind, name):
        return accesses.swizzle(owner, name, indexes, span)
    if isinstance(kind, types.Fixed) and name == "count":
        return loose(body, ir.then(owner.steps, ir.integer(kind.count, INT32)), span)
    if name == "count" and (table := _constant_table(body, owner)) is not None:
        return loose(body, ir.integer(len(table), INT32), span)
    found = naming.member(body, kind, name)
    if isinstance(found, symbols.Property):
        return _property(body, owner, found, span)
    if isinstance(found, symbols.FunctionDecl) and found.traits.getter:
        return _property(body, owner, symbols.Property(found), span)
    if functions_of(found):
        raise Refusal(span, f"`{name}` is a method", f"call it: `{span.text}(...)`")
    if isinstance(found, symbols.Captured):
        return loose(body, naming.value_of(body, found, span), span)
    raise naming.missing(body, kind, name, span)


def _constant_table(body: TideState, place: Place) -> Sequence[ir.Expr] | None:
    return None if isinstance(place, accesses.Step) else tables.elements_of(body, place.value)


def _field(body: TideState, owner: Place, index: int, span: Span) -> Place:
    place = accesses.Field(owner, index, span)
    if sorts.is_game_type(owner.type):
        return place
    # An object's fields are its own to keep sound, unless it is plain data, as the kit's are.
    is_plain = types.is_cell(owner.type) and is_dataclass(owner.type.traits.live)
    if owner.type.traits.frozen or (types.is_address(owner.type) and not is_plain):
        place.read_only = "it can only be read", "make a new value, or call one of its methods"
    if values.from_engine(body, ir.Local(place.type)).type is place.type:
        return place
    if owner.type.traits.random:
        return place  # Its state really is 64 bits.
    shown = buses.enum_for(body, place.field) or INT32
    narrow = accesses.Accessed(
        place,
        shown,
        span,
        lambda value: ops.convert(value, shown),
        lambda value: place.store(ops.convert(value, place.type)),
    )
    narrow.read_only = place.read_only
    return narrow


def _property(body: TideState, owner: Place, found: symbols.Property, span: Span) -> Place:
    getter, setter = found.getter, found.setter

    def get(_: ir.Expr) -> ir.Expr:
        if getter is None:
            raise Refusal(span, f"`{span.text}` cannot be read", "give the property a `get`")
        return body.call_accessor(Callee(span.text, span, [getter], owner.type), [], owner)

    def put(value: ir.Expr) -> list[ir.Stmt]:
        assert setter
        return [
            ir.Do(body.call_accessor(Callee(span.text, span, [setter], owner.type), [value], owner))
        ]

    kind = _setter_type(body, setter, owner.type) if setter else get(owner.value).type
    return accesses.Accessed(owner, kind, span, get, put if setter else None)


def _index(body: TideState, owner: Place, node: tree.Index) -> Place:
    kind, span, sort = owner.type, node.span, sorts.sort_of(owner.type)
    written: list[tree.Expr] = (
        node.index.items if isinstance(node.index, tree.Tuple) else [node.index]
    )
    if axes := sorts.axes_of(kind):
        at = _position(body, written, axes, span)
        return sweeps.redirect(body, accesses.Cell(owner, at, span), node)
    indexed = isinstance(kind, types.Fixed) or sort in ("list", "dict", "str")
    if not indexed and (
        sort or sorts.is_game_type(kind) or not classes.member(kind, "__getitem__")
    ):
        messages.require_unwrapped(body, kind, span, f"`{node.owner.span.text}`")
        fix = "name a component, such as `.x`" if kinds.is_vector(kind) else "drop the `[...]`"
        raise Refusal(span, f"{messages.a(body, kind)} cannot be indexed", fix)
    if len(written) != 1:
        raise Refusal(span, f"{messages.a(body, kind)} takes one index", "write `a[i][j]` for two")
    if sort == "dict":
        key = body.expect(written[0], sorts.inner_types(kind)[0], "this map's key")
        return accesses.Entry(owner, key, span)
    index = body.expect(written[0], INT32, "an index")
    if (table := _constant_table(body, owner)) is not None:
        if isinstance(known := folding.fold(body, index, not body.constant), ir.Const):
            absent = values.zero(body, sorts.inner_types(kind)[0], span)
            return loose(
                body, table[known.value] if 0 <= known.value < len(table) else absent, span
            )
    if indexed and sort != "str":
        return sweeps.redirect(body, accesses.Item(owner, index, span), node)
    index = body.let(index, owner.steps)

    def get(value: ir.Expr) -> ir.Expr:
        if sort != "str":
            return values.from_engine(body, body.method(value, "__getitem__", [index], span))
        return ops.convert(body.hook("char_at", [value, index], span), types.CHAR)

    place = accesses.Accessed(owner, get(ir.Local(kind)).type, span, get, None)
    if sort == "str":
        place.read_only = "text never changes in place", "build new text with `Substring` and `+`"
    return place


def _position(body: TideState, written: list[tree.Expr], axes: int, span: Span) -> ir.Expr:
    vector = vectors.vector_of(body, INT32, axes)
    if len(written) == axes:
        return ir.Make(vector, [body.expect(each, INT32, "a grid's index") for each in written])
    if len(written) != 1:
        fix = f"give it {axes} indexes"
        raise Refusal(span, f"this grid takes `[{', '.join('xyz'[:axes])}]` or an `{vector}`", fix)
    return body.expect(written[0], vector, "a grid's position")


def _setter_type(body: TideState, decl: FunctionDecl, owner: Type) -> Type:
    [value] = fits.parameters_of(functions.setting_of(body.program, decl, owner), decl)
    return value.type
