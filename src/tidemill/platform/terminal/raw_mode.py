"""Taking the terminal over, and handing it back however the game ends."""

import ctypes
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any, TextIO

from tidemill.platform.terminal.capabilities import PIXEL_MOUSE_MODE, Capabilities
from tidemill.platform.terminal.graphics import END_KITTY_CHUNKS, REMOVE_KITTY_PICTURE, passed_on
from tidemill.platform.terminal.reader import Reader
from tidemill.platform.terminal.writer import Writer

if TYPE_CHECKING:
    from blessed import Terminal

INPUT_MODES = (1003, 1006, 1004, 2004)  # Mouse motion, in the SGR form; focus; marked pastes.
# The alternate screen has its own stack of keyboard flags, so they are pushed after it.
ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[>31u\x1b[?u"
END_ANY_FRAME = "\x1b\\\x1b[?2026l"
RESTORE = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
GRACE = 0.25  # Seconds that the last frame has to arrive before it is cut short.
MOST_HELD_BYTES = 1 << 20
ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT")
FAULT_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP")


class _HeldBytes(io.BytesIO):
    """Keeps the newest of what a game prints while its picture has the screen."""

    def write(self, data: Any) -> int:
        if self.tell() > 2 * MOST_HELD_BYTES:
            newest = self.getvalue()[-MOST_HELD_BYTES:].partition(b"\n")[2]
            self.seek(0)
            self.truncate()
            super().write(b"(earlier output was dropped)\n" + newest)
        return super().write(data)


class RawMode:
    """The terminal's modes. `leave` may be called at any time, and more than once."""

    def __init__(self, terminal: "Terminal", capabilities: Capabilities) -> None:
        self._terminal = terminal
        self._capabilities = capabilities
        self._output = open(terminal.stream.fileno(), "wb", buffering=0, closefd=False)
        self.writer = Writer(self._output)
        self.reader = Reader(terminal)
        self._undo = ExitStack()
        modes = INPUT_MODES + ((PIXEL_MOUSE_MODE,) if capabilities.pixel_mouse else ())
        self._entering = (ENTER + "".join(f"\x1b[?{mode}h" for mode in modes)).encode()
        self._leaving = ("\x1b[<u" + "".join(f"\x1b[?{m}l" for m in modes) + RESTORE).encode()
        self._fault_handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(self._die_of_fault)

    def enter(self) -> None:
        """Switch to raw keys and the alternate screen, and hold back what is printed."""
        self._hold_logs()
        self._undo.enter_context(self._terminal.raw())
        self._undo.callback(self._restore_screen)
        self._catch_signals()
        self._output.write(self._entering)
        self.reader.start()
        self._undo.callback(self.reader.stop)

    def leave(self) -> None:
        """Put everything back, then print what was held."""
        with suppress(Exception):  # After a hang-up, every step fails in its own way.
            self._undo.close()

    def close(self) -> None:
        """Restore the terminal for the last time."""
        self.leave()
        self.writer.close()

    def _restore_screen(self) -> None:
        cut = not self.writer.ready(GRACE)
        if cut:
            self.writer.cut_short(self._discard_output)
        ending = END_ANY_FRAME.encode()
        if self._capabilities.mode == "kitty":
            escapes = [END_KITTY_CHUNKS, REMOVE_KITTY_PICTURE] if cut else [REMOVE_KITTY_PICTURE]
            ending += passed_on(escapes, self._capabilities.in_tmux)
        self._output.write(ending + self._leaving)
        self._terminal.flushinp(timeout=0.02)  # Such as the release of the key that quit.

    def _discard_output(self) -> None:
        if sys.platform != "win32" and self._output.isatty():
            import termios

            termios.tcflush(self._output, termios.TCOFLUSH)
            # A flush alone need not wake a writer that waits for room. Restarting output does.
            termios.tcflow(self._output, termios.TCOOFF)
            termios.tcflow(self._output, termios.TCOON)

    def _hold_logs(self) -> None:
        held = io.TextIOWrapper(_HeldBytes(), "utf-8", "replace", newline="", write_through=True)
        streams = {name: getattr(sys, name) for name in ("stdout", "stderr")}
        shown = {name: stream for name, stream in streams.items() if stream.isatty()}
        for name, stream in shown.items():
            stream.flush()
            setattr(sys, name, held)
        self._undo.callback(_release_logs, held, shown)

    def _catch_signals(self) -> None:
        for name in ENDING_SIGNALS:
            if hasattr(signal, name):
                self._catch(getattr(signal, name), self._die_of)
        if sys.platform != "win32":
            # A handler set through `signal` would run only after the faulting code returned.
            set_handler = ctypes.CDLL(None).signal
            set_handler.argtypes = ctypes.c_int, ctypes.c_void_p
            set_handler.restype = ctypes.c_void_p
            for name in FAULT_SIGNALS:
                number = getattr(signal, name)
                self._undo.callback(set_handler, number, set_handler(number, self._fault_handler))

    def _catch(self, number: int, handler: Callable[[int], None]) -> None:
        before = signal.signal(number, lambda *_: handler(number))
        self._undo.callback(signal.signal, number, before)

    def _die_of(self, number: int) -> None:
        self.leave()
        signal.raise_signal(number)

    def _die_of_fault(self, number: int) -> None:
        self.leave()
        os.write(2, f"tidemill: native code crashed: {signal.strsignal(number)}\n".encode())
        signal.raise_signal(number)


def _release_logs(held: io.TextIOWrapper, shown: dict[str, TextIO]) -> None:
    for name, stream in shown.items():
        setattr(sys, name, stream)
    if shown:
        held.seek(0)
        print(held.read(), end="", file=next(iter(shown.values())), flush=True)
