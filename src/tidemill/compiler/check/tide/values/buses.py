"""In a game with a `[Bus] enum`, its members stand wherever the engine takes a bus's number."""

from tidemill.compiler.check.tide.model.state import TideState
from tidemill.compiler.ir import nodes as ir, ops, types
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.symbols import EnumDecl, FunctionDecl


def _enum(body: TideState) -> types.Enum | None:
    found = body.setting.home.lookup(tide.BUSES, body.span)
    return body.program.enum_type(found) if isinstance(found, EnumDecl) else None


def enum_for(body: TideState, field: types.Field) -> types.Enum | None:
    """Return the game's enum of buses, if it has one and this field is `Sound.bus`."""
    return _enum(body) if field.owner.traits.plays and field.name == "bus" else None


def number(body: TideState, node: tree.Expr, enum: types.Enum) -> ir.Expr:
    return ops.convert(body.expect(node, enum, "a bus"), types.INT)


def numbered(
    body: TideState, decl: FunctionDecl, given: list[tree.Argument]
) -> list[tree.Argument]:
    """Return a call's arguments, with a number for the bus that an engine function takes."""
    names = [each.name for each in decl.node.parameters]
    if not (decl.home.trusted and "bus" in names) or (enum := _enum(body)) is None:
        return given
    return [
        tree.Argument(tree.Known(each.value.span, number(body, each.value, enum)), each.name)
        if each.name == "bus" or (position == 0 and each.name is None and names[0] == "bus")
        else each
        for position, each in enumerate(given)
    ]
