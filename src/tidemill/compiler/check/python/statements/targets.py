"""What can be assigned: names, fields, properties, items and tuples of those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tidemill.compiler.check.core.model import checker, classes, inference, kinds, unset_flags
from tidemill.compiler.check.core.model.learning import is_vacant
from tidemill.compiler.check.core.model.open_types import arguments_of
from tidemill.compiler.check.core.operations import members
from tidemill.compiler.check.core.operations.missing_members import missing
from tidemill.compiler.check.core.values import coercion, optionals, references, unions, vectors
from tidemill.compiler.check.python.expressions import indexing
from tidemill.compiler.check.python.inference import (
    attributes,
    empty_containers,
    module_state,
    uses,
    variables,
)
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


@dataclass
class Target:
    """Somewhere to store, whose owner and index have been evaluated. `store` emits."""

    load: Callable[[], ir.Expr]
    store: Callable[[ir.Expr], None]


def assign(body: PythonState, node: tree.Expr, value: ir.Expr, span: Span) -> None:
    """Store a checked value. `span` is the value's."""
    match node:
        case tree.Name() if not is_global(body, node):
            variables.assign(body, variables.obtain(body, node), value, span)
        case tree.Tuple() | tree.Display():
            _unpack(body, node.items, value, span)
        case _:
            value = (
                value
                if types.is_record(value.type) and not references.is_fresh(value)
                else body.let(value)
            )
            try:
                target = locate(body, node, span, value.type)
            except inference.Waiting as waiting:
                empty_containers.settle_by_store(body, waiting, node, tree.Known(span, value))
                target = locate(body, node, span, value.type)
            target.store(value)


def is_global(body: PythonState, node: tree.Name) -> bool:
    return node.text in body.global_names and variables.find(body, node.text) is None


def expected(body: PythonState, node: tree.Expr) -> Type | None:
    """Return the type that a target is known to have, as a hint for the value."""
    if isinstance(node, tree.Name) and not is_global(body, node):
        variable = variables.find(body, node.text)
        return variable.place.type if variable and variable.place and variable.declared else None
    if isinstance(node, tree.Tuple):
        return types.tuple_of(expected(body, item) or types.ANY for item in node.items)
    flow, unread = body.flow, dict(body.unread_lanes)
    try:
        value = body.expression(node)
        return body.unnarrowed.get(value, value).type
    except (Refusal, inference.Waiting):
        return None
    finally:
        body.flow, body.unread_lanes = flow, unread


def locate(body: PythonState, node: tree.Expr, span: Span, given: Type | None = None) -> Target:
    """Evaluate a target's owner and index. `given` is the type of a field that this declares."""
    if isinstance(node, tree.Name) and is_global(body, node):
        if (place := module_state.assignable(body, node)) is None:
            raise module_state.refuse_global(node)
        return place_target(body, place, node, span)
    if isinstance(node, tree.Name):
        if variables.find(body, node.text) is None:
            body.expression(node)
            body.module_names.add(node.text)
        variable = variables.obtain(body, node)
        return Target(
            lambda: body.expression(node), lambda v: variables.assign(body, variable, v, span)
        )
    if not isinstance(node, tree.Attribute | tree.Index):
        fix = "assign to a variable, an attribute or an item"
        raise Refusal(node.span, f"`{node.span.text}` cannot be assigned", fix)
    module_state.note_change(body, node.owner)
    owner = _owner_of(body, node)
    if place := module_state.assignable(body, node, owner):
        return place_target(body, place, node, span)
    if is_vacant(owner.type):
        return Target(lambda: owner, lambda value: body.emit(ir.Do(owner)))
    if ops.is_constant(owner) or isinstance(owner.type, types.Static):
        raise constant_refusal(node.owner)
    if isinstance(owner.type, types.Reference) and isinstance(node.owner, tree.Index):
        if ops.is_constant(body.expression(node.owner.owner)):
            raise constant_refusal(node.owner.owner)
    if _is_inline(owner.type):
        _check_inline_owner(body, node, owner)
        if not ir.is_place(owner) or references.is_fresh(owner):
            return _through_copy(body, node, span)
    return _within(body, owner, node, span, given)


def _owner_of(body: PythonState, node: tree.Attribute | tree.Index) -> ir.Expr:
    """A narrowed owner that a call may have changed is any object with a field of this type."""
    owner = body.expression(node.owner)
    wide = unions.loosened(body, owner, node.owner.span)
    if wide is None or not isinstance(node, tree.Attribute):
        return owner

    def field_type(kind: Type) -> Type | None:
        index = members.field_index(body, kind, node.name, node.span)
        is_open_to_change = types.is_cell(kind) and not kind.traits.frozen
        if index is None or not is_open_to_change:
            return None
        return ir.field_of(ir.Local(kind), index).type

    found = set(map(field_type, (*types.members_of(wide.type), *types.members_of(owner.type))))
    return wide if len(found) == 1 and None not in found else owner


def constant_refusal(node: tree.Expr) -> Refusal:
    message = f"`{node.span.text}` is a constant in compiled code, so it cannot change"
    return Refusal(node.span, message, variables.CONSTANT_FIX)


def _is_inline(kind: Type) -> bool:
    return not (types.is_address(kind) or isinstance(kind, types.Reference | types.Union))


def _check_inline_owner(
    body: PythonState, node: tree.Attribute | tree.Index, owner: ir.Expr
) -> None:
    """Refuse a write into a read-only variable or a frozen value, and watch one into a copy."""
    inner = node.owner
    if isinstance(inner, tree.Attribute | tree.Index) and not body.trusted:
        holder = body.expression(inner.owner)
        _refuse_frozen(body, holder.type, inner)
        if _is_inline(holder.type):
            _check_inline_owner(body, inner, holder)
    elif isinstance(inner, tree.Name) and (variable := variables.find(body, inner.text)):
        if variable.fixed:
            raise Refusal(node.span, f"`{inner.text}` is read-only", "declare it with `mut`")
        if isinstance(owner, ir.Local) and not body.trusted:
            body.lane_targets[node] = variable


def _refuse_frozen(body: PythonState, kind: Type, node: tree.Expr) -> None:
    building = body.node is not None and body.node.name in ("__init__", "__post_init__")
    frozen = isinstance(kind, types.Tuple) or kind.traits.frozen
    if frozen and not building and not body.trusted:
        message = f"a `{types.unreferenced(kind)}` cannot change"
        raise Refusal(node.span, message, "make a new one, as `dataclasses.replace` does")


def _through_copy(body: PythonState, node: tree.Attribute | tree.Index, span: Span) -> Target:
    """Change a part of a value that a call gave: read it, change the copy and store that back."""
    outer = locate(body, node.owner, span)
    value = outer.load()
    copy = ir.Local(value.type, "copy")
    body.emit(ir.Assign(copy, value))
    inner = _within(body, copy, node, span, None)

    def store(value: ir.Expr) -> None:
        inner.store(value)
        outer.store(copy)

    return Target(inner.load, store)


def place_target(body: PythonState, place: ir.Expr, node: tree.Expr, span: Span) -> Target:
    steps = body.out
    place = references.pinned(body, place, steps, writing=True)
    path = variables.path_of(body, node)

    def load() -> ir.Expr:
        return variables.narrowed(body, path, place, node.span)

    def store(value: ir.Expr) -> None:
        what = f"`{node.name if isinstance(node, tree.Attribute) else node.span.text}`"
        stored = body.stored(value, place.type, span, what, uses.field_of(place))
        body.emit(ir.Assign(place, stored, node.span))
        if path:
            variables.note_write(body, path, place.type, value.type)
        if copied := body.lane_targets.pop(node, None):
            body.unread_lanes[copied] = node.span

    return Target(load, store)


def _within(
    body: PythonState,
    owner: ir.Expr,
    node: tree.Attribute | tree.Index,
    span: Span,
    given: Type | None,
) -> Target:
    if isinstance(node, tree.Attribute):
        return _attribute(body, owner, node, span, given)
    if place := indexing.raw_place(body, owner, node.index):
        return place_target(body, place, node, span)
    if kinds.is_vector(owner.type):
        return place_target(body, indexing.read(body, owner, node.index, node.span), node, span)
    if not members.find(body, owner.type, "__setitem__") and not isinstance(
        owner.type, types.Union
    ):
        fix = "make a new one with the change, or use a list"
        raise Refusal(node.span, f"the items of a `{owner.type}` cannot be assigned", fix)
    held = body.let(coercion.natural(body, owner))
    index = body.let(body.expression(node.index))
    path = variables.path_of(body, node) if isinstance(node.index, tree.Constant) else None

    def store(value: ir.Expr) -> None:
        spans = [] if index.type.hook == "slice" else [node.index.span, span]
        with uses.filling(body, node.owner, held.type, spans):
            if held.type.hook == "list" and kinds.is_integer(index.type):
                value = body.coerce(value, arguments_of(held.type)[0], span, f"`{node.span.text}`")
            arguments = checker.given([index], node.index.span) + checker.given([value], span)
            body.emit(ir.Do(members.call_member(body, held, "__setitem__", arguments, node.span)))
        if changed := path or variables.path_of(body, node.owner):
            stale = [
                p
                for p in (body.flow.narrowed if body.flow else ())
                if p[: len(changed)] == changed and (path or p != changed)
            ]
            body.writes += stale
            body.flow = body.flow and body.flow.forgetting(stale)

    return Target(
        lambda: indexing.read(body, held, tree.Known(node.index.span, index), node.span), store
    )


def _attribute(
    body: PythonState, owner: ir.Expr, node: tree.Attribute, span: Span, given: Type | None
) -> Target:
    kind, name = types.unreferenced(owner.type), node.name
    if isinstance(kind, types.Union):
        return _of_union(body, body.let(owner), node, span)
    if name == "value" and isinstance(owner.type, types.Reference) and not types.is_record(kind):
        return place_target(body, ir.Deref(kind, owner), node, span)
    if given and kind is body.discovering:
        attributes.declare_field(body, node, given)
    if members.field_index(body, kind, name, node.span) is None and not body.trusted:
        attributes.learn_field(body, kind, name, given, node.span)
    if (index := members.field_index(body, kind, name, node.span)) is not None:
        assert isinstance(kind, types.Class)
        if not kind.fields[index].options.get("thawed"):
            _refuse_frozen(body, kind, node)
        return _field(body, owner, kind, index, node, span)
    if lanes := vectors.swizzle_indexes(kind, name):
        return _swizzle(
            body, references.pinned(body, owner, body.out, writing=True), lanes, node, span
        )
    if name == "value" and isinstance(owner.type, types.Reference):
        return place_target(body, ir.Deref(kind, owner), node, span)
    member = members.find(body, kind, name)
    if not isinstance(member, symbols.Property) or member.setter is None:
        if isinstance(member, symbols.Captured):
            message = f"`{name}` belongs to the class `{kind}`, so it is a constant"
            raise Refusal(
                node.span, message, f"annotate it to make it a field, as in `{name}: int = 0`"
            )
        fix = "make it a field, or a property with a setter"
        raise (
            Refusal(node.span, f"`{name}` cannot be assigned", fix)
            if member
            else missing(body, kind, name, node.span)
        )
    held = _held(body, owner)

    def store(value: ir.Expr) -> None:
        def call(receiver: ir.Expr, own: symbols.Symbol) -> ir.Expr:
            setter = own.setter if isinstance(own, symbols.Property) else None
            assert isinstance(member, symbols.Property) and member.setter
            return body.call_function(
                setter or member.setter, receiver, checker.given([value], span), node.span
            )

        body.emit(ir.Do(members.dispatch(body, held, name, call)))

    return Target(lambda: members.read(body, held, name, node.span), store)


def _held(body: PythonState, owner: ir.Expr) -> ir.Expr:
    if _is_inline(owner.type):
        return references.pinned(body, owner, body.out, writing=True)
    return body.let(owner)


def _field(
    body: PythonState,
    owner: ir.Expr,
    kind: types.Class,
    index: int,
    node: tree.Attribute,
    span: Span,
) -> Target:
    if unset_flags.flag_of(owner, node.name):
        owner = _held(body, owner)
    place = place_target(body, ir.field_of(owner, index), node, span)

    def load() -> ir.Expr:
        value = place.load()
        if classes.may_be_unset(kind, kind.fields[index]):
            value = unions.require_set(body, value, node.name, node.span)
        return ir.then(members.testing_flag(body, owner, node.name, node.span), value)

    def store(value: ir.Expr) -> None:
        place.store(value)
        if flag := unset_flags.flag_of(owner, node.name):
            body.emit(ir.Assign(flag, ir.FALSE, node.span))

    return Target(load, store)


def _of_union(body: PythonState, owner: ir.Expr, node: tree.Attribute, span: Span) -> Target:
    def store(value: ir.Expr) -> None:
        held = body.let(value)

        def store_in(member: ir.Expr) -> ir.Expr:
            with body.collect() as steps:
                _attribute(body, member, node, span, held.type).store(held)
            return ir.then(steps, ir.NOTHING)

        body.emit(ir.Do(unions.distribute(body, owner, store_in)))

    return Target(lambda: members.read(body, owner, node.name, node.span), store)


def _swizzle(
    body: PythonState, owner: ir.Expr, lanes: list[int], node: tree.Attribute, span: Span
) -> Target:
    if len(set(lanes)) < len(lanes):
        fix = "name each lane once"
        raise Refusal(node.span, f"`{node.name}` names a lane twice, so it cannot be assigned", fix)

    def store(value: ir.Expr) -> None:
        kind = vectors.vector_of(body, types.unreferenced(owner.type).parts[0], len(lanes))
        for lane, part in zip(
            lanes, coercion.items_of(body, body.coerce(value, kind, span), body.out)
        ):
            body.emit(ir.Assign(ir.field_of(owner, lane), part, node.span))

    return Target(lambda: members.read(body, owner, node.name, node.span), store)


def _unpack(body: PythonState, targets: Sequence[tree.Expr], value: ir.Expr, span: Span) -> None:
    star = next((i for i, each in enumerate(targets) if isinstance(each, tree.Starred)), None)
    value = optionals.present(body, value, "cannot unpack non-iterable NoneType object", span)
    if is_vacant(value.type):
        value = ir.Make(types.tuple_of([value.type] * len(targets)), [value] * len(targets))
    if isinstance(value.type, types.Union) and all(map(kinds.is_tuple, value.type.members)):
        value = unions.distribute(
            body, value, lambda each: body.coerce(each, types.tuple_of(each.type.parts))
        )
    fixed = kinds.is_tuple(value.type) or kinds.is_vector(value.type)
    if fixed and star is None:
        items = coercion.items_of(body, value, body.out)
        if len(items) != len(targets):
            message = f"a `{value.type}` cannot be unpacked into {len(targets)} names"
            fix = "give one name for each item, or `*rest` for the others"
            raise Refusal(span, message, fix)
    elif fixed and star is not None and len(value.type.parts) >= len(targets):
        items = coercion.items_of(body, value, body.out)
        end = len(items) - (len(targets) - star - 1)
        middle: list[tree.Expr] = [tree.Known(span, item) for item in items[star:end]]
        items[star:end] = [body.let(body.expression(tree.Display(span, "list", middle)))]
    else:
        items = _counted(body, value, len(targets), star, span)
    for target, item in zip(targets, items):
        assign(body, target.value if isinstance(target, tree.Starred) else target, item, span)


def _counted(
    body: PythonState, value: ir.Expr, count: int, star: int | None, span: Span
) -> list[ir.Expr]:
    """Unpack a sequence whose length is known only at run time."""
    if not kinds.is_iterable(value.type):
        fix = (
            "test that it is not `None` first" if types.NONE in types.members_of(value.type) else ""
        )
        raise Refusal(span, f"a `{value.type}` cannot be unpacked", fix)
    if not value.type.hook == "list":
        value = body.call(body.program.hook("list"), [value], span)
    held = body.let(value)
    length = body.let(body.method(held, "__len__", [], span))
    least = ir.integer(count - (star is not None))
    failure = body.fail("fail_unpacking", [least, length, ir.Const(BOOL, star is not None)], span)
    body.emit(
        ir.If(ir.Prim(BOOL, Op.EQ if star is None else Op.GE, [length, least]), [], [failure])
    )
    return [body.let(item) for item in indexing.sequence_items(body, held, count, star, span)]
