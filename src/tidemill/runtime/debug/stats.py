"""The `--stats` drawer: what frames cost, in the bottom right corner."""

import ctypes
import sys
import time
from collections import deque
from collections.abc import Iterable

from tidemill.engine.devices.events import EventKind
from tidemill.engine.frame import panels, steps
from tidemill.runtime.debug.panel import Panel
from tidemill.runtime.debug.profiling import duration
from tidemill.runtime.frames.interfaces import Network
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.services import events
from tidemill.runtime.services.events import Event

REFRESH = 0.5  # Seconds between changes of the figures.
KEPT_FRAMES = 240
SLOWEST_SYSTEMS = 3
TOGGLE_KEY, LEFT_BUTTON = events.KEYS["f8"], events.MOUSE_BUTTONS["left"]

Rows = Iterable[tuple[str, str]]


class StatsDrawer(Panel):
    """The service that measures and draws. F8 or a click folds it, unseen by the game."""

    def __init__(self, machine: Machine, network: Network | None, is_open: bool) -> None:
        super().__init__(machine, is_open)
        machine.game.link(panels)
        self._network = network
        self._lengths: deque[float] = deque(maxlen=KEPT_FRAMES)
        self._began = self._measured = 0.0
        self._cpu, self._frames = time.process_time(), 0
        self._table = b""
        self._corner = (ctypes.c_float * 2)()
        self._mouse = (-1.0, -1.0)
        self._holds_click = False

    def before_frame(self, frame: int) -> None:
        now = time.perf_counter()
        if self._began:
            self._lengths.append(now - self._began)
        self._began = now
        self._frames += 1
        self._machine.events[:] = [one for one in self._machine.events if not self._takes(one)]
        self._time_while_open()

    def after_frame(self, frame: int) -> None:
        # A headless run may be over in less than REFRESH, so some frames always refresh it.
        if self._began - self._measured >= REFRESH or frame <= 3 or frame % 30 == 0:
            self._table = "\n".join(f"{label}\t{value}" for label, value in self._rows()).encode()
            self._measured, self._cpu, self._frames = self._began, time.process_time(), 0
        self._machine.thread.call(panels.draw_drawer, self._table, ctypes.addressof(self._corner))

    def _takes(self, event: Event) -> bool:
        if event.kind == EventKind.MOUSE_TO:
            self._mouse = event.x, event.y
        if event.kind not in (EventKind.PRESS, EventKind.RELEASE):
            return False
        pressed = event.kind == EventKind.PRESS
        if event.code == LEFT_BUTTON and pressed:
            over = self._mouse[0] >= self._corner[0] and self._mouse[1] >= self._corner[1]
            self._holds_click = over and not self._machine.requests.lock_cursor
        taken = event.code == TOGGLE_KEY or (event.code == LEFT_BUTTON and self._holds_click)
        if taken and pressed:
            self.is_open, self._measured = not self.is_open, 0.0
        return taken

    def _rows(self) -> Rows:
        lengths = sorted(self._lengths) or [0.0]
        recent = list(self._lengths)[-max(self._frames, 8) :]
        yield "fps", f"{len(recent) / sum(recent):.0f}" if recent else "-"
        if self._network:
            yield from self._network.headlines()
        if not self.is_open:
            return
        usual, worst = lengths[len(lengths) // 2], lengths[len(lengths) * 99 // 100]
        instances, batches = self._machine.canvas.counts()
        yield "frame p50, p99", f"{usual * 1e3:.1f}, {worst * 1e3:.1f} ms"
        yield "CPU a frame", f"{(time.process_time() - self._cpu) / self._frames * 1e3:.1f} ms"
        yield "draw calls", f"{batches:,}"
        yield "instances", f"{instances:,}"
        yield "entities", f"{self._machine.thread.call(steps.count_entities):,}"
        if sys.platform != "win32":
            from resource import RUSAGE_SELF, getrusage

            unit = 1 if sys.platform == "darwin" else 1024
            yield "peak memory", f"{getrusage(RUSAGE_SELF).ru_maxrss * unit >> 20} MiB"
        if self._network:
            yield from self._network.details()
        timings = self._stopwatch.take() if self._stopwatch else []
        for timing in [each for each in timings if each.kind == "system"][:SLOWEST_SYSTEMS]:
            yield timing.name, duration(timing.mean)
