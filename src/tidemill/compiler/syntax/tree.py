"""Expressions, patterns and statements.

Where the languages differ in meaning, a front end picks the operator or flag that has its meaning.
A type is written as an expression: `list[int]` is an `Index`, and `T | None` is a `Binary`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from tidemill.compiler.syntax.source import Span


class Operator(Enum):
    """A binary operator, with its spelling and the stem of its special method."""

    ADD = "+", "add"
    SUBTRACT = "-", "sub"
    MULTIPLY = "*", "mul"
    DIVIDE = "/", "truediv"  # Always gives a float.
    FLOOR_DIVIDE = "//", "floordiv"
    MODULO = "%", "mod"  # Takes the sign of the divisor.
    POWER = "**", "pow"
    MATRIX_MULTIPLY = "@", "matmul"
    SHIFT_LEFT = "<<", "lshift"
    SHIFT_RIGHT = ">>", "rshift"
    AND = "&", "and"
    OR = "|", "or"
    XOR = "^", "xor"
    # These four never fail. Integers divide toward zero, and by zero give 0. Counts are masked.
    QUOTIENT = "/", "truediv", "total"
    REMAINDER = "%", "mod", "total"
    MASKED_LEFT = "<<", "lshift", "total"
    MASKED_RIGHT = ">>", "rshift", "total"

    @property
    def symbol(self) -> str:
        return str(self.value[0])

    @property
    def stem(self) -> str:
        return str(self.value[1])


Conversion = Literal["", "s", "r", "a"]
Relation = Literal["==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"]

DELEGATED = "<item"  # Starts the name of the variable that a `yield from` loops with.


@dataclass(eq=False, repr=False, slots=True)
class Node:
    span: Span


class Special(Node):
    """A construct that only one language has. Its module in `check` registers what it means."""

    __slots__ = ()


# Expressions


@dataclass(eq=False, repr=False, slots=True)
class Constant(Node):
    """A literal. Without a `type`, a float takes the precision of what it meets."""

    value: bool | int | float | str | None
    type: Expr | None = None


@dataclass(eq=False, repr=False, slots=True)
class Name(Node):
    text: str


@dataclass(eq=False, repr=False, slots=True)
class Known(Node):
    """A name that was resolved ahead: a symbol, a type, or an expression of the typed program."""

    meaning: object


@dataclass(eq=False, repr=False, slots=True)
class Attribute(Node):
    owner: Expr
    name: str


@dataclass(eq=False, repr=False, slots=True)
class Slice(Node):
    start: Expr | None
    stop: Expr | None
    step: Expr | None


@dataclass(eq=False, repr=False, slots=True)
class Index(Node):
    """`owner[index]`. Several indexes, or several type arguments, are a `Tuple`."""

    owner: Expr
    index: Expr


@dataclass(eq=False, repr=False, slots=True)
class Argument:
    """`**mapping` has the name "**", and a tuple that is all of `*args` the name "*"."""

    value: Expr
    name: str | None = None


@dataclass(eq=False, repr=False, slots=True)
class Call(Node):
    callee: Expr
    arguments: list[Argument]


@dataclass(eq=False, repr=False, slots=True)
class Unary(Node):
    operator: Literal["-", "+", "~", "not"]
    operand: Expr


@dataclass(eq=False, repr=False, slots=True)
class Binary(Node):
    operator: Operator
    left: Expr
    right: Expr


@dataclass(eq=False, repr=False, slots=True)
class Logical(Node):
    operator: Literal["and", "or"]
    left: Expr
    right: Expr


@dataclass(eq=False, repr=False, slots=True)
class Compare(Node):
    first: Expr
    rest: list[tuple[Relation, Expr]]


@dataclass(eq=False, repr=False, slots=True)
class Conditional(Node):
    condition: Expr
    chosen: Expr
    other: Expr


@dataclass(eq=False, repr=False, slots=True)
class Named(Node):
    """`name := value`."""

    target: Name
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Starred(Node):
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Tuple(Node):
    items: list[Expr]


@dataclass(eq=False, repr=False, slots=True)
class Display(Node):
    """A list, set or dict written out. A dict's items are pairs, as `Tuple`s."""

    kind: Literal["list", "set", "dict"]
    items: list[Expr]


@dataclass(eq=False, repr=False, slots=True)
class Clause:
    target: Expr
    iterable: Expr
    conditions: list[Expr]


@dataclass(eq=False, repr=False, slots=True)
class Comprehension(Node):
    kind: Literal["list", "set", "dict", "generator"]
    item: Expr
    clauses: list[Clause]


@dataclass(eq=False, repr=False, slots=True)
class Hole:
    """A value inside formatted text."""

    value: Expr
    spec: Expr | None = None
    conversion: Conversion = ""


@dataclass(eq=False, repr=False, slots=True)
class Format(Node):
    pieces: list[str | Hole]


@dataclass(eq=False, repr=False, slots=True)
class Parameter(Node):
    name: str
    annotation: Expr | None = None
    default: Expr | None = None
    kind: Literal["plain", "keyword", "rest", "keywords"] = "plain"
    # `value` can be rebound and `fixed` cannot. `mut` and `out` are the caller's own variable.
    mode: Literal["value", "fixed", "mut", "out"] = "value"


@dataclass(eq=False, repr=False, slots=True)
class Function(Node):
    """A function's own text. As an expression it is a lambda."""

    name: str
    parameters: list[Parameter]
    result: Expr | None  # Inferred when left out.
    body: list[Stmt]
    generator: bool = False
    asynchronous: bool = False
    manages: bool = False  # It is a generator under `@contextmanager`.


@dataclass(eq=False, repr=False, slots=True)
class Receive(Special):
    """A `yield` whose value is used."""

    handing: Yield


@dataclass(eq=False, repr=False, slots=True)
class Await(Special):
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Unsupported(Node):
    """What a front end refuses. It is reported only if the checker reaches it."""

    message: str
    fix: str = ""


Expr = (
    Constant | Name | Known | Attribute | Slice | Index | Call | Unary | Binary | Logical
    | Compare | Conditional | Named | Starred | Tuple | Display | Comprehension | Format
    | Function | Unsupported | Special
)  # fmt: skip


# Patterns


@dataclass(eq=False, repr=False, slots=True)
class ValuePattern(Node):
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class BindPattern(Node):
    """`pattern as name`. Either part may be missing, and `_` has neither."""

    pattern: Pattern | None
    name: Name | None
    starred: bool = False


@dataclass(eq=False, repr=False, slots=True)
class SequencePattern(Node):
    items: list[Pattern]


@dataclass(eq=False, repr=False, slots=True)
class MappingPattern(Node):
    entries: list[tuple[Expr, Pattern]]
    rest: BindPattern  # For the other entries.


@dataclass(eq=False, repr=False, slots=True)
class ClassPattern(Node):
    kind: Expr
    positional: list[Pattern]
    named: list[tuple[str, Pattern]]


@dataclass(eq=False, repr=False, slots=True)
class EitherPattern(Node):
    choices: list[Pattern]


Pattern = (
    ValuePattern | BindPattern | SequencePattern | MappingPattern | ClassPattern | EitherPattern
)


# Statements


@dataclass(eq=False, repr=False, slots=True)
class Evaluate(Node):
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Assign(Node):
    targets: list[Expr]
    value: Expr | None  # None for a bare annotation.
    annotation: Expr | None = None


@dataclass(eq=False, repr=False, slots=True)
class Update(Node):
    """`target += value` and the like."""

    operator: Operator
    target: Expr
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Delete(Node):
    target: Expr


@dataclass(eq=False, repr=False, slots=True)
class If(Node):
    condition: Expr
    body: list[Stmt]
    otherwise: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class While(Node):
    """A loop. `step` runs after the body and on `continue`; `otherwise` unless it breaks."""

    condition: Expr
    body: list[Stmt]
    otherwise: list[Stmt]
    step: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class For(Node):
    target: Expr
    iterable: Expr
    body: list[Stmt]
    otherwise: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Jump(Node):
    kind: Literal["break", "continue"]


@dataclass(eq=False, repr=False, slots=True)
class Return(Node):
    value: Expr | None


@dataclass(eq=False, repr=False, slots=True)
class Yield(Node):
    value: Expr | None


@dataclass(eq=False, repr=False, slots=True)
class Raise(Node):
    error: Expr | None
    cause: Expr | None = None


@dataclass(eq=False, repr=False, slots=True)
class Assert(Node):
    condition: Expr
    message: Expr | None


@dataclass(eq=False, repr=False, slots=True)
class Handler(Node):
    kind: Expr | None
    name: Name | None
    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Try(Node):
    body: list[Stmt]
    handlers: list[Handler]
    otherwise: list[Stmt]
    cleanup: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class With(Node):
    """A `with`, or a call with a trailing block, which may run its body any number of times."""

    manager: Expr
    target: Expr | None
    body: list[Stmt]
    trailing: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Case:
    pattern: Pattern
    guard: Expr | None
    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Match(Node):
    subject: Expr
    cases: list[Case]


@dataclass(eq=False, repr=False, slots=True)
class Define(Node):
    """A nested function."""

    function: Function
    decorators: Sequence[Expr] = ()


@dataclass(eq=False, repr=False, slots=True)
class Nonlocal(Node):
    names: list[str]
    of_module: bool = False  # It is written `global`.


Stmt = (
    Evaluate | Assign | Update | Delete | If | While | For | Jump | Return | Yield | Raise
    | Assert | Try | With | Match | Define | Nonlocal | Unsupported | Special
)  # fmt: skip
