"""Zeros, defaults, literals of structs and collections, and when a value has to be copied."""

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.core.values import iteration
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import buses, naming, tables
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.walk import walk


def is_untyped(node: tree.Expr) -> bool:
    """Say whether an expression takes its type from where it goes."""
    match node:
        case tide.Default() | tide.Implied() | tide.Items() | tree.Constant(value=None):
            return True
        case tree.Conditional():
            return is_untyped(node.chosen) and is_untyped(node.other)
        case tree.Function(body=[tree.Return(value=tree.Node() as result)]):
            return is_untyped(result)
        case tide.Select():
            return is_untyped(node.otherwise) and all(is_untyped(arm) for _, arm in node.arms)
        case _:
            return isinstance(node, tree.Call) and node.callee.span.text in ("Grid2", "Grid3")


def awaits(nodes: object) -> bool:
    return any(isinstance(node, tree.Await) for node in walk(nodes))


def wanted(node: tree.Node, want: Type | None) -> Type:
    """Return the type that an untyped expression is given. For a `T?` that is the `T`."""
    if want is classes.BROKEN:
        raise AlreadyReported
    if want is None or is_open(want) or want is types.NONE:
        fix = "write the type of the variable that it goes to"
        if isinstance(node, tide.Implied):
            fix = f"name its enum, as in `Kind.{node.name}`"
        raise Refusal(node.span, f"nothing says what type `{node.span.text}` has", fix)
    want = types.unreferenced(want)
    return want if isinstance(node, tide.Default) else sorts.optional_item(want) or want


def zero(body: TideState, kind: Type, span: Span) -> ir.Expr:
    if sorts.optional_item(kind) or not sorts.holds_collections(kind):
        return ir.Const(kind)
    made = body.hook("zero_of", [ops.type_value(kind)], span)
    return body.coerce(made, kind, span)


def default(body: TideState, kind: Type, span: Span) -> ir.Expr:
    """Return a struct with its fields' defaults, or else the zero."""
    if isinstance(kind, types.Class) and _has_defaults(kind):
        return ir.Make(kind, [_field_default(body, field, span) for field in kind.fields])
    return zero(body, kind, span)


def _has_defaults(kind: types.Class) -> bool:
    plain = not kind.by_address and not sorts.is_text(kind) and not kinds.is_vector(kind)
    return plain and any(field.decl and field.decl.default for field in kind.fields)


def _field_default(body: TideState, field: types.Field, span: Span) -> ir.Expr:
    if field.decl is None or field.decl.default is None:
        return default(body, field.type, span)
    return construction.default_value(body, field, span)


def initial(body: TideState, node: tide.Initial, want: Type | None) -> ir.Expr:
    assert want is not None
    if node.value is None:
        return default(body, want, node.span)
    with body.only_constants("a field's default", assets=True):
        return owned(body, node.value, want, "this field")


def copied(body: TideState, value: ir.Expr, span: Span) -> ir.Expr:
    """Return a value that shares nothing, copying it if it was read from a variable."""
    sorts.check_copyable(value.type, span)
    if value not in body.borrowed or not sorts.holds_collections(value.type):
        return value
    if sorts.holds_grid(value.type):
        fix = "copy its fields, or pass it to a function"
        raise Refusal(span, f"`{span.text}` holds a grid, so it is never copied", fix)
    if sorts.axes_of(value.type):
        return body.method(value, "copy", [], span)
    return body.coerce(body.hook("deep_copy", [value], span), value.type, span)


def owned(body: TideState, node: tree.Expr, kind: Type, what: str) -> ir.Expr:
    """Check a value that is about to be stored."""
    value = copied(body, body.expression(node, kind), node.span)
    return body.coerce(value, kind, node.span, what)


def implied(body: TideState, node: tide.Implied, want: Type | None) -> ir.Expr:
    kind = wanted(node, want)
    if not isinstance(kind, types.Enum) and (sorts.is_game_type(kind) or not kind.parts):
        message = f"`.{node.name}` is an enum's member, but this needs `{body.show(kind)}`"
        raise Refusal(node.span, message, f"write {messages.a(body, kind)}, with no `.` before it")
    return naming.static_member(body, kind, node.name, node.span)


def items(body: TideState, node: tide.Items, want: Type | None) -> ir.Expr:
    kind, span = wanted(node, want), node.span
    sort = sorts.sort_of(kind)
    if sort == "dict" and node.items:
        raise Refusal(span, "a map starts as `[]`", "then set each key, as in `m[key] = value`")
    if not isinstance(kind, types.Fixed) and sort not in ("list", "set", "dict"):
        fix = "drop the brackets, or declare it as a `List`"
        raise Refusal(span, f"this needs `{body.show(kind)}`, but this is a list", fix)
    element = sorts.inner_types(kind)[0]
    parts = [owned(body, item, element, f"{messages.a(body, kind)}") for item in node.items]
    if isinstance(kind, types.Fixed):
        if len(parts) != kind.count:
            fix = "write that many, or change the array's size"
            raise Refusal(
                span, f"`{body.show(kind)}` needs {kind.count} elements, not {len(parts)}", fix
            )
        return ir.Make(kind, parts)
    if sort == "list" and body.constant and not body.constants_take_assets:
        return tables.constant_list(body, kind, parts, span)
    if not parts:
        return zero(body, kind, span)
    with body.collect() as steps:
        _fill(body, made := body.let(_with_room(body, kind, len(parts), span)), parts, span)
    return ir.then(steps, made)


def _with_room(body: TideState, kind: Type, count: int, span: Span) -> ir.Expr:
    if sorts.sort_of(kind) != "list":
        return zero(body, kind, span)
    return body.method(ops.type_value(kind), "with_room", [ir.integer(count)], span)


def _fill(body: TideState, collection: ir.Expr, parts: list[ir.Expr], span: Span) -> None:
    """Add the items in a loop, so that a long literal is a table and not so many calls."""
    adder = "append" if sorts.sort_of(collection.type) == "list" else "add"
    element = parts[0].type
    table = ir.Local(types.fixed_of(element, len(parts)))
    body.emit(ir.Assign(table, ir.Make(table.type, parts)))

    def add(index: ir.Expr) -> list[ir.Stmt]:
        item = ir.Element(element, table, index)
        return [ir.Do(body.method(collection, adder, [item], span))]

    iteration.count(body, ir.integer(0), ir.integer(len(parts)), 1, add)


def struct_literal(body: TideState, node: tide.StructLiteral) -> ir.Expr:
    kind = body.annotation(node.kind)
    opaque = sorts.sort_of(kind) not in ("", "Rect") or sorts.is_handle(kind)
    if not isinstance(kind, types.Class) or opaque or (kind.by_address and not _is_settings(kind)):
        fix = "drop the braces, and call the type or write `default`"
        raise Refusal(node.kind.span, f"`{node.kind.span.text}` is not a struct", fix)
    given: dict[int, ir.Expr] = {}
    for name, value in node.fields:
        index = naming.field_index(body, kind, name.text, name.span)
        if index is None:
            fix = did_you_mean(name.text, naming.field_names(kind), "leave it out")
            raise Refusal(name.span, f"`{body.show(kind)}` has no field `{name.text}`", fix)
        if index in given:
            raise Refusal(name.span, f"`{name.text}` is given twice", "keep one")
        if kind.fields[index].options.get("local"):
            message = f"`{name.text}` is a `local` field, so it is no part of a `{kind}` value"
            raise Refusal(name.span, message, "set it in a view, through a `mut` parameter")
        if enum := buses.enum_for(body, kind.fields[index]):
            given[index] = buses.number(body, value, enum)
        else:
            given[index] = owned(body, value, kind.fields[index].type, f"`{name.text}`")
    if kind.by_address:
        named = [
            tree.Argument(tree.Known(node.span, v), kind.fields[i].name) for i, v in given.items()
        ]
        return construction.construct(body, kind, named, node.span, None)
    return with_fields(body, kind, given, node.span)


def _is_settings(kind: types.Class) -> bool:
    """Say whether an engine's class is a dataclass that needs no argument, as `Emitter` is."""
    return kind.traits.generated_init and all(f.decl and f.decl.default for f in kind.fields)


def with_fields(
    body: TideState, kind: types.Class, given: dict[int, ir.Expr], span: Span
) -> ir.Expr:
    """Make a struct from some fields, run in the order given, and the defaults of the rest."""
    steps: list[ir.Stmt] = []
    if list(given) != sorted(given):
        given = {index: body.let(value, steps) for index, value in given.items()}
    parts = [
        given.get(i) or _field_default(body, field, span) for i, field in enumerate(kind.fields)
    ]
    return ir.then(steps, ir.Make(kind, parts))


def from_engine(body: TideState, value: ir.Expr) -> ir.Expr:
    """Convert an engine function's result to Tide's types, where `int` has 32 bits."""
    kind = value.type
    if isinstance(kind, types.Reference):
        return ir.Deref(kind.target, value)
    if isinstance(kind, types.Int) and kind not in (types.UINT8, types.CHAR):
        return ops.convert(value, types.INT32)
    return ops.convert(value, kind) if isinstance(kind, types.Float) else value
