"""Dicts that are written out with values of mixed types, as in `{"name": "ant", "legs": 6}`."""

from collections.abc import Mapping

from tidemill.compiler.check.core.model import kinds, row_uses
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.core.model.learning import Unknown, has_unknown
from tidemill.compiler.check.core.values import coercion, tables
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import NEVER
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.walk import walk

_ROW_METHODS = ("get", "keys", "values", "items", "copy")


def type_of(
    body: PythonState, node: tree.Display, checked: Mapping[tree.Expr, ir.Expr]
) -> types.Type | None:
    """Return the row that a dict is, if its keys are constant text and it keeps those keys.

    While a value's type is still to be learnt, so is whether it is one, and this gives `Never`.
    """
    columns = {}
    for item in node.items if node.kind == "dict" and not body.trusted else ():
        if not isinstance(item, tree.Tuple) or not all(part in checked for part in item.items):
            return None
        key, value = (checked[part] for part in item.items)
        if key not in body.program.texts:
            return None
        columns[body.program.texts[key]] = coercion.natural(body, value).type
    if len(columns) != len(node.items) or _changes_keys(body, node, set(columns)):
        return None
    if len(columns) > 1 and any(isinstance(k, Unknown) or k is NEVER for k in columns.values()):
        return NEVER
    return tables.row_type(body, columns, frozenset())


def stored(body: Builder, value: ir.Expr, owner: types.Class, key: str, span: Span) -> ir.Expr:
    """Convert a value for a key of a `TypedDict`. A row's key is widened if it does not fit."""
    field = next(each for each in owner.fields if each.name == key)
    kind = kinds.without_none(field.type) if field.options.get("optional") else field.type
    if row_uses.is_row(owner) and coercion.attempt(body, value, kind) is None:
        given = coercion.natural(body, value).type
        if not has_unknown(given):
            row_uses.widen(body.program, owner, key, given, span)
    return body.coerce(value, kind, span, f"`{key}`")


def fits(node: tree.Display, row: types.Class) -> bool:
    """Say whether a dict is written with keys that a row has, and with all that it needs."""
    entries = [item.items[0] for item in node.items if isinstance(item, tree.Tuple)]
    keys = {getattr(key, "value", None) for key in entries}
    needed = {field.name for field in row.fields if not field.options.get("optional")}
    is_whole = needed <= keys or len(entries) < len(node.items)
    return is_whole and keys <= {field.name for field in row.fields}


def _changes_keys(body: PythonState, display: tree.Display, keys: set[str]) -> bool:
    """Say whether the variable that a dict is given to may gain or lose a key in this function."""
    nodes = list(walk(body.node.body)) if body.node else []
    assignments = [each for each in nodes if isinstance(each, tree.Assign)]
    names = {getattr(t, "text", "") for a in assignments if a.value is display for t in a.targets}

    def is_own(node: object) -> bool:
        owner = getattr(node, "owner", None)
        return isinstance(owner, tree.Name) and owner.text in names

    stored = (each for a in assignments for each in a.targets if isinstance(each, tree.Index))
    return (
        any(is_own(each) and getattr(each.index, "value", None) not in keys for each in stored)
        or any(isinstance(each, tree.Delete) and is_own(each.target) for each in nodes)
        or any(
            isinstance(each, tree.Attribute) and is_own(each) and each.name not in _ROW_METHODS
            for each in nodes
        )
    )
