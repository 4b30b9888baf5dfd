"""Classes that the compiler makes itself: the cells of tasks, stored functions and generators."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl, FunctionDecl, Namespace, Storage
from tidemill.engine.core.primitives.marks import Traits

STORED = ("StoredFunction", "StoredGenerator")


@dataclass
class Members:
    parent: Class | None
    declared: Mapping[str, Type]
    derived: list[ClassDecl] = field(default_factory=list)

    def fields(self) -> Sequence[FieldDecl]:
        return [FieldDecl(n, NOWHERE, tree.Known(NOWHERE, t)) for n, t in self.declared.items()]

    def member(self, name: str) -> None:
        return None

    def member_names(self) -> Iterable[str]:
        return ()

    def base(self) -> tree.Expr | None:
        return tree.Known(NOWHERE, self.parent) if self.parent else None

    def subclasses(self) -> Sequence[ClassDecl]:
        return self.derived


class Variant(NamedTuple):
    """What a subclass of a stored function or generator stands for."""

    code: Type | ir.Function  # The function's own type, or what resumes the generator.
    span: Span  # Where it is written or stored.
    home: Namespace


def declare(program: Program, name: str, members: Members, home: Namespace | None = None) -> Class:
    """Declare a class of cells. Saves know it by its name."""
    home = home or program.hook_type("error").decl.home
    symbol = program.unique(name)
    traits = Traits(opaque=members.parent is not None and members.parent.hook in STORED)
    decl = ClassDecl(symbol, symbol, lambda: NOWHERE, home, Storage.CELL, members, traits)
    return program.class_type(decl)


def variants(program: Program) -> dict[Type, Variant]:
    """Return every variant that was declared, even by a pass whose code was then dropped."""
    found: dict[Type, Variant] = program.memo("variants", dict)
    return found


def function_type(program: Program, parameters: Iterable[Type], result: Type) -> Class:
    return program.hook_type("StoredFunction", types.tuple_of(parameters), result)


def any_function(program: Program) -> Class:
    """Return the type of a stored function whose parameters only its calls tell."""
    return program.hook_type("StoredFunction", types.NONE, types.NONE)


def function_variant(
    program: Program, base: Class, kind: Type, span: Span, home: Namespace
) -> Class:
    """Return the subclass of a stored function that holds a function of one type."""

    def make() -> Class:
        label, fields = _described(kind)
        made = declare(program, f"{label}[{base}]", Members(base, fields))
        variants(program)[made] = Variant(kind, span, home)
        return made

    found: Class = program.memo(("variant", base, kind), make)
    return found


def label_of(decl: FunctionDecl) -> str:
    """Name a function for saves. Like a class, it may move to another module."""
    return decl.symbol.removeprefix(f"{decl.home.name}.")


def _described(kind: Type) -> tuple[str, dict[str, Type]]:
    """Return a name for something that can be called, and the values that it carries."""
    meaning = getattr(kind, "meaning", None)
    if isinstance(meaning, FunctionDecl):
        return label_of(meaning), {}
    if not isinstance(kind, types.Closure):
        return kind.name.replace("[", " "), {} if meaning else {"self": kind}
    if label := getattr(meaning, "label", ""):
        return label, dict(zip((name for name, _ in vars(meaning)["carried"]), kind.parts))
    return f"{kind.parts[0].name.partition('[')[0]}.{vars(meaning)['name']}", {
        "self": kind.parts[0]
    }


def box_of(program: Program, kind: Type, home: Namespace) -> Class:
    """Return the class whose one field is a variable that closures share."""
    found: Class = program.memo(
        ("box", kind),
        lambda: declare(program, f"variable[{kind}]", Members(None, {"<value>": kind}), home),
    )
    return found
