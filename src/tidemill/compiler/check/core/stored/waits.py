"""The calls at which a function can stop, to be resumed later."""

from collections.abc import Sequence

from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.syntax.source import Span
from tidemill.engine.library.index import HOOK_OF

PAUSE = "pause"  # The attribute of what a stored generator calls in place of a `yield`.


def pause(value: ir.Expr, span: Span) -> ir.Call:
    """Return a wait that hands over a value."""
    marker = ir.Function(PAUSE, [ir.Local(value.type)], types.NONE, attributes={PAUSE})
    return ir.Call(types.NONE, marker, [value], span)


def is_wait(node: ir.Node) -> bool:
    callee = ir.callee_of(node) if isinstance(node, ir.Call) else None
    if callee is None or callee.decl is None:
        return callee is not None and PAUSE in callee.attributes
    return HOOK_OF.get(callee.decl.symbol) == "wait"


def is_steady(value: ir.Expr, given: Sequence[ir.Expr]) -> bool:
    """Say whether a value can be worked out again after a wait, and mean the same thing."""
    if isinstance(value, ir.AddressOf):
        place = value.place
        while isinstance(place, ir.Field) and not types.is_address(place.owner.type):
            place = place.owner
        return isinstance(place, ir.Local) or is_steady(place, given)
    if isinstance(value, ir.Deref):
        return value.pointer in given
    return isinstance(value, ir.Const) or value in given


class Waits:
    """Lists the waits under a node, in order."""

    def __init__(self) -> None:
        self._found: dict[ir.Node, list[ir.Call]] = {}

    def under(self, *nodes: ir.Node) -> list[ir.Call]:
        for node in nodes:
            if node not in self._found:
                own = [node] if isinstance(node, ir.Call) and is_wait(node) else []
                self._found[node] = self.under(*ir.children(node)) + own
        return [wait for node in nodes for wait in self._found[node]]
