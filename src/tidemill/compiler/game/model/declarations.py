"""A game as either front end hands it over.

A class says what it is with its traits `role`, `local`, `command`, `secret` and `private`. Its
fields say the rest with options:

| Option | Value |
|---|---|
| `local` | True for a per-machine field of a match type. Set `transient` with it. |
| `smooth` | "snap", "position" or "rotation" |
| `minimum`, `maximum` | A bound of an input's or a command's field: a number or an expression |
| `predict` | "never" or "absolute", on an input's field |
| `watch` | The `Watch` that an event announces, on its `old` and its `value` |
| `spans` | Where each of those options was written, by its name, if not with the field |

The input's methods are `sample`, `sanitize` and `predict`, and a type's own blend is `interpolate`.
Each is looked up in lower case and then capitalised.

What a parameter is given follows from its type: a class with a role, `Entity` or `LocalEntity` for
the running entity, `PlayerID` for a command's sender, `Devices`, `World`, `Query[...]`, and so on.
With `copies_parameters`, a component is a working copy and `mut` is the parameter's mode.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.checked import Checked
from tidemill.compiler.ir.types import Class
from tidemill.compiler.syntax.diagnostics import Diagnostic
from tidemill.compiler.syntax.source import Line, Source, Span
from tidemill.compiler.syntax.symbols import Captured, ClassDecl, EnumDecl, FunctionDecl

Tense = Literal["now", "previous", "verified"]


class Mention(NamedTuple):
    """A class that a filter or a trigger names."""

    span: Span
    decl: ClassDecl
    tense: Tense = "now"


class Phase(NamedTuple):
    """A member of an enum that is used as a stage."""

    enum: EnumDecl
    member: str


class Stage(NamedTuple):
    span: Span
    phase: Phase
    offset: int = 0


class Constraint(NamedTuple):
    """Something to run before or after."""

    span: Span
    other: FunctionDecl | Phase


class Setting(NamedTuple):
    span: Span
    value: object


@dataclass(frozen=True)
class Binding:
    """What a parameter's type does not say."""

    # Of the parameter itself, or of each of a query's components. Those left out are "now".
    # A second input parameter that is "previous" is given the last tick's input.
    tenses: Sequence[Tense] = ()
    having: Sequence[Mention] = ()  # A query's filters.
    without: Sequence[Mention] = ()


@dataclass(eq=False)
class Routine:
    """A function that the engine calls. A command is the handler of its event."""

    kind: Literal["system", "view", "handler", "start", "task", "referee"]
    function: FunctionDecl
    local: bool = False  # Of a handler or a start function.
    trigger: Mention | None = None  # A handler's or a referee's event. It need not take it.
    having: Sequence[Mention] = ()
    without: Sequence[Mention] = ()
    ownership: bool | None = None  # `with ownership` or `without ownership`.
    bindings: Mapping[str, Binding] = field(default_factory=dict)  # By parameter name.
    before: Sequence[Constraint] = ()
    after: Sequence[Constraint] = ()
    stage: Stage | None = None
    editor: Literal["", "also", "only"] = ""


class Listed(NamedTuple):
    """A prefab that can be made by its name while the game runs."""

    name: str
    spawn: ir.Function
    load: ir.Function | None


class Start(NamedTuple):
    """A prefab that a game starts in."""

    scene: Class
    load: ir.Function
    outline: list[tuple[int, str]]  # The depth and the name of each entity, in spawn order.


class Bodies(Protocol):
    """The bodies of a game's functions in Tide, which an edit can replace."""

    sources: list[Source]

    def places(self) -> list[Line]: ...

    def replace(self, source: Source, places: Iterable[Line]) -> bool: ...


class PrefabCatalog(Protocol):
    """A game's prefabs. A game with none never imports what implements this."""

    def names(self) -> list[str]: ...

    def require(self, name: str, span: Span) -> str: ...

    def start_in(self, name: str, span: Span) -> bool: ...

    def check(self, program: Program) -> Start | None: ...

    def listed(self, program: Program, reached: Checked) -> list[Listed]: ...


@dataclass
class Declarations:
    """Everything that a game declares, each list in default order."""

    classes: list[ClassDecl] = field(default_factory=list)  # Those with a role.
    routines: list[Routine] = field(default_factory=list)
    settings: dict[str, Setting] = field(default_factory=dict)  # By name in snake case.
    main: ClassDecl | None = None  # The scene that the game starts in and falls back on.
    others: list[FunctionDecl] = field(default_factory=list)  # Checked even if nothing calls them.
    audio_functions: list[FunctionDecl] = field(default_factory=list)
    prefabs: PrefabCatalog | None = None
    bodies: Bodies | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)  # What the front end found.
    texts: dict[str, str] = field(default_factory=dict)  # Of the Tide that was read, by path.
    assets: list[Captured] = field(default_factory=list)  # Tide's.
    has_bodies: bool = False  # The systems that step rigid bodies were added to those declared.

    def copy(self) -> "Declarations":
        """Return one whose lists and routines can be changed by themselves."""
        twin = copy(self)
        vars(twin).update((n, copy(v)) for n, v in vars(self).items() if isinstance(v, list | dict))
        twin.routines = [*map(copy, self.routines)]
        return twin
