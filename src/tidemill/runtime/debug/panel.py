"""What the panels over a game share."""

from typing import TYPE_CHECKING

from tidemill.runtime.frames.machine import Machine

if TYPE_CHECKING:
    from tidemill.runtime.debug.profiling import Stopwatch


class Panel:
    """A service that times a machine only while it is open. Until then, nothing is linked."""

    def __init__(self, machine: Machine, is_open: bool) -> None:
        self.is_open = is_open
        self._machine = machine
        self._stopwatch: Stopwatch | None = None

    def _time_while_open(self) -> None:
        if not self.is_open:
            self.close()
        elif self._stopwatch is None:
            from tidemill.runtime.debug.profiling import Stopwatch

            self._stopwatch = Stopwatch(self._machine.thread)

    def close(self) -> None:
        """Stop timing."""
        if self._stopwatch:
            self._stopwatch.close()
            self._stopwatch = None
