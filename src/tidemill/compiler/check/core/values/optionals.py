"""Using a value that may be `None` with no test, which raises where it is `None`."""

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
    steps: list[ir.Stmt] = []
    held, members = body.let(value, steps), types.members_of(value.type)[1:]
    failing = body.fail("fail_none_operand", [body.text(says)], span)
    steps.append(ir.If(ops.has_member(held, NONE), [failing]))
    rest = types.union_of(members)
    arms = [(ops.has_member(held, m), body.coerce(ops.as_member(held, m), rest)) for m in members]
    return ir.then(steps, ops.first_of(arms))
