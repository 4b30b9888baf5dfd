"""Calling a type: explicit conversions, vectors, grids and the engine's other values."""

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.operations import construction
from tidemill.compiler.check.core.values import coercion, vectors
from tidemill.compiler.check.tide.model import messages, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.values import permits, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BOOL, CHAR, INT32, UINT8, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


def construct(body: TideState, kind: Type, node: tree.Call, want: Type | None) -> ir.Expr:
    span, name, sort = node.span, node.callee.span.text, sorts.sort_of(kind)
    if kind.hook != "RenderTarget":  # Its last argument, `samples`, is given by name.
        permits.check_positional(name, node)
    if axes := sorts.axes_of(kind):
        return _grid(body, node, axes, want)
    if instead := _instead(kind, name):
        raise Refusal(span, f"`{name}` has no constructor", f"write {instead}")
    if not isinstance(kind, types.Class):
        if len(node.arguments) != 1:
            raise Refusal(span, f"`{name}` converts one value", f"write `{name}(x)`")
        written = node.arguments[0].value
        return _converted(body, body.operand(written), kind, written.span)
    if kinds.is_vector(kind) and not node.arguments:
        raise Refusal(span, f"`{name}` needs its components", f"write `{name}(0)`")
    is_maths = kind.traits.constant or kind.traits.random
    if not is_maths and not sort:
        body.require_run_time(span, f"call `{name}`")
    arguments = [tree.Argument(_part(body, kind, each.value), each.name) for each in node.arguments]
    made = values.from_engine(body, construction.construct(body, kind, arguments, span, None))
    if types.is_cell(made.type):
        body.changeable.add(made)
    return made


def _instead(kind: Type, name: str) -> str:
    """Say how to make a value of a type that cannot be called."""
    if isinstance(kind, types.Class) and (sorts.is_game_type(kind) or kind.traits.role):
        return f"`{name} {{ field = value }}`"
    if sorts.is_text(kind) or sorts.is_collection(kind):
        return '`$"{x}"`' if sorts.is_text(kind) else "`[]`"
    if kind is BOOL:
        return "a comparison, such as `x != 0`"
    return "`default`" if kind.traits.handle else ""


def _part(body: TideState, kind: Type, node: tree.Expr) -> tree.Expr:
    """Check a constructor's argument. A vector takes only numbers and vectors."""
    if values.is_untyped(node) and not kinds.is_vector(kind):
        return node
    value = body.operand(node)
    is_numeric = kinds.is_vector(value.type) or sorts.is_number(value.type)
    if kinds.is_vector(kind) and (value.type is CHAR or not is_numeric):
        raise messages.mismatch(body, value.type, kind.parts[0], node.span, f"`{body.show(kind)}`")
    if sorts.is_collection(value.type):  # The new value may keep it.
        value = values.copied(body, value, node.span)
    return tree.Known(node.span, value)


def _converted(body: TideState, value: ir.Expr, kind: Type, span: Span) -> ir.Expr:
    source, is_whole = value.type, isinstance(kind, types.Int) and kind is not CHAR
    if source is kind:
        return value
    if sorts.is_number(kind) and sorts.is_number(source):
        if isinstance(source, types.Float) and kind in (UINT8, CHAR):
            value = ops.convert(value, INT32)
        if kind is CHAR:
            value = body.hook("valid_char", [value], span)
    elif is_whole and sorts.sort_of(source) == "PlayerID":
        value = body.hook("player_number", [value], span)
    elif not (is_whole and isinstance(source, types.Enum)):
        if not (isinstance(kind, types.Enum) and source in (INT32, UINT8)):
            raise _unconvertible(body, source, kind, span)
    return ops.convert(value, kind)


def _unconvertible(body: TideState, source: Type, kind: Type, span: Span) -> Refusal:
    messages.require_unwrapped(body, source, span)
    shown = body.show(kind)
    fix = "write `x ? 1 : 0`" if source is BOOL else "convert a number or an enum's member"
    if sorts.is_text(source) and sorts.is_number(kind):
        fix = f"use `{shown}.TryParse(text, out var x)`"
    return Refusal(span, f"{messages.a(body, source)} does not convert to `{shown}`", fix)


def _grid(body: TideState, node: tree.Call, axes: int, want: Type | None) -> ir.Expr:
    kind = values.wanted(node, want)
    if sorts.axes_of(kind) != axes or len(node.arguments) > axes:
        form = ", ".join(("width", "height", "depth")[:axes])
        fix = f"declare the field like `Grid{axes}<int> cells = Grid{axes}({form});`"
        raise Refusal(node.span, f"`Grid{axes}({form})` goes only into a `Grid{axes}` field", fix)
    sizes = [body.operand(argument.value) for argument in node.arguments]
    steps: list[ir.Stmt] = []
    if len(sizes) == 1 and sizes[0].type is vectors.vector_of(body, INT32, axes):
        sizes = coercion.items_of(body, sizes[0], steps)
    sizes = [body.coerce(size, INT32, node.span, "a grid's size") for size in sizes]
    return ir.then(steps, body.call(kind, sizes, node.span))
