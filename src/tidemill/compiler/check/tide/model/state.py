"""The state of a pass over a Tide function."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from tidemill.compiler.check.core.base import BaseChecker
from tidemill.compiler.check.core.model.flow import Exit, Flow, Variable
from tidemill.compiler.check.core.model.inference import Hints
from tidemill.compiler.check.core.model.program import Setting
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span

if TYPE_CHECKING:
    from tidemill.compiler.check.tide.model.fits import Callee
    from tidemill.compiler.check.tide.model.places import Place

Role = Literal["local", "parameter", "out", "item", "counter", "receiver"]


@dataclass
class Loan:
    """A copy that is needed only if `lender`'s collections change. See `values/loans`."""

    lender: Slot
    since: int  # The first of `TideState.reshaped` that may run after the copy.
    step: ir.Assign
    uncopied: ir.Expr  # What the step may assign instead.


@dataclass(eq=False)
class Slot(Variable):
    """A variable. With no `place`, its declaration was refused."""

    span: Span = NOWHERE
    role: Role = "local"
    level: int = 0  # How many scopes were open when it was declared.
    repeats: int = 0  # And how many loops.
    was_read: bool = False
    is_fetched: bool = False  # A task's component or singleton, which changes while it waits.
    is_world: bool = False  # What it gives may be what another parameter changes.
    shares: bool = False  # Its collections are another variable's, which is read-only too.
    loan: Loan | None = None  # They may yet be another's, which could change.
    within: Slot | None = None  # Of a row or a map's entry: the variable that it is a part of.
    # Stands in the flow until the variable may have been assigned, for one that is assigned once.
    unset: Variable | None = None
    # Stand in the flow for the fields of a struct that is filled one field at a time.
    fields: Sequence[Variable] = ()
    # Of a query: each row's names. Of a row or a map's entry: what its names stand for.
    labels: Sequence[tuple[str, bool]] = ()
    named: Mapping[str, tuple[ir.Expr, bool]] = field(default_factory=dict)

    @property
    def may_change(self) -> bool:
        """Say whether what it holds now can be changed in place later."""
        return not self.fixed or bool(self.named) or self.is_fetched or self.is_world

    @property
    def is_borrowed(self) -> bool:
        """Say whether it refers to storage that it does not own, so other names may alias it."""
        return (self.may_change or self.writes_rows) and self.role != "local"

    @property
    def writes_rows(self) -> bool:
        """Say whether it is a query with a `mut` component."""
        return any(is_writable for _, is_writable in self.labels)


@dataclass
class Sweep:
    """A `parallel` loop that is being checked."""

    node: tide.Parallel
    original: Place
    collection: ir.Expr  # What `original` holds.
    written: ir.Expr  # A copy of the collection, or with a `step` the variable for its one cell.
    corner: ir.Expr  # The step's own position or index.
    size: int
    step: ir.Expr | None = None  # The engine's `Step`.


class TideState(BaseChecker):
    """What a pass over a Tide function remembers, and what its rules ask of one another."""

    def __init__(self, setting: Setting, function: ir.Function, hints: Hints | None = None) -> None:
        super().__init__(setting, function, hints)
        self.result = function.result
        self.slots: list[Slot] = []
        self.temporaries: list[Slot] = []  # Unnamed, and each in scope for one statement.
        self.matched: list[Slot] = []  # Named by `is`, in the conditions that are open.
        # Values that share their collections with a variable, or with an asset.
        self.borrowed: dict[ir.Expr, Slot | None] = {}
        # Objects that a method may change though they are in no variable: new, or given back.
        self.changeable: set[ir.Expr] = set()
        self.reshaped: list[Slot] = []  # Those of `writes` that may change a collection in place.
        # Where the node being checked stands.
        self.reshaped_before = 0  # The length of `reshaped` at the start of its statement.
        self.repeats = 0  # Inside this many loops and blocks.
        self.blocks = 0  # Inside this many trailing blocks.
        self.is_dead = False  # It cannot be reached.
        self.binds_names = False  # In a condition where `is` may declare a name.
        self.conditional = ""  # Where it may be skipped within its statement, in words.
        self.constant = ""  # What it is a constant for, in words.
        self.constants_take_assets = False
        self.discarded: tree.Expr | None = None  # The statement's own expression.
        self.trailing: tree.Expr | None = None  # The callee that is given a block.
        # Inside a `Sort` block or a `parallel` step, which cannot change the scopes around it.
        self.restricted_level = 0
        self.restricted_by = ""
        self.answer: tuple[ir.Local, ir.Label] | None = None  # What a `Sort` block returns to.
        self.sweep: Sweep | None = None

    def operand(self, node: tree.Expr) -> ir.Expr:
        """Check an expression that must have a type of its own, and be a value."""
        value = self.expression(node)
        if isinstance(value.type, types.Static):
            fix = "use a value of the type, or call the function"
            raise Refusal(node.span, f"`{node.span.text}` is not a value", fix)
        return value

    @contextmanager
    def _setting(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(before)

    def binding_names(self, allowed: bool) -> AbstractContextManager[None]:
        return self._setting(binds_names=allowed)

    def conditionally(self, where: str) -> AbstractContextManager[None]:
        return self._setting(conditional=where)

    def only_constants(self, what: str, assets: bool = False) -> AbstractContextManager[None]:
        return self._setting(constant=what, constants_take_assets=assets, conditional="")

    def restricting(
        self, restriction: ir.Restriction, answer: tuple[ir.Local, ir.Label] | None = None
    ) -> AbstractContextManager[None]:
        self.function.restrictions.add(restriction)
        return self._setting(
            restricted_level=len(self.scopes),
            restricted_by=restriction.name,
            answer=answer,
            breaks=[],
            continues=[],
        )

    @contextmanager
    def resuming(self, flow: Flow | None) -> Iterator[None]:
        """Continue from a flow state. If that is unreachable, check the code and discard its IR."""
        self.flow = flow or Flow()
        if flow:
            yield
            return
        exits = {name: [Exit() for _ in getattr(self, name)] for name in ("breaks", "continues")}
        try:
            with self._setting(is_dead=True, **exits), self.collect():
                yield
        finally:
            self.flow = None

    def require_run_time(self, span: Span, doing: str) -> None:
        if self.constant:
            fix = "use only literals, constants and `Math`, or work it out in a function"
            raise Refusal(span, f"{self.constant} must be a constant, so it cannot {doing}", fix)

    @abstractmethod
    def show(self, kind: Type) -> str:
        """Spell a type as the author would."""

    @abstractmethod
    def call_accessor(
        self, callee: Callee, values: Sequence[ir.Expr], receiver: Place | None = None
    ) -> ir.Expr:
        """Call an operator, or a property's accessor. The receiver's steps are the caller's."""
