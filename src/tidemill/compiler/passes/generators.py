"""Inlining generators, so that a loop over one is an ordinary loop and no back end sees a `Yield`.

A generator has no frame at run time. Its value holds only its arguments, and each `Each` becomes a
copy of its body in which every `Yield` assigns the item and runs the loop's body. That body is then
inside the generator's `Try` and `Finally`, which is how `with` works on a generator.

The pass runs last, because the analyses read a loop over a generator more easily than its
expansion. `tasks` and `lanes` need some loops opened sooner, and call `expand` for those.
"""

from collections.abc import Callable

from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.ir.expansion import expand, unpack


def inline_generators(
    function: ir.Function, check: Callable[[ir.Function], object] = lambda _: None
) -> None:
    """Replace each `Each` of a function. `check` gives a body to a generator that has none yet."""
    loops = [node for node in function.references if isinstance(node, ir.Each)]
    if not loops:
        return
    for generator in filter(None, map(ir.callee_of, loops)):
        check(generator)
        inline_generators(generator, check)

    def rewrite(node: ir.Node) -> ir.Node:
        node = ir.rebuilt(node, rewrite)
        if not isinstance(node, ir.Each):
            return node
        generator, block, variables = expand(node, function)
        steps, arguments = unpack(node.generator)
        steps += map(ir.Assign, (variables[each] for each in generator.parameters), arguments)
        return ir.Block(ir.Label(), [*steps, block])

    function.body = [rewrite(step) for step in function.body or ()]  # type: ignore[misc]
