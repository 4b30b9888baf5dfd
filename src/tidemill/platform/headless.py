"""The display of a run that has none."""

from tidemill.platform.pacing import Pacer
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine


class NoDisplay:
    """Touches no device and shows nothing. Frames are drawn only when they are captured."""

    def __init__(self, viewport: Viewport, real_time: bool) -> None:
        self._viewport = viewport
        self._pacer = Pacer() if real_time else None

    def poll(self, machine: Machine) -> bool:
        return True

    def viewport(self) -> Viewport:
        return self._viewport

    def present(self, machine: Machine) -> None:
        pass

    def wait(self) -> float:
        return self._pacer.wait(FRAME_SECONDS) if self._pacer else FRAME_SECONDS
