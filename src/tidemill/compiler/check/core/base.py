"""The `Checker` that each language's extends: it sends what all of them share to the core."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.check.core.model.checker import Arguments, Checker, Function, given
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.operations import (
    arithmetic,
    awaiting,
    bodies,
    callees,
    calls,
    members,
    tuples,
)
from tidemill.compiler.check.core.stored import functions, generators, sending
from tidemill.compiler.check.core.values import coercion, constants, iteration, meanings, references
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span


class BaseChecker(Checker):
    @staticmethod
    def declare_fields(program: Program, kind: types.Class, shape: types.Shape) -> None:
        classes.fill(program, kind, shape)

    def expression(self, node: tree.Expr, want: Type | None = None) -> ir.Expr:
        match node:
            case tree.Known():
                return self.value_of(node.meaning, node.span, want)
            case tree.Constant():
                value = constants.capture(self, node.value, None, node.span)
                return ops.convert(value, self.annotation(node.type)) if node.type else value
            case tree.Tuple():
                return tuples.literal(self, node, want)
            case tree.Await():
                return awaiting.check_await(self, node)
            case tree.Receive():
                return sending.receive(self, node)
            case tree.Unsupported():
                raise Refusal(node.span, node.message, node.fix)
            case _:
                shown = "*" if isinstance(node, tree.Starred) else node.span.text
                fix = (
                    "unpack only in a call, a list or a tuple" if shown == "*" else "write a value"
                )
                raise Refusal(node.span, f"`{shown}` cannot be used here", fix)

    def statement(self, node: tree.Stmt) -> None:
        match node:
            case tree.Yield():
                want = self.function.result
                value = self.expression(node.value, want) if node.value else ir.NOTHING
                self.emit(ir.Yield(self.give(value, node.span)))
            case _:
                assert isinstance(node, tree.Special | tree.Unsupported), node
                self.emit(ir.Do(self.expression(node)))

    def value_of(self, meaning: object, span: Span, want: Type | None = None) -> ir.Expr:
        return meanings.value_of(self, meaning, span, want)

    def captured(self, value: object, span: Span = NOWHERE) -> ir.Expr:
        return constants.capture(self, value, None, span)

    def coerce(self, value: ir.Expr, kind: Type, span: Span = NOWHERE, what: str = "") -> ir.Expr:
        return coercion.coerce(self, value, kind, span, what)

    def as_stored(self, value: ir.Expr, kind: types.Class) -> ir.Expr | None:
        store = functions.store if kind.hook == "StoredFunction" else generators.store
        return store(self, value, kind)

    def reference(self, value: ir.Expr) -> ir.Expr:
        return references.reference(self, value)

    def give(self, value: ir.Expr, span: Span) -> ir.Expr:
        return bodies.give(self, value, span)

    def item_type(self, kind: Type, span: Span) -> Type:
        return iteration.item_type(self, kind, span)

    def call(self, callee: object, arguments: Sequence[ir.Expr], span: Span = NOWHERE) -> ir.Expr:
        return self.call_value(self.value_of(callee, span), given(arguments, span), span)

    def method(
        self, owner: ir.Expr, name: str, arguments: Sequence[ir.Expr], span: Span = NOWHERE
    ) -> ir.Expr:
        return members.call_member(self, owner, name, given(arguments, span), span)

    def call_value(
        self, callee: ir.Expr, arguments: Arguments, span: Span, want: Type | None = None
    ) -> ir.Expr:
        return callees.call_value(self, callee, arguments, span, want)

    def call_function(
        self,
        callee: Function,
        receiver: ir.Expr | None,
        arguments: Arguments,
        span: Span,
        want: Type | None = None,
    ) -> ir.Expr:
        return calls.call_function(self, callee, receiver, arguments, span, want)

    def arithmetic(
        self, operator: tree.Operator, left: ir.Expr, right: ir.Expr, span: Span
    ) -> ir.Expr:
        return arithmetic.compute(self, operator, left, right, span)

    def comparison_type(self, left: ir.Expr, right: ir.Expr) -> Type:
        return coercion.common_number(self, left.type, right.type)
