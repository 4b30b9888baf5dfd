"""What the live objects of Python's own types are made of, as far as compiled code can tell."""

import enum
import inspect
import re
import sys
import typing
from collections import deque
from contextlib import suppress
from functools import cache, cached_property, partial
from hashlib import blake2b
from itertools import count
from types import (
    BuiltinMethodType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
)
from typing import Any

from tidemill.compiler.frontend.python.libraries import public_name
from tidemill.engine.content.packed import PackedList

_SEQUENCES = (list, tuple, deque, bytearray)
_OVERLOADS = "__overloads__"
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # In a `repr`. It differs from run to run.
_CACHED = type(cache(len))
_MAPPINGS = (dict, MappingProxyType)
_KNOWN_MODULES = {"builtins", "functools", "numpy", "re", "types", "typing"}
_ALIAS_PARTS = (
    *("__name__", "__constraints__", "__supertype__"),
    *("__forward_arg__", "__value__", "__type_params__"),
)
_SCALAR_TEXT: dict[type, Any] = {
    int: hex,
    float: float.__repr__,
    str: str.__repr__,
    bytes: bytes.__repr__,
}


def parts_of(value: Any) -> list[object] | None:
    """List what a container, a number, a wrapper or an annotation holds. Others give `None`."""
    if isinstance(value, _SEQUENCES):
        return [getattr(value, "maxlen", None), *value]
    if isinstance(value, _MAPPINGS):
        return [getattr(value, "default_factory", None), *value.keys(), *value.values()]
    kind = type(value)
    if kind in (object, count):
        return [] if kind is object else [repr(value)]
    if kind is PackedList:
        is_packed = value.is_packed
        return [*value.sample(), blake2b(value.rows).digest()] if is_packed else [*value.data]
    if kind.__base__ is object and kind.__module__.partition(".")[0] not in _KNOWN_MODULES:
        return None  # The usual case, which is spared the tests below.
    if isinstance(value, set | frozenset):
        return in_order(value)
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        data = value.tolist() if value.dtype.hasobject else blake2b(value.tobytes()).digest()
        return [str(value.dtype), value.shape, data]
    for base, spell in _SCALAR_TEXT.items():
        if isinstance(value, base):
            return [spell(value)]
    return _wrapped_by(value)


def _wrapped_by(value: Any) -> list[object] | None:
    match value:
        case property():
            return [value.fget, value.fset]
        case cached_property():
            return [value.func]
        case staticmethod() | classmethod():
            return [value.__func__, vars(value).get("__traits__")]
        case MethodType():
            return [value.__func__, value.__self__]
        case BuiltinMethodType() if isinstance(value.__self__, list | dict | set | deque):
            return [value.__name__, value.__self__]
        case re.Pattern():
            return [value.pattern, value.flags]
        case partial():
            return [value.func, value.args, value.keywords]
        case _ if is_cached(value):
            return [value.__wrapped__]
        case enum.Enum():
            return [value.name, value.value]
    if (origin := typing.get_origin(value)) not in (None, value):
        return [origin, *typing.get_args(value)]
    if type(value).__module__ == "typing":
        return [getattr(value, name, None) for name in _ALIAS_PARTS]
    return [public_name(value)] if inspect.isroutine(value) else None


def is_cached(value: object) -> bool:
    """Recognise a function under `functools.cache` or `lru_cache`."""
    return type(value) is _CACHED


def state_of(value: Any) -> dict[str, Any]:
    """Return the attributes that an instance stores, without running any of its code."""
    kind = type(value)
    state = dict(vars(value)) if kind.__dictoffset__ else {}
    if isinstance(value, tuple):
        state |= zip(getattr(kind, "_fields", ()), value)
    for base in kind.__mro__ if hasattr(kind, "__slots__") else ():
        for name, slot in vars(base).items() if vars(base).get("__slots__") else ():
            if isinstance(slot, MemberDescriptorType):
                try:
                    state[name] = slot.__get__(value)
                except AttributeError:
                    continue
    return state


def resolve_lazy_imports(values: dict[str, Any]) -> None:
    """Run a module's `lazy import`s, which Python 3.15 puts off until a name is first used."""
    lazy = getattr(sys.modules["types"], "LazyImportType", None)
    for name in [name for name, value in values.items() if type(value) is lazy]:
        with suppress(Exception):  # It may be for another system, and never used.
            values[name] = values[name].resolve()


def overloads_of(function: Any) -> tuple[Any, ...]:
    """Give a function's `@overload`s, in the order of its file.

    `typing` files them by module and line, so it mixes those of every run of a game's top level.
    They are kept on the function once found, since a later run may take their places.
    """
    if not (variants := typing.get_overloads(function)):
        return ()
    written = written_function(function)
    own = [each for each in variants if written_function(each).__globals__ is written.__globals__]
    if own and _OVERLOADS not in vars(written):
        own.sort(key=lambda each: written_function(each).__code__.co_firstlineno)
        setattr(written, _OVERLOADS, tuple(own))
    return getattr(written, _OVERLOADS, ())


def written_function(function: Any) -> FunctionType:
    """Look through `staticmethod`, `classmethod` and decorators that say what they wrap."""
    found: FunctionType = inspect.unwrap(getattr(function, "__func__", function))
    return found


def closed_over(function: FunctionType) -> dict[str, Any]:
    """Return the variables that a function takes from those around it, if they have values."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            values[name] = cell.cell_contents
        except ValueError:
            continue
    return values


def in_order(items: set[Any] | frozenset[Any]) -> list[Any]:
    """Order any items alike on every run, and numbers, text and tuples as `sorted` would."""
    return sorted(items, key=_sort_key)


def _sort_key(item: Any) -> Any:
    if isinstance(item, tuple):
        return 2, [_sort_key(part) for part in item]
    if isinstance(item, enum.Enum):
        return _sort_key(item.value)
    if isinstance(item, frozenset):
        return 3, sorted(map(_sort_key, item))
    if isinstance(item, int | float):
        return 0, item
    if isinstance(item, str):
        return 1, item
    shown, has_address = _ADDRESS.subn("", repr(item))
    return 1, shown + (_ADDRESS.sub("", repr(state_of(item))) if has_address else "")
