"""What one pass over a function hands to the next, and the signals that ask for another."""

from dataclasses import dataclass, field

from tidemill.compiler.check.core.model.flow import Variable
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span


class Undetermined(Refusal):
    """An expression, such as `[]`, that needs its type from elsewhere."""

    def __init__(self, span: Span, shape: Type | None, message: str = "", fix: str = "") -> None:
        message = message or f"nothing says what `{span.text}` holds"
        super().__init__(span, message, fix or "annotate it, as in `items: list[int] = []`")
        self.shape = shape  # Its type, with what is unknown left open.


class Waiting(AlreadyReported):
    """A variable was read before any use said what its empty container holds."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable


@dataclass
class Hints:
    """What earlier passes over a function learnt, and what this one is learning."""

    types: dict[object, Type] = field(default_factory=dict)
    seen: dict[object, Type] = field(default_factory=dict)  # Joined over this pass's assignments.
    settled: dict[object, Type] = field(default_factory=dict)  # The types of empty containers.
    flagged: set[object] = field(default_factory=set)
    reassigned: set[str] = field(default_factory=set)  # Loose parameters.
    missed: set[str] = field(default_factory=set)  # Names read before any line assigned them.
    loops: dict[object, dict[object, Type | None]] = field(default_factory=dict)
    changed: bool = False
    widened: bool = False

    def next_pass(self, may_shrink: bool) -> bool:
        """Take in what this pass learnt, and say whether another is needed."""
        for key, kind in self.seen.items():
            if may_shrink and self.types[key] is not kind:
                self.types[key], self.changed = kind, True
        if self.widened and may_shrink:
            self.settled.clear()
        again = self.changed
        self.seen, self.changed, self.widened = {}, False, False
        return again


@dataclass
class Scope:
    key: object
    absorbs: bool = True
    variables: dict[str, Variable] = field(default_factory=dict)

    def add(self, name: str, place: ir.Expr | None = None) -> Variable:
        self.variables[name] = Variable(name, (self.key, name), place)
        return self.variables[name]
