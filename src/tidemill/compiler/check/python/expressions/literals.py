"""Lists, sets and dicts that are written out."""

from tidemill.compiler.check.core.model import classes, inference, row_uses
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.core.values import coercion, iteration
from tidemill.compiler.check.python.expressions import row_literals
from tidemill.compiler.check.python.inference import uses
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.check.python.inference.storable import storable
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.source import Span

ADDERS = {"list": "append", "set": "add", "dict": "__setitem__"}


def wanted_container(body: PythonState, kind: str, want: Type | None) -> types.Class | None:
    """Return the container type that a display should have, if `want` says."""
    for option in types.members_of(want) if want else ():
        if isinstance(option, types.Class) and option.hook == kind and not is_open(option):
            return option
        if isinstance(option, types.Open) and option.form != "Callable" and option.arguments:
            if not any(map(is_open, option.arguments)) and len(option.arguments) == 1 + (
                kind == "dict"
            ):
                return body.program.hook_type(kind, *option.arguments)
    return None


def undetermined(body: PythonState, kind: str, span: Span) -> inference.Undetermined:
    decl = body.program.hook(kind)
    assert isinstance(decl, symbols.ClassDecl)
    example = {"list": "list[int] = []", "set": "set[int] = set()", "dict": "dict[str, int] = {}"}
    fix = f"annotate it, as in `items: {example[kind]}`"
    return inference.Undetermined(span, classes.open_class(body, decl), fix=fix)


def parts_of(kind: str, item: tree.Expr) -> list[tree.Expr]:
    return item.items if kind == "dict" and isinstance(item, tree.Tuple) else [item]


def _typed_dict(body: PythonState, node: tree.Display, kind: types.Class) -> ir.Expr:
    """Check a dict that is written out where a `TypedDict` is wanted."""
    steps: list[ir.Stmt] = []
    given: dict[str, ir.Expr] = {}
    kinds = {field.name: field.type for field in kind.fields}
    for item in node.items:
        if isinstance(item, tree.Starred):
            other = body.let(body.expect(item.value, kind, "`**`"), steps)
            for index, (name, part) in enumerate(kinds.items()):
                value: ir.Expr = ir.field_of(other, index)
                if name in given and kind.fields[index].options.get("optional"):
                    value = ops.choose(ops.has_member(value, types.NONE), given[name], value)
                given[name] = body.let(body.coerce(value, part), steps)
            continue
        key, written = parts_of("dict", item)
        if (name := body.program.texts.get(body.expression(key), "")) not in kinds:
            fix = did_you_mean(name, kinds, f"it has {', '.join(kinds)}")
            raise Refusal(key.span, f"`{kind}` has no key {key.span.text}", fix)
        entry = body.expression(written, kinds[name])
        given[name] = body.let(row_literals.stored(body, entry, kind, name, written.span), steps)
    named = [tree.Argument(tree.Known(node.span, value), name) for name, value in given.items()]
    return ir.then(steps, construction.construct(body, kind, named, node.span, None))


def _row(
    body: PythonState, node: tree.Display, kind: Type, checked: dict[tree.Expr, ir.Expr]
) -> ir.Expr:
    values = [checked[parts_of("dict", item)[1]] for item in node.items]
    if kind is types.NEVER:
        return ir.then([ir.Do(value) for value in values], ir.Const(kind))
    return body.call(kind, values, node.span)


def display(body: PythonState, node: tree.Display, want: Type | None) -> ir.Expr:
    for option in types.members_of(want) if want and node.kind == "dict" else ():
        if isinstance(option, types.Class) and option.decl.traits.typed_dict:
            if not row_uses.is_row(option) or row_literals.fits(node, option):
                return _typed_dict(body, node, option)
    kind = wanted_container(body, node.kind, want)
    if kind is None and node.kind == "dict" and node.items:
        if isinstance(first := node.items[0], tree.Starred):
            row = body.expression(first.value).type
            if isinstance(row, types.Class) and row.traits.typed_dict:
                if row_uses.is_row(row) and not row_literals.fits(node, row):
                    row_uses.make_plain(body.program, row, node.span)
                return _typed_dict(body, node, row)
    checked: dict[tree.Expr, ir.Expr] = {}
    seen: list[list[Type]] = [[] for _ in range(1 + (node.kind == "dict"))]
    for item in node.items:
        if isinstance(item, tree.Starred):
            checked[item] = spread = body.expression(item.value, kind)
            given = [iteration.item_type(body, spread.type, item.span)]
            for column, each in zip(
                seen, getattr(spread.type, "arguments", ()) if node.kind == "dict" else given
            ):
                column.append(each)
            continue
        for index, part in enumerate(parts_of(node.kind, item)):
            try:
                checked[part] = body.expression(part, kind.arguments[index] if kind else None)
            except inference.Undetermined:
                continue
            seen[index].append(coercion.natural(body, checked[part]).type)
    if kind is None and (made_row := row_literals.type_of(body, node, checked)):
        return _row(body, node, made_row, checked)
    if kind is None:
        if not all(seen):
            raise undetermined(body, node.kind, node.span)
        *keys, items = (storable(body, coercion.join_all(body, each), node.span) for each in seen)
        kind = body.program.hook_type(node.kind, *keys, uses.with_room(body, node, items))
    steps: list[ir.Stmt] = []
    made = body.let(empty(body, node.kind, kind, len(node.items), node.span), steps)
    for item in node.items:
        if isinstance(item, tree.Starred):
            method, values = "extend" if node.kind == "list" else "update", [checked[item]]
        else:
            method, pairs = ADDERS[node.kind], zip(parts_of(node.kind, item), kind.arguments)
            values = [
                body.coerce(
                    checked.get(part) or body.expression(part, wanted),
                    wanted,
                    part.span,
                    f"a `{kind}`",
                )
                for part, wanted in pairs
            ]
        steps.append(ir.Do(body.method(made, method, values, item.span)))
    return _from_table(body, kind, node, steps) or ir.then(steps, made)


def _from_table(
    body: PythonState, kind: types.Class, node: tree.Display, steps: list[ir.Stmt]
) -> ir.Expr | None:
    """Copy a long list of constants from the object file, to avoid one `append` for each."""
    appended = [step.value for step in steps if isinstance(step, ir.Do)]
    items = [call.arguments[-1] for call in appended if isinstance(call, ir.Call)]
    if node.kind != "list" or len(items) != len(node.items) or len(items) < 4:
        return None
    if any(isinstance(item, tree.Starred) for item in node.items) or not all(
        map(ops.is_constant, items)
    ):
        return None
    count = ir.integer(len(items), types.INT32)
    table = ir.Data(kind, [ir.Data(kind.fields[0].type, [count, count], items)])
    return body.method(table, "copy", [], node.span)


def empty(body: PythonState, name: str, kind: types.Class, room: int, span: Span) -> ir.Expr:
    if name == "list":
        return body.method(ops.type_value(kind), "with_room", [ir.integer(room)], span)
    return body.call(kind, [], span)
