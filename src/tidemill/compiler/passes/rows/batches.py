"""A row loop that tries its rows in lanes, and then runs in order those that gave up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.model.roles import Path
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import INT
from tidemill.compiler.passes.lanes import trees
from tidemill.compiler.passes.lanes.flattening import Flattener
from tidemill.compiler.passes.lanes.widening import Widener


class Row(NamedTuple):
    """What a system does for one row."""

    number: ir.Local
    steps: Sequence[ir.Stmt]
    stores: Sequence[ir.Assign]  # To its columns, at the end.
    # What is set before the loop, with the leaves of each that a row may write.
    given: Mapping[ir.Local, Sequence[Path]]
    may_load: bool  # No row changes memory that another may read.


class Attempt(NamedTuple):
    """Steps that run `width` rows, and set a bit of `done` for each that did not give up."""

    steps: Sequence[ir.Stmt]
    width: int
    done: ir.Local


def in_lanes(program: Program, row: Row, width: int) -> Attempt | None:
    """Return `None` if every row would give up."""
    done = ir.Local(INT, "done")
    try:
        given = {name: _outside(name, written) for name, written in row.given.items()}
        flat = Flattener(program, row.number, given, row.may_load)
        flat.run(row.steps)
        stores = [(_column(each), trees.leaf(flat.value(each.value))) for each in row.stores]
        steps = Widener(flat.out, row.number, given, stores, width).write(done)
        return Attempt(steps, width, done)
    except trees.Unsuitable:
        return None


def _column(store: ir.Assign) -> ir.Deref:
    assert isinstance(store.place, ir.Deref)
    return store.place


def _outside(variable: ir.Local, written: Sequence[Path]) -> trees.Tree:
    holder = [trees.split(variable)]
    for path in written:
        *way, last = 0, *path
        parts = holder
        for index in way:
            parts = trees.branches(parts[index])
        parts[last] = trees.SHARED
    return holder[0]


def emit_batches(
    body: Builder,
    row: ir.Local,
    rows: Sequence[ir.Expr],
    attempt: Attempt,
    alone: Sequence[ir.Stmt],
) -> None:
    """Emit the loop over a range of `rows`. `alone` runs one row by itself."""
    done = ir.AddressOf(types.pointer_to(INT), attempt.done)
    order = build.call(body, "rows_in_lanes", *rows, attempt.width, done)
    turn = ir.Local(types.tuple_of([INT, types.BOOL]))
    either = ir.If(ir.field_of(turn, 1), attempt.steps, alone)
    body.emit(ir.Each(order, turn, [ir.Assign(row, ir.field_of(turn, 0)), either]))
