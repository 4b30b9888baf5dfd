"""The type of constant dicts that are alike, such as the rows of a table from JSON.

If their values have one type, they are a `dict`. Otherwise each key has a type of its own, as in a
`TypedDict`, and a key that some of them lack is optional.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from tidemill.compiler.check.core.model import kinds
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.open_types import mentions
from tidemill.compiler.check.core.values import coercion
from tidemill.compiler.frontend.python import rows
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import NEVER, NONE, Type

MOST_KEYS = 64

Common = Callable[[Collection[Any]], Type]  # Gives the type that some values have in common.


def is_plain_dict(value: object) -> bool:
    return type(value) is dict and all(type(key) is str for key in value)


def type_of(body: Builder, dicts: Sequence[dict[str, Any]], common: Common) -> Type:
    """Return the one type of some dicts whose keys are text."""
    columns: dict[str, list[Any]] = {}
    for each in dicts:
        for key, value in each.items():
            columns.setdefault(key, []).append(value)
    values = [value for column in columns.values() for value in column]
    if len(columns) <= MOST_KEYS and not all(type(value) is dict for value in values):
        typed = {key: common(column) for key, column in columns.items()}
        optional = frozenset(key for key in columns if len(columns[key]) < len(dicts))
        if row := row_type(body, typed, optional, len(dicts) > 1 and not optional):
            return row
    return body.program.hook_type("dict", common(list(columns)), common(values))


def _are_mixed(body: Builder, columns: Collection[Type], are_columns: bool) -> bool:
    """Whole and fractional numbers count as two types only in the columns of like rows."""
    present = {kinds.without_none(kind) for kind in columns if _is_settled(kind)} - {NEVER}
    if all(map(kinds.is_number, present)):
        return len(present) > 1 and (are_columns or types.BOOL in present)
    return len(present) > 1 and isinstance(coercion.join_all(body, [*present]), types.Union)


def _is_settled(kind: Type) -> bool:
    return not mentions(kind, lambda each: each is NEVER)


def row_type(
    body: Builder, columns: dict[str, Type], optional: frozenset[str], are_columns: bool = False
) -> types.Class | None:
    """Return the class for dicts with these keys, unless a plain `dict` serves."""
    if not _are_mixed(body, columns.values(), are_columns):
        return None
    if any(NONE in types.members_of(columns[key]) for key in optional):
        return None  # An absent key is stored as `None`.
    if not all(map(_is_settled, columns.values())):
        return None
    decl = rows.declared(body.program.python, tuple(columns), optional)
    program = body.program
    if decl in program.learnt.plain_rows:
        return None
    stored = (map(program.resolve, program.learnt.row_keys.get((decl, key), ())) for key in columns)
    joined = (coercion.join_all(body, [own, *more]) for own, more in zip(columns.values(), stored))
    return program.class_type(decl, joined)


def member_for(value: object, union: types.Union) -> Type | None:
    """Return the `TypedDict` in a union that has all of a dict's keys, and needs no others."""
    for member in union.members if isinstance(value, dict) else ():
        if isinstance(member, types.Class) and member.traits.typed_dict:
            required = {each.name for each in member.fields if not each.options.get("optional")}
            if required <= set(value) <= {each.name for each in member.fields}:  # type: ignore[call-overload]
                return member
    return None
