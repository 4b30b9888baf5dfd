"""What the user does in the preview: moving the camera, and choosing an entity to inspect."""

import ctypes
import math

from tidemill.engine.devices.events import EventKind
from tidemill.engine.frame import preview, preview_panels
from tidemill.engine.frame.preview_panels import HEADING, ROW, WIDTH
from tidemill.engine.math.vectors import float3
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.services.events import KEYS, MOUSE_BUTTONS, Event
from tidemill.tools.preview.camera import FROM_ABOVE, Camera
from tidemill.tools.preview.outline import Outline

MODULES = (preview, preview_panels)
SLOP = 4.0  # Pixels that a click may move.
REACH = 14.0  # Pixels from an entity within which a click picks it.
ROWS_A_NOTCH = 3
MOST_PROBLEM_LINES = 12
HINT = b"Drag: orbit or pan     Right drag: pan     Wheel: zoom     F: frame     2, 3: 2D, 3D"


class Editor:
    """The service that takes all input, so that the game's views see none, and draws over them."""

    def __init__(self, machine: Machine) -> None:
        self.problem = ""  # Why the preview is stale.
        self.chosen = 0
        self._scrolls = [0, 0]  # The first row of each panel.
        self._mouse = (-1.0, -1.0)
        self._held: int | None = None  # The button of a drag that began between the panels.
        self._moved = 0.0
        self._open(machine)
        self.camera = Camera(float3(0, 0, 0))
        self.camera.frame(self.outline.places)
        draws_in_3d = machine.game.links("tidemill.engine.draw.api.solids")
        self._look(draws_in_3d or any(place.z for place in self.outline.places))
        self._choose(0)

    def _open(self, machine: Machine) -> None:
        machine.game.link(*MODULES)
        rig = mirror(preview.Rig).from_address(machine.thread.call(preview.start_preview))
        self.outline, self._machine, self._rig = Outline(machine), machine, rig
        lanes = [lane for place in self.outline.places for lane in place]
        self._places = (ctypes.c_float * len(lanes))(*lanes)
        self._pixels = (ctypes.c_float * len(lanes))()

    def show(self, machine: Machine) -> None:
        """Go over to a new build, keeping the camera and, if it is still there, the choice."""
        path = self.outline.paths[self.chosen]
        self._open(machine)
        self.problem = ""
        self._choose(self.outline.paths.index(path) if path in self.outline.paths else 0)

    def stop_views(self) -> None:
        """Go on without the game's views, one of which has failed."""
        self._machine.thread.call(preview.stop_views)

    def before_frame(self, frame: int) -> None:
        for event in self._machine.events:
            self._take(event)
        self._machine.events.clear()
        self.camera.place(self._rig)

    def after_frame(self, frame: int) -> None:
        call, outline = self._machine.thread.call, self.outline
        places, pixels = map(ctypes.addressof, (self._places, self._pixels))
        call(preview.draw_marks, places, pixels, len(outline.places), self.chosen)
        problem = "\n".join(self.problem.splitlines()[:MOST_PROBLEM_LINES])
        call(preview_panels.draw_status, HINT, _encoded(problem))
        self._draw_panel(0, 0.0, "Hierarchy", outline.rows, self.chosen)
        left = self._machine.viewport.screen[0] - WIDTH
        self._draw_panel(1, left, outline.paths[self.chosen], self.details, -1)

    def _draw_panel(self, side: int, left: float, title: str, rows: list[str], chosen: int) -> None:
        room = self._room()
        first = self._scrolls[side] = max(0, min(self._scrolls[side], len(rows) - room))
        text = _encoded("\n".join(rows[first : first + room + 1]))
        self._machine.thread.call(
            preview_panels.draw_panel, left, _encoded(title), text, chosen - first
        )

    def _room(self) -> int:
        return max(1, int((self._machine.viewport.screen[1] - HEADING) // ROW))

    def _choose(self, index: int) -> None:
        self.chosen = index = min(max(index, 0), len(self.outline.rows) - 1)
        self.details = self.outline.details(index)
        self._scrolls = [min(max(self._scrolls[0], index + 1 - self._room()), index), 0]

    def _look(self, in_3d: bool) -> None:
        self._in_3d = in_3d
        self.camera.yaw, self.camera.pitch = FROM_ABOVE if in_3d else (0.0, 0.0)

    def _panel_under_mouse(self) -> int | None:
        x, width = self._mouse[0], self._machine.viewport.screen[0]
        return 1 if x >= width - WIDTH else 0 if 0 <= x < WIDTH else None

    def _take(self, event: Event) -> None:
        match event.kind:
            case EventKind.MOUSE_TO:
                self._move(event.x - self._mouse[0], event.y - self._mouse[1])
            case EventKind.MOUSE_BY:
                self._move(event.x, event.y)
            case EventKind.SCROLL if (side := self._panel_under_mouse()) is not None:
                self._scrolls[side] -= round(min(max(event.y * ROWS_A_NOTCH, -1e4), 1e4))
            case EventKind.SCROLL:
                self.camera.zoom(event.y)
            case EventKind.PRESS if event.code in MOUSE_BUTTONS.values():
                self._press(event.code)
            case EventKind.PRESS:
                self._key(event.code)
            case EventKind.RELEASE if event.code == self._held:
                if self._moved <= SLOP and event.code == MOUSE_BUTTONS["left"]:
                    self._pick()
                self._held = None
            case EventKind.FOCUS_LOST:
                self._held = None

    def _move(self, dx: float, dy: float) -> None:
        self._mouse = self._mouse[0] + dx, self._mouse[1] + dy
        self._moved += math.hypot(dx, dy)
        if self._held == MOUSE_BUTTONS["left"] and self._in_3d:
            self.camera.orbit(dx, dy)
        elif self._held is not None:
            self.camera.pan(dx, dy, self._machine.viewport.screen[1])

    def _press(self, button: int) -> None:
        side = self._panel_under_mouse()
        if side is None:
            self._held, self._moved = button, 0.0
        elif side == 0 and self._mouse[1] >= HEADING:
            row = self._scrolls[0] + int((self._mouse[1] - HEADING) // ROW)
            self._choose(row if row < len(self.outline.rows) else self.chosen)

    def _key(self, key: int) -> None:
        if key in (KEYS["up_arrow"], KEYS["down_arrow"]):
            self._choose(self.chosen + (1 if key == KEYS["down_arrow"] else -1))
        elif key in (KEYS["digit2"], KEYS["digit3"]):
            self._look(key == KEYS["digit3"])
        elif key == KEYS["f"]:
            places = self.outline.places
            self.camera.frame([places[self.chosen]] if self.chosen else places)

    def _pick(self) -> None:
        """Choose an entity near the mouse. Another click takes the next of those that overlap."""
        pixels = self._pixels
        near = [
            index
            for index in range(len(self.outline.rows))
            if pixels[3 * index + 2]
            and math.dist(pixels[3 * index : 3 * index + 2], self._mouse) <= REACH
        ]
        if near:
            self._choose(next((index for index in near if index > self.chosen), near[0]))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
