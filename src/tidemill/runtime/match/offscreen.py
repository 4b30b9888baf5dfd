"""Single frames of a match that plain Python steps."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tidemill.engine.devices import device_manager
from tidemill.engine.frame import steps
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.world.schedule import views
from tidemill.runtime.match.editing import show_as_playing
from tidemill.runtime.match.linked_game import LinkedGame
from tidemill.runtime.native.threads import GameThread
from tidemill.runtime.services import canvas

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Offscreen:
    """Runs a thread's views with idle devices. Each frame counts as one tick long."""

    def __init__(
        self, game: LinkedGame, thread: GameThread, interpret: Callable[[], None] | None
    ) -> None:
        game.link(steps, device_manager, *canvas.MODULES)
        self._game, self._thread = game, thread
        self._flicks = round(SECOND / game.settings["tick_rate"])
        self._canvas = canvas.Canvas(thread)
        self._interpret = interpret
        self._started = False
        thread.call(device_manager.open_devices)
        thread.call(steps.open_frames, 0, 0)  # With no driver, a frame runs no ticks.

    def render(self, width: int, height: int) -> "NDArray[np.uint8]":
        call = self._thread.call
        self._canvas.begin(width, height)
        try:
            if not self._started:
                self._started = True
                call(views.start_local)
                show_as_playing(self._game, self._thread)
            call(steps.run_frame, None, 0, self._flicks)
            picture = self._canvas.to_array()
        finally:
            call(steps.finish_frame)
        if self._interpret:
            self._interpret()
        return picture

    def close(self) -> None:
        self._thread.call(steps.close_frames)
        self._canvas.close()
        self._thread.call(device_manager.close_devices)
