"""Copying a generator's body into a loop over it."""

from collections import defaultdict
from typing import Any, NamedTuple

from tidemill.compiler.ir import nodes as ir


class Expansion(NamedTuple):
    """A generator's body, copied into one loop. Its parameters have yet to be assigned."""

    generator: ir.Function
    block: ir.Block
    variables: dict[ir.Local, ir.Local]  # The copy of each of the generator's own.


def unpack(generator: ir.Expr) -> tuple[list[ir.Stmt], list[ir.Expr]]:
    """Return the steps that evaluate a generator's value, and then its arguments."""
    steps: list[ir.Stmt] = []
    while isinstance(generator, ir.Then):
        steps += generator.steps
        generator = generator.value
    if isinstance(generator, ir.Make):
        return steps, list(generator.parts)
    steps.append(ir.Assign(held := ir.Local(generator.type), generator))
    return steps, [ir.field_of(held, index) for index in range(len(held.type.parts))]


def expand(loop: ir.Each, within: ir.Function | None) -> Expansion:
    """Copy a generator into a loop of the function `within`. The loop's own body is not copied.

    Variables and labels are fresh, since a loop may be inside another over the same generator.
    """
    generator = ir.callee_of(loop)
    assert generator and generator.body is not None
    variables = {each: ir.Local(each.type, each.name) for each in generator.parameters}
    labels: dict[ir.Label, ir.Label] = defaultdict(ir.Label)
    end = ir.Label()

    def copy(node: Any) -> Any:
        if isinstance(node, ir.Local):
            return variables.get(node) or variables.setdefault(node, ir.Local(node.type, node.name))
        if isinstance(node, ir.Leave):
            return ir.Leave(labels[node.label])
        if isinstance(node, ir.Return):
            return ir.Leave(end)
        if isinstance(node, ir.Yield):
            turn = ir.Block(ir.Label(), loop.body, within)
            return ir.Block(ir.Label(), [ir.Assign(loop.item, copy(node.value)), turn])
        node = ir.rebuilt(node, copy)
        if isinstance(node, ir.Loop | ir.Block):
            node.label = labels[node.label]
        return node

    block = ir.Block(end, [copy(step) for step in generator.body], generator)
    return Expansion(generator, block, variables)
