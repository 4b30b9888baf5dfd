"""Gathering what a system in lanes looks up, for each batch of rows just before it is tried."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.game.generated import building as build
from tidemill.compiler.game.generated.building import arithmetic, call, do
from tidemill.compiler.game.model.registry import registry_of
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.layout import Leaf
from tidemill.compiler.ir.opcodes import Op
from tidemill.compiler.ir.types import BOOL, INT, Type
from tidemill.compiler.passes.lanes.lookups import Lookups
from tidemill.engine.world.schedule.lane_batches import BATCH

# Where only some rows look anything up, gathering begins once this many of a batch have run alone.
WORTH_GATHERING = BATCH // 8


def emit_gathering(
    body: Builder, row: ir.Local, rows: Sequence[ir.Expr], lookups: Lookups
) -> tuple[ir.Stmt, ir.Stmt]:
    """Emit what precedes a loop. Return a step for each try, and one for each lone row."""
    begin, end = rows
    stop, alone = ir.Local(INT, "stop"), ir.Local(INT, "alone")
    body.emit(ir.Assign(lookups.is_gathered, ir.Const(BOOL, lookups.is_certain)))
    body.emit(ir.Assign(stop, begin), ir.Assign(alone, ir.integer(0)))
    with body.collect() as steps:
        is_common = build.compare(Op.GE, alone, ir.integer(WORTH_GATHERING))
        body.emit(ir.If(is_common, [ir.Assign(lookups.is_gathered, ir.TRUE)]))
        body.emit(ir.Assign(alone, ir.integer(0)))
        body.emit(ir.Assign(stop, ir.Prim(INT, Op.LEAST, [arithmetic(Op.ADD, row, BATCH), end])))
        for column in lookups.columns:
            before = ir.Prim(INT, Op.NEG, [row])
            body.emit(ir.Assign(column, build.offset(_room(column.type), before)))
        with body.collect() as gathering:
            _gather(body, lookups, row, stop, end)
        body.emit(ir.If(lookups.is_gathered, gathering))
    counting = ir.Assign(alone, arithmetic(Op.ADD, alone, 1))
    return ir.If(build.compare(Op.GE, row, stop), steps), counting


def _gather(body: Builder, lookups: Lookups, start: ir.Expr, stop: ir.Expr, end: ir.Expr) -> None:
    world, count = body.let(_match(body)), arithmetic(Op.SUB, stop, start)
    for (handles, kind), lookup in lookups.found.items():
        first, has, *outs = (build.offset(each, start) for each in (handles, *lookup.columns))
        if kind is None:
            do(body, "gather_existence", world, first, count, has)
        else:
            known = count if handles in lookups.columns else arithmetic(Op.SUB, end, start)
            leaves = _described(body, kind, list(lookup.leaves), outs)
            do(body, "gather", world, first, count, known, has, *leaves)


def packer_of(program: Program, symbol: str, lookups: Lookups) -> ir.Function | None:
    """Generate a system's `pack`, if every row gathers."""
    if not lookups.always_read:
        return None
    rows = ir.Local(INT, "rows")

    def write(body: Builder) -> None:
        for kind, leaves in lookups.always_read.items():
            outs = [ir.Const(types.pointer_to(leaf.type)) for leaf in leaves]
            do(body, "pack", _match(body), rows, *_described(body, kind, leaves, outs))

    return program.generate(f"{symbol}.pack", [rows], types.NONE, write)


def _match(body: Builder) -> ir.Expr:
    return call(body, "world_of", call(body, "runner"), False, False)


def _described(
    body: Builder, kind: Type, leaves: Sequence[Leaf], outs: Sequence[ir.Expr]
) -> list[ir.Expr]:
    """Return the arguments that tell the engine which leaves are meant."""
    number = ir.integer(registry_of(body.program).number(kind))
    offsets = [ir.integer(leaf.offset) for leaf in leaves]
    return [
        number,
        *(ir.Make(types.tuple_of(v.type for v in each), each) for each in (offsets, outs)),
    ]


def _room(pointer: Type) -> ir.Expr:
    """Point at new room on the stack, for an item for each row of a batch."""
    assert isinstance(pointer, types.Pointer)
    room = ir.Local(types.fixed_of(pointer.target, BATCH))
    return ir.AddressOf(pointer, ir.Element(pointer.target, room, ir.integer(0)))
