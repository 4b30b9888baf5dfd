"""ctypes views of the engine's native classes, records and structs, from their annotations."""

import ctypes
import enum
import inspect
import sys
import types
import typing
from functools import cache
from typing import Any

from tidemill.engine.core.primitives import numbers
from tidemill.engine.core.primitives.marks import traits_of

_SCALARS: dict[object, Any] = {
    bool: ctypes.c_bool,
    int: ctypes.c_int64,
    float: ctypes.c_double,
    numbers.float32: ctypes.c_float,
    numbers.double: ctypes.c_double,
    **{
        getattr(numbers, name): getattr(ctypes, f"c_{name}")
        for name in ("int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64")
    },
}


@cache
def mirror(cls: Any) -> Any:
    """Return a `ctypes.Structure` with a class's layout. Each address is a plain `c_void_p`."""
    fields = [
        (name, _field_type(annotation, vars(sys.modules[base.__module__])))
        for base in reversed((typing.get_origin(cls) or cls).__mro__)
        for name, annotation in inspect.get_annotations(base).items()
        if "ClassVar" not in str(annotation)
    ]
    return type(cls.__name__, (ctypes.Structure,), {"_fields_": fields})


def _field_type(annotation: Any, scope: dict[str, Any]) -> Any:
    text = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(text, str):
        if text.startswith(("Ptr[", "Code[")) or text.endswith("| None"):
            return ctypes.c_void_p
        try:
            annotation = eval(text, scope)
        except NameError:  # Only a class that is held by address can be imported late.
            return ctypes.c_void_p
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    traits = traits_of(origin)
    if origin in _SCALARS:
        return _SCALARS[origin]
    if origin is str:
        from tidemill.engine.core.containers.text import Text

        return mirror(Text)
    if origin is tuple:
        parts = [(f"item{index}", _field_type(item, scope)) for index, item in enumerate(arguments)]
        return type("tuple", (ctypes.Structure,), {"_fields_": parts})
    if traits.builtin == "Fixed":
        [count] = typing.get_args(arguments[1]) or [arguments[1]]
        return _field_type(arguments[0], scope) * count
    if isinstance(origin, enum.EnumType):
        return ctypes.c_int32
    if origin not in (typing.Union, types.UnionType) and _is_inline(origin):
        return mirror(origin)
    return ctypes.c_void_p


def _is_inline(cls: type) -> bool:
    storages = (traits_of(base).storage for base in cls.__mro__)
    frozen = getattr(getattr(cls, "__dataclass_params__", None), "frozen", issubclass(cls, tuple))
    return next(filter(None, storages), "value" if frozen else "cell") in ("value", "record")
