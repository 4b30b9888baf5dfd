"""The description through which JavaScript calls a module and reads the engine's structs."""

import ctypes
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from tidemill.engine.core.primitives.context import Context
from tidemill.engine.world.storage.runner import Runner
from tidemill.runtime.native.host_functions import CTYPES
from tidemill.runtime.native.mirror import mirror
from tidemill.tools.web.linking import Module

SCRIPTS = Path(__file__).parents[2] / "web"
_CODES = {kind: code for code, kind in CTYPES.items()}


def describe(module: Module, classes: Iterable[type] = ()) -> dict[str, Any]:
    """Return the `Interface` of `engine.js`."""
    layouts = {cls.__name__: _layout(_narrowed(mirror(cls))) for cls in (Context, Runner, *classes)}
    return {"entries": module.entries, "initialisers": module.initialisers, "layouts": layouts}


@cache
def _narrowed(kind: Any) -> Any:
    """Return a ctypes type as wasm32 lays it out, where only addresses differ."""
    if issubclass(kind, ctypes.Structure):
        fields = [(name, _narrowed(part)) for name, part, *_ in kind._fields_]
        return type(kind.__name__, (ctypes.Structure,), {"_fields_": fields})
    if issubclass(kind, ctypes.Array):
        return _narrowed(kind._type_) * kind._length_
    return ctypes.c_uint32 if kind is ctypes.c_void_p else kind


def _layout(kind: Any) -> Any:
    """A number is its code in the `struct` module, and an array is `[`."""
    if issubclass(kind, ctypes.Structure):
        fields = {
            name: (getattr(kind, name).offset, _layout(part)) for name, part, *_ in kind._fields_
        }
        return {"size": ctypes.sizeof(kind), "fields": fields}
    return "[" if issubclass(kind, ctypes.Array) else _CODES[kind]
