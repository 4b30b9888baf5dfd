"""The frame loop. It makes the same few calls each frame, however much the game does."""

from collections.abc import Callable, Sequence

from tidemill.runtime.frames.interfaces import Display, Service
from tidemill.runtime.frames.machine import Machine


class Loop:
    """Plays some machines in step, and shows the first."""

    def __init__(
        self,
        machines: Sequence[Machine],
        display: Display,
        last_frame: int | None = None,
        fixed_seconds: float | None = None,
    ) -> None:
        self.machines = machines
        self.display = display
        self.services: list[Service] = []  # They nest: the first to begin is the last to end.
        self.frame = 0
        self.held_back: float | None = None  # The seconds of a frame that was due, and not run.
        self._last_frame = last_frame
        self._fixed_seconds = fixed_seconds

    def run(self, until: Callable[[], bool] | None = None) -> None:
        """Play until the last frame, or until the user or every machine's game quits.

        `until` is asked before each frame, once its input has been polled.
        """
        while not self.is_over:
            seconds = self.display.wait()
            if not self.display.poll(self.machines[0]):
                return
            if until and until():
                self.held_back = seconds
                return
            if not self.is_over:  # A window that was held up has run frames meanwhile.
                self.run_frame(seconds)

    @property
    def is_over(self) -> bool:
        """Whether the last frame has run, or every machine's game has quit."""
        return self.frame == self._last_frame or all(one.has_quit for one in self.machines)

    def run_frame(self, seconds: float) -> None:
        """Run and show one frame, with the input that the machines have been given."""
        self.finish_frame()
        self.frame += 1
        viewport = self.display.viewport()
        for service in self.services:
            service.before_frame(self.frame)
        for machine in self.machines:
            if not machine.has_quit:
                machine.run_frame(self._fixed_seconds or seconds, viewport)
        for service in reversed(self.services):
            service.after_frame(self.frame)
        self.display.present(self.machines[0])

    def finish_frame(self) -> None:
        """Let go of the newest picture, which until now could still be captured."""
        for machine in self.machines:
            machine.finish_frame()
