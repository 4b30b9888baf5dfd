"""Tide's checker: where each node is sent, and the rules in which Tide differs from Python."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model.flow import Test
from tidemill.compiler.check.core.model.open_types import is_callable
from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.check.tide.calls import callees
from tidemill.compiler.check.tide.expressions import assignments, lambdas, operators, paths
from tidemill.compiler.check.tide.model import messages, scope, sorts, state
from tidemill.compiler.check.tide.model.fits import Callee
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import Slot, TideState
from tidemill.compiler.check.tide.statements import control, loops, optionals, parallel, sorting
from tidemill.compiler.check.tide.values import constants, loans, text, values, written_types
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import NONE, Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Diagnostic, Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import Definition


class TideChecker(TideState):
    integer = types.INT32

    # Expressions

    def expression(self, node: tree.Expr, want: Type | None = None) -> ir.Expr:
        if self.binds_names:
            with self.binding_names(False):
                return self.expression(node, want)
        match node:
            case tree.Name() | tree.Attribute() | tree.Index() | tide.This():
                return paths.locate(self, node).read()
            case tree.Call():
                return callees.check(self, node, want)
            case tree.Binary():
                return operators.check_binary(self, node)
            case tree.Compare():
                return operators.check_comparison(self, node)
            case tree.Unary():
                return operators.unary(self, node)
            case tree.Logical() | tide.Is():
                test = self.condition(node)
                self.merge(test.yes, test.no)
                return test.value
            case tree.Conditional():
                return operators.conditional(self, node, want)
            case tree.Format():
                return text.interpolated(self, node)
            case tide.Default() if want and is_callable(want):
                return lambdas.unset(self, want, node.span)
            case tide.Default():
                return values.default(self, values.wanted(node, want), node.span)
            case tide.Initial():
                return values.initial(self, node, want)
            case tide.Implied():
                return values.implied(self, node, want)
            case tide.Items():
                return values.items(self, node, want)
            case tide.StructLiteral():
                return values.struct_literal(self, node)
            case tide.Increment():
                return assignments.increment(self, node)
            case tide.Select():
                return control.select(self, node, want)
            case tide.Coalesce():
                return optionals.coalesce(self, node)
            case tide.Force():
                return optionals.force(self, node)
            case tide.Propagate():
                return optionals.propagate(self, node)
            case tide.Has():
                return optionals.has(self, node)
            case tree.Await() if self.blocks or self.restricted_level:
                message = "`await` cannot go in a block that is passed to a call"
                fix = "await before the call, or after it"
                raise Refusal(node.span, message, fix)
            case tree.Await():
                value = super().expression(node, want)
                self.writes += [(slot,) for slot in self.slots if slot.is_fetched]
                if node.value.span.text.startswith("Storage.Flush") and self.discarded is not node:
                    return ops.after(value, self.hook("flushed", [], node.span))
                return value
            case tree.Function():
                return lambdas.make(self, node, want)
            case _:
                return super().expression(node, want)

    def condition(self, node: tree.Expr) -> Test:
        match node:
            case tree.Logical():
                return operators.logical(self, node)
            case tide.Is():
                return optionals.test(self, node)
            case tree.Unary(operator="not", operand=tree.Logical() | tide.Is() | tree.Unary()):
                with self.binding_names(False):
                    return self.condition(node.operand).negated()
            case _:
                return operators.test(self, node)

    def annotation(self, node: tree.Expr, inline: bool = False) -> Type:
        return sorts.written(self.setting, node)

    def coerce(self, value: ir.Expr, kind: Type, span: Span = NOWHERE, what: str = "") -> ir.Expr:
        if isinstance(value, ir.Const) and value.weak and type(value.type) is type(kind):
            return ops.convert(value, kind)  # One of the engine's defaults.
        if (result := coercion.attempt(self, value, kind)) is not None:
            return result
        if is_callable(kind) and (result := lambdas.converted(self, value, kind, span)):
            return result
        raise messages.mismatch(self, value.type, kind, span, what)

    # Statements

    def statement(self, node: tree.Stmt) -> None:
        match node:
            case tide.Declare():
                assignments.declare(self, node)
            case tree.Assign():
                assignments.assign(self, node)
            case tree.Update():
                assignments.update(self, node)
            case tree.Evaluate():
                self._evaluate(node.value)
            case tree.If():
                control.branch(self, node)
            case tree.Return() if self.infers_result or (self.node and self.node.name[0] == "<"):
                lambdas.check_return(self, node)
            case tree.Return():
                control.check_return(self, node)
            case tide.Switch():
                control.switch(self, node)
            case tide.Fail():
                optionals.fail(self, node)
            case tree.While():
                loops.check_while(self, node)
            case tide.Foreach():
                loops.foreach(self, node)
            case tide.Parallel():
                parallel.check(self, node)
            case tree.Jump():
                loops.check_jump(self, node)
            case tree.With():
                loops.trailing(self, node)
            case tide.Sort():
                sorting.check(self, node)
            case tide.Block():
                self.emit(*self.block(node.body))
            case tide.Procedure():
                self._procedure(node)
            case tide.Broken():
                raise AlreadyReported
            case _:
                super().statement(node)

    def _evaluate(self, node: tree.Expr) -> None:
        self.discarded = node
        value = self.expression(node)
        if sorts.is_outcome(value.type):
            fix = "pass it on with `try`, test it with `is`, or ignore it with `!`"
            self.report(Diagnostic(node.span, "this may fail, and that is ignored", fix, "warning"))
        self.emit(ir.Do(value))

    def block(self, nodes: Sequence[tree.Stmt]) -> list[ir.Stmt]:
        """Check statements in a scope of their own. What cannot run is checked and dropped."""
        first = len(self.slots)
        with self.scope(None), self.collect() as steps:
            for node in nodes:
                self.span, made = node.span, len(self.temporaries)
                self.reshaped_before = len(self.reshaped)
                with self.resuming(self.flow), self.reporting():
                    self.statement(node)
                loans.settle(self, self.temporaries[made:])
        loans.settle(self, self.slots[first:])
        return steps

    def enter(self, parameter: tree.Parameter, value: ir.Expr, is_open: bool) -> None:
        place = (
            ir.Deref(value.type.target, value) if isinstance(value.type, types.Reference) else value
        )
        name, fixed = tree.Name(parameter.span, parameter.name), parameter.mode == "fixed"
        if parameter.mode == "out":
            assignments.leave_unassigned(self, scope.add(self, name, "out", place, fixed))
        else:
            role: state.Role = "receiver" if name.text == tide.RECEIVER else "parameter"
            slot = scope.bind(self, name, role, place, fixed)
            slot.is_world = place.type.traits.given == "world"
            is_task = self.node is not None and self.node.asynchronous
            slot.is_fetched = is_task and place.type.traits.role not in ("", "event")

    def carry(self, name: str, value: ir.Expr) -> Slot:
        role: state.Role = "receiver" if name == tide.RECEIVER else "item"
        return scope.bind(self, tree.Name(self.span, name), role, value)

    def _procedure(self, node: tide.Procedure) -> None:
        for name, labels in node.rows.items():
            if slot := scope.find(self, name):
                slot.labels = labels
        self.emit(*self.block(node.body))
        scope.warn_of_unread(self)

    def leave(self, node: tree.Function) -> None:
        kind = control.given_back(self)
        if self.flow is None:
            return
        if kind is NONE:
            control.finish(self, ir.NOTHING, node.span)
        elif not self.abandoned:
            message = f"`{node.name}` can end without returning a `{self.show(kind)}`"
            raise Refusal(node.span, message, "end every path with a `return`")

    # What differs from Python

    @staticmethod
    def passed(kind: Type) -> Type:
        return kind

    @staticmethod
    def special_type(setting: Setting, node: tree.Special) -> Type:
        return written_types.evaluate_special(setting, node)

    def find(self, name: str) -> Slot | None:
        return scope.find(self, name)

    def value_of(self, meaning: object, span: Span, want: Type | None = None) -> ir.Expr:
        if isinstance(meaning, Definition) and meaning.annotation:
            value = constants.defined(self.program, meaning)
            if sorts.is_collection(value.type):
                self.borrowed[value] = None
            return value
        return super().value_of(meaning, span, want)

    def promoted(self, value: ir.Expr) -> ir.Expr:
        return value

    def converts_number(self, value: ir.Expr, kind: types.Int | types.Float) -> bool:
        """Only a conversion that loses nothing is implicit, or one of a literal that fits."""
        given = value.type
        if isinstance(given, types.Float):
            return kind is types.FLOAT
        if not isinstance(given, types.Int) or kind is types.CHAR:
            return False
        if isinstance(kind, types.Float):
            return kind is types.FLOAT or given.bits < 64
        fits = isinstance(value, ir.Const) and kind.wrap(value.value or 0) == (value.value or 0)
        return kind.bits >= given.bits or (fits and given is types.INT32)

    def call_accessor(
        self, callee: Callee, values: Sequence[ir.Expr], receiver: Place | None = None
    ) -> ir.Expr:
        return callees.with_values(self, callee, values, receiver)

    def show(self, kind: Type) -> str:
        if isinstance(kind, types.Closure):
            kind = lambdas.signature_of(self, kind, self.span) or kind
        if not sorts.is_outcome(kind):
            return self.language.spell(kind.name)
        _, value, error = kind.parts
        return f"{'void' if value is NONE else self.show(value)} fails {self.show(error)}"
