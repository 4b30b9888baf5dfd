"""A call of a primitive or a builtin, whose arguments are checked as its handler asks for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span

Primitive = Callable[["Site"], ir.Expr]
PRIMITIVES: dict[str, Primitive] = {}


@dataclass
class Site:
    body: Checker
    name: str
    arguments: list[tree.Argument]
    span: Span
    want: Type | None

    def __post_init__(self) -> None:
        if any(argument.name == "**" for argument in self.arguments):
            raise Refusal(self.span, f"`{self.span.text}` cannot use `**`", "name each argument")

    def node(self, index: int) -> tree.Expr:
        if index >= len(self.arguments):
            fix = f"give it at least {index + 1}"
            raise Refusal(self.span, f"`{self.name}` needs more arguments", fix)
        return self.arguments[index].value

    def value(self, index: int, want: Type | None = None) -> ir.Expr:
        return self.body.expression(self.node(index), want)

    def values(self, start: int = 0) -> list[ir.Expr]:
        return [self.value(index) for index in range(start, len(self.arguments))]

    def typed(self, index: int, kind: Type) -> ir.Expr:
        return self.body.expect(self.node(index), kind, f"`{self.name}`")

    def type(self, index: int) -> Type:
        """Return an argument that is a type, or else the argument's own type."""
        kind = self.value(index).type
        if isinstance(kind, types.Static) and isinstance(kind.meaning, Type):
            return kind.meaning
        return kind

    def constant(self, index: int) -> Any:
        """Return an argument that is a number or text known at compile time."""
        value = self.value(index)
        if isinstance(value, ir.Const):
            return value.value or 0
        if value in self.body.program.texts:
            return self.body.program.texts[value]
        fix = "write the value out"
        raise Refusal(self.node(index).span, f"`{self.name}` needs a constant here", fix)


def implements(*names: str) -> Callable[[Primitive], Primitive]:
    """Register the meaning of `@primitive` functions, by their own names, or of builtins."""

    def register(handler: Primitive) -> Primitive:
        PRIMITIVES.update(dict.fromkeys(names, handler))
        return handler

    return register
