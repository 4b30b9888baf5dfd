"""Live annotations, such as the value of `Cell = tuple[int, int]`, as syntax."""

from __future__ import annotations

import types
import typing
from functools import reduce
from typing import TYPE_CHECKING, Any

from tidemill.compiler.frontend.python.convert import Converter
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Builtin

if TYPE_CHECKING:
    from tidemill.compiler.frontend.python.namespaces import Globals


def is_alias(value: object) -> bool:
    """Say whether a value is a type that is not a plain class."""
    named = isinstance(value, typing.NewType) or type(value).__name__ == "TypeAliasType"
    return named or typing.get_origin(value) is not None


def annotation(value: Any, home: Globals, span: Span, outer: tuple[object, ...] = ()) -> tree.Expr:
    """Write out a live annotation. Quoted names in it are later looked up in `home`.

    `outer` has the `type` statements that it is part of. One of them is written by its name.
    """
    if any(value is each for each in outer):
        return tree.Name(span, value.__name__)
    if isinstance(value, typing.ForwardRef):
        value = value.__forward_arg__
    if isinstance(value, str):
        return Converter(span.source, home.trusted).quoted_annotation(value, span)
    if value is None or value is types.NoneType:
        return tree.Constant(span, None)
    if value is ...:
        return tree.Known(span, ...)
    if isinstance(value, list | tuple):
        return tree.Display(span, "list", [annotation(item, home, span) for item in value])
    if not is_alias(value):
        return tree.Known(span, home.front.symbol_of(value, span))
    origin, arguments = typing.get_origin(value), typing.get_args(value)
    if origin is None:
        meaning = getattr(value, "__supertype__", None) or value.__value__
        return annotation(meaning, home, span, (*outer, value))
    if origin is typing.Annotated and home.trusted and arguments[1:] == ("Widened",):
        form = tree.Known(span, Builtin("Widened"))
        return tree.Index(span, form, annotation(arguments[0], home, span))
    if origin is typing.Annotated or not arguments:
        return annotation(arguments[0] if arguments else origin, home, span)
    if origin is typing.Literal:
        items = [_literal(item, home, span) for item in arguments]
    else:
        items = [annotation(item, home, span, outer) for item in arguments]
    if origin in (typing.Union, types.UnionType):
        return reduce(lambda a, b: tree.Binary(span, tree.Operator.OR, a, b), items)
    return tree.Index(span, annotation(origin, home, span, outer), tree.Tuple(span, items))


def _literal(value: Any, home: Globals, span: Span) -> tree.Expr:
    if type(value) in (bool, int, str, types.NoneType):
        return tree.Constant(span, value)
    return tree.Known(span, home.front.symbol_of(value, span, home=home))
