"""Branches, switches and returns."""

from tidemill.compiler.check.core.model import flow
from tidemill.compiler.check.core.model.flow import Exit
from tidemill.compiler.check.core.operations import control
from tidemill.compiler.check.tide.expressions import operators
from tidemill.compiler.check.tide.model import messages, scope, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.statements import optionals
from tidemill.compiler.check.tide.values import constants, loans, values
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BOOL, NONE, Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal
from tidemill.compiler.syntax.source import Span


def heading(body: TideState, node: tree.Expr) -> flow.Test:
    """Check the condition of an `if` or a loop. If it is refused, go on to check the rest."""
    with body.reporting(), body.binding_names(True):
        return body.condition(node)
    return control.plain(body, ir.Local(BOOL))


def _is_about_types(node: tree.Expr) -> bool:
    if isinstance(node, tree.Logical):
        return _is_about_types(node.left) and _is_about_types(node.right)
    return (
        _is_about_types(node.operand)
        if isinstance(node, tree.Unary)
        else isinstance(node, tide.Has)
    )


def branch(body: TideState, node: tree.If) -> None:
    first = len(body.matched)
    test = heading(body, node.condition)
    skips = _is_about_types(node.condition)
    body.flow = test.yes
    chosen, after = body.block([] if skips and not test.yes else node.body), body.flow
    loans.settle(body, body.matched[first:])
    for slot in body.matched[first:]:
        body.scopes[-1].variables.pop(slot.name, None)
    del body.matched[first:]
    body.flow = test.no
    other = body.block([] if skips and not test.no else node.otherwise)
    body.merge(after, body.flow)
    if test.yes and test.no:
        body.emit(ir.If(test.value, chosen, other, node.span))
    else:
        body.emit(ir.Do(test.value), *chosen, *other)


class _Labels:
    """The subject of a switch, evaluated once, and the labels that it has been given so far."""

    def __init__(self, body: TideState, node: tree.Expr, steps: list[ir.Stmt]) -> None:
        subject = body.operand(node)
        if subject.type is types.UINT8:
            subject = ops.convert(subject, types.INT32)
        if not isinstance(subject.type, types.Int | types.Enum):
            message = (
                f"a switch takes an integer, a char or an enum, not `{body.show(subject.type)}`"
            )
            raise Refusal(node.span, message, "use `if` and `else if`")
        self.body = body
        self.subject = body.let(subject, steps)
        self.seen: dict[int | None, Span] = {}

    def claim(self, number: int | None, span: Span) -> None:
        if (first := self.seen.setdefault(number, span)) is not span:
            raise Refusal(span, f"this label repeats the one on line {first.line}", "remove one")

    def test(self, label: tree.Expr) -> ir.Expr:
        value = constants.required(self.body, label, self.subject.type, "a label")
        assert isinstance(value, ir.Const)
        self.claim(value.value or 0, label.span)
        return operators.compare(self.body, "==", self.subject, value, label.span)


def switch(body: TideState, node: tide.Switch) -> None:
    labels = None
    with body.reporting():
        labels = _Labels(body, node.subject, body.out)
    entry, breaks = body.flow, Exit()
    steps: list[ir.Stmt] = []
    otherwise = None
    body.breaks.append(breaks)
    for section in node.sections:
        body.flow, tests = entry, []
        for label in section.labels:
            with body.reporting():
                if labels and label:
                    tests.append(labels.test(label))
                elif labels:
                    labels.claim(None, section.span)
        reported = len(body.diagnostics)
        own = body.block(section.body)
        if body.flow and len(body.diagnostics) == reported:
            fix = "end it with `break`, `return` or `continue`"
            body.report(Diagnostic(section.span, "this section runs on past its end", fix))
        if None in section.labels:
            otherwise = own
        else:
            steps.append(ir.If(ops.either(tests), own))
    body.breaks.pop()
    body.merge(entry if otherwise is None else None, *breaks.flows)
    body.emit(ir.Block(breaks.label, steps + (otherwise or [])))
    if body.flow is None:
        body.emit(ir.Unreachable())


def select(body: TideState, node: tide.Select, want: Type | None) -> ir.Expr:
    steps: list[ir.Stmt] = []
    labels = _Labels(body, node.subject, steps)
    tests = [labels.test(label) for label, _ in node.arms]
    ways = [(body.flow, arm) for arm in (*(arm for _, arm in node.arms), node.otherwise)]
    with body.conditionally("in a switch's arm"):
        *arms, otherwise = operators.alternatives(body, ways, want, node.span, prefers_wanted=True)
    if isinstance(labels.subject, ir.Const):
        return ops.first_of([*zip(tests, arms), (ir.TRUE, otherwise)])
    result, done = ir.Local(otherwise.type), ir.Label()
    chain = [
        ir.If(test, [ir.Assign(result, arm), ir.Leave(done)]) for test, arm in zip(tests, arms)
    ]
    return ir.then([*steps, ir.Block(done, [*chain, ir.Assign(result, otherwise)])], result)


def departing(body: TideState, node: tree.Expr, kind: Type, what: str) -> ir.Expr:
    """Check a returned value. A local's own collections are moved, not copied."""
    value = body.expression(node, kind)
    slot = body.borrowed.get(value)
    if not (slot and slot.role == "local" and not slot.shares):
        value = values.copied(body, value, node.span)
    elif sorts.holds_collections(value.type):
        slot.loan = None  # So they must be its own.
    return body.coerce(value, kind, node.span, what)


def check_return(body: TideState, node: tree.Return) -> None:
    try:
        if body.answer:
            place, label = body.answer
            if node.value is None:
                message = "this block returns whether its first item goes first"
                fix = "write such as `return a < b;`"
                raise Refusal(node.span, message, fix)
            body.emit(ir.Assign(place, body.expect(node.value, BOOL, "`Sort`")), ir.Leave(label))
        elif body.restricted_level:
            raise Refusal(
                node.span, f"`return` cannot leave this {body.restricted_by}", "use `continue`"
            )
        else:
            finish(body, _returned(body, node), node.span)
    finally:
        body.flow = None


def given_back(body: TideState) -> Type:
    """Return the type that a `return` takes."""
    return body.result.parts[1] if sorts.is_outcome(body.result) else body.result


def _returned(body: TideState, node: tree.Return) -> ir.Expr:
    kind, name = given_back(body), body.node.name if body.node else ""
    if node.value is None and kind is not NONE:
        fix = "put a value after `return`"
        raise Refusal(node.span, f"`{name}` must return {messages.a(body, kind)}", fix)
    if node.value and kind is NONE:
        raise Refusal(node.value.span, f"`{name}` returns nothing", "write `return;`")
    return (
        departing(body, node.value, kind, f"the result of `{name}`") if node.value else ir.NOTHING
    )


def finish(body: TideState, value: ir.Expr, span: Span) -> None:
    """Leave the function with a result, once its `out` parameters have values."""
    for slot in body.slots:
        if slot.role == "out" and not scope.is_assigned(body, slot) and not body.abandoned:
            message = f"`{slot.name}` is an `out` parameter, and may be unassigned at this return"
            raise Refusal(span, message, "give it a value on every path")
    failable = sorts.is_outcome(body.result)
    body.emit(ir.Return(optionals.outcome(body.result, value) if failable else value, span))
