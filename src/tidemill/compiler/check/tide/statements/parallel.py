"""`parallel`: every step reads the collection as it was, and writes only its own cells.

A step with one plain cell changes a variable, which `engine.tide.parallel` stores. Any other writes
to a copy of the collection, which takes its place when the loop ends.
"""

from tidemill.compiler.check.core.model.flow import Exit
from tidemill.compiler.check.core.values import vectors
from tidemill.compiler.check.tide.expressions import paths
from tidemill.compiler.check.tide.model import scope, sorts
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import Sweep, TideState
from tidemill.compiler.check.tide.statements import loops
from tidemill.compiler.check.tide.values import constants
from tidemill.compiler.check.tide.values.accesses import named_field
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import INT32
from tidemill.compiler.syntax import tide
from tidemill.compiler.syntax.diagnostics import Refusal

LARGEST_BLOCK = 64


def check(body: TideState, node: tide.Parallel) -> None:
    decl = body.function.decl
    if body.restricted_level or decl is None or not (decl.traits.run_as or decl.traits.worker):
        message = "`parallel` goes only directly in a system, view, handler or worker"
        raise Refusal(node.span, message, "use `foreach`, or move the loop")
    place = paths.locate(body, node.iterable)
    restriction = ir.Restriction(loops.extent(node.body, node.span), "`parallel` step")
    if place.slot and place.slot.labels and node.block_size is None:
        with body.restricting(restriction._replace(may_send=True)):
            loops.foreach(body, tide.Foreach(node.span, node.name, None, node.iterable, node.body))
        return
    is_own = decl.traits.worker or place.value.type.traits.role
    if sorts.sort_of(place.type) not in ("Grid2", "Grid3", "list") or not (
        place.is_direct and is_own
    ):
        fix = "give it a query, or a grid or a list that is a field of a component or a singleton"
        raise Refusal(
            node.iterable.span, f"`parallel` cannot go over `{node.iterable.span.text}`", fix
        )
    size, original = _block_size(body, node), body.let(place.read())
    is_plain = not types.holds_cells(sorts.inner_types(place.type)[0])
    if is_plain and size == 1 and not place.read_only:
        _over_cells(body, node, place, original, restriction)
    else:
        _over_copy(body, node, place, original, restriction, size)


def _steps(body: TideState, sweep: Sweep, restriction: ir.Restriction) -> ir.Stmt:
    entry, continues = body.flow, Exit()
    with body.restricting(restriction), loops.repeated(body):
        scope.bind(body, sweep.node.name, "item", sweep.corner)
        body.sweep = sweep
        body.continues.append(continues)
        steps = body.block(sweep.node.body)
        body.sweep = None
    body.flow = entry
    return ir.Block(continues.label, steps)


def _over_cells(
    body: TideState, node: tide.Parallel, place: Place, original: ir.Expr, limits: ir.Restriction
) -> None:
    span, kind = node.span, sorts.inner_types(place.type)[0]
    patches = body.let(body.hook("patches_of", [original], span))
    spare = body.let(body.hook("spare_cells", [original], span))
    patch, each_patch = loops.by_generator(body.hook("each_patch", [patches, ir.TRUE], span), span)
    step, each_step = loops.by_generator(
        body.hook("steps_in", [original, spare, patch], span), span
    )
    own = ir.Local(kind, "cell")
    steps = [
        ir.Assign(own, named_field(step, "value")),
        _steps(body, Sweep(node, place, original, own, named_field(step, "at"), 1, step), limits),
        ir.Assign(ir.Deref(kind, named_field(step, "new")), own),
    ]
    body.emit(*each_patch(each_step(steps, False), False))
    place.require_writable()
    body.emit(ir.Do(body.hook("store_steps", [place.load(), spare, patches], span)))


def _over_copy(
    body: TideState,
    node: tide.Parallel,
    place: Place,
    original: ir.Expr,
    limits: ir.Restriction,
    size: int,
) -> None:
    span, offset, copy = node.span, _offset(body, node, place.type), ir.Local(place.type)
    is_list = not sorts.axes_of(place.type)
    made = (
        body.hook("deep_copy", [original], span) if is_list else body.method(original, "copy", [])
    )
    body.emit(ir.Assign(copy, made))
    patches = body.let(body.hook("patches_of", [copy], span))
    is_plain = not types.holds_cells(sorts.inner_types(place.type)[0])
    shareable = body.hook("can_share_blocks", [copy], span) if is_plain else ir.FALSE
    patch, each_patch = loops.by_generator(
        body.hook("each_patch", [patches, shareable], span), span
    )
    blocks = body.hook("blocks_in", [original, patch, ir.integer(size), offset], span)
    corner, each_block = loops.by_generator(blocks, span)
    written = len(body.writes)
    steps = _steps(body, Sweep(node, place, original, copy, corner, size), limits)
    body.emit(*each_patch(each_block([steps], False), False))
    if any(variable is place.slot for variable, *_ in body.writes[written:]):
        body.emit(*place.store(copy))


def _block_size(body: TideState, node: tide.Parallel) -> int:
    if node.block_size is None:
        return 1
    size = constants.required(body, node.block_size, INT32, "a block's size")
    assert isinstance(size, ir.Const)
    if not 1 <= size.value <= LARGEST_BLOCK:
        fix = "write a number in that range after `by`"
        raise Refusal(node.block_size.span, f"a block has 1 to {LARGEST_BLOCK} cells an axis", fix)
    return int(size.value)


def _offset(body: TideState, node: tide.Parallel, collection: types.Type) -> ir.Expr:
    offset = body.operand(node.offset) if node.offset else ir.integer(0, INT32)
    axes = sorts.axes_of(collection)
    if axes and offset.type is vectors.vector_of(body, INT32, axes):
        return body.let(offset)
    along_each = body.let(body.coerce(offset, INT32, (node.offset or node).span, "an offset"))
    if not axes:
        return ops.convert(along_each, types.INT)
    return body.let(ir.Make(vectors.vector_of(body, INT32, axes), [along_each] * axes))
