"""Which variables are still to be read after each wait."""

from collections.abc import Sequence

from tidemill.compiler.check.core.stored.waits import is_wait
from tidemill.compiler.ir import nodes as ir

Live = frozenset[ir.Local]
NONE: Live = frozenset()


def live_after_waits(steps: Sequence[ir.Stmt]) -> dict[ir.Node, Live]:
    walk = _Backwards()
    walk.sequence(steps, NONE)
    return walk.at_waits


class _Backwards:
    """Each method is given what is live after a node, and returns what is live before it."""

    def __init__(self) -> None:
        self.at_waits: dict[ir.Node, Live] = {}
        self.at_labels: dict[ir.Label, Live] = {}
        self.at_tops: dict[ir.Node, Live] = {}
        self.on_leaving = NONE  # What the enclosing handlers and cleanups need.

    def sequence(self, nodes: Sequence[ir.Node], live: Live) -> Live:
        for node in reversed(nodes):
            live = self.node(node, live)
        return live

    def node(self, node: ir.Node, live: Live) -> Live:
        match node:
            case ir.Local():
                return live | {node}
            case ir.Assign(place=ir.Local() as local):
                return self.node(node.value, live - {local})
            case ir.If():
                sides = self.sequence(node.body, live) | self.sequence(node.otherwise, live)
                return self.node(node.condition, sides)
            case ir.Choose():
                sides = self.node(node.chosen, live) | self.node(node.other, live)
                return self.node(node.condition, sides)
            case ir.Block() | ir.Loop():
                return self._labelled(node, live)
            case ir.Each():
                live = self._repeated(node, live, NONE | {node.item})
                return self.node(node.generator, live)
            case ir.Leave():
                return self.at_labels[node.label] | self.on_leaving
            case ir.Fail() | ir.Unreachable():
                return self.on_leaving
            case ir.Try():
                return self._guarded(node.body, self.sequence(node.handler, live), live)
            case ir.Finally():
                cleanup = self.sequence(node.cleanup, NONE)
                return self._guarded(node.body, cleanup, self.sequence(node.cleanup, live))
            case ir.Call():
                live |= self.on_leaving
                if is_wait(node):
                    self.at_waits[node] = self.at_waits.get(node, NONE) | live
        return self.sequence(ir.children(node), live)

    def _labelled(self, node: ir.Block | ir.Loop, live: Live) -> Live:
        outer = self.at_labels
        self.at_labels = {**outer, node.label: live}
        if isinstance(node, ir.Loop):
            live = self._repeated(node, NONE, NONE)
        else:
            live = self.sequence(node.body, live)
        self.at_labels = outer
        return live

    def _repeated(self, node: ir.Loop | ir.Each, after: Live, assigned: Live) -> Live:
        """Iterate to a fixed point. An inner loop starts from its last result, to save rounds."""
        top = self.at_tops.get(node, NONE) | after
        while not (found := self.sequence(node.body, top) - assigned) <= top:
            top |= found
        self.at_tops[node] = top
        return top

    def _guarded(self, body: Sequence[ir.Stmt], needed: Live, live: Live) -> Live:
        outer, self.on_leaving = self.on_leaving, self.on_leaving | needed
        live = self.sequence(body, live)
        self.on_leaving = outer
        return live
