"""The typed program: a small structured tree with every conversion and call made explicit.

Operands run left to right. `Local`, `Deref`, a field of a class by address, and a field or an
element of any of those are *places*: they can be assigned and have their address taken.
A failure is a status that each `Call` passes on to the nearest `Try`, or else returns.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from tidemill.compiler.ir import types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import FunctionDecl


@dataclass(eq=False, repr=False, slots=True)
class Expr:
    type: Type


@dataclass(eq=False, repr=False, slots=True)
class Const(Expr):
    """A number, or with `None` the value of zero bytes.

    A weak one is a literal that has yet to meet a type, so a float keeps its 64 bits.
    """

    value: Any = None
    weak: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Local(Expr):
    """A variable. Every way to a read of it assigns it first."""

    name: str = ""


@dataclass(eq=False, repr=False, slots=True)
class Field(Expr):
    """One of `owner.type.parts`, or a field of the class that `owner` is the address of."""

    owner: Expr
    index: int


@dataclass(eq=False, repr=False, slots=True)
class Element(Expr):
    """An item of a fixed array, lanes, a tuple of one type or an `Array` cell. Unchecked."""

    owner: Expr
    index: Expr


@dataclass(eq=False, repr=False, slots=True)
class Deref(Expr):
    """What a pointer or a reference points at."""

    pointer: Expr


@dataclass(eq=False, repr=False, slots=True)
class AddressOf(Expr):
    """A pointer or a reference to a place. Any other value is first put on the stack."""

    place: Expr
    copies: str = ""  # The module-level record that the place is a copy of, so not to be written.


@dataclass(eq=False, repr=False, slots=True)
class Make(Expr):
    """An inline value, a reference, a fixed array or lanes, from all of its parts."""

    parts: Sequence[Expr]


@dataclass(eq=False, repr=False, slots=True)
class Data(Expr):
    """A constant cell in the object file: its fields, and then an array's items.

    Items of a number type may be raw bytes. One node is one cell, however often it is used.
    """

    fields: list[Expr]
    items: list[Expr] | bytes = b""
    source: object = None  # The CPython value that it was captured from.
    name: str = ""  # The module-level name that it was reached by.
    label: str = ""  # What the capture calls it, alike on every machine.
    root: int | None = None  # Its number in the capture, if it is a root of the data image.
    fill: Callable[[], None] | None = None  # Gives a root its fields and items, as code needs.


@dataclass(eq=False, repr=False, slots=True)
class Convert(Expr):
    """A change between numbers, enums or lanes of one count. Floats saturate; integers wrap."""

    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Prim(Expr):
    """One operation that a back end provides. `Op` says what each takes and gives."""

    operation: Op
    operands: Sequence[Expr] = ()


@dataclass(eq=False, repr=False, slots=True)
class Call(Expr):
    """A call of a function, or of an expression of a `Code` type."""

    callee: Function | Expr
    arguments: Sequence[Expr]
    span: Span = NOWHERE


@dataclass(eq=False, repr=False, slots=True)
class Choose(Expr):
    condition: Expr
    chosen: Expr
    other: Expr


@dataclass(eq=False, repr=False, slots=True)
class Then(Expr):
    """Statements, and then a value. It is a place if the value is."""

    steps: Sequence[Stmt]
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class InfoOf(Expr):
    """The address of a type's `TypeInfo`."""

    subject: Type


@dataclass(eq=False, repr=False, slots=True)
class CodeOf(Expr):
    function: Function


class Stmt:
    __slots__ = ()


class Label:
    """Names a `Loop` or a `Block`."""


@dataclass(eq=False, repr=False, slots=True)
class Assign(Stmt):
    """Evaluate the value, then the place, and store. A cell must have been touched."""

    place: Expr
    value: Expr
    span: Span = NOWHERE


@dataclass(eq=False, repr=False, slots=True)
class Do(Stmt):
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class If(Stmt):
    condition: Expr
    body: Sequence[Stmt]
    otherwise: Sequence[Stmt] = ()
    span: Span = NOWHERE


@dataclass(eq=False, repr=False, slots=True)
class Loop(Stmt):
    """Repeat the body until something leaves it. `hints` are LLVM's, such as `unroll.disable`."""

    label: Label
    body: Sequence[Stmt]
    hints: Sequence[str] = ()


@dataclass(eq=False, repr=False, slots=True)
class Block(Stmt):
    """Run the body once. After inlining, `source` is the function that it was written in."""

    label: Label
    body: Sequence[Stmt]
    source: Function | None = None


@dataclass(eq=False, repr=False, slots=True)
class Leave(Stmt):
    """Go to the end of an enclosing loop or block."""

    label: Label


@dataclass(eq=False, repr=False, slots=True)
class Return(Stmt):
    value: Expr
    span: Span = NOWHERE


@dataclass(eq=False, repr=False, slots=True)
class Fail(Stmt):
    """Pass on the failure that the context holds."""

    span: Span = NOWHERE


@dataclass(eq=False, repr=False, slots=True)
class Try(Stmt):
    """Run `handler` if the body fails. The context still holds the failure."""

    body: Sequence[Stmt]
    handler: Sequence[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Finally(Stmt):
    """Run `cleanup` however the body is left."""

    body: Sequence[Stmt]
    cleanup: Sequence[Stmt]


@dataclass(eq=False, repr=False, slots=True)
class Each(Stmt):
    """Run a generator in place. Each of its `Yield`s assigns `item` and runs the body."""

    generator: Expr
    item: Local
    body: Sequence[Stmt]
    span: Span = NOWHERE


@dataclass(eq=False, repr=False, slots=True)
class Yield(Stmt):
    value: Expr


@dataclass(eq=False, repr=False, slots=True)
class Unreachable(Stmt):
    pass


class Restriction(NamedTuple):
    """A block that may not draw or change a world, itself or through its calls."""

    span: Span
    name: str
    may_send: bool = False


@dataclass(eq=False, repr=False)
class Function:
    """A function at one set of parameter types."""

    symbol: str
    parameters: list[Local]
    result: Type  # For a generator, what it yields.
    # None for one that is linked from the engine or provided by the host, or not yet checked.
    body: Sequence[Stmt] | None = None
    decl: FunctionDecl | None = None
    linkage: Literal["private", "shared", "foreign"] = "private"
    # LLVM's function attributes, `noalias` to promise that no pointer parameters overlap, and
    # `pure` to promise that a linked function's result depends on its arguments alone.
    attributes: set[str] = field(default_factory=set)
    origin: Span = NOWHERE  # The line of the game that first needed it.
    restrictions: set[Restriction] = field(default_factory=set)
    _index: Version | None = field(default=None, init=False)

    @property
    def nodes(self) -> Sequence[Node]:
        """All of its body, parents first. Whatever rewrites a part must assign a new `body`."""
        return self._indexed().nodes

    @property
    def references(self) -> Sequence[Node]:
        """Those of its nodes that call, fail, or name a function, a type or a constant."""
        return self._indexed().references

    @property
    def callees(self) -> list[Function]:
        return [*self.fact(_callees)]

    def nodes_of(self, kind: type[N]) -> Sequence[N]:
        """List its nodes of one class, parents first."""
        return self.fact(_by_kind).get(kind, ())

    def fact(self, find: Callable[[Function], T]) -> T:
        """Return what a function says of this one's body, asking it only once for each body."""
        facts = self._indexed().facts
        if find not in facts:
            facts[find] = find(self)
        found: T = facts[find]
        return found

    @property
    def version(self) -> Version:
        """Its body, with all that has been worked out from it."""
        return self._indexed()

    @version.setter
    def version(self, earlier: Version) -> None:
        self.body, self._index = earlier.body, earlier

    def _indexed(self) -> Version:
        body = self.body or ()
        if self._index is None or self._index.body is not body:
            nodes = walk(body)
            self._index = Version(body, nodes, [n for n in nodes if type(n) in _REFERENCES], {})
        return self._index


class Version(NamedTuple):
    body: Sequence[Stmt]
    nodes: list[Node]
    references: list[Node]
    facts: dict[object, Any]


def _by_kind(function: Function) -> dict[type, list[Any]]:
    found = defaultdict(list)
    for node in function.nodes:
        found[type(node)].append(node)
    return found


def _callees(function: Function) -> Iterable[Function]:
    return dict.fromkeys(filter(None, map(callee_of, function.references)))


_REFERENCES = {Call, Each, CodeOf, InfoOf, Data, Fail}
Node = Expr | Stmt
N = TypeVar("N", bound=Node)
T = TypeVar("T")
NOTHING = Const(types.NONE)
TRUE = Const(types.BOOL, True)
FALSE = Const(types.BOOL, False)


def integer(value: int, kind: Type = types.INT) -> Const:
    return Const(kind, value)


def field_of(owner: Expr, index: int) -> Field:
    """Select a field, looking through a reference."""
    if isinstance(owner.type, types.Reference):
        owner = Deref(owner.type.target, owner)
    kind = owner.type
    part = kind.fields[index].type if isinstance(kind, types.Class) else kind.parts[index]
    return Field(part, owner, index)


def then(steps: Sequence[Stmt], value: Expr) -> Expr:
    return Then(value.type, steps, value) if steps else value


def is_place(value: Expr) -> bool:
    if isinstance(value, (Field, Element)):
        kind = value.owner.type
        return (isinstance(kind, types.Class) and kind.by_address) or is_place(value.owner)
    return is_place(value.value) if isinstance(value, Then) else isinstance(value, (Local, Deref))


_CHILDREN: dict[type, tuple[str, ...]] = {
    Field: ("owner",),
    Element: ("owner", "index"),
    Deref: ("pointer",),
    AddressOf: ("place",),
    Make: ("parts",),
    Convert: ("value",),
    Prim: ("operands",),
    Call: ("callee", "arguments"),
    Choose: ("condition", "chosen", "other"),
    Then: ("steps", "value"),
    Assign: ("value", "place"),
    Do: ("value",),
    If: ("condition", "body", "otherwise"),
    Loop: ("body",),
    Block: ("body",),
    Return: ("value",),
    Try: ("body", "handler"),
    Finally: ("body", "cleanup"),
    Each: ("generator", "item", "body"),
    Yield: ("value",),
}
_LISTS = {"parts", "operands", "arguments", "steps", "body", "otherwise", "handler", "cleanup"}


def _lister(names: tuple[str, ...]) -> Callable[[Any], Sequence[Node]]:
    """Make the quickest function that lists these children. Every pass spends its time here."""
    get: Callable[[Any], Any] = attrgetter(*names)
    are_lists = [name in _LISTS for name in names]
    if names[0] == "callee":
        return lambda n: n.arguments if type(n.callee) is Function else (n.callee, *n.arguments)
    if are_lists in ([True], [False] * max(len(names), 2)):
        return get
    if are_lists == [False]:
        return _getter(names)
    if are_lists == [True, False]:
        return lambda node: (*(both := get(node))[0], both[1])

    def mixed(node: Node) -> list[Node]:
        found: list[Node] = []
        for child, is_list in zip(get(node), are_lists):
            found += child if is_list else (child,)
        return found

    return mixed


def _getter(names: Sequence[str]) -> Callable[[Any], Sequence[Any]]:
    get = attrgetter(*names)
    return get if len(names) > 1 else lambda node: (get(node),)


_LISTERS = {kind: _lister(names) for kind, names in _CHILDREN.items()}
_FIELDS = {kind: _getter([each.name for each in fields(kind)]) for kind in _CHILDREN}


def children(node: Node) -> Sequence[Node]:
    """List a node's direct children, in the order they run."""
    lister = _LISTERS.get(type(node))
    return lister(node) if lister else ()


def rebuilt(node: N, change: Callable[[Any], Any]) -> N:
    """Return a node with each child replaced by `change` of it, in the order they run."""
    kind: Any = type(node)
    if kind not in _FIELDS:
        return node
    copy: N = kind(*_FIELDS[kind](node))
    redirect(copy, change)
    return copy


def redirect(node: Node, change: Callable[[Any], Any]) -> None:
    """Replace each child of a node by `change` of it, in place."""
    for name in _CHILDREN.get(type(node), ()):
        child = getattr(node, name)
        if name in _LISTS:
            setattr(node, name, [change(each) for each in child])
        elif type(child) is not Function:
            setattr(node, name, change(child))


def walk(nodes: Iterable[Node], opaque: type | None = None) -> list[Node]:
    """List some nodes and all under them, parents first. It enters no callee, and no `opaque`."""
    listers = {**_LISTERS, opaque: None} if opaque else _LISTERS
    found, pending = [], list(nodes)[::-1]
    while pending:
        found.append(node := pending.pop())
        if lister := listers.get(type(node)):
            pending += lister(node)[::-1]
    return found


def callee_of(node: Node) -> Function | None:
    """Return the function that a node calls, inlines or takes the address of."""
    if isinstance(node, Call):
        return node.callee if isinstance(node.callee, Function) else None
    if isinstance(node, Each):
        assert isinstance(node.generator.type, types.Generator)
        return node.generator.type.function
    return node.function if isinstance(node, CodeOf) else None
