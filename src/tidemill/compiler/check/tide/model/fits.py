"""A call as data: what it names, its arguments, and how they fit a function's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.check.core.operations import binding, functions
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import FunctionDecl


@dataclass
class Callee:
    """What a call names."""

    name: str  # As it is written.
    span: Span  # Of the whole call.
    candidates: Sequence[FunctionDecl]
    owner: Type | None = None  # Of a member.
    type_arguments: Sequence[Type] = ()


@dataclass(eq=False)
class Given:
    """An argument, checked as far as it can be before its parameter is known."""

    node: tree.Expr
    name: str | None = None
    place: Place | None = None  # None if it takes its type from the parameter.
    type: Type | None = None
    written: int = 0  # How many writes came before its end.


@dataclass
class Parameter:
    slot: binding.Slot
    mode: str  # "mut", "out", or "" for a value.
    type: Type  # Without the reference that `mut` and `out` add. It may be open.


@dataclass
class Fit:
    """A function, with the parameter that each argument goes to."""

    decl: FunctionDecl
    setting: Setting
    parameters: list[Parameter]
    targets: list[int] = field(default_factory=list)  # An index in `parameters` for each argument.

    @property
    def defaults(self) -> int:
        plain = [i for i, each in enumerate(self.parameters) if each.slot.kind == "plain"]
        return len(set(plain) - set(self.targets))


def parameters_of(setting: Setting, decl: FunctionDecl) -> list[Parameter]:
    """List the parameters that a caller writes arguments for."""
    slots = functions.signature(setting, decl)
    found = []
    for slot, node in zip(slots, decl.node.parameters[len(decl.node.parameters) - len(slots) :]):
        mode = node.mode if node.mode in ("mut", "out") else ""
        match node.annotation:
            case tree.Index(owner=tree.Name(text="Ref" | "Out" as form)) if decl.home.trusted:
                mode = "mut" if form == "Ref" else "out"
        if slot.name not in tide.HIDDEN:
            found.append(Parameter(slot, mode, types.unreferenced(slot.type)))
    return found
