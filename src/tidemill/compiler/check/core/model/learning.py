"""What the whole program's uses say about types that nobody wrote down.

A build is checked in rounds, each with a new `Program`. An `Unknown` stands in for a type that no
use has given yet. A round that meets one, or learns anything, is provisional: its code and its
mistakes are dropped, and only `Learnt` goes on to the next. An annotated game takes one round.
"""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from tidemill.compiler.check.core.model.open_types import arguments_of, is_open
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import NEVER, Type
from tidemill.compiler.syntax.diagnostics import CompileError, Diagnostic
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import Captured, ClassDecl, EnumDecl

MARK = "?"  # Starts the symbol of an `Unknown`, so the symbol of any type built on one has it.
ERROR_ARGUMENTS = ("arguments of exceptions",)  # The key of a tuple of their types.
DEEPEST = 10  # Of the containers in a type that nobody wrote.
_NUMBERING = re.compile(r"(?<=\?)\d+|#\d+")  # The parts of a symbol that differ between rounds.

VariableKey = tuple[str, str]  # The names of a module, and of a value in it.


class Unknown(Type):
    """A type that a later use will give. If none does, it becomes `default` or `Nothing`."""

    def __init__(self, number: int, default: Type | None) -> None:
        super().__init__("Any", f"{MARK}{number}")
        self.default = default


def has_unknown(kind: Type) -> bool:
    return MARK in kind.symbol


def _depth(kind: Type) -> int:
    inner = max((each.fact(_depth) for each in arguments_of(kind)), default=0)
    return inner + (not isinstance(kind, types.Union))


def is_vacant(kind: Type) -> bool:
    """Say whether no value has this type, at least so far. Any operation on one gives another."""
    return kind is NEVER or isinstance(kind, Unknown) or kind.hook == "Nothing"


@dataclass(eq=False)
class ModuleVariable:
    """A module variable or a class attribute that compiled code changes."""

    symbol: Captured
    span: Span  # Where it was first seen to change.
    objects: frozenset[int]  # The identities of the mutable objects that it starts out reaching.
    local: bool = False
    is_guess: bool = False  # Whether `local` is, as no round has yet found who changes it.


@dataclass
class Learnt:
    """The facts that last from round to round. Their types belong to earlier rounds' programs."""

    # Of fields, by class and name; of variables and results, by function; and of parameters and
    # module variables, by themselves.
    types: dict[Hashable, Type] = field(default_factory=dict)
    filled: dict[Type, Type | None] = field(default_factory=dict)  # What each `Unknown` has become.
    # Fields that no class body or annotated initialiser declares, in the order they were met.
    attributes: dict[ClassDecl, dict[str, None]] = field(default_factory=dict)
    # Empty containers that nothing in their own function gives a type, and so get unknowns.
    open_sites: set[Span] = field(default_factory=set)
    variables: dict[VariableKey, ModuleVariable] = field(default_factory=dict)
    guessed: set[VariableKey] = field(default_factory=set)  # Those that came before any round.
    may_guess: bool = True
    holders: dict[bool, ClassDecl] = field(default_factory=dict)  # Of those, by whether local.
    # Rows that are used as plain dicts, and the further types that are stored under a row's key.
    plain_rows: set[ClassDecl] = field(default_factory=set)
    row_keys: dict[tuple[ClassDecl, str], list[Type]] = field(default_factory=dict)
    # The functions that each class's initialiser takes its fields' types from, by `key_in` name.
    field_sources: dict[ClassDecl, set[str]] = field(default_factory=dict)
    lessons: set[Span] = field(default_factory=set)  # Where in the game anything was learnt.

    # Of this round alone.
    is_outdated: bool = False  # Whether `types` and `filled` may mention rows as they were.
    inferred: set[Hashable] = field(default_factory=set)  # The fields that may be widened.
    changers: dict[ModuleVariable, ir.Function] = field(default_factory=dict)  # Of new variables.
    pending: dict[Unknown, None] = field(default_factory=dict)
    changed: bool = False
    latest: Span = NOWHERE  # Where something was last learnt.

    _unknowns: dict[Hashable, Unknown] = field(default_factory=dict)

    @property
    def is_provisional(self) -> bool:
        return self.changed or bool(self.pending)

    def note(self, span: Span) -> None:
        """Ask for another round."""
        self.changed = True
        if not span.source.engine:
            self.latest = span
            self.lessons.add(span)

    def start_over(self, span: Span) -> None:
        """Ask for another round, which learns its types afresh."""
        self.is_outdated = True
        self.note(span)

    def forget_all(self) -> None:
        """Ask for another round, which starts with no facts and no guesses."""
        vars(self).update(vars(Learnt(may_guess=False, changed=True)))

    def teach(self, key: Hashable, kind: Type, span: Span) -> None:
        self.types[key] = kind
        self.note(span)

    def unknown(self, key: Hashable, default: Type | None) -> Unknown:
        if key not in self._unknowns:
            self._unknowns[key] = Unknown(len(self._unknowns), default)
        return self._unknowns[key]

    def subjects(self) -> set[Hashable]:
        """Return the classes, and the `key_in` names of the functions, that uses have shaped."""
        found: set[Hashable] = {*self.attributes, *self.holders.values()}
        for key in (*self.types, *self._unknowns):
            while isinstance(key, tuple):
                key = key[0]
            found.add(key)
        return found | {decl for decl, names in self.field_sources.items() if names & found}

    def require_final(self) -> None:
        """End a provisional round. The error is seen only if the rounds never end."""
        if self.is_provisional:
            fix = "annotate the variable or the field that it goes into"
            raise CompileError([Diagnostic(self.latest, "the type of this never settles", fix)])

    def next_round(self) -> bool:
        """Say whether another round is needed. When nothing more is learnt, defaults apply."""
        known = filter(None, (*self.types.values(), *self.filled.values()))
        if any(kind.fact(_depth) > DEEPEST for kind in known):
            message = "a container here holds others of its own kind, so its type has no end"
            fix = 'annotate it with an alias that contains itself, as `Tree = dict[str, "Tree"]`'
            raise CompileError([Diagnostic(self.latest, message, fix)])
        again = self.is_provisional
        if not self.changed:
            self.filled |= {unknown: unknown.default for unknown in self.pending}
        if self.is_outdated:
            self.types, self.filled, self.is_outdated = {}, {}, False
        self.inferred, self.changers, self.pending, self.changed = set(), {}, {}, False
        return again


@dataclass
class Resolver:
    """Makes one round's types from those of any round."""

    learnt: Learnt
    class_type: Callable[[ClassDecl, Iterable[Type]], types.Class]
    enum_type: Callable[[EnumDecl], types.Enum]
    hook_type: Callable[[str], types.Class]
    program: object

    def __call__(self, kind: Type) -> Type:
        """Return a type as this round has it, with what is known of its unknowns."""
        if isinstance(kind, Unknown):
            if kind in self.learnt.filled:
                return self(self.learnt.filled[kind] or self.hook_type("Nothing"))
            self.learnt.pending[kind] = None
        if isinstance(kind, types.Enum):
            return self.enum_type(kind.decl)
        return self.rebuilt(kind, [self(each) for each in arguments_of(kind)])

    def of(self, key: Hashable) -> Type | None:
        kind = self.learnt.types.get(key)
        return kind and self(kind)

    def opened(self, key: Hashable, shape: Type, default: Type | None = None) -> Type:
        """Give a type an unknown for each part that is open or empty."""
        if shape is NEVER or isinstance(shape, types.Open | types.Variable):
            return self(self.learnt.unknown(key, default))
        parts = [self.opened((key, n), each) for n, each in enumerate(arguments_of(shape))]
        return self.rebuilt(shape, parts)

    def replaced(self, kind: Type, old: Type, new: Type) -> Type:
        if kind is old:
            return new
        return self.rebuilt(kind, [self.replaced(each, old, new) for each in arguments_of(kind)])

    def rebuilt(self, kind: Type, parts: list[Type]) -> Type:
        match kind:
            case types.Class() if kind.tied:
                return kind.tied(self.program)
            case types.Class():
                return self.class_type(kind.decl, parts)
            case types.Tuple():
                return types.tuple_of(parts)
            case types.Union():
                return types.union_of(parts)
            case types.Reference():
                return types.reference_to(parts[0])
            case types.Static() if parts:
                return types.type_of(parts[0])
        return kind


def is_learnable(kind: Type) -> bool:
    """Say whether all that an annotation leaves open is `Any`, as a bare `list` does."""
    if isinstance(kind, types.Open | types.Variable):
        return kind is types.ANY
    return not is_open(kind) or all(map(is_learnable, arguments_of(kind)))


def key_of(field: types.Field) -> Hashable:
    """Name a field alike in every round."""
    return field.options.get("variable") or (field.owner.decl, field.name)


def key_in(function: ir.Function, what: Hashable) -> tuple[str, Hashable]:
    """Name something in one instance of a function, alike in every round."""
    return _NUMBERING.sub("", function.symbol), what
