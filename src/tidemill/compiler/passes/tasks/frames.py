"""The classes whose cells hold waiting tasks: one for each async function, under one base."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.made_classes import Members, declare
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.check.core.stored.frames import Outline, declare_frame, live_variables
from tidemill.compiler.check.core.stored.resuming import Machine
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import ClassDecl, Storage


class Frames:
    def __init__(self, program: Program) -> None:
        self.program = program
        task = program.hook("Task")
        assert isinstance(task, ClassDecl)
        self._members = Members(program.class_type(task), {})
        self.base = declare(program, "task", self._members)

    @property
    def classes(self) -> list[ClassDecl]:
        return [self.base.decl, *self._members.derived]

    def add(self, outline: Outline, steps: Sequence[ir.Stmt], given: Sequence[ir.Expr]) -> Machine:
        """Declare a task's class. `engine.world.saves.stored_tasks` reads its name."""
        live = live_variables(self.program, steps, given)
        for wait, variables in live.items():
            for local in variables:
                check_kept(self.program, local, wait.span)
        frame = declare_frame(self.program, self.base, "task", outline, live)
        self._members.derived.append(frame.decl)
        return Machine(frame, steps, live, _suspend)


def _suspend(body: Builder, task: ir.Expr, wait: ir.Call, leave: list[ir.Stmt]) -> list[ir.Stmt]:
    return [ir.If(body.hook("suspend", [task, *wait.arguments]), leave)]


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
