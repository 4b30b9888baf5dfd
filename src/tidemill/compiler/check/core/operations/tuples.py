"""Tuples that are written out."""

from collections.abc import Sequence

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.model.open_types import is_open
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax import tree


def literal(body: Checker, node: tree.Tuple, want: Type | None) -> ir.Expr:
    wanted: Sequence[Type | None] = [None] * len(node.items)
    for option in types.members_of(want) if want else ():
        if isinstance(option, types.Tuple) and len(option.items) == len(node.items):
            wanted = option.items
        elif isinstance(option, types.Class) and option.hook == "sequence":
            wanted = option.arguments * len(node.items)
    steps: list[ir.Stmt] = []
    items: list[ir.Expr] = []
    spreads = any(isinstance(item, tree.Starred) for item in node.items)
    for item, kind in zip(node.items, wanted):
        if not isinstance(item, tree.Starred):
            value = body.expression(item, kind)
            value = body.unnarrowed.get(value, value) if want is types.ANY else value
            fitted = coercion.attempt(body, value, kind) if kind and not is_open(kind) else None
            value = coercion.natural(body, value) if fitted is None else fitted
            items.append(body.let(value, steps) if spreads else value)
        elif kinds.is_tuple((value := body.expression(item.value)).type):
            items += coercion.items_of(body, value, steps)
        else:
            listed = body.expression(tree.Display(node.span, "list", node.items))
            return body.call(body.program.hook("sequence"), [listed], node.span)
    return ir.then(steps, ir.Make(types.tuple_of(item.type for item in items), items))
