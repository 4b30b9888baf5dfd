"""Single frames of a game that plain Python plays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tidemill.engine.devices import device_manager
from tidemill.engine.frame import steps
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.frame.frame_state import FrameState
from tidemill.runtime.match.inspection import Inspection
from tidemill.runtime.match.linked_game import LinkedGame
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.native.threads import GameThread
from tidemill.runtime.services import canvas
from tidemill.runtime.services.events import Event, pack

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

USUAL_SIZE = (960, 540)


class Offscreen:
    """Runs a thread's frames with no display. Each frame counts as one tick long."""

    def __init__(
        self,
        game: LinkedGame,
        thread: GameThread,
        interpret: Callable[[], None] | None,
        seed: int = 0,
    ) -> None:
        game.link(steps, device_manager, *canvas.MODULES)
        self._game, self._thread = game, thread
        self._flicks = round(SECOND / game.settings["tick_rate"])
        self._canvas = canvas.Canvas(thread)
        self.size: tuple[int, int] = game.settings.get("size") or USUAL_SIZE
        self._interpret = interpret
        self._after_frame: Callable[[], object] | None = None
        thread.call(device_manager.open_devices)
        state = thread.call(steps.open_frames, seed, 0)  # With no driver, a frame runs no ticks.
        self._state = mirror(FrameState).from_address(state)

    @property
    def has_quit(self) -> bool:
        return bool(self._state.has_quit)

    def start(
        self,
        launch: Callable[[], object],
        after_frame: Callable[[], object] | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        """Run what starts the local world, which may ask for the screen's size."""
        self._after_frame, self.size = after_frame, size or self.size
        self._canvas.begin(*self.size)
        launch()

    def local(self) -> Inspection:
        return Inspection(self._game, self._thread, self._thread.runner.local)

    def run_frame(self, events: Sequence[Event] = ()) -> None:
        """Run a frame whose picture nobody wants."""
        with self._frame(events):
            if self._canvas.uses_targets:
                self._canvas.draw_targets()

    def render(self, width: int, height: int) -> "NDArray[np.uint8]":
        """Run a frame and return its picture. Later frames keep its size."""
        self.size = width, height
        with self._frame(()):
            return self._canvas.to_array()

    @contextmanager
    def _frame(self, events: Sequence[Event]) -> Iterator[None]:
        call = self._thread.call
        self._canvas.begin(*self.size)
        try:
            call(steps.run_frame, pack(events) if events else None, len(events), self._flicks)
            yield
        finally:
            call(steps.finish_frame)
        for after in filter(None, (self._interpret, self._after_frame)):
            after()

    def close(self) -> None:
        self._thread.call(steps.close_frames)
        self._canvas.close()
        self._thread.call(device_manager.close_devices)
