"""What compiled code calls out to: the C library's memory, and the host's own functions."""

import ctypes
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from tidemill.compiler.backend.objects import Signature
from tidemill.runtime.build.float_mode import make_standard

CTYPES: dict[str, Any] = {
    "": None,
    "?": ctypes.c_bool,
    "b": ctypes.c_int8,
    "B": ctypes.c_uint8,
    "h": ctypes.c_int16,
    "H": ctypes.c_uint16,
    "i": ctypes.c_int32,
    "I": ctypes.c_uint32,
    "q": ctypes.c_int64,
    "Q": ctypes.c_uint64,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
    "P": ctypes.c_void_p,
}
_providers: dict[str, Callable[..., Any] | int] = {}
escaped: dict[int, BaseException] = {}  # What a provider raised, by thread, until its call returns.


def symbol_of(function: Callable[..., Any] | str) -> str:
    return (
        function if isinstance(function, str) else f"{function.__module__}.{function.__qualname__}"
    )


def provide(function: Callable[..., Any] | str, provider: Callable[..., Any] | int) -> None:
    """Supply a `@foreign` function: a Python callable at any time, or an address before linking."""
    _providers[symbol_of(function)] = provider


@cache
def c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


def c_address(name: str, library: ctypes.CDLL | None = None) -> int:
    return ctypes.cast(getattr(library or c_library(), name), ctypes.c_void_p).value or 0


def function_type(signature: Signature, *hidden: Any) -> Any:
    result, parameters = signature
    return ctypes.CFUNCTYPE(CTYPES[result], *hidden, *(CTYPES[code] for code in parameters))


@cache
def _callback(symbol: str, signature: Signature) -> Any:
    def call(*arguments: object) -> Any:
        try:
            provider = _providers[symbol]
            assert callable(provider)
            return provider(*arguments) or 0
        except BaseException as problem:
            escaped.setdefault(threading.get_ident(), problem)
            return 0
        finally:
            make_standard()  # The provider may have loaded a library that changed the mode.

    return function_type(signature)(call)


def address_for(symbol: str, signature: Signature) -> int:
    """Return what to link a `@foreign` function to."""
    provider = _providers.get(symbol)
    if isinstance(provider, int):
        return provider
    return ctypes.cast(_callback(symbol, signature), ctypes.c_void_p).value or 0


def _log(data: int, size: int) -> None:
    sys.stdout.write(ctypes.string_at(data, size).decode(errors="replace"))


def _log_error(data: int, size: int) -> None:
    sys.stderr.write(ctypes.string_at(data, size).decode(errors="replace"))


provide("tidemill.engine.core.log.host_log", _log)
provide("tidemill.engine.library.text.streams.host_log_error", _log_error)
provide("tidemill.engine.core.primitives.raw.host_calloc", c_address("calloc"))
provide("tidemill.engine.core.primitives.raw.host_free", c_address("free"))
provide(
    "tidemill.engine.core.workers.timespec_get",
    c_address("_timespec64_get" if sys.platform == "win32" else "timespec_get"),
)
for _name in ("acquire_lock", "release_lock"):
    provide(
        f"tidemill.engine.core.workers.{_name}", c_address(f"PyThread_{_name}", ctypes.pythonapi)
    )
