"""`while` and `for`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tidemill.compiler.check.core.model.flow import Exit, Flow
from tidemill.compiler.check.core.operations import control
from tidemill.compiler.check.core.values import iteration
from tidemill.compiler.check.python.inference import variables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.check.python.statements import branches, targets, unrolling
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.scopes import bound_names
from tidemill.compiler.syntax.walk import names_in, walk

ENDLESS = 1 << 30  # A range that goes this far is polled, though its loop then stays scalar.


@contextmanager
def repeating(body: PythonState, key: object) -> Iterator[None]:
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


def _finish(
    body: PythonState, steps: list[ir.Stmt], otherwise: Sequence[tree.Stmt], breaks: Exit
) -> None:
    steps += body.block(otherwise)
    body.emit(*([ir.Block(breaks.label, steps)] if breaks.flows else steps))
    body.merge(body.flow, *breaks.flows)


def check_while(body: PythonState, node: tree.While) -> None:
    breaks, label = Exit(), ir.Label()
    with body.collect() as steps, repeating(body, node):
        test = branches.recovering(body, node.condition)
        body.emit(
            ir.If(test.value, [], [ir.Leave(label)], node.span), *iteration.poll(body, node.span)
        )
        body.flow = test.yes
        control.check_body(body, node.body, breaks)
        body.emit(*body.block(node.step))
    body.flow = test.no
    _finish(body, [ir.Loop(label, steps)], node.otherwise, breaks)


def check_for(body: PythonState, node: tree.For) -> None:
    breaks, started = Exit(), []

    def inside() -> None:
        started.append(True)
        body.changing = set()
        start = len(body.out)
        control.check_body(body, node.body, breaks)
        if any(isinstance(each, ir.Loop | ir.Each) for each in ir.walk(body.out[start:])):
            body.out[start:start] = iteration.poll(body, node.span)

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


def iterate(
    body: PythonState,
    target: tree.Expr,
    iterable: tree.Expr,
    inside: Callable[[], None],
    own: bool = False,
) -> None:
    """Emit a loop. With `own`, the target's names are new variables of the innermost scope."""
    if (special := unrolling.primitive_called(body, iterable)) in ("unroll", "cases"):
        assert isinstance(iterable, tree.Call)
        expand = unrolling.unroll if special == "unroll" else unrolling.cases
        expand(body, target, iterable.arguments[0].value, inside)
        return
    bounds = unrolling.range_bounds(body, iterable)
    source = None if bounds else iteration.source_of(body, body.expression(iterable), iterable.span)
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
        iteration.count(
            body, *bounds, lambda index: [*iteration.poll(body, iterable.span), *each(index)]
        )
    elif bounds:
        iteration.count(body, *bounds, each)
    elif source and isinstance(source.type, types.Generator):
        item = ir.Local(source.type.function.result)
        is_empty = item.type is types.NEVER or (item.type.hook == "Nothing" and not own)
        body.emit(ir.Each(source, item, [] if is_empty else each(item), iterable.span))
    elif source and (length := getattr(source.type, "count", len(source.type.parts))):
        held, kind = body.let(source), iteration.item_type(body, source.type, iterable.span)
        iteration.count(
            body, ir.integer(0), ir.integer(length), 1, lambda i: each(ir.Element(kind, held, i))
        )
