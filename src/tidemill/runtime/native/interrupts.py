"""Ctrl-C while the main thread is in native code, where Python's handler cannot run.

A watcher thread is woken through `signal.set_wakeup_fd` and sets each context's `interrupted`,
which loops poll. The call then fails, and its caller gets a `KeyboardInterrupt` whose text is the
game's traceback. All of this is left out if the program handles SIGINT in a way of its own.
"""

import select
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType
from typing import Any, Protocol
from weakref import WeakSet

from tidemill.runtime.native import host_functions


class Interruptible(Protocol):
    """A thread or worker, whose context has an `interrupted` flag."""

    context: Any


_threads: WeakSet[Interruptible] = WeakSet()  # Those that work for the main thread.
_native_calls: set[CodeType] = set()
_lock = threading.RLock()  # Whoever holds it and empties the socket acts on the signal.


def watch(thread: Interruptible, call: CodeType) -> None:
    """Let Ctrl-C stop a context that the main thread enters through this Python code."""
    _native_calls.add(call)
    if threading.current_thread() is threading.main_thread():
        # A notebook puts the default handler back for each cell.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler and (ours := _watcher()):
            signal.signal(signal.SIGINT, ours)
        with _lock:
            _threads.add(thread)


def follow(helper: Interruptible, caller: Interruptible) -> None:
    """Stop a worker's context whenever its caller's is stopped."""
    with _lock:
        if caller in _threads:
            _threads.add(helper)


def set_flags(interrupted: bool) -> None:
    """Ask the contexts to stop, or let them run again."""
    with _lock:
        for thread in _threads:
            thread.context.interrupted = interrupted


@cache
def _watcher() -> Callable[[int, FrameType | None], None] | None:
    """Start the watcher and return its signal handler, unless the wakeup socket is taken."""
    reader, writer = socket.socketpair()
    reader.setblocking(False)
    writer.setblocking(False)
    if (other := signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)) != -1:
        signal.set_wakeup_fd(other)
        reader.close()
        writer.close()
        return None

    def has_come() -> bool:
        with suppress(BlockingIOError):
            return signal.SIGINT in reader.recv(4096)
        return False

    def handle(number: int, frame: FrameType | None) -> None:
        while frame and frame.f_code not in _native_calls:
            frame = frame.f_back
        with _lock:
            has_come()
            set_flags(frame is not None)
        if frame is None:
            raise KeyboardInterrupt
        host_functions.escaped[threading.get_ident()] = KeyboardInterrupt()  # The call raises it.

    def wait() -> None:
        while select.select([reader], [], []):
            with _lock:
                if has_come() and signal.getsignal(signal.SIGINT) is handle:
                    set_flags(True)

    writer.detach()  # The interpreter has it from now on.
    threading.Thread(target=wait, name="tidemill Ctrl-C", daemon=True).start()
    return handle
