"""The two ways to ask for a restart: Ctrl+R in the game, or `r` and Enter where it was started."""

import os
import select
import sys
from collections.abc import Iterable

from tidemill.engine.devices.events import EventKind
from tidemill.runtime.services.events import KEYS, Event

CONTROL_KEYS = (KEYS["left_ctrl"], KEYS["right_ctrl"])


class RestartKeys:
    def __init__(self, reads_console: bool) -> None:
        self._reads_console = reads_console and sys.stdin is not None and sys.stdin.isatty()
        self._held: set[int] = set()
        self._typed = ""

    def are_pressed(self, events: Iterable[Event]) -> bool:
        """Follow a frame's events, and say whether a restart has been asked for."""
        asked = False
        for kind, code, printed, _ in events:
            if kind == EventKind.PRESS and code in CONTROL_KEYS:
                self._held.add(code)
            elif kind == EventKind.PRESS and self._held:
                asked |= printed == ord("r") if 0 < printed < 128 else code == KEYS["r"]
            elif kind == EventKind.RELEASE:
                self._held.discard(code)
            elif kind == EventKind.FOCUS_LOST:
                self._held.clear()
        if self._reads_console:
            *lines, self._typed = (self._typed + self._console_text()).split("\n")
            asked |= any(line.strip().lower() == "r" for line in lines)
        return asked

    def _console_text(self) -> str:
        if sys.platform == "win32":
            import msvcrt

            return msvcrt.getwche().replace("\r", "\n") if msvcrt.kbhit() else ""
        try:  # A job in the background would be stopped for reading.
            if select.select([0], [], [], 0)[0] and os.tcgetpgrp(0) == os.getpgrp():
                return os.read(0, 256).decode(errors="replace")
        except OSError:
            self._reads_console = False
        return ""
