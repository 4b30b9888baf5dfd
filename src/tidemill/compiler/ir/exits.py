"""Putting off a block's `return`, `break` and `continue` until something else has run."""

from collections.abc import Sequence

from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.types import BOOL


class PutOffExits:
    """`before` goes ahead of the block, and `after` where its exits are to be taken."""

    def __init__(self) -> None:
        self.before: list[ir.Stmt] = []
        self.after: list[ir.Stmt] = []
        self._end = ir.Label()

    def around(self, steps: Sequence[ir.Stmt]) -> ir.Stmt:
        """Return the steps as a block in which each exit only notes itself. They are changed."""
        block = ir.Block(self._end, steps)
        nodes = list(dict.fromkeys(ir.walk([block])))
        inner = {node.label for node in nodes if isinstance(node, ir.Loop | ir.Block)}

        def put_off(node: ir.Node) -> ir.Node:
            leaves = isinstance(node, ir.Leave) and node.label not in inner
            return self._noted(node) if leaves or isinstance(node, ir.Return) else node

        for node in nodes:
            ir.redirect(node, put_off)
        return block

    def _noted(self, exit_: ir.Node) -> ir.Stmt:
        assert isinstance(exit_, ir.Stmt)
        taken, steps = ir.Local(BOOL, "leaving"), list[ir.Stmt]()
        self.before.append(ir.Assign(taken, ir.FALSE))
        if isinstance(exit_, ir.Return) and exit_.value is not ir.NOTHING:
            result = ir.Local(exit_.value.type, "result")
            self.before.append(ir.Assign(result, ir.Const(result.type)))
            steps, exit_ = [ir.Assign(result, exit_.value)], ir.Return(result, exit_.span)
        self.after.append(ir.If(taken, [exit_]))
        return ir.Block(ir.Label(), [*steps, ir.Assign(taken, ir.TRUE), ir.Leave(self._end)])
