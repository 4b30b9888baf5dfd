"""The refusal of a member that a type does not have, with what to write instead."""

import builtins

from tidemill.compiler.check.core.model import (
    classes,
    row_uses,
)
from tidemill.compiler.check.core.model.checker import Checker
from tidemill.compiler.check.core.values.optionals import UsesNone
from tidemill.compiler.frontend.python.libraries import BY_NAME
from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import NONE, Type
from tidemill.compiler.syntax import symbols
from tidemill.compiler.syntax.diagnostics import Refusal, did_you_mean
from tidemill.compiler.syntax.habits import instead_of
from tidemill.compiler.syntax.source import Span
from tidemill.engine.library.index import SINGLE_INSTANCES

_HABITS = dict.fromkeys(("length", "size", "len"), "use `len(...)`")  # Of other languages.
# What to write in place of members of Python's own that compiled code lacks.
_INTROSPECTION = {
    "__dict__": BY_NAME,
    "__doc__": "read it at the top level, or keep the text in a class attribute",
    "__name__": "keep the name beside it",
    "__subclasses__": "list them at the top level, as in `KINDS = Base.__subclasses__()`",
    **dict.fromkeys(("getstate", "setstate"), "keep a `copy.deepcopy` of the generator"),
    **dict.fromkeys(("close", "throw"), "share an object with the generator, and let it return"),
}


def missing(body: Checker, kind: Type, name: str, span: Span) -> Refusal:
    kind, spell = types.unreferenced(kind), body.language.spell
    if kind is NONE:
        subject = span.text.rpartition(f".{name}")[0] or "this"
        fix = f"test that `{subject}` is not `{spell('None')}` first"
        message = f"`{subject}` may be `{spell('None')}`, which has no `{name}`"
        if name == "__setitem__":
            return UsesNone(
                span, message, fix, "'NoneType' object does not support item assignment"
            )
        says = f"'NoneType' object has no attribute '{name}'"
        return UsesNone(span, message, fix, says, "fail_none_attribute")
    if kind.traits.typed_dict:
        if hasattr(dict, name):
            row_uses.make_plain(body.program, kind, span)
        by_key = f'a key is written `["{name}"]`'
        fix = "assign each key, or make it a plain `dict`" if hasattr(dict, name) else by_key
        return Refusal(span, f"`{kind}` has no `{name}`", fix)
    is_python = body.language is symbols.PYTHON
    if is_python and (fix := _in_place_of_pythons(kind, name)):
        return Refusal(span, f"compiled code cannot use `{name}` of a `{kind}`", fix)
    known = _nameable(kind) if is_python else classes.member_names(kind)
    others = [spell(each) for each in known if each != name]
    fix = (_for_habit(kind, name, others) if is_python else "") or did_you_mean(name, others)
    fix = fix or ("declare it in the class" if is_authors(kind) else "")
    fix = fix or (_HABITS.get(name, "") if is_python else "")
    fix = fix or "check that the value has the type that you meant"
    shown = kind.name if is_authors(kind) else SINGLE_INSTANCES.get(kind.name, kind.name)
    return Refusal(span, f"`{spell(shown)}` has no `{name}`", fix)


def _in_place_of_pythons(kind: Type, name: str) -> str:
    """Say what to write for a member that CPython would find, or else give nothing."""
    if _original(kind) and name in _nameable(kind):
        return "write it with other operations, or use it in an `@interpreted` function"
    return _INTROSPECTION.get(name, "") if name.startswith("__") or _is_library(kind) else ""


def _for_habit(kind: Type, name: str, members: list[str]) -> str:
    items = map(types.unreferenced, kind.items) if isinstance(kind, types.Tuple) else ()
    if any(name in classes.member_names(item) for item in items):
        return "unpack it, as in `for entity, body in query`"
    return "" if is_authors(kind) else instead_of(kind.name, name, members)


def missing_from_function(function: types.Static, name: str, span: Span) -> Refusal:
    fix = _INTROSPECTION.get(name, "keep the value in a variable, or in a dict by function")
    if name in ("cache_clear", "cache_info"):
        fix = "drop the call, since the cache lasts only for each outermost call"
    return Refusal(span, f"a {function.name} has no `{name}`", fix)


def _is_library(kind: Type) -> bool:
    return kind.hook == "StoredGenerator" or kind.name in ("generator", "random.Random")


def _original(kind: Type) -> type | None:
    """Return the builtin class that a type stands in for."""
    found = getattr(builtins, kind.name.partition("[")[0], None)
    return found if isinstance(found, type) and not is_authors(kind) else None


def _nameable(kind: Type) -> list[str]:
    """List the members that a game may name. For a builtin type, those are Python's."""
    if original := _original(kind):
        return [name for name in dir(original) if not name.startswith("_")]
    return classes.member_names(kind)


def is_authors(kind: Type) -> bool:
    return isinstance(kind, types.Class) and not kind.decl.home.trusted
