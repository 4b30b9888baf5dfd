"""The constructs of a language with declared locals and value semantics.

`check.tide` says what each means. Where a node of `tree` has the same meaning, it is used.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tidemill.compiler.syntax.tree import Call, Expr, Name, Special, Stmt

# Types


@dataclass(eq=False, repr=False, slots=True)
class OptionalOf(Special):
    """`T?`."""

    item: Expr


@dataclass(eq=False, repr=False, slots=True)
class ArrayOf(Special):
    """`T[N]`."""

    item: Expr
    count: Expr


@dataclass(eq=False, repr=False, slots=True)
class Applied(Special):
    """`List<int>`, or the `Last<int>` of a call."""

    generic: Expr
    arguments: list[Expr]


@dataclass(eq=False, repr=False, slots=True)
class FieldType(Special):
    """The type of a field, which is found by its indexes from a class down."""

    owner: Expr
    path: tuple[int, ...]


@dataclass(eq=False, repr=False, slots=True)
class Failable(Special):
    """The result of a function that `fails`."""

    value: Expr
    error: Expr


# Expressions


@dataclass(eq=False, repr=False, slots=True)
class Default(Special):
    """`default`: the default of whatever type is expected."""


@dataclass(eq=False, repr=False, slots=True)
class Initial(Special):
    """What a field starts as: a constant, or else the default of its type."""

    value: Expr | None


@dataclass(eq=False, repr=False, slots=True)
class Implied(Special):
    """`.Member`, of whatever enum is expected."""

    name: str


@dataclass(eq=False, repr=False, slots=True)
class Items(Special):
    """`[a, b]`, as whatever collection is expected."""

    items: list[Expr]


@dataclass(eq=False, repr=False, slots=True)
class This(Special):
    """The entity that the code runs for."""


@dataclass(eq=False, repr=False, slots=True)
class LocalCall(Call):
    """`local Spawn(Prefab)`, or the same with `Scene.Load`."""


@dataclass(eq=False, repr=False, slots=True)
class StructLiteral(Special):
    kind: Expr
    fields: list[tuple[Name, Expr]]


@dataclass(eq=False, repr=False, slots=True)
class Coalesce(Special):
    """`value ?? fallback`."""

    value: Expr
    fallback: Expr


@dataclass(eq=False, repr=False, slots=True)
class Force(Special):
    """`value!`."""

    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Propagate(Special):
    """`try value`."""

    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Is(Special):
    """`value is T name`, where `T` may also be a member of an error's enum."""

    value: Expr
    kind: Expr
    name: Name | None


@dataclass(eq=False, repr=False, slots=True)
class Has(Special):
    """`T has float2 uv`."""

    subject: Expr
    kind: Expr
    field: str


@dataclass(eq=False, repr=False, slots=True)
class Select(Special):
    """A switch expression."""

    subject: Expr
    arms: list[tuple[Expr, Expr]]
    otherwise: Expr


@dataclass(eq=False, repr=False, slots=True)
class Increment(Special):
    """`++` or `--`."""

    target: Expr
    amount: Literal[1, -1]
    prefix: bool


@dataclass(eq=False, repr=False, slots=True)
class Output(Special):
    """An `out` argument: a place, `_`, or a `Declare` with no value."""

    target: Expr


# Statements


@dataclass(eq=False, repr=False, slots=True)
class Block(Special):
    """Statements with a scope of their own."""

    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Declare(Special):
    """A new local. A `counter` is writable only in its loop's step."""

    name: Name
    annotation: Expr | None
    value: Expr | None
    mode: Literal["fixed", "mut", "counter"] = "fixed"


@dataclass(eq=False, repr=False, slots=True)
class Foreach(Special):
    name: Name
    annotation: Expr | None
    iterable: Expr
    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Parallel(Special):
    """A loop whose steps all see the collection as it was."""

    name: Name
    iterable: Expr
    block_size: Expr | None
    offset: Expr | None
    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Section(Special):
    """A part of a `Switch`. The label `None` is `default`."""

    labels: list[Expr | None]
    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Switch(Special):
    subject: Expr
    sections: list[Section]


@dataclass(eq=False, repr=False, slots=True)
class Fail(Special):
    error: Expr


@dataclass(eq=False, repr=False, slots=True)
class Sort(Special):
    """`items.Sort(first, second) { ... }`."""

    items: Expr
    first: Name
    second: Name
    body: list[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Broken(Special):
    """Stands for a body or a type with a mistake that was reported."""


@dataclass(eq=False, repr=False, slots=True)
class Procedure(Special):
    """The whole body of a function, with what its parameters do not say."""

    body: list[Stmt]
    # For each query parameter, the name of each of its components and whether that is `mut`.
    rows: Mapping[str, Sequence[tuple[str, bool]]]


BUSES = "tide_buses"  # The built-in name of the game's `[Bus] enum`, if it has one.

# Parameters that a front end adds. No program can declare these names.
RECEIVER = "tide_self"  # Of a method, which names its members bare.
ENTITY = "this"
LAST_INPUT = "tide_previous"  # The input of the tick before, for `.down` and `.up`.
PAYLOAD = "tide_command"  # The values that a command was called with.
HIDDEN = (RECEIVER, ENTITY, LAST_INPUT, PAYLOAD)
