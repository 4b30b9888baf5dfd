"""`parallel`: every step reads the collection as it was, and writes only its own cells.

The steps write to a copy, which takes the collection's place when the loop ends.
"""

from tidemill.compiler.check.core.model.flow import Exit
from tidemill.compiler.check.core.values import vectors
from tidemill.compiler.check.tide.expressions import paths
from tidemill.compiler.check.tide.model import scope, sorts
from tidemill.compiler.check.tide.model.state import Sweep, TideState
from tidemill.compiler.check.tide.statements import loops
from tidemill.compiler.check.tide.values import constants, values
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.types import INT32
from tidemill.compiler.syntax import tide
from tidemill.compiler.syntax.diagnostics import Refusal

LARGEST_BLOCK = 64


def check(body: TideState, node: tide.Parallel) -> None:
    decl = body.function.decl
    if body.restricted_level or decl is None or not decl.traits.run_as:
        fix = "use `foreach`, or move the loop"
        raise Refusal(node.span, "`parallel` goes only directly in a system, view or handler", fix)
    place = paths.locate(body, node.iterable)
    sort = sorts.sort_of(place.type)
    restriction = ir.Restriction(loops.extent(node.body, node.span), "`parallel` step")
    if place.slot and place.slot.labels and node.block_size is None:
        with body.restricting(restriction._replace(may_send=True)):
            loops.foreach(body, tide.Foreach(node.span, node.name, None, node.iterable, node.body))
        return
    if (
        sort not in ("Grid2", "Grid3", "list")
        or not place.is_direct
        or not place.value.type.traits.role
    ):
        fix = "give it a query, or a grid or a list that is a field of a component or a singleton"
        raise Refusal(
            node.iterable.span, f"`parallel` cannot go over `{node.iterable.span.text}`", fix
        )
    size = _block_size(body, node)
    original = body.let(place.read())
    item, drive = loops.by_generator(_corners(body, node, original, size), node.span)
    corner = values.from_engine(body, item)
    sweep = Sweep(node, place, ir.Local(place.type), corner, size)
    entry, written, continues = body.flow, len(body.writes), Exit()
    with body.restricting(restriction), loops.repeated(body):
        scope.bind(body, node.name, "item", corner)
        body.sweep = sweep
        body.continues.append(continues)
        steps = [ir.Block(continues.label, body.block(node.body))]
        body.sweep = None
    body.flow = entry
    if not any(variable is place.slot for variable, *_ in body.writes[written:]):
        body.emit(*drive([*steps], False))
        return
    copy = body.method(original, "copy", [], node.span) if sort != "list" else None
    body.emit(ir.Assign(sweep.copy, copy or body.hook("deep_copy", [original], node.span)))
    body.emit(*drive([*steps], False), *place.store(sweep.copy))


def _block_size(body: TideState, node: tide.Parallel) -> int:
    if node.block_size is None:
        return 1
    size = constants.required(body, node.block_size, INT32, "a block's size")
    assert isinstance(size, ir.Const)
    if not 1 <= size.value <= LARGEST_BLOCK:
        raise Refusal(node.block_size.span, f"a block has 1 to {LARGEST_BLOCK} cells an axis")
    return int(size.value)


def _corners(body: TideState, node: tide.Parallel, collection: ir.Expr, size: int) -> ir.Expr:
    axes = sorts.axes_of(collection.type)
    if axes and size == 1:
        return body.method(collection, "__iter__", [], node.span)
    offset = body.operand(node.offset) if node.offset else ir.integer(0, INT32)
    span = (node.offset or node).span
    if axes:
        vector = vectors.vector_of(body, INT32, axes)
        if offset.type is not vector:
            along_each = body.let(body.coerce(offset, INT32, span, "an offset"))
            offset = ir.Make(vector, [along_each] * axes)
        return body.hook("grid_blocks", [collection, ir.integer(size), offset], span)
    offset = body.coerce(offset, INT32, span, "an offset")
    return body.hook("list_blocks", [collection, ir.integer(size), offset], span)
