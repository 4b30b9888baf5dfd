"""`Sort`: a merge sort that asks its block about each pair.

A block that only compares one field of its two items is not asked. The items are sorted by that
number's digits, which gives the same order.
"""

from typing import NamedTuple

from tidemill.compiler.check.tide.expressions import paths
from tidemill.compiler.check.tide.model import messages, scope, sorts
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.check.tide.statements import loops
from tidemill.compiler.check.tide.values import naming
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.ir.types import BOOL, Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Diagnostic, Refusal


class _Part(NamedTuple):
    """Some of an item's own bytes."""

    type: Type
    offset: int


def _part(body: TideState, node: tree.Expr, name: tree.Name, item: Type) -> _Part | None:
    """Return what a path such as `a.at.y` reads, if it is only fields of the item `name`."""
    if not isinstance(node, tree.Attribute):
        return _Part(item, 0) if isinstance(node, tree.Name) and node.text == name.text else None
    owner = _part(body, node.owner, name, item)
    if owner is None or not (sorts.is_game_type(owner.type) or owner.type.traits.vector):
        return None
    if (index := naming.field_index(body, owner.type, node.name, node.span)) is None:
        return None
    offset = body.program.layout.of(owner.type).offsets[index]
    return _Part(owner.type.parts[index], owner.offset + offset)


def _by_field(body: TideState, node: tide.Sort, items: ir.Expr) -> ir.Expr | None:
    """Return a call that tries to sort without the block, if that is like `return a.x < b.x`."""
    match node.body:
        case [tree.Return(value=tree.Compare(first=left, rest=[("<" | ">" as relation, right)]))]:
            item = sorts.inner_types(items.type)[0]
        case _:
            return None
    for first, second, ascending in ((left, right, "<"), (right, left, ">")):
        key = _part(body, first, node.first, item)
        if key and sorts.is_number(key.type) and key == _part(body, second, node.second, item):
            reverse = ir.Const(BOOL, relation != ascending)
            arguments = [items, ops.type_value(key.type), ir.integer(key.offset), reverse]
            return body.hook("sort_by_field", arguments, node.span)
    return None


def check(body: TideState, node: tide.Sort) -> None:
    decl = body.function.decl
    if body.blocks or (decl and (decl.owner or decl.node.asynchronous)):
        message = "`Sort` cannot go in a method, a trailing block or async code"
        raise Refusal(node.span, message, "sort in a function, and call that")
    place = paths.locate(body, node.items)
    if sorts.sort_of(place.type) != "list":
        fix = "copy its items to a `List`, and sort that"
        raise Refusal(
            node.items.span, f"only a `List` has `Sort`, not {messages.a(body, place.type)}", fix
        )
    place.require_assigned()
    place.address("sort it")
    answer, done, entry = ir.Local(BOOL), ir.Label(), body.flow
    asked = ir.AddressOf(types.reference_to(BOOL), answer)
    sorting = body.hook("merge_sort", [place.load(), asked], node.span)
    pair, drive = loops.by_generator(sorting, node.span)
    restriction = ir.Restriction(loops.extent(node.body, node.span), "`Sort` block")
    with body.restricting(restriction, (answer, done)), loops.repeated(body):
        for index, name in enumerate((node.first, node.second)):
            item = ir.field_of(pair, index)
            scope.bind(body, name, "item", body.coerce(item, sorts.inner_types(place.type)[0]))
        steps = body.block(node.body)
        if body.flow and not body.abandoned:
            fix = "end every path with a `return`"
            body.report(Diagnostic(node.span, "this `Sort` block can end without an answer", fix))
    body.flow = entry
    asking = [ir.Assign(answer, ir.FALSE), *drive([ir.Block(done, steps)], False)]
    if is_sorted := _by_field(body, node, place.load()):
        asking = [ir.If(is_sorted, [], asking)]
    body.emit(*place.steps, *asking)
