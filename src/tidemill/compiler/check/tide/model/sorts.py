"""The sorts of type that Tide's rules tell apart."""

from tidemill.compiler.check.core.model import classes, open_types
from tidemill.compiler.check.core.model.annotations import evaluate
from tidemill.compiler.check.core.model.program import Program, Setting
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import BOOL, NONE, Type
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import AlreadyReported, Refusal
from tidemill.compiler.syntax.source import Span

LONGEST_ARRAY = 4096
_SORTS = ("str", "list", "dict", "set", "Grid2", "Grid3", "PlayerID", "Rect", "Model")


def sort_of(kind: Type) -> str:
    """Name one of the engine's types that has rules of its own, or else return nothing."""
    return kind.hook if kind.hook in _SORTS else ""


def is_text(kind: Type) -> bool:
    return sort_of(kind) == "str"


def is_collection(kind: Type) -> bool:
    return sort_of(kind) in ("list", "dict", "set", "Grid2", "Grid3")


def axes_of(kind: Type) -> int:
    """Count a grid's axes. Any other type has none."""
    return kind.traits.axes if isinstance(kind, types.Class) else 0


def is_number(kind: Type) -> bool:
    return isinstance(kind, types.Int | types.Float)


def is_handle(kind: Type) -> bool:
    return bool(kind.traits.handle) or sort_of(kind) == "PlayerID"


def is_game_type(kind: Type) -> bool:
    """Say whether the game declared a class or an enum."""
    return isinstance(kind, types.Class | types.Enum) and not kind.decl.home.trusted


def is_key(kind: Type) -> bool:
    return isinstance(kind, types.Int | types.Enum) or is_text(kind) or is_handle(kind)


def has_equality(kind: Type) -> bool:
    return is_key(kind) or is_number(kind) or kind is BOOL


def is_outcome(kind: Type) -> bool:
    return kind.traits.outcome


def is_supplied(kind: Type | None) -> bool:
    """Say whether only the engine makes one, for a parameter."""
    return kind is not None and bool(kind.traits.given)


def optional_item(kind: Type) -> Type | None:
    return kind.members[1] if isinstance(kind, types.Union) else None


def inner_types(kind: Type) -> list[Type]:
    """List the types that a value holds directly."""
    if isinstance(kind, types.Class):
        return list(kind.arguments if kind.by_address or is_text(kind) else kind.parts)
    return list(open_types.arguments_of(kind))


def types_within(kind: Type) -> list[Type]:
    """List a type and all that it holds, to any depth."""
    found = {kind: None}
    pending = [kind]
    while pending:
        fresh = [each for each in inner_types(pending.pop()) if each not in found]
        found |= dict.fromkeys(fresh)
        pending += fresh
    return list(found)


def holds_collections(kind: Type) -> bool:
    """Say whether copying a value's own bytes would share something that can change."""
    return types.holds_cells(kind) and any(map(types.is_cell, types_within(kind)))


def holds_objects(kind: Type) -> bool:
    """Say whether a value holds an engine's object, into which any `mut` parameter may point."""
    objects = (each for each in types_within(kind) if isinstance(each, types.Class))
    return any(
        holds_collections(each) and not (is_game_type(each) or is_collection(each))
        for each in objects
    )


def holds_grid(kind: Type) -> bool:
    """Say whether a type is a component or a singleton with a grid, which is never copied whole."""
    return not axes_of(kind) and types.holds_cells(kind) and any(map(axes_of, types_within(kind)))


def elements_in(kind: Type) -> int:
    return kind.count * elements_in(kind.item) if isinstance(kind, types.Fixed) else 1


def check_copyable(kind: Type, span: Span) -> None:
    """Refuse a copy of what holds a long array. Only an audio function's state can."""
    if (count := max(map(elements_in, types_within(kind)))) > LONGEST_ARRAY:
        message = f"an array has 1 to {LONGEST_ARRAY} elements in all, not {count}"
        fix = "use a `List` or a `Grid2`; only an audio function's state, passed as `mut`, has more"
        raise Refusal(span, message, fix)


def check_storable(kind: Type, span: Span, where: str, is_copied: bool = True) -> None:
    """Refuse what is not a value that a variable, a field or a collection can keep."""
    if kind is classes.BROKEN:
        raise AlreadyReported
    if kind is NONE or isinstance(kind, types.Static | types.Generator):
        fix = "use a value, or a call that returns one"
        raise Refusal(span, f"{where} needs a value, and `{span.text}` has none", fix)
    if is_supplied(kind):
        raise Refusal(span, f"{where} cannot keep `{span.text}`", "use the parameter itself")
    if is_copied:
        check_copyable(kind, span)


def outcome_of(program: Program, value: Type, error: Type) -> types.Class:
    return program.hook_type("Outcome", value, error)


def written(setting: Setting, node: tree.Expr) -> Type:
    """Return the type that an annotation names, which must leave nothing open."""
    kind = evaluate(setting, node, inline=True)
    if kind is types.ANY or (isinstance(kind, types.Class) and types.ANY in kind.arguments):
        example = ", ".join(["int"] * (len(open_types.arguments_of(kind)) or 2))
        fix = f"write it like `{node.span.text}<{example}>`"
        raise Refusal(node.span, f"`{node.span.text}` needs to say what it holds", fix)
    return kind
