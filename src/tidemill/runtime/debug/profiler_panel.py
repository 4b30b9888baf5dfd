"""The profiler that F7 shows over a game."""

from tidemill.engine.devices.events import EventKind
from tidemill.runtime.debug.panel import Panel
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.services import events

TOGGLE = (EventKind.PRESS, events.KEYS["f7"])
FRAMES_AVERAGED = 30
MOST_ROWS = 16


class ProfilerPanel(Panel):
    """The service that shows each part's time."""

    def __init__(self, machine: Machine, is_open: bool) -> None:
        super().__init__(machine, is_open)
        self._frames = 0
        self._table = b""

    def before_frame(self, frame: int) -> None:
        for event in self._machine.events:
            self.is_open ^= event[:2] == TOGGLE
        self._time_while_open()

    def after_frame(self, frame: int) -> None:
        if self._stopwatch is None:
            self._frames = 0
            return
        from tidemill.engine.frame import panels
        from tidemill.runtime.debug.profiling import duration

        if self._frames % FRAMES_AVERAGED == 0:
            timings = self._stopwatch.take()
            each_frame = sum(each.total for each in timings) / min(
                self._frames + 1, FRAMES_AVERAGED
            )
            rows = [f"ticks and views, a frame\t{duration(each_frame)}"]
            rows += (f"{t.kind:<7} {t.name}\t{duration(t.mean)}" for t in timings[:MOST_ROWS])
            self._table = "\n".join(rows).encode()
        self._frames += 1
        self._machine.thread.call(panels.draw_profile, self._table)
