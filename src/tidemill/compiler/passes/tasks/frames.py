"""The classes whose cells hold waiting tasks: one for each async function, under one base."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl, Storage

DIGEST_SIZE = 8


class Outline(NamedTuple):
    """What identifies a task from one build to the next, beside its live variables."""

    name: str
    components: Sequence[str]  # Those that it takes.
    awaits: Sequence[str]


@dataclass
class _Members:
    parent: Class
    declared: list[FieldDecl]
    derived: list[ClassDecl] = field(default_factory=list)

    def fields(self) -> Sequence[FieldDecl]:
        return self.declared

    def member(self, name: str) -> None:
        return None

    def member_names(self) -> Iterable[str]:
        return ()

    def base(self) -> tree.Expr:
        return tree.Known(NOWHERE, self.parent)

    def subclasses(self) -> Sequence[ClassDecl]:
        return self.derived


class Frames:
    def __init__(self, program: Program) -> None:
        self.program = program
        task = program.hook("Task")
        assert isinstance(task, ClassDecl)
        self._members = _Members(program.class_type(task), [])
        self.base = self._declare("task", self._members)

    def _declare(self, name: str, members: _Members) -> Class:
        symbol, home = self.program.unique(name), members.parent.decl.home
        decl = ClassDecl(symbol, symbol, lambda: NOWHERE, home, Storage.CELL, members)
        return self.program.class_type(decl)

    def add(self, outline: Outline, live: Sequence[Sequence[ir.Local]]) -> Class:
        """Declare a class with a field, after the inherited ones, for each live variable.

        Its name is stored with each waiting task, and read by `engine.world.saves.stored_tasks`. It
        has the function's name and a digest of what a resumed task relies on, in the author's
        terms.
        """
        names = self._field_names(kept_of(live))
        words = [sorted(outline.components), outline.awaits]
        words += (sorted(names[local] for local in variables) for variables in live)
        digest = blake2b(json.dumps(words).encode(), digest_size=DIGEST_SIZE).hexdigest()
        fields = [
            FieldDecl(name, NOWHERE, tree.Known(NOWHERE, field_type(local.type)))
            for local, name in names.items()
        ]
        made = self._declare(f"task {outline.name} {digest}", _Members(self.base, fields))
        self._members.derived.append(made.decl)
        return made

    def _field_names(self, kept: Sequence[ir.Local]) -> dict[ir.Local, str]:
        taken, names = {each.name for each in self.base.fields}, {}
        for index, local in enumerate(kept):
            is_free = local.name and local.name not in taken
            names[local] = local.name if is_free else f"{local.name}#{index}"
            taken.add(names[local])
        return names


def kept_of(live: Iterable[Sequence[ir.Local]]) -> list[ir.Local]:
    """List the variables that are live at any wait, in the order of their fields."""
    return list(dict.fromkeys(local for variables in live for local in variables))


def field_type(kind: Type) -> Type:
    """A field is zero bytes while its variable is dead, which a cell's address may not be."""
    return types.union_of((types.tuple_of([kind]), types.NONE)) if types.holds_cells(kind) else kind


def check_kept(program: Program, local: ir.Local, span: Span) -> None:
    """Refuse to keep what points into a stack or a table, or is only half made."""
    pending = [local.type]
    while pending:
        kind = pending.pop()
        is_raw = isinstance(kind, Class) and (
            kind.storage is Storage.NATIVE or kind.decl.traits.array
        )
        if kind.hook == "builder" or is_raw:
            fix = "await into a variable on a line of its own"
            raise Refusal(span, "a task cannot wait in the middle of this", fix)
        if isinstance(kind, types.Reference | types.Pointer | types.Code):
            name = f"`{local.name}`" if local.name else "a value here"
            message = f"{name} refers to a `{kind}` that may move, so it cannot outlast a wait"
            raise Refusal(span, message, "keep its entity or a copy, and find it again afterwards")
        if not kind.hook == "str":
            pending += kind.parts
