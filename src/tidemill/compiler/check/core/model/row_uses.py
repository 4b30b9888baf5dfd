"""What a program's uses teach about its rows, the dicts whose keys each have their own type."""

from tidemill.compiler.check.core.model.open_types import arguments_of
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.frontend.python import rows
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.source import Span


def is_row(kind: Type) -> bool:
    return isinstance(kind, types.Class) and rows.is_row(kind.decl)


def make_plain(program: Program, kind: Type, span: Span) -> None:
    """Let the rows in a type be plain dicts from the next round on, since one is used as such."""
    learnt = program.learnt
    if isinstance(kind, types.Class) and is_row(kind) and kind.decl not in learnt.plain_rows:
        learnt.plain_rows.add(kind.decl)
        learnt.start_over(span)
    for each in arguments_of(kind):
        make_plain(program, each, span)


def widen(program: Program, row: types.Class, key: str, kind: Type, span: Span) -> None:
    """Let a key hold this type too, from the next round on."""
    known = program.learnt.row_keys.setdefault((row.decl, key), [])
    if kind not in map(program.resolve, known):
        known.append(kind)
        program.learnt.start_over(span)
