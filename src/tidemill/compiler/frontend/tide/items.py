"""A file's declarations as they were written, before any name is resolved."""

from __future__ import annotations

from dataclasses import dataclass, field

from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Source, Span

Constraints = dict[str, tuple[str, ...]]  # What `where` asks of each type parameter.


@dataclass(eq=False)
class Param:
    """A parameter, a filter such as `with Owner`, or a query."""

    span: Span
    modifiers: frozenset[str]  # Of `mut out in verified previous local with without`.
    annotation: tree.Expr | None  # None for a query.
    name: tree.Name | None = None
    default: tree.Expr | None = None
    query: list[Param] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)


@dataclass(eq=False)
class Signature:
    """`Walk(Legs, with Tame)` in an attribute: one of the declarations that share a name."""

    span: Span
    name: tree.Expr
    parameters: list[Param]


@dataclass(eq=False)
class Attribute:
    name: tree.Name
    arguments: list[tree.Expr | Signature]


@dataclass(eq=False)
class Item:
    """What every named declaration has. `keyword` is what starts it, or else its role."""

    keyword: str
    name: tree.Name
    modifiers: frozenset[str]
    attributes: list[Attribute]


@dataclass(eq=False)
class Value(Item):
    """A `const`, an `asset`, a `using` alias, a `field` or a `setting`."""

    annotation: tree.Expr | None
    value: tree.Expr | None


@dataclass(eq=False)
class Routine(Item):
    """Anything with a body: a `function`, `method`, `operator`, `get`, `set`, `system`..."""

    parameters: list[Param]
    body: list[tree.Stmt]
    result: tree.Expr | None = None
    variables: list[tree.Name] = field(default_factory=list)
    trigger: list[Param] = field(default_factory=list)  # A handler's event, a command's values.
    constraints: Constraints = field(default_factory=dict)


@dataclass(eq=False)
class Record(Item):
    """A `struct`, `component`, `singleton`, `scene`, `event`, `command` or `input`."""

    members: list[Value | Routine]
    variables: list[tree.Name] = field(default_factory=list)
    constraints: Constraints = field(default_factory=dict)


@dataclass(eq=False)
class Enumeration(Item):
    base: tree.Name | None
    members: list[tuple[tree.Name, tree.Expr | None]]


@dataclass(eq=False)
class Component:
    """`Glow { watts = 40 };` in a prefab."""

    kind: tree.Expr
    fields: list[tuple[tree.Name, tree.Expr]]


@dataclass(eq=False)
class Entity(Item):
    """A `prefab`, or an `entity` in one."""

    base: tree.Expr | None
    components: list[Component]
    children: list[Entity]


@dataclass(eq=False)
class Region:
    """A `namespace` and what is declared in it."""

    path: list[tree.Name]
    items: list[Item | Region]


@dataclass(eq=False)
class File:
    source: Source
    usings: list[list[tree.Name]]
    region: Region
    complete: bool  # False if a declaration was lost to a syntax error.
