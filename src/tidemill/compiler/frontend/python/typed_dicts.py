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


class Body(LiveBody):
    """Its annotations include those of its bases, so it has no relatives."""

    def fields(self) -> Sequence[FieldDecl]:
        return [self._key(field) for field in super().fields()]

    def _key(self, field: FieldDecl) -> FieldDecl:
        span, written = field.span, str(annotations_of(self.cls)[field.name])
        marked = re.search(r"\b(Not)?Required\[", written)  # CPython misses a quoted one.
        if not (marked[1] if marked else field.name in vars(self.cls)["__optional_keys__"]):
            return field
        if re.search(r"\b(None|Optional)\b", written):
            message = f"`{field.name}` cannot be both absent and `None`"
            fix = "make it required, or drop the `None`"
            return replace(field, annotation=tree.Unsupported(span, message, fix))
        return optional(field)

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


def optional(key: FieldDecl) -> FieldDecl:
    """Let a key be absent, which is stored as `None`."""
    none = tree.Constant(key.span, None)
    kind = tree.Binary(key.span, tree.Operator.OR, key.annotation, none)
    return replace(key, annotation=kind, default=none, options={"optional": True})


def declare(cls: type, home: Globals, symbol: str) -> ClassDecl:
    return class_of(Body(cls, home), cls.__name__, symbol)


def class_of(body: Body, name: str, symbol: str) -> ClassDecl:
    traits = Traits(typed_dict=True, dataclass=True, generated_init=True, eq=True, live=body.cls)
    body.decl = ClassDecl(name, symbol, body.span, body.home, Storage.CELL, body, traits)
    return body.decl
