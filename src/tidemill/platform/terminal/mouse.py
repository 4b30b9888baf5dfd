"""The mouse from a terminal's SGR reports, and mouse-look where no pointer can be locked."""

import re

from tidemill.platform.terminal.geometry import Layout
from tidemill.runtime.services import events
from tidemill.runtime.services.events import Event

REPORT = re.compile(r"\x1b\[<(\d{1,4});(-?\d{1,6});(-?\d{1,6})([Mm])")
MODIFIER_BITS, LEFT_WINDOW = 28, 256
BUTTONS = {0: "left", 1: "middle", 2: "right", 128: "back", 129: "forward"}
NOTCHES = {64: (0, 1), 65: (0, -1), 66: (-1, 0), 67: (1, 0)}
EDGE = 0.1  # Of the width. Resting in it keeps a locked mouse turning.
EDGE_SPEED = 900.0  # Logical pixels a second.


class Mouse:
    """Remembers where the pointer is."""

    def __init__(self, in_pixels: bool) -> None:
        self._in_pixels = in_pixels
        self._position: tuple[float, float] | None = None

    def decode(self, report: re.Match[str], layout: Layout, locked: bool) -> list[Event]:
        """Return what a match of `REPORT` means."""
        code, x, y = int(report[1]) & ~MODIFIER_BITS, int(report[2]), int(report[3])
        if code & LEFT_WINDOW:
            self.forget()
            return [events.mouse_out()]
        cell = layout.cell_size if self._in_pixels else (1, 1)
        position = layout.screen_position((x - 0.5) / cell[0], (y - 0.5) / cell[1])
        before, self._position = self._position or position, position
        if locked:
            found = [events.mouse_by(position[0] - before[0], position[1] - before[1])]
        else:
            found = [events.mouse_to(*position)]
        if code in NOTCHES:
            found.append(events.scroll(*NOTCHES[code]))
        elif code in BUTTONS:
            found.append(events.mouse_button(BUTTONS[code], report[4] == "M"))
        return found

    def keep_turning(self, layout: Layout, seconds: float) -> list[Event]:
        """Return the movement of a locked mouse that rests at the left or right edge."""
        across = self._position[0] / layout.viewport.screen[0] if self._position else 0.5
        way = (across > 1 - EDGE) - (across < EDGE)
        return [events.mouse_by(way * EDGE_SPEED * seconds, 0)] if way else []

    def forget(self) -> None:
        """Note that the pointer has gone."""
        self._position = None
