"""What is known at a point of a function: which variables are set, and to what narrower types."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tidemill.compiler.ir import nodes as ir, ops
from tidemill.compiler.ir.types import Type


@dataclass(eq=False)
class Variable:
    name: str
    key: object  # The same on each pass over the function.
    place: ir.Expr | None = None  # None until it has a type, or if its assignment was refused.
    declared: bool = False  # Its type is fixed, where others widen to fit what they are given.
    fixed: bool = False  # It cannot be assigned or changed.
    loose: bool = False  # A parameter that becomes an inferred variable if it is assigned.
    shared: bool = False  # A nested function can change it, so a narrowed type may go stale.
    doubtful: bool = False  # It was given a value whose narrowed type may have gone stale.
    flag: ir.Local | None = None  # Says at run time whether it is set, where that is in doubt.
    whole: ir.Local | None = None  # A float variable's value, while that is known to be an `int`.
    latest: ir.Expr | None = None  # What the last line to assign it gave.
    waiting: Type | None = None  # The open type of an empty container, until a use settles it.


class Subscript(NamedTuple):
    """An index that is worked out from variables, as it is written."""

    text: str
    names: frozenset[str]


Path = tuple[Variable, *tuple[str | Subscript, ...]]  # A variable, and what is read from it.


def _depends_on(path: Path, written: Path) -> bool:
    return path[: len(written)] == written or any(
        isinstance(step, Subscript) and written[0].name in step.names for step in path[1:]
    )


@dataclass(slots=True)  # A frozen one takes three times as long to make.
class Flow:
    """What is known of the variables at one point. Immutable; `None` means unreachable."""

    assigned: frozenset[Variable] = frozenset()
    narrowed: dict[Path, Type] = field(default_factory=dict)

    def narrowing(self, path: Path, kind: Type) -> Flow:
        return Flow(self.assigned, {**self.narrowed, path: kind})

    def forgetting(self, paths: Iterable[Path]) -> Flow:
        """Drop what is known of some paths, and of everything read through or indexed by them."""
        narrowed = self.narrowed
        for path in paths if narrowed else ():
            narrowed = {key: kind for key, kind in narrowed.items() if not _depends_on(key, path)}
        return Flow(self.assigned, narrowed)

    def assigning(self, variable: Variable) -> Flow:
        flow = self.forgetting([(variable,)])
        return (
            flow if variable in flow.assigned else Flow(flow.assigned | {variable}, flow.narrowed)
        )


def merge(flows: Iterable[Flow | None], join: Callable[[Type, Type], Type]) -> Flow | None:
    """Return what is known on every one of the paths that reach a join point."""
    merged: Flow | None = None
    for flow in filter(None, flows):
        if merged is None or merged is flow:
            merged = flow
            continue
        narrowed = {
            path: join(kind, flow.narrowed[path])
            for path, kind in merged.narrowed.items()
            if path in flow.narrowed
        }
        merged = Flow(merged.assigned & flow.assigned, narrowed)
    return merged


@dataclass
class Exit:
    """Where a `break` or a `continue` goes, and what was known at each one that went there."""

    label: ir.Label = field(default_factory=ir.Label)
    flows: list[Flow | None] = field(default_factory=list)


@dataclass
class Test:
    """A value, and what is known when it is true and when it is false."""

    value: ir.Expr
    yes: Flow | None
    no: Flow | None

    def negated(self) -> Test:
        return Test(ops.negate(self.value), self.no, self.yes)
