"""`str.format` of a constant template.

One with fields such as `{hero.name}` or `{0[1]}` becomes the f-string that it equals, so its paths
are checked. The engine fills every other template as the game runs.
"""

import re
from itertools import count
from string import Formatter
from typing import cast, get_args

from tidemill.compiler.check.core.model.checker import Arguments
from tidemill.compiler.check.python.inference.state import PythonState
from tidemill.compiler.ir import nodes as ir
from tidemill.compiler.syntax import tree
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span

METHODS = ("format", "format_map")
_STEP = re.compile(r"\.([^.[]+)|\[([^\]]+)\]")
_FIELD = re.compile(rf"([^.[]*)((?:{_STEP.pattern})*)")


def _has_paths(template: str) -> bool:
    """Say whether a field takes an attribute or an item. A malformed template raises when run."""
    try:
        fields = [
            (name, spec) for _, name, spec, _ in Formatter().parse(template) if name is not None
        ]
    except ValueError:
        return False
    return any("." in name or "[" in name or _has_paths(spec or "") for name, spec in fields)


def check(
    body: PythonState, template: str, method: str, given: Arguments, span: Span
) -> ir.Expr | None:
    """Check a call of one of `METHODS`, unless nothing is gained by knowing its template."""
    if any(each.name in ("*", "**") or isinstance(each.value, tree.Starred) for each in given):
        return None
    if _has_paths(template):
        return _as_f_string(body, template, method, given, span)
    if method != "format":
        return None
    plainly = body.value_of(body.program.hook("format_plainly"), span)
    return body.call_value(plainly, [tree.Argument(tree.Constant(span, template)), *given], span)


def _as_f_string(
    body: PythonState, template: str, method: str, given: Arguments, span: Span
) -> ir.Expr:
    """Evaluate each argument once and in order, and then the fields."""
    steps: list[ir.Stmt] = []
    values = {
        each.name or position: tree.Known(span, body.let(body.expression(each.value), steps))
        for position, each in enumerate(given)
    }
    blanks = count()

    def argument(key: str | int) -> tree.Expr:
        if method == "format_map" and 0 in values:
            return tree.Index(span, values[0], tree.Constant(span, key))
        if key not in values:
            raise Refusal(span, f"the template has no argument for `{{{key}}}`", "pass one")
        return values[key]

    def field(name: str) -> tree.Expr:
        if not (parts := _FIELD.fullmatch(name)):
            message = f"`{{{name}}}` is not a field of a template"
            raise Refusal(span, message, "write such as `{hero.name}` or `{0[1]}`")
        value = argument(_key(parts[1]) if parts[1] else next(blanks))
        for attribute, index in _STEP.findall(parts[2]):
            if attribute:
                value = tree.Attribute(span, value, attribute)
            else:
                value = tree.Index(span, value, tree.Constant(span, _key(index)))
        return value

    def read(text: str) -> tree.Format:
        pieces: list[str | tree.Hole] = []
        for literal, name, spec, letter in Formatter().parse(text):
            pieces += [literal] if literal else []
            if name is not None:
                value, conversion = field(name), _conversion(letter or "", span)
                pieces.append(tree.Hole(value, read(spec) if spec else None, conversion))
        return tree.Format(span, pieces)

    return ir.then(steps, body.expression(read(template)))


def _key(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _conversion(letter: str, span: Span) -> tree.Conversion:
    if letter not in get_args(tree.Conversion):
        raise Refusal(span, f"`!{letter}` is not a conversion", "write `!r`, `!s` or `!a`")
    return cast(tree.Conversion, letter)
