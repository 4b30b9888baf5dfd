"""Loops, and what can be looped over."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tidemill.compiler.check import (
    coercion,
    constants,
    enums,
    indexing,
    shapes,
    statements,
    targets,
    unions,
    variables,
    vectors,
)
from tidemill.compiler.check.flow import Exit, Flow
from tidemill.compiler.syntax import symbols, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.scopes import bound_names
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.walk import names_in, walk
from tidemill.compiler.typed import ir, types
from tidemill.compiler.typed.types import BOOL, INT, Type

if TYPE_CHECKING:
    from tidemill.compiler.check.body import Body

ENDLESS = 1 << 30  # A range that goes this far is polled, though its loop then stays scalar.
RANGE = "tidemill.engine.library.builtins.ranges.Range"


def is_iterable(kind: Type) -> bool:
    if isinstance(kind, types.Union):
        return all(map(is_iterable, kind.members))
    if isinstance(kind, types.Static):
        return isinstance(kind.meaning, types.Enum)
    direct = isinstance(kind, types.Generator | types.Fixed) or coercion.is_tuple(kind)
    special = shapes.trait(kind, "flag") or shapes.trait(kind, "str_enum") or _is_indexed(kind)
    return direct or vectors.is_vector(kind) or bool(shapes.member(kind, "__iter__") or special)


def _is_indexed(kind: Type) -> bool:
    """Recognise a game's class that Python would loop over by indexing it."""
    method = shapes.member(kind, "__getitem__")
    return isinstance(method, symbols.FunctionDecl) and not method.home.dialect.trusted


def _source(body: Body, value: ir.Expr, span: Span) -> ir.Expr:
    """Reduce an iterable to a generator, a fixed array or a tuple of one type."""
    value = enums.as_text(body, enums.as_tuple(value), span)
    if shapes.trait(value.type, "flag"):
        return body.hook("flags_in", [value], span)
    if shapes.member(value.type, "__next__"):
        return body.hook("items_by_next", [value], span)
    if isinstance(value.type, types.Union) and is_iterable(value.type):
        return body.hook("items_of_either", [value], span)
    if shapes.member(value.type, "__iter__"):
        return _source(body, body.method(value, "__iter__", [], span), span)
    if _is_indexed(value.type) and not coercion.is_tuple(value.type):
        return body.hook("items_by_index", [value], span)
    if not is_iterable(value.type):
        fix = (
            "test that it is not `None` first" if types.NONE in types.members_of(value.type) else ""
        )
        raise Refusal(span, f"a `{value.type}` cannot be looped over", fix)
    return value if isinstance(value.type, types.Generator) else indexing.uniform(body, value, span)


def item_type(body: Body, kind: Type, span: Span) -> Type:
    kind = _source(body, ir.Local(kind), span).type
    if isinstance(kind, types.Generator):
        return kind.function.result
    return kind.item if isinstance(kind, types.Fixed) else next(iter(kind.parts), types.NEVER)


@contextmanager
def repeating(body: Body, key: object) -> Iterator[None]:
    """Check code that can run again, keeping only what is known every time round.

    It starts from what is known on entry. If the way back knows less, the function is rechecked.
    """
    hints = body.hints.loops.setdefault((body.scopes[-1].key, key), {})
    entry = body.flow or Flow()
    narrowed = {}
    for path, kind in entry.narrowed.items():
        if (hint := hints.get((path[0].key, *path[1:]), kind)) is not None:
            narrowed[path] = types.union_of((kind, hint))
    body.flow = Flow(entry.assigned, narrowed)
    first_read, first_write = len(body.reads), len(body.writes)
    yield
    for path, kind in narrowed.items() if body.flow else ():
        back = body.flow.narrowed.get(path) if body.flow else None
        if back is None or types.union_of((kind, back)) is not kind:
            hints[path[0].key, *path[1:]] = back and types.union_of((kind, back))
            body.hints.changed = True
    replaced = {path[0] for path in body.writes[first_write:] if len(path) == 1}
    for variable in set(body.reads[first_read:]) - replaced:
        body.unread_lanes.pop(variable, None)


def poll(body: Body, span: Span) -> list[ir.Stmt]:
    """Let Ctrl-C stop a loop that may never end."""
    if body.dialect.trusted:
        return []
    return [ir.If(ir.Prim(BOOL, "interrupted"), [body.fail("fail_interrupted", [], span)])]


def check_body(body: Body, nodes: Sequence[tree.Stmt], breaks: Exit) -> None:
    """Check a loop's statements, with `break` and `continue` given their targets."""
    continues = Exit()
    body.breaks.append(breaks)
    body.continues.append(continues)
    try:
        steps = body.block(nodes)
    finally:
        body.breaks.pop()
        body.continues.pop()
    body.emit(*([ir.Block(continues.label, steps)] if continues.flows else steps))
    body.merge(body.flow, *continues.flows)


def jump(body: Body, node: tree.Jump) -> None:
    exits = body.breaks if node.kind == "break" else body.continues
    if not exits:
        raise Refusal(node.span, f"`{node.kind}` is outside any loop")
    exits[-1].flows.append(body.flow)
    body.emit(ir.Leave(exits[-1].label))
    body.flow = None


def _finish(body: Body, steps: list[ir.Stmt], otherwise: Sequence[tree.Stmt], breaks: Exit) -> None:
    steps += body.block(otherwise)
    body.emit(*([ir.Block(breaks.label, steps)] if breaks.flows else steps))
    body.merge(body.flow, *breaks.flows)


def check_while(body: Body, node: tree.While) -> None:
    breaks, label = Exit(), ir.Label()
    with body.collect() as steps, repeating(body, node):
        test = statements.recovering(body, node.condition)
        body.emit(ir.If(test.value, [], [ir.Leave(label)], node.span), *poll(body, node.span))
        body.flow = test.yes
        check_body(body, node.body, breaks)
        body.emit(*body.block(node.step))
    body.flow = test.no
    _finish(body, [ir.Loop(label, steps)], node.otherwise, breaks)


def check_for(body: Body, node: tree.For) -> None:
    breaks, started = Exit(), []

    def inside() -> None:
        started.append(True)
        body.changing = set()
        start = len(body.out)
        check_body(body, node.body, breaks)
        if any(isinstance(each, ir.Loop | ir.Each) for each in ir.walk(body.out[start:])):
            body.out[start:start] = poll(body, node.span)

    with body.collect() as steps:
        with body.reporting():
            lazy = any(
                isinstance(n, tree.Function | tree.Comprehension) for n in walk(node.iterable)
            )
            body.changing = bound_names(node.body) if lazy else set()
            iterate(body, node.target, node.iterable, inside)
            started.append(True)
        body.changing = set()
        if not started:
            variables.poison(body, node.target)
            entry = body.flow
            inside()
            body.merge(entry, body.flow)
    _finish(body, steps, node.otherwise, breaks)


def _called(body: Body, node: tree.Expr) -> object:
    """Return what a call calls, if that is a plain name."""
    if isinstance(node, tree.Call) and isinstance(node.callee, tree.Name):
        if variables.find(body, node.callee.text) is None:
            return body.setting.home.lookup(node.callee.text, node.span)
    return None


def _primitive(body: Body, node: tree.Expr) -> str:
    called = _called(body, node)
    return (
        called.name
        if isinstance(called, symbols.FunctionDecl) and "primitive" in called.traits
        else ""
    )


def _range_bounds(body: Body, node: tree.Expr) -> tuple[ir.Expr, ir.Expr, int] | None:
    """Return the start, the stop and the constant step of a call of `range`."""
    if getattr(_called(body, node), "symbol", "") != RANGE or not isinstance(node, tree.Call):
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


def iterate(
    body: Body,
    target: tree.Expr,
    iterable: tree.Expr,
    inside: Callable[[], None],
    own: bool = False,
) -> None:
    """Emit a loop. With `own`, the target's names are new variables of the innermost scope."""
    if (special := _primitive(body, iterable)) in ("unroll", "cases"):
        assert isinstance(iterable, tree.Call)
        expand = _unroll if special == "unroll" else _cases
        expand(body, target, iterable.arguments[0].value, inside)
        return
    bounds = _range_bounds(body, iterable)
    source = None if bounds else _source(body, body.expression(iterable), iterable.span)
    for name in names_in(target) if own else ():
        body.scopes[-1].add(name)

    def each(item: ir.Expr) -> list[ir.Stmt]:
        entry = body.flow
        with body.collect() as steps, repeating(body, target):
            try:
                targets.assign(body, target, item, iterable.span)
            except (Refusal, AlreadyReported):
                variables.poison(body, target)
                raise
            inside()
        body.merge(entry, body.flow)
        return steps

    if bounds and isinstance(stop := bounds[1], ir.Const) and abs(stop.value) >= ENDLESS:
        count(body, *bounds, lambda index: [*poll(body, iterable.span), *each(index)])
    elif bounds:
        count(body, *bounds, each)
    elif source and isinstance(source.type, types.Generator):
        item = ir.Local(source.type.function.result)
        body.emit(
            ir.Each(source, item, [] if item.type is types.NEVER else each(item), iterable.span)
        )
    elif source and (length := getattr(source.type, "count", len(source.type.parts))):
        held, kind = body.let(source), item_type(body, source.type, iterable.span)
        count(body, ir.integer(0), ir.integer(length), 1, lambda i: each(ir.Element(kind, held, i)))


def count(
    body: Body, start: ir.Expr, stop: ir.Expr, step: int, each: Callable[[ir.Expr], list[ir.Stmt]]
) -> None:
    """Emit a loop over a range, in the form that LLVM can count and vectorise."""
    counter, label = ir.Local(INT), ir.Label()
    body.emit(ir.Assign(counter, start))
    stop, before = body.let(stop), "lt" if step > 0 else "gt"
    more = ir.Prim(BOOL, before, [counter, stop])
    stepped = ir.Prim(INT, "add", [counter, ir.integer(step)])
    advance: list[ir.Stmt] = [ir.Assign(counter, stepped)]
    if _may_wrap(body, stop, step):
        advance.insert(0, ir.If(ir.Prim(BOOL, before, [stepped, counter]), [ir.Leave(label)]))
    body.emit(ir.Loop(label, [ir.If(more, [], [ir.Leave(label)]), *each(counter), *advance]))


def _may_wrap(body: Body, stop: ir.Expr, step: int) -> bool:
    """Say whether the step after a range's last number could pass the end of the integers."""
    if abs(step) == 1 or body.dialect.trusted:
        return False
    beyond = (stop.value or 0) + step if isinstance(stop, ir.Const) else None
    return beyond is None or INT.wrap(beyond) != beyond


def _static_items(body: Body, node: tree.Expr) -> list[ir.Expr]:
    """List the items of a constant range or a tuple, or of `zip` or `enumerate` over those."""
    if bounds := _range_bounds(body, node):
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
        if isinstance(value, ir.Make) and all(map(indexing.is_quiet, value.parts))
        else body.let(value)
    )
    return [indexing.part_of(held, index) for index in range(len(value.type.parts))]


def _name_item(body: Body, target: tree.Expr, item: ir.Expr) -> None:
    """Name an item for one copy of a loop's body. A constant stays a constant."""
    if isinstance(target, tree.Tuple):
        for index, inner in enumerate(target.items):
            _name_item(
                body,
                inner,
                item.parts[index] if isinstance(item, ir.Make) else ir.field_of(item, index),
            )
    elif isinstance(target, tree.Name):
        if not constants.is_constant(item):
            item = coercion.natural(body, item)
            item, value = ir.Local(item.type, target.text), item
            body.emit(ir.Assign(item, value))
        variables.bind(body, target.text, item)


def _unroll(body: Body, target: tree.Expr, iterable: tree.Expr, inside: Callable[[], None]) -> None:
    for index, item in enumerate(_static_items(body, iterable)):
        if body.flow:
            with body.scope((target, index)):
                _name_item(body, target, item)
                inside()


def _cases(body: Body, target: tree.Expr, subject: tree.Expr, inside: Callable[[], None]) -> None:
    held = body.let(coercion.natural(body, body.expression(subject)))
    late = body.function.decl is not None and "late" in body.function.decl.traits
    options = []
    for member in types.members_of(held.type):
        value, present = unions.as_member(held, member), unions.has_member(held, member)
        heirs = shapes.subclasses(body.program, member)
        for sub in heirs + (shapes.unveiled(body.program, member) if late else []):
            options.append(
                (unions.both([present, unions.is_exactly(value, sub)]), unions.retype(value, sub))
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
