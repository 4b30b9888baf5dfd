"""Using an optional, or an item of a mixed list, with no test. That raises if it is unsuitable."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import NONE, Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


class UsesNone(Refusal):
    """An operation on `None`, with what CPython says of it."""

    def __init__(self, span: Span, message: str, fix: str, says: str, hook: str = "") -> None:
        super().__init__(span, message, fix)
        self.says, self.hook = says, hook


def note_mixed(body: Builder, item: Type) -> None:
    """Let an item of a list such as `[seconds, callback]` be used as whichever member suits."""
    if len(set(types.members_of(item)) - {NONE}) > 1:
        body.mixed.add(item)


def unsuitable(body: Builder, member: Type, span: Span) -> ir.Expr:
    """Raise for an item of a mixed list that is not of the type that its use needs."""
    says = f"{span.text} cannot be done with a {member}"
    return failure(body, UsesNone(span, says, "", says))


def failure(body: Builder, refusal: Refusal) -> ir.Expr:
    """Raise what an operation that was refused for `None` raises in CPython."""
    span = refusal.diagnostic.span
    says, hook = f"{span.text} cannot be done with None", ""
    if isinstance(refusal, UsesNone):
        says, hook = refusal.says, refusal.hook
    failing = body.fail(hook or "fail_none_operand", [body.text(says)], span)
    return ir.then([failing], ir.Const(types.NEVER))


def may_raise_for(body: Builder, kind: Type) -> bool:
    return body.raises_for_none and isinstance(kind, types.Union) and NONE in kind.members


def present(body: Builder, value: ir.Expr, says: str, span: Span) -> ir.Expr:
    """Drop `None` from a value's type, raising `TypeError` if that is what it is."""
    if not may_raise_for(body, value.type):
        return value
    return only(body, value, types.members_of(value.type)[1:], says, span)


def only(body: Builder, value: ir.Expr, members: Sequence[Type], says: str, span: Span) -> ir.Expr:
    """Keep some members of a union, raising `TypeError` if the value is another."""
    steps: list[ir.Stmt] = []
    held, others = body.let(value, steps), types.members_of(value.type)
    failing = body.fail("fail_none_operand", [body.text(says)], span)
    is_other = ops.either([ops.has_member(held, m) for m in others if m not in members])
    steps.append(ir.If(is_other, [failing]))
    rest = types.union_of(members)
    arms = [(ops.has_member(held, m), body.coerce(ops.as_member(held, m), rest)) for m in members]
    return ir.then(steps, ops.first_of(arms))
