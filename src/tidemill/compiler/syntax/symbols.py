"""Declarations, and the namespaces that find them by name.

Front ends fill these lazily where they can, so a build reads only what the game reaches.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, Literal, Protocol

from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span
from tidemill.engine.core.primitives.marks import Traits


@dataclass(frozen=True)
class Language:
    """A source language: how it spells the engine's names. Its rules are its checker's."""

    name: str
    # The names that an engine class's member may have, given how this language spells it.
    spellings: Callable[[str], Sequence[str]] = lambda name: (name,)
    # The reverse, for messages.
    spell: Callable[[str], str] = lambda name: name
    # How it writes an engine's function or field, given the name and whether it is called.
    spell_member: Callable[[str, bool], str] = lambda name, is_called: name


PYTHON = Language("Python")


class Namespace(Protocol):
    """A module, or a place from which names are looked up."""

    @property
    def name(self) -> str: ...

    @property
    def language(self) -> Language: ...

    @property
    def trusted(self) -> bool:
        """Whether this is engine code, which may use raw memory and does not poll for Ctrl-C."""

    @property
    def single(self) -> bool:
        """Whether a float literal here is a `float32` unless it meets a wider float."""

    def lookup(self, name: str, span: Span) -> Symbol | None:
        """Find a name. It may raise `Refusal` for one that exists but cannot be used."""

    def names(self) -> Iterable[str]:
        """List what is worth suggesting for a misspelt name."""


class Storage(Enum):
    """Where instances of a class live. See `engine.core.primitives.marks`."""

    VALUE = "value"
    RECORD = "record"
    CELL = "cell"
    NATIVE = "native"


@dataclass(eq=False, repr=False)
class FunctionDecl:
    """A function or a method. A method's first parameter is its receiver."""

    name: str
    symbol: str  # Unique within a build.
    home: Namespace
    read: Callable[[], tree.Function]
    traits: Traits = field(default_factory=Traits)
    owner: ClassDecl | None = None
    kind: Literal["function", "method", "static", "class"] = "function"

    @cached_property
    def node(self) -> tree.Function:
        return self.read()


@dataclass(eq=False, repr=False)
class Overloads:
    name: str
    functions: list[FunctionDecl]


def functions_of(symbol: object) -> list[FunctionDecl]:
    """List the functions that a symbol stands for, which may be none."""
    if isinstance(symbol, Overloads):
        return symbol.functions
    return [symbol] if isinstance(symbol, FunctionDecl) else []


@dataclass(eq=False, repr=False)
class Property:
    getter: FunctionDecl | None
    setter: FunctionDecl | None = None


@dataclass(eq=False, repr=False)
class FieldDecl:
    name: str
    span: Span
    annotation: tree.Expr
    default: tree.Expr | None = None  # Evaluated anew for each instance.
    # `init`, `kw_only`, `repr` and `compare` as in dataclasses, `transient`, `local`, and so on.
    options: Mapping[str, Any] = field(default_factory=dict)


class ClassBody(Protocol):
    """What a class declares itself, leaving out what it inherits."""

    def fields(self) -> Sequence[FieldDecl]: ...

    def member(self, name: str) -> Symbol | None: ...

    def member_names(self) -> Iterable[str]: ...

    def base(self) -> tree.Expr | None: ...

    def subclasses(self) -> Sequence[ClassDecl]:
        """List the direct subclasses that the build can meet."""


@dataclass(eq=False, repr=False)
class ClassDecl:
    name: str
    symbol: str
    locate: Callable[[], Span]
    home: Namespace
    storage: Storage
    body: ClassBody
    traits: Traits = field(default_factory=Traits)
    variables: Sequence[TypeVariable] = ()
    mixins: Sequence[ClassDecl] = ()  # They add methods and no fields, and come before its base.
    as_mixin: ProtocolDecl | None = None  # What it means as a type, if a game's class mixes it in.

    @property
    def span(self) -> Span:
        return self.locate()


@dataclass(eq=False, repr=False)
class EnumDecl:
    name: str
    symbol: str
    home: Namespace
    numbers: Mapping[str, int]  # What each member is stored as, in declared order.
    values: Mapping[str, object] | None = None  # What `.value` gives, if not the number.
    bits: int = 32
    traits: Traits = field(default_factory=Traits)
    body: ClassBody | None = None


@dataclass(eq=False, repr=False)
class ProtocolDecl:
    name: str
    symbol: str
    implementers: Callable[[], Sequence[ClassDecl]]  # The game's classes that have its members.


@dataclass(eq=False, repr=False)
class Captured:
    """A value that CPython computed before the build."""

    name: str
    value: object
    home: Namespace
    annotation: tree.Expr | None = None


@dataclass(eq=False, repr=False)
class Definition:
    """A name for an expression, checked where it was declared: a constant or a type alias."""

    name: str
    home: Namespace
    value: tree.Expr
    annotation: tree.Expr | None = None


@dataclass(eq=False, repr=False)
class TypeVariable:
    name: str
    widens: bool = False  # It may be a `float` but not an `int`, so an integer converts.
    constraints: tuple[str, ...] = ()  # From Tide's `where`.


@dataclass(eq=False, repr=False)
class Builtin:
    """A type or a form that the checker itself knows, such as `int32`, `tuple` or `isinstance`."""

    name: str


@dataclass(eq=False, repr=False)
class Module:
    namespace: Namespace


Symbol = (
    FunctionDecl | Overloads | Property | ClassDecl | EnumDecl | Captured | Definition
    | ProtocolDecl | TypeVariable | Builtin | Module
)  # fmt: skip
