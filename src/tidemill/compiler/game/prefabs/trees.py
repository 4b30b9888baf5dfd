"""A prefab's tree of entities, with what it nests written out and each override in place."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tidemill.compiler.frontend.tide import items
from tidemill.compiler.frontend.tide.namespaces import Home
from tidemill.compiler.frontend.tide.parse_prefabs import MOST_LEVELS
from tidemill.compiler.game.model.roles import ON_ENTITIES
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Captured, ClassDecl
from tidemill.engine.world.api.prefabs import Prefab

MOST_ENTITIES = 1024


class Written(NamedTuple):
    """A prefab's declaration."""

    item: items.Entity
    home: Home


class Setting(NamedTuple):
    """A field's value, as some prefab of the tree wrote it."""

    name: tree.Name
    value: tree.Expr
    home: Home
    root: Node  # Of the prefab that wrote it, beyond which its paths cannot look.
    root_name: str


@dataclass(eq=False)
class Part:
    """A component of an entity. Of two settings of a field, the later wins."""

    span: Span
    settings: list[Setting] = field(default_factory=list)


@dataclass(eq=False)
class Node:
    name: tree.Name
    parent: Node | None
    level: int
    parts: dict[ClassDecl, Part] = field(default_factory=dict)
    children: dict[str, Node] = field(default_factory=dict)

    def walk(self) -> Iterator[Node]:
        """List this entity and its descendants, each before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children.values())


def prefab_in(symbol: object) -> Prefab | None:
    """Return the prefab that a symbol stands for, if it is one."""
    value = symbol.value if isinstance(symbol, Captured) else None
    return value if isinstance(value, Prefab) else None


class Grower:
    """Makes one tree."""

    def __init__(self, written: dict[str, Written], name: str) -> None:
        self._written = written
        self._name = written[name].item.name
        self._nesting: list[str] = []
        self._count = 1
        self.root = Node(self._name, None, 1)
        self._nest(self.root, name, self._name.span)

    def _nest(self, node: Node, name: str, span: Span) -> None:
        if name in self._nesting:
            raise Refusal(span, f"`{name}` is nested in itself", "spawn the inner one from code")
        if len(self._nesting) == MOST_LEVELS:
            raise self._too_large(f"{MOST_LEVELS} levels")
        self._nesting.append(name)
        self._apply(node, *self._written[name], root=node)
        self._nesting.pop()

    def _too_large(self, limit: str) -> Refusal:
        message = f"`{self._name.text}` has more than {limit}"
        return Refusal(self._name.span, message, "split it, and spawn the parts from code")

    def _apply(
        self, node: Node, item: items.Entity, home: Home, root: Node, inherited: bool = False
    ) -> None:
        if item.base:
            if inherited:
                raise _fixed(item.base.span, node, "another base")
            if (
                base := prefab_in(home.resolve(item.base))
            ) is None or base.name not in self._written:
                message = f"`{item.base.span.text}` is not a prefab"
                raise Refusal(item.base.span, message, "name one that a .tprefab file declares")
            self._nest(node, base.name, item.base.span)
        named: set[object] = set()
        for component in item.components:
            decl, span = _component(home, component.kind), component.kind.span
            _claim(named, decl, span)
            if inherited and decl not in node.parts and not decl.traits.hierarchy:
                raise _fixed(span, node, f"a `{decl.name}`")
            for name, _ in component.fields:
                _claim(named, (decl, name.text), name.span)
            settings = node.parts.setdefault(decl, Part(span)).settings
            root_name = self._written[self._nesting[-1]].item.name.text
            settings += [Setting(*pair, home, root, root_name) for pair in component.fields]
        for child in item.children:
            _claim(named, child.name.text, child.name.span)
            found = node.children.get(child.name.text)
            if inherited and not found:
                raise _fixed(child.name.span, node, f"the child `{child.name.text}`")
            self._apply(found or self._add(node, child.name), child, home, root, bool(found))

    def _add(self, parent: Node, name: tree.Name) -> Node:
        self._count += 1
        if self._count > MOST_ENTITIES:
            raise self._too_large(f"{MOST_ENTITIES:,} entities")
        if parent.level == MOST_LEVELS:
            raise self._too_large(f"{MOST_LEVELS} levels")
        node = parent.children[name.text] = Node(name, parent, parent.level + 1)
        return node


def _claim(named: set[object], key: object, span: Span) -> None:
    if key in named:
        raise Refusal(span, f"`{span.text}` is given twice", "keep one")
    named.add(key)


def _fixed(span: Span, node: Node, gain: str) -> Refusal:
    message = f"`{node.name.text}` comes from a nested prefab, so it cannot gain {gain}"
    return Refusal(span, message, "only its fields can be set here; change that prefab")


def _component(home: Home, node: tree.Expr) -> ClassDecl:
    found, name = home.resolve(node), node.span.text
    if prefab_in(found):
        # A Python game's class may share its name with a prefab.
        found = home.prelude.lookup(name, node.span)
        if not isinstance(found, ClassDecl):
            message = f"`{name}` is a prefab, not a component"
            raise Refusal(node.span, message, f"nest it with `entity Name : {name};`")
    if not isinstance(found, ClassDecl) or found.traits.role not in ON_ENTITIES:
        raise Refusal(node.span, f"`{name}` is not a component", "declare it as one")
    return found
