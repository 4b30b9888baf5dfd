"""The first connected gamepad, through SDL."""

import math
from typing import Any

from tidemill.platform.sdl import sdl2
from tidemill.runtime.services import events
from tidemill.runtime.services.events import DEAD_ZONE, Event

FULL_TRAVEL = 32767

BUTTONS = {
    getattr(sdl2, f"SDL_CONTROLLER_BUTTON_{theirs}"): ours
    for theirs, ours in {
        "A": "button_south",
        "B": "button_east",
        "X": "button_west",
        "Y": "button_north",
        "LEFTSHOULDER": "left_shoulder",
        "RIGHTSHOULDER": "right_shoulder",
        "LEFTSTICK": "left_stick_button",
        "RIGHTSTICK": "right_stick_button",
        "START": "start",
        "BACK": "select",
        "DPAD_UP": "dpad_up",
        "DPAD_DOWN": "dpad_down",
        "DPAD_LEFT": "dpad_left",
        "DPAD_RIGHT": "dpad_right",
    }.items()
}
AXES = ("left_stick", "left_stick", "right_stick", "right_stick", "left_trigger", "right_trigger")


class Gamepad:
    """Follows pads as they come and go, and translates the events of the one in use."""

    def __init__(self) -> None:
        sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)  # Failing only means no pads.
        self._pad: Any = None

    def translate(self, event: Any) -> list[Event]:
        """Return what an SDL event means, which is nothing if it is not about the pad."""
        match event.type:
            case sdl2.SDL_CONTROLLERDEVICEADDED | sdl2.SDL_CONTROLLERDEVICEREMOVED:
                return self._choose()
            case sdl2.SDL_CONTROLLERBUTTONDOWN | sdl2.SDL_CONTROLLERBUTTONUP:
                name = BUTTONS.get(event.cbutton.button)
                return [events.pad_button(name, bool(event.cbutton.state))] if name else []
            case sdl2.SDL_CONTROLLERAXISMOTION if self._pad and event.caxis.axis < len(AXES):
                return [self._axis(event.caxis.axis)]
        return []

    def poll(self) -> list[Event]:
        """Drain SDL's queue, where there is no window to do it."""
        event, found = sdl2.SDL_Event(), []
        while sdl2.SDL_PollEvent(event):
            found += self.translate(event)
        return found

    def close(self) -> None:
        """Let go of the devices."""
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)

    def _choose(self) -> list[Event]:
        changes = []
        if self._pad and not sdl2.SDL_GameControllerGetAttached(self._pad):
            sdl2.SDL_GameControllerClose(self._pad)
            self._pad = None
            changes.append(events.pad_connected(False))
        for index in range(sdl2.SDL_NumJoysticks()):
            if not self._pad and (pad := sdl2.SDL_GameControllerOpen(index)):
                self._pad = pad
                changes.append(events.pad_connected(True))
        return changes

    def _axis(self, axis: int) -> Event:
        if AXES[axis].endswith("trigger"):
            return events.pad_axis(AXES[axis], self._read(axis))
        x, y = self._read(axis & ~1), -self._read(axis | 1)
        tilt = math.hypot(x, y)
        gain = min(1, (tilt - DEAD_ZONE) / (1 - DEAD_ZONE)) / tilt if tilt > DEAD_ZONE else 0
        return events.pad_axis(AXES[axis], x * gain, y * gain)

    def _read(self, axis: int) -> float:
        return float(sdl2.SDL_GameControllerGetAxis(self._pad, axis) / FULL_TRAVEL)
