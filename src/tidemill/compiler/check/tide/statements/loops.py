"""`while`, `for` and `foreach`, and the other blocks that may run many times."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.flow import Exit
from tidemill.compiler.check.core.operations.control import check_body, jump
from tidemill.compiler.check.core.values import iteration
from tidemill.compiler.check.tide.calls import callees
from tidemill.compiler.check.tide.expressions import paths
from tidemill.compiler.check.tide.model import messages, places, scope, sorts
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import Slot, TideState
from tidemill.compiler.check.tide.statements import control
from tidemill.compiler.check.tide.values import accesses, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.walk import walk

# Wraps the statements of one round in a loop. It is told whether they may change the collection.
Driver = Callable[[list[ir.Stmt], bool], list[ir.Stmt]]
FARTHEST_NEIGHBOUR = 3


@contextmanager
def repeated(body: TideState) -> Iterator[None]:
    """Open the scope of code that may run any number of times."""
    body.repeats += 1
    try:
        with body.scope(None):
            yield
    finally:
        body.repeats -= 1


def _leave_by(body: TideState, breaks: Exit, steps: list[ir.Stmt]) -> None:
    body.emit(*([ir.Block(breaks.label, steps)] if breaks.flows else steps))
    body.merge(body.flow, *breaks.flows)


def _polled(body: TideState, steps: list[ir.Stmt], span: Span) -> list[ir.Stmt]:
    """Add a Ctrl-C poll, except to an innermost bounded loop, which can then be vectorised."""
    nests = any(isinstance(each, ir.Loop | ir.Each) for each in ir.walk(steps))
    return [*iteration.poll(body, span), *steps] if nests else steps


def _is_counted(node: tree.While, counters: list[Slot]) -> bool:
    match node.condition, node.step:
        case (
            tree.Compare(first=tree.Name(text=tested), rest=[("<" | ">" as relation, _)]),
            [tree.Evaluate(value=tide.Increment(target=tree.Name(text=stepped)) as step)],
        ):
            counts = [c for c in counters if c.place and c.place.type is types.INT32]
            towards = (relation == "<") == (step.amount == 1)
            return towards and [tested] == [stepped] == [c.name for c in counts]
    return False


def _is_short(body: TideState, node: tree.While, counters: list[Slot], test: ir.Expr) -> bool:
    """Recognise a `parallel` step's loop over its neighbours, to be unrolled, with no poll."""
    match test, node.step, body.out[-1:]:
        case (
            ir.Prim(operation=Op.LT | Op.LE, operands=[counter, ir.Const(value=end)]),
            [tree.Evaluate(value=tide.Increment(amount=1, target=tree.Name(text=stepped)))],
            [ir.Assign(place=place, value=ir.Const(value=start))],
        ) if body.sweep and [(c.name, c.place) for c in counters] == [(stepped, counter)]:
            return place is counter and max(abs(start or 0), abs(end or 0)) <= FARTHEST_NEIGHBOUR
    return False


def check_while(body: TideState, node: tree.While) -> None:
    declared = body.scopes[-1].variables.values() if node.step else ()
    counters = [each for each in declared if isinstance(each, Slot) and each.role == "counter"]
    breaks, label, first = Exit(), ir.Label(), len(body.matched)
    with repeated(body), body.collect() as steps:
        with body.conditionally("in a loop's condition"):
            test = control.heading(body, node.condition)
        body.flow = test.yes
        check_body(body, node.body, breaks)
        for counter in counters:
            counter.fixed = False
        with body.conditionally("in a `for` step"):
            body.emit(*body.block(node.step))
    del body.matched[first:]
    if not (is_short := _is_short(body, node, counters, test.value)):
        is_bounded = _is_counted(node, counters)
        polled = _polled(body, steps, node.span)
        steps = polled if is_bounded else [*iteration.poll(body, node.span), *steps]
    body.flow = test.no
    rounds = [ir.If(test.value, [], [ir.Leave(label)]), *steps]
    _leave_by(body, breaks, [ir.Loop(label, rounds, ["unroll.full"] * is_short)])
    if body.flow is None:
        body.emit(ir.Unreachable())


def by_index(length: Callable[[], ir.Expr], item: ir.Local, at: places.Use) -> Driver:
    """Loop while a counter is below a length that is read anew each round."""

    def drive(steps: list[ir.Stmt], _: bool) -> list[ir.Stmt]:
        index, label = ir.Local(INT), ir.Label()
        more = ir.Prim(BOOL, Op.LT, [index, ops.convert(length(), INT)])
        advance = ir.Assign(index, ir.Prim(INT, Op.ADD, [index, ir.integer(1)]))
        rounds = [ir.If(more, [], [ir.Leave(label)]), ir.Assign(item, at(index)), *steps, advance]
        return [ir.Assign(index, ir.integer(0)), ir.Loop(label, rounds)]

    return drive


def by_generator(generator: ir.Expr, span: Span) -> tuple[ir.Local, Driver]:
    assert isinstance(generator.type, types.Generator)
    item = ir.Local(generator.type.function.result)
    return item, lambda steps, _: [ir.Each(generator, item, steps, span)]


def _source(body: TideState, place: Place) -> tuple[ir.Local, Driver]:
    """Return the variable that takes each element in turn, and the loop that fills it."""
    kind, span, sort = place.type, place.span, sorts.sort_of(place.type)
    if sort == "str":
        text, item = body.let(place.load(), place.steps), ir.Local(types.CHAR)
        return item, by_index(
            lambda: body.method(text, "__len__", [], span),
            item,
            lambda i: ops.convert(body.hook("code_at", [text, i], span), item.type),
        )
    if sort == "list" or isinstance(kind, types.Fixed):
        item = ir.Local(sorts.inner_types(kind)[0])
        return item, by_index(
            lambda: place.peek(_length, INT), item, lambda i: accesses.Item(place, i, span).load()
        )
    if sort in ("dict", "set"):
        item, steady = by_generator(body.hook("entries", [place.load()], span), span)

        def drive(steps: list[ir.Stmt], changes: bool) -> list[ir.Stmt]:
            if not changes:
                return steady(steps, changes)
            entries = body.hook("changing_entries", [place.load()], span)
            return [ir.Each(entries, item, steps, span)]

        return item, drive
    messages.require_unwrapped(body, kind, span)
    if sorts.is_game_type(kind) or not classes.member(kind, "__iter__"):
        counting = "count with `for (var i = 0; i < n; i++)`"
        fix = counting if sorts.is_number(kind) else "loop over a collection, text or a query"
        raise Refusal(span, f"{messages.a(body, kind)} cannot be looped over", fix)
    return by_generator(body.method(place.load(), "__iter__", [], span), span)


def _length(sequence: ir.Expr) -> ir.Expr:
    if isinstance(sequence.type, types.Fixed):
        return ir.integer(sequence.type.count)
    return ops.convert(accesses.named_field(accesses.named_field(sequence, "items"), "used"), INT)


def _name_item(
    body: TideState, node: tide.Foreach, place: Place, item: ir.Local
) -> tuple[Slot, ir.Expr | None]:
    """Declare the loop's variable, and return the part of the item that may need copying."""
    slot, sort = scope.bind(body, node.name, "item", item), sorts.sort_of(place.type)
    if sort == "dict" or (place.slot and place.slot.labels):
        slot.within = place.slot
    if place.slot and place.slot.labels:
        parts = (
            values.from_engine(body, ir.field_of(item, i)) for i in range(len(item.type.parts))
        )
        slot.named = {name: (part, mut) for (name, mut), part in zip(place.slot.labels, parts)}
        return slot, None
    if sort == "dict":
        slot.named = {name: (accesses.named_field(item, name), False) for name in ("key", "value")}
        return slot, slot.named["value"][0]
    slot.place = accesses.named_field(item, "key") if sort == "set" else item
    if isinstance(item.type, types.Reference):
        slot.place = ir.Deref(item.type.target, item)
    if node.annotation and body.annotation(node.annotation) is not slot.place.type:
        message = (
            f"the elements are `{body.show(slot.place.type)}`, not `{node.annotation.span.text}`"
        )
        raise Refusal(node.annotation.span, message, "write `var`")
    return slot, slot.place


def foreach(body: TideState, node: tide.Foreach) -> None:
    place, source = None, None
    with body.reporting():
        place = paths.locate(body, node.iterable)
        place.require_assigned()
        if sorts.sort_of(place.type) in ("dict", "set") and values.awaits(node.body):
            place = paths.loose(body, values.copied(body, place.read(), place.span), place.span)
        source = _source(body, place)
    entry, breaks, written, held = body.flow, Exit(), len(body.writes), None
    with repeated(body), body.collect() as steps:
        with body.reporting():
            if place and source:
                _, held = _name_item(body, node, place, source[0])
            else:
                scope.bind(body, node.name, "item", None)
        check_body(body, node.body, breaks)
    body.merge(entry, body.flow)
    if place and source:
        changes = bool(place.slot and place.slot.may_change)
        changes = changes and bool(place.slot and scope.was_written(body, place.slot, written))
        if held and changes and sorts.holds_collections(held.type):
            body.borrowed[held] = place.slot
            steps.insert(0, ir.Assign(held, values.copied(body, held, node.iterable.span)))
        # A loop that can add to its own collection may never end.
        steps = (
            [*iteration.poll(body, node.span), *steps]
            if changes
            else _polled(body, steps, node.span)
        )
        rounds = source[1](steps, changes)
        _leave_by(body, breaks, [*place.steps, *rounds])


def _edited_name(call: tree.Call) -> tree.Name | None:
    """Return the `x` of `world.Edit<T>(e, x)`, which declares a variable and is no argument."""
    match call:
        case tree.Call(_, tide.Applied(_, tree.Attribute(name="Edit")), [_, last]):
            return last.value if isinstance(last.value, tree.Name) else None
    return None


def _block_taker(body: TideState, call: tree.Call) -> ir.Expr:
    body.trailing = call.callee
    generator, called = callees.check(body, call, None), call.callee.span.text
    if not isinstance(generator.type, types.Generator):
        fix = f"write `{called.replace('.Set', '.')}`" if ".Set" in called else "end it with `;`"
        raise Refusal(call.span, f"`{called}` does not take a block", fix)
    return generator


def trailing(body: TideState, node: tree.With) -> None:
    """Check a call with a block, which the callee runs in place any number of times."""
    call, item = node.manager, None
    drive: Driver | None = None
    assert isinstance(call, tree.Call)
    if name := _edited_name(call):
        call = tree.Call(call.span, call.callee, call.arguments[:1])
    with body.reporting():
        item, drive = by_generator(_block_taker(body, call), call.span)
    entry = body.flow
    with repeated(body):
        if name:
            scope.bind(
                body, name, "parameter", values.from_engine(body, item) if item else None, False
            )
        body.blocks += 1
        steps = body.block(node.body)
        body.blocks -= 1
    body.merge(entry, body.flow)
    body.emit(*drive(steps, False) if drive is not None else ())


def extent(steps: Sequence[tree.Stmt], otherwise: Span) -> Span:
    """Return the span of a block's statements."""
    spans = [each.span for each in walk(steps)] or [otherwise]
    first = min(spans, key=lambda span: (span.line, span.column))
    return first.through(max(spans, key=lambda span: (span.end_line, span.end_column)))


def check_jump(body: TideState, node: tree.Jump) -> None:
    exits: Sequence[Exit] = body.breaks if node.kind == "break" else body.continues
    if not exits and body.restricted_level:
        fix = "put the rest of it under an `if`"
        raise Refusal(node.span, f"`{node.kind}` cannot leave this {body.restricted_by}", fix)
    jump(body, node)
