"""Aliases that contain themselves, such as `Tree = int | list["Tree"]`.

The alias is first read with a placeholder where it names itself. Each container that holds the
placeholder is then *tied*: its arguments are replaced by the real ones, which lead back to it. A
tied container keeps its first name, and walks over types stop at it.
"""

from collections.abc import Callable
from functools import partial

from tidemill.compiler.check.core.model.open_types import arguments_of, is_open, mentions
from tidemill.compiler.check.core.model.program import Program
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span


def placeholder(program: Program, name: str) -> Type:
    found: Type = program.memo(("alias placeholder", name), lambda: Type(name, f"alias {name}"))
    return found


def tied(program: Program, name: str, read: Callable[[Program], Type], span: Span) -> Type:
    """Return the type of an alias. `read` gives it with its placeholder, in any round's program."""
    kind, own = read(program), placeholder(program, name)
    seen: list[Type] = program.memo(("tied alias", name), list)
    if kind in seen or not mentions(kind, lambda each: each is own):
        return kind
    if seen:
        raise Refusal(span, f"two aliases named `{name}` contain themselves", "rename one")
    holders = _holders(kind, lambda part: mentions(part, lambda each: each is own))
    if is_open(kind) or not all(each.traits.container for each in holders):
        message = f"`{name}` contains itself other than in a list, a dict or a set of known types"
        raise Refusal(span, message, "make it a dataclass with a field of its own type")
    seen.append(kind)
    seen += holders

    def again(place: int, later: Program) -> Type:
        tied(later, name, read, span)
        found: Type = later.memo(("tied alias", name), list)[place]
        return found

    for place, holder in enumerate(holders, 1):
        assert isinstance(holder, types.Class)
        real = tuple(_replaced(program, each, own, kind) for each in holder.arguments)
        holder.arguments, holder.tied = real, partial(again, place)
        program.memo((holder.decl, real), lambda holder=holder: holder)  # type: ignore[misc]
    return kind


def _holders(kind: Type, leads_back: Callable[[Type], bool]) -> list[Type]:
    """List the outermost types, apart from unions and tuples, that lead to the placeholder."""
    if isinstance(kind, types.Union | types.Tuple):
        found = (each for part in arguments_of(kind) for each in _holders(part, leads_back))
        return list(dict.fromkeys(found))
    return [kind] if leads_back(kind) else []


def _replaced(program: Program, kind: Type, old: Type, new: Type) -> Type:
    inner = [_replaced(program, each, old, new) for each in arguments_of(kind)]
    match kind:
        case types.Class() if inner:
            return program.class_type(kind.decl, inner)
        case types.Tuple():
            return types.tuple_of(inner)
        case types.Union():
            return types.union_of(inner)
    return new if kind is old else kind
