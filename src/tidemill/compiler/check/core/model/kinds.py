"""Questions about what sort of type a type is."""

from tidemill.compiler.check.core.model import classes
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import BOOL, FLOAT, FLOAT32, INT32, NONE, Type
from tidemill.compiler.syntax import symbols

_RANKS: dict[Type, int] = {INT32: 0, FLOAT32: 1, FLOAT: 2}


def is_integer(kind: Type) -> bool:
    return kind is BOOL or isinstance(kind, types.Int) or kind.traits.int_enum


def is_number(kind: Type) -> bool:
    return isinstance(kind, types.Float) or is_integer(kind)


def is_tuple(kind: Type) -> bool:
    return isinstance(kind, types.Tuple) or kind.traits.named_tuple


def is_vector(kind: Type) -> bool:
    return isinstance(kind, types.Class) and bool(kind.traits.vector)


def is_color(kind: Type) -> bool:
    return kind.traits.vector == "rgba"


def widens(given: Type, kind: Type) -> bool:
    """Say whether one vector converts to another by itself."""
    if not (is_vector(given) and is_vector(kind)) or is_color(given) or is_color(kind):
        return False
    same_size = len(given.parts) == len(kind.parts)
    return same_size and _RANKS[given.parts[0]] < _RANKS[kind.parts[0]]


def is_iterable(kind: Type) -> bool:
    if isinstance(kind, types.Union):
        return all(map(is_iterable, kind.members))
    if isinstance(kind, types.Static):
        return isinstance(kind.meaning, types.Enum)
    direct = isinstance(kind, types.Generator | types.Fixed) or is_tuple(kind)
    special = kind.traits.flag or kind.traits.str_enum or is_indexed(kind)
    return direct or is_vector(kind) or bool(classes.member(kind, "__iter__") or special)


def is_indexed(kind: Type) -> bool:
    """Recognise a game's class that Python would loop over by indexing it."""
    method = classes.member(kind, "__getitem__")
    return isinstance(method, symbols.FunctionDecl) and not method.home.trusted


def is_callable(kind: Type) -> bool:
    if isinstance(kind, types.Union):
        return all(map(is_callable, kind.members))
    direct = isinstance(kind, types.Static | types.Closure | types.Code)
    return direct or classes.member(kind, "__call__") is not None


def without_none(kind: Type) -> Type:
    return types.union_of(member for member in types.members_of(kind) if member is not NONE)
