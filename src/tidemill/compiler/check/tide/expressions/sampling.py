"""Grids as textures, and the `[Filter]` and `[Wrap]` of a field that holds a grid or a target."""

from collections.abc import Mapping
from typing import Any

from tidemill.compiler.check.tide.expressions import paths
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.check.tide.model.places import Place
from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal


def adapted(
    body: TideState, owner: Place, callee: tree.Attribute, node: tree.Call
) -> tuple[Place, tree.Call]:
    """Return a method's receiver and call, with each image as the texture that it stands for."""
    if callee.name == "Sample":
        image = owner.read() if sorts.sort_of(owner.type) == "Grid2" else None
        image = image and body.hook("captured", [image], node.span)
        if options := _declared(body, callee.owner):
            image = _read_as(body, image or owner.read(), options, node)
        return paths.loose(body, image, callee.owner.span) if image else owner, node
    if not owner.type.traits.draws_meshes:
        return owner, node
    arguments = []
    for argument in node.arguments:
        if options := _declared(body, argument.value):
            value = body.expression(argument.value)
            if not value.type.traits.draws_meshes:
                value = _read_as(body, value, options, node)
            argument = tree.Argument(tree.Known(argument.value.span, value), argument.name)
        arguments.append(argument)
    return owner, tree.Call(node.span, node.callee, arguments)


def _declared(body: TideState, node: tree.Expr) -> Mapping[str, Any]:
    """Return the options of the field that `a.b` or `a.b.color` names, if they give a sampling."""
    start = node
    while isinstance(start, tree.Attribute):
        start = start.owner
    if not (isinstance(node, tree.Attribute) and isinstance(start, tree.Name)):
        return {}
    try:
        kind = types.unreferenced(paths.locate(body, node.owner).type)
    except (Refusal, AlreadyReported):
        return {}  # The call reports it.
    for field in kind.fields if isinstance(kind, types.Class) else ():
        if field.name == node.name and field.options.keys() & {"filter", "wrap"}:
            return field.options
    return _declared(body, node.owner) if node.name == "color" else {}


def _read_as(
    body: TideState, image: ir.Expr, options: Mapping[str, Any], node: tree.Call
) -> ir.Expr:
    def mode(name: str) -> ir.Expr:
        kind = body.annotation(tree.Known(node.span, body.program.hook(name)))
        return ir.Const(kind, int(options.get(name.lower(), 0)))

    modes = [mode("Filter"), mode("Wrap")]
    return body.hook("declared", [image, *modes], node.span)
