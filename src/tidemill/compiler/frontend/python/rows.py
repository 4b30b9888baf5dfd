"""Classes for data that has none: the rows of a table, which are dicts whose values mix types."""

import re
from collections.abc import Sequence

from tidemill.compiler.frontend.python import typed_dicts
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import NOWHERE, Span
from tidemill.compiler.syntax.symbols import ClassDecl, FieldDecl, TypeVariable


class _Body(typed_dicts.Body):
    keys: Sequence[FieldDecl]

    def span(self) -> Span:
        return NOWHERE

    def fields(self) -> Sequence[FieldDecl]:
        return self.keys


def is_row(decl: object) -> bool:
    return isinstance(getattr(decl, "body", None), _Body)


def declared(front: PythonFront, keys: tuple[str, ...], optional: frozenset[str]) -> ClassDecl:
    """Return the `TypedDict` with these keys. It takes the type of each as a type argument."""
    if (keys, optional) not in front.rows:
        body, variables = _Body(dict, front.namespace(globals())), [*map(TypeVariable, keys)]
        fields = (FieldDecl(each.name, NOWHERE, tree.Known(NOWHERE, each)) for each in variables)
        body.keys = [typed_dicts.optional(f) if f.name in optional else f for f in fields]
        name = "{" + ", ".join(keys) + "}"
        symbol = front.unique(re.sub(r"[^\w,]", "_", f"row of {','.join(keys)}"))
        front.rows[keys, optional] = decl = typed_dicts.class_of(body, name, symbol)
        decl.variables = variables
    return front.rows[keys, optional]
