"""What a name in Tide can stand for, and the engine's names as Tide spells them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property, partial
from importlib import import_module
from typing import NamedTuple

import tidemill
from tidemill.compiler.frontend.python.front import PythonFront
from tidemill.compiler.frontend.tide.prelude import Math, Prelude
from tidemill.compiler.frontend.tide.spelling import snake_case, spell
from tidemill.compiler.syntax.source import Span
from tidemill.engine.tide import index


class Type(NamedTuple):
    """As much of a type as finding members needs. An array has no symbol."""

    symbol: Symbol | None
    arguments: tuple[Type | None, ...] = ()


@dataclass(eq=False)
class Symbol:
    name: str
    role: str  # A declaration's keyword, or "local", "parameter", "member" or "namespace".
    spans: list[Span] = field(default_factory=list)  # One for each overload. The engine's has none.
    type: Type | None = None  # Of the name as an expression, or of a function's result.
    load: Callable[[], dict[str, Symbol]] = dict
    value: object = None  # The engine's own object.

    @cached_property
    def members(self) -> dict[str, Symbol]:
        return self.load()

    def describe(self) -> str:
        """Return Markdown: the line of each declaration, and its comment or the engine's own."""
        if self.spans:
            return "\n\n".join(map(_declaration, self.spans))
        summary = inspect.getdoc(self.value) if _has_own_docstring(self.value) else ""
        return f"```tide\n{self.name}{_parameters(self.value)}\n```\n\n{summary or ''}".rstrip()


def _declaration(span: Span) -> str:
    lines, comments = span.source.lines, list[str]()
    for row in range(span.line - 2, -1, -1):
        if (line := lines[row].strip()).startswith("//"):
            comments.insert(0, line.lstrip("/ "))
        elif not line.startswith("["):
            break
    return f"```tide\n{lines[span.line - 1].strip()}\n```\n\n{' '.join(comments)}".rstrip()


def _has_own_docstring(value: object) -> bool:
    return isinstance(value, type | property) or inspect.isfunction(value)


def _parameters(value: object) -> str:
    if not inspect.isfunction(value):
        return ""
    shown = (
        f"{_written(each.annotation)} {_camel_case(each.name)}".lstrip()
        for each in inspect.signature(value).parameters.values()
        if each.name not in ("self", "cls")
    )
    return f"({', '.join(shown)})"


def _written(annotation: object) -> str:
    if annotation is inspect.Parameter.empty:
        return ""
    return spell(annotation if isinstance(annotation, str) else getattr(annotation, "__name__", ""))


def _pascal_case(name: str) -> str:
    return "".join(map(str.capitalize, name.split("_")))


def _camel_case(name: str) -> str:
    return name[0].lower() + _pascal_case(name)[1:]


def _engine_value(place: str) -> object:
    module, _, name = place.partition(":")
    return getattr(import_module(f"tidemill.engine.{module}"), name)


@cache
def engine_names() -> dict[str, Symbol]:
    """Return the names that every file has."""
    front, names = PythonFront(), {}
    for name in Prelude(front).names():
        if name in index.NAMES:
            value = _engine_value(index.NAMES[name])
        else:
            value = getattr(tidemill, name, None) or getattr(tidemill, snake_case(name), None)
        symbol = names[name] = Symbol(name, "function" if inspect.isfunction(value) else "struct")
        symbol.value, symbol.type = value, Type(symbol)
        symbol.load = partial(_members, name, value)
    names["Math"].members.update({name: _mathematical(name) for name in Math(front).names()})
    return names


def _mathematical(name: str) -> Symbol:
    public = index.MATH.get(name) or (name if name.isupper() else snake_case(name))
    value = _engine_value(public) if ":" in public else getattr(tidemill, public, None)
    return Symbol(name, "function" if callable(value) else "const", value=value)


def _members(name: str, value: object) -> dict[str, Symbol]:
    python_name = {"string": "str", "List": "list", "Map": "dict", "Set": "set"}.get(name)
    extension = index.EXTENSIONS.get(python_name or index.NUMBERS.get(name, name))
    owners = [] if python_name or value is None or inspect.isfunction(value) else [value]
    owners += [_engine_value(extension)] if extension else []
    return {member.name: member for owner in owners for member in _members_of(owner)}


def _members_of(owner: object) -> Iterator[Symbol]:
    kind = owner if isinstance(owner, type) else type(owner)
    if issubclass(kind, Enum):
        yield from (Symbol(_pascal_case(name), "member") for name in kind.__members__)
        return
    for base in reversed(kind.__mro__[:-1]):
        annotations = inspect.get_annotations(base)
        for name in (each for each in (*vars(base), *annotations) if each[0] != "_"):
            value = vars(base).get(name)
            value = getattr(value, "__func__", value)
            function = value.fget if isinstance(value, property) else value
            result = getattr(function, "__annotations__", {}).get("return", annotations.get(name))
            known = engine_names().get(_written(result))
            is_method = inspect.isfunction(value)
            spelt = _pascal_case(name) if is_method else _camel_case(name)
            role = "method" if is_method else "field"
            yield Symbol(spelt, role, type=known.type if known else None, value=value)
