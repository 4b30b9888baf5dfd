"""A row loop that prefetches its columns.

A processor's own prefetching falls behind a vector loop over several columns that are not in its
cache. A prefetch would stop LLVM from vectorising, so it goes between strips of rows.
"""

from collections.abc import Iterator, Sequence

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import INT, NONE
from tidemill.compiler.passes.rows.vectorising import ROLLED, SCALAR
from tidemill.engine.world.storage.allocation import LINE
from tidemill.engine.world.storage.runner import STRIP

# Rows between a prefetch and its use. A page of each column hides the walk to its next page, but
# what has been fetched must stay in the nearest cache until then.
NEAREST, FARTHEST = 256, 1024
BYTES_AHEAD = 20 << 10


def prefetches(
    body: Builder, columns: Sequence[ir.Expr], row: ir.Expr, count: int
) -> Iterator[ir.Stmt]:
    """Prefetch for a loop that takes `count` rows at a time. A column is a pointer to row 0."""
    sizes = [_item_size(body, column) for column in columns]
    distance = min(max(BYTES_AHEAD // (sum(sizes) or 1) & -STRIP, NEAREST), FARTHEST)
    for column, size in zip(columns, sizes, strict=True):
        for ahead in range(distance, distance + count, max(LINE // size, 1)):
            place = build.offset(column, build.arithmetic(Op.ADD, row, ahead))
            yield ir.Do(ir.Prim(NONE, Op.PREFETCH, [place]))


def _item_size(body: Builder, column: ir.Expr) -> int:
    assert isinstance(column.type, types.Pointer)
    return body.program.layout.size(column.type.target)


def emit_strips(
    body: Builder,
    row: ir.Local,
    rows: Sequence[ir.Expr],
    steps: Sequence[ir.Stmt],
    ending: Sequence[ir.Stmt],
    columns: Sequence[ir.Expr],
    hints: Sequence[str],
) -> None:
    """Emit a loop that runs `steps` for each `row` of a range, and `ending` after a whole strip."""
    first, last = rows
    start, within, label = ir.Local(INT, "strip"), ir.Local(INT, "within"), ir.Label()
    following = build.arithmetic(Op.ADD, start, STRIP)
    with body.collect() as strip:
        body.emit(ir.If(build.compare(Op.GT, following, last), [ir.Leave(label)]))
        body.emit(*prefetches(body, columns, start, STRIP))
        each = [ir.Assign(row, build.arithmetic(Op.ADD, start, within)), *steps]
        whole = ir.integer(0), ir.integer(STRIP)
        build.count_up(body, within, *whole, lambda: body.emit(*each), hints)
        body.emit(*ending, ir.Assign(start, following))
    body.emit(ir.Assign(start, first), ir.Loop(label, strip, [ROLLED]))
    build.count_up(body, row, start, last, lambda: body.emit(*steps), [ROLLED, *SCALAR])
