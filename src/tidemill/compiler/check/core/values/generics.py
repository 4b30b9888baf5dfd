"""Matching an open annotation against a type, and filling in type variables."""

from collections.abc import Mapping

from tidemill.compiler.check.core.model import classes, kinds
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.open_types import (
    arguments_of,
    is_open,
    passed,
    variables_in,
)
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import TypeVariable


def substitute(program: Program, kind: Type, bindings: Mapping[TypeVariable, Type]) -> Type:
    if isinstance(kind, types.Variable):
        return bindings.get(kind.decl, kind)
    if not bindings or not is_open(kind):
        return kind
    filled = [substitute(program, each, bindings) for each in arguments_of(kind)]
    match kind:
        case types.Class():
            return program.class_type(kind.decl, filled)
        case types.Open():
            return types.open_of(kind.form, filled)
        case types.Tuple():
            return types.tuple_of(map(passed, filled))
        case types.Union():
            return types.union_of(map(passed, filled))
        case types.Pointer():
            return types.pointer_to(filled[0])
        case types.Reference():
            return types.reference_to(filled[0])
        case types.Fixed():
            return types.fixed_of(filled[0], kind.count)
        case types.Code():
            return types.code_of(filled[:-1], filled[-1])
        case _:
            return types.type_of(filled[0])


class Solver:
    """Binds one call's type variables. A firm binding is exact; others widen as arguments come."""

    def __init__(self, body: Builder, span: Span) -> None:
        self.body = body
        self.span = span
        self.bindings: dict[TypeVariable, Type] = {}
        self.firm: set[TypeVariable] = set()

    def apply(self, pattern: Type) -> Type:
        return substitute(self.body.program, pattern, self.bindings)

    def match(self, pattern: Type, actual: Type, firm: bool = False) -> bool:
        """Learn from a value of type `actual`, and say whether it has the pattern's shape."""
        if not is_open(pattern) or actual is types.NEVER:
            return not firm or pattern is actual
        match pattern:
            case types.Variable(decl=variable):
                if variable.widens and not firm and kinds.is_integer(actual):
                    actual = self.bindings.get(variable, self.body.real)
                if variable not in self.firm:
                    before = self.bindings.get(variable, actual)
                    self.bindings[variable] = (
                        actual if firm else coercion.join(self.body, before, actual)
                    )
                    self.firm |= {variable} if firm else set()
                return True
            case types.Open():
                return self._match_form(pattern, actual)
            case types.Union():
                return self._match_union(pattern, actual, firm)
            case types.Reference():
                return self.match(pattern.target, types.unreferenced(actual), firm=True)
            case types.Class(hook="dict") if actual.traits.typed_dict:
                return pattern.arguments[1] is types.ANY
            case types.Class():
                actual = types.unreferenced(actual)
                family = actual.lineage() if isinstance(actual, types.Class) else []
                same = next((each for each in family if each.decl is pattern.decl), None)
                return same is not None and self._match_all(pattern, same.arguments, True)
            case types.Tuple():
                return kinds.is_tuple(actual) and self._match_all(pattern, (*actual.parts,), firm)
            case _:
                alike = type(pattern) is type(actual)
                return alike and self._match_all(pattern, arguments_of(actual), True)

    def _match_all(self, pattern: Type, actuals: tuple[Type, ...], firm: bool) -> bool:
        patterns = arguments_of(pattern)
        return len(patterns) == len(actuals) and all(
            self.match(*pair, firm) for pair in zip(patterns, actuals)
        )

    def _match_union(self, pattern: types.Union, actual: Type, firm: bool) -> bool:
        rest = types.union_of(m for m in types.members_of(actual) if m not in pattern.members)
        choices = sorted(filter(is_open, pattern.members), key=lambda m: not arguments_of(m))
        if any(self.match(choice, rest, firm) for choice in choices):
            return True
        closed = types.union_of(m for m in pattern.members if not is_open(m))
        return coercion.attempt(self.body, ir.Local(rest), closed) is not None

    def _match_form(self, pattern: types.Open, actual: Type) -> bool:
        if pattern.form == "Any":
            return True
        if pattern.form == "Callable":
            return self._match_callable(pattern, actual)
        if pattern.form == "Mapping":
            if not classes.member(actual, "keys"):
                return False
            if actual.traits.typed_dict:
                return not any(map(variables_in, pattern.arguments))
            family = actual.lineage() if isinstance(actual, types.Class) else []
            both = next((each.arguments for each in family if len(each.arguments) == 2), ())
            return not pattern.arguments or self._match_all(pattern, both, False)
        if not kinds.is_iterable(actual):
            return False
        if pattern.form == "Sequence" and isinstance(actual, types.Generator):
            return False
        if not pattern.arguments or pattern.arguments[0] is types.ANY:
            return True
        item = self.body.item_type(actual, self.span)
        return self.match(pattern.arguments[0], coercion.natural(self.body, ir.Local(item)).type)

    def _match_callable(self, pattern: types.Open, actual: Type) -> bool:
        if not kinds.is_callable(actual):
            return False
        *parameters, result = map(self.apply, pattern.arguments)
        if not is_open(result) or result is types.ANY or any(map(is_open, parameters)):
            return True
        flow = self.body.flow
        called = self.body.call(
            ir.Local(actual), [ir.Local(each) for each in parameters], self.span
        )
        self.body.flow = flow
        return self.match(pattern.arguments[-1], coercion.natural(self.body, called).type)
