"""Classes for data that has none: the rows of a table, which are dicts whose values mix types."""

from collections.abc import Mapping, Sequence, Set

from tidemill.compiler.frontend.python import typed_dicts
from tidemill.compiler.frontend.python.namespaces import Globals
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl


class _Body(typed_dicts.Body):
    keys: Sequence[FieldDecl]

    def span(self) -> Span:
        return NOWHERE

    def fields(self) -> Sequence[FieldDecl]:
        return self.keys


def is_row(decl: object) -> bool:
    return isinstance(getattr(decl, "body", None), _Body)


def declare(home: Globals, kinds: Mapping[str, object], optional: Set[str]) -> ClassDecl:
    """Declare a `TypedDict` whose keys have these types. It is named by its keys."""
    body = _Body(dict, home)
    fields = (FieldDecl(key, NOWHERE, tree.Known(NOWHERE, kind)) for key, kind in kinds.items())
    body.keys = [typed_dicts.optional(each) if each.name in optional else each for each in fields]
    name = f"dict of {', '.join(kinds)}"
    return typed_dicts.class_of(body, name, home.front.unique(name))
