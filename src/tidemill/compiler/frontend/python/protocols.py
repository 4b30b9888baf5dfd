"""Finding the classes of a game that satisfy one of its `Protocol`s."""

import dis
import enum
import inspect
import sys
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType
from typing import Any

from tidemill._annotations import annotations_of
from tidemill.engine.core.primitives.marks import traits_of

_HOUSEKEEPING = ("__init__", "__subclasshook__", "__init_subclass__", "__annotate_func__")


def implementers(
    protocol: type, modules: Iterable[dict[str, Any]], is_games: Callable[[str], bool]
) -> list[type]:
    """List the classes that satisfy a protocol, in these modules and those that they import.

    A listed class covers its subclasses.
    """
    needed = _members(protocol) - set(_HOUSEKEEPING)
    found = [cls for cls in _classes(modules, is_games) if needed <= _members(cls)]
    return [cls for cls in found if not any(base in found for base in cls.__mro__[1:])]


def _classes(modules: Iterable[dict[str, Any]], is_games: Callable[[str], bool]) -> list[type]:
    pending = {values["__name__"]: values for values in modules}
    seen, classes = set[str](), dict[type, None]()
    while pending:
        name, values = pending.popitem()
        seen.add(name)
        for value in values.values() if is_games(name) else ():
            if isinstance(value, ModuleType | type | FunctionType):
                home = value.__name__ if isinstance(value, ModuleType) else value.__module__
                if home not in seen and home in sys.modules:
                    pending.setdefault(home, vars(sys.modules[home]))
                if isinstance(value, type) and is_games(home) and _can_be_held(value):
                    classes[value] = None
    return list(classes)


def _can_be_held(cls: type) -> bool:
    is_special = vars(cls).get("_is_protocol") or issubclass(cls, enum.Enum | dict)
    return not (is_special or getattr(cls, "__parameters__", ()) or traits_of(cls).role)


def _members(cls: type) -> set[str]:
    """List methods, fields, and the attributes that an initialiser assigns."""
    names = set[str]()
    for each in cls.__mro__:
        if each.__module__ not in ("builtins", "typing"):
            names |= annotations_of(each).keys()
            names |= {n for n, v in vars(each).items() if n[0] != "_" or inspect.isfunction(v)}
            names |= assigned_attributes(vars(each).get("__init__"))
    return names


def assigned_attributes(method: object) -> set[str]:
    """Name the attributes that a method assigns, of any object."""
    code = getattr(method, "__code__", None)
    steps = dis.get_instructions(code) if code else ()
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}
