"""Loops that are known at compile time: `range`'s bounds, and the engine's `unroll` and `cases`."""

from collections.abc import Callable

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.flow import Flow
from tidemill.compiler.check.core.values import coercion, enums
from tidemill.compiler.check.python.inference import variables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import INT
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.engine.library.index import HOOK_OF


def _called(body: PythonState, node: tree.Expr) -> object:
    """Return what a call calls, if that is a plain name."""
    if isinstance(node, tree.Call) and isinstance(node.callee, tree.Name):
        if variables.find(body, node.callee.text) is None:
            return body.setting.home.lookup(node.callee.text, node.span)
    return None


def primitive_called(body: PythonState, node: tree.Expr) -> str:
    called = _called(body, node)
    return (
        called.name if isinstance(called, symbols.FunctionDecl) and called.traits.primitive else ""
    )


def range_bounds(body: PythonState, node: tree.Expr) -> tuple[ir.Expr, ir.Expr, int] | None:
    """Return the start, the stop and the constant step of a call of `range`."""
    if HOOK_OF.get(getattr(_called(body, node), "symbol", "")) != "Range" or not isinstance(
        node, tree.Call
    ):
        return None
    if any(a.name or isinstance(a.value, tree.Starred) for a in node.arguments):
        return None
    match [body.expect(argument.value, INT, "`range`") for argument in node.arguments]:
        case [stop]:
            return ir.integer(0), stop, 1
        case [start, stop]:
            return start, stop, 1
        case [start, stop, ir.Const(value=step)] if step:
            return start, stop, step
        case _:
            return None


def _static_items(body: PythonState, node: tree.Expr) -> list[ir.Expr]:
    """List the items of a constant range or a tuple, or of `zip` or `enumerate` over those."""
    if bounds := range_bounds(body, node):
        start, stop, step = bounds
        if not (isinstance(start, ir.Const) and isinstance(stop, ir.Const)):
            raise Refusal(node.span, "`unroll` needs a constant range")
        return [ir.integer(n) for n in range(start.value or 0, stop.value or 0, step)]
    match node:
        case tree.Call(callee=tree.Name(text="zip" | "enumerate" as name)):
            columns = [_static_items(body, a.value) for a in node.arguments if a.name is None]
            if name == "enumerate":
                columns.insert(0, [ir.integer(n) for n in range(len(columns[0]))])
            return [
                ir.Make(types.tuple_of(each.type for each in row), row) for row in zip(*columns)
            ]
    value = enums.as_tuple(body.expression(node))
    while isinstance(value, ir.Then):
        body.emit(*value.steps)
        value = value.value
    held = (
        value
        if isinstance(value, ir.Make) and all(map(ops.is_quiet, value.parts))
        else body.let(value)
    )
    return [ops.part_of(held, index) for index in range(len(value.type.parts))]


def _name_item(body: PythonState, target: tree.Expr, item: ir.Expr) -> None:
    """Name an item for one copy of a loop's body. A constant stays a constant."""
    if isinstance(target, tree.Tuple):
        for index, inner in enumerate(target.items):
            _name_item(
                body,
                inner,
                item.parts[index] if isinstance(item, ir.Make) else ir.field_of(item, index),
            )
    elif isinstance(target, tree.Name):
        if not ops.is_constant(item):
            item = coercion.natural(body, item)
            item, value = ir.Local(item.type, target.text), item
            body.emit(ir.Assign(item, value))
        variables.bind(body, target.text, item)


def unroll(
    body: PythonState, target: tree.Expr, iterable: tree.Expr, inside: Callable[[], None]
) -> None:
    for index, item in enumerate(_static_items(body, iterable)):
        if body.flow:
            with body.scope((target, index)):
                _name_item(body, target, item)
                inside()


def cases(
    body: PythonState, target: tree.Expr, subject: tree.Expr, inside: Callable[[], None]
) -> None:
    held = body.let(coercion.natural(body, body.expression(subject)))
    late = body.function.decl is not None and body.function.decl.traits.late
    options = []
    for member in types.members_of(held.type):
        value, present = ops.as_member(held, member), ops.has_member(held, member)
        subclasses = classes.subclasses(body.program, member)
        for sub in subclasses + (classes.lazy_subclasses(body.program, member) if late else []):
            options.append(
                (ops.both([present, ops.is_exactly(value, sub)]), ops.retype(value, sub))
            )
        options.append((present, value))
    entry, ends, steps = body.flow, list[Flow | None](), list[ir.Stmt]()
    for test, value in reversed(options):
        body.flow = entry
        with body.scope((target, value.type)), body.collect() as own:
            _name_item(body, target, value)
            inside()
        steps = [ir.If(test, own, steps)] if ends else own
        ends.append(body.flow)
    body.emit(*steps)
    body.merge(*ends)
