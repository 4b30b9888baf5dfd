"""Visiting a syntax tree without knowing its nodes."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from tidemill.compiler.syntax import tree


@cache
def _child_names(kind: Any) -> tuple[str, ...]:
    if kind is tree.Known or not is_dataclass(kind):
        return ()
    return tuple(field.name for field in fields(kind) if field.name != "span")


def walk(root: object, opaque: type | None = None) -> Iterator[tree.Node]:
    """Visit every node under a node or a list, in no promised order, but not inside `opaque`s."""
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, list | tuple):
            pending += item
            continue
        if isinstance(item, tree.Node):
            yield item
        kind: Any = type(item)
        if kind is not opaque:
            pending += [getattr(item, name) for name in _child_names(kind)]


def names_in(root: object) -> list[str]:
    """List the names that are read or written under a node, sorted."""
    return sorted({node.text for node in walk(root) if isinstance(node, tree.Name)})
