"""A `TypedDict` as a class: a field for each key, and the engine's methods."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tidemill._annotations import annotations_of
from tidemill.compiler.frontend.python.classes import LiveBody
from tidemill.compiler.frontend.python.namespaces import Globals
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl, Storage, Symbol
from tidemill.engine.core.primitives.marks import Traits
from tidemill.engine.library.modules.typed_dicts import TYPED_DICT_METHODS


class _Body(LiveBody):
    """Its annotations include those of its bases, so it has no relatives."""

    def fields(self) -> Sequence[FieldDecl]:
        return [self._key(field) for field in super().fields()]

    def _key(self, field: FieldDecl) -> FieldDecl:
        span, written = field.span, str(annotations_of(self.cls)[field.name])
        marked = re.search(r"\b(Not)?Required\[", written)  # CPython misses a quoted one.
        if not (marked[1] if marked else field.name in vars(self.cls)["__optional_keys__"]):
            return field
        none = tree.Constant(span, None)
        kind: tree.Expr = tree.Binary(span, tree.Operator.OR, field.annotation, none)
        if re.search(r"\b(None|Optional)\b", written):
            message = f"`{field.name}` cannot be both absent and `None`"
            kind = tree.Unsupported(span, message, "make it required, or drop the `None`")
        return replace(field, annotation=kind, default=none, options={"optional": True})

    def member(self, name: str) -> Symbol | None:
        if name not in self._members and name in TYPED_DICT_METHODS:
            function = TYPED_DICT_METHODS[name]
            self._members[name] = self.home.front.function(function, self.decl, "method")
        return self._members.get(name)

    def member_names(self) -> Iterable[str]:
        return TYPED_DICT_METHODS

    def base(self) -> None:
        return None

    def subclasses(self) -> Sequence[ClassDecl]:
        return ()


def declare(cls: type, home: Globals, symbol: str) -> ClassDecl:
    traits = Traits(typed_dict=True, dataclass=True, generated_init=True, eq=True, live=cls)
    body = _Body(cls, home)
    body.decl = ClassDecl(cls.__name__, symbol, body.span, home, Storage.CELL, body, traits)
    return body.decl
