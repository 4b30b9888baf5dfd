"""Checking what a prefab gives to fields: Tide's constants, assets, and paths to its entities."""

from collections.abc import Mapping

from tidemill.compiler.check.core.model import program
from tidemill.compiler.check.core.model.builder import Builder
from tidemill.compiler.check.tide.checker import TideChecker
from tidemill.compiler.check.tide.model import sorts
from tidemill.compiler.check.tide.values import naming, values
from tidemill.compiler.frontend.tide.parse_expressions import is_path
from tidemill.compiler.frontend.tide.spelling import spellings
from tidemill.compiler.game.generated.defaults import default_of
from tidemill.compiler.game.model.roles import class_traits
from tidemill.compiler.game.prefabs.trees import Node, Setting
from tidemill.compiler.ir import nodes as ir, types
from tidemill.compiler.ir.types import Class, Field, Type
from tidemill.compiler.syntax import tide, tree
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean


def field_named(kind: Class, name: tree.Name) -> Field:
    """Find a field that can be set. One of Python's also answers to Tide's spelling."""
    as_written = class_traits(kind).own_names
    for spelling in (name.text, *(() if as_written else spellings(name.text))):
        if (index := kind.field_index(spelling)) is not None:
            if kind.fields[index].options.get("local"):
                message = f"`{name.text}` is a `local` field, so it is no part of a `{kind}` value"
                raise Refusal(name.span, message, "set it in a view")
            return kind.fields[index]
    fix = did_you_mean(name.text, naming.field_names(kind), "leave it out")
    raise Refusal(name.span, f"`{kind}` has no field `{name.text}`", fix)


def is_reference(kind: Type) -> bool:
    return any(class_traits(member).handle for member in types.members_of(kind))


class ValueBody(TideChecker):
    """Checks one setting of one entity, for the function that `outer` is building."""

    def __init__(
        self, outer: Builder, written: Setting, node: Node, handles: Mapping[Node, ir.Expr]
    ) -> None:
        super().__init__(program.Setting(outer.program, written.home), outer.function)
        self.span = written.value.span
        self._outer, self._written, self._node, self._handles = outer, written, node, handles

    def value_for(self, field: Field) -> ir.Expr:
        with self.only_constants("a prefab's value", assets=True):
            return values.owned(self, self._written.value, field.type, f"`{field.name}`")

    def expression(self, node: tree.Expr, want: Type | None = None) -> ir.Expr:
        if isinstance(node, tide.This):
            return self._handles[self._node]
        if want and is_reference(want) and is_path(node):
            return self._handles[self._entity(node)]
        if isinstance(node, tide.StructLiteral):
            kind = self.annotation(node.kind)
            if isinstance(kind, Class) and sorts.is_game_type(kind):
                if not class_traits(kind).own_names:
                    return self._python_instance(kind, node)
        return super().expression(node, want)

    def _python_instance(self, kind: Class, node: tide.StructLiteral) -> ir.Expr:
        given = {}
        for name, value in node.fields:
            field = field_named(kind, name)
            if field.name in given:
                raise Refusal(name.span, f"`{name.text}` is given twice", "keep one")
            given[field.name] = values.owned(self, value, field.type, f"`{name.text}`")
        return default_of(self._outer, kind, given)

    def _entity(self, path: tree.Expr) -> Node:
        if isinstance(path, tree.Attribute):
            name, known = path.name, self._entity(path.owner).children
        else:
            name, known = path.span.text, self._in_sight()
        if name not in known:
            fix = did_you_mean(name, known, "name an entity of this prefab, or `this`")
            raise Refusal(path.span, f"there is no entity `{path.span.text}`", fix)
        return known[name]

    def _in_sight(self) -> dict[str, Node]:
        """Name this entity's children and its ancestors', the nearest first, and the root."""
        node, root = self._node, self._written.root
        known = dict(node.children)
        while node is not root and node.parent:
            node = node.parent
            known = node.children | known
        return {self._written.root_name: root} | known
