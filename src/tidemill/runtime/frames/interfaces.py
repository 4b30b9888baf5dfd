"""What the frame loop needs from the outside world. `platform` implements each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

if TYPE_CHECKING:
    from tidemill.runtime.frames.machine import Machine


class Viewport(NamedTuple):
    """What a frame is drawn for."""

    width: int  # In physical pixels.
    height: int
    screen: tuple[float, float]  # The same area in logical pixels, which is what games see.
    cells: tuple[int, int] | None = None  # Columns and rows, where text becomes characters.

    @classmethod
    def scaled(cls, size: tuple[int, int], scale: float = 1.0) -> "Viewport":
        """Return the viewport of a logical size on a display of some density."""
        return cls(max(1, round(size[0] * scale)), max(1, round(size[1] * scale)), size)


class Renderer(Protocol):
    """Replays one machine's draw list. Its `Canvas` is the renderer that uses the CPU."""

    def rasterise(self, address: int, pitch: int, bgra: bool = False) -> None:
        """Draw the newest frame into memory, as 8-bit RGBA with `pitch` bytes to a row."""

    def draw_targets(self) -> None:
        """Draw what the newest frame puts in render targets, if showing it has not done so."""

    def close(self) -> None:
        """Free the renderer's memory."""


class WindowRenderer(Renderer, Protocol):
    """A renderer that can also draw straight to a window."""

    def present(self, window_size: tuple[int, int], corner: tuple[int, int]) -> bool:
        """Show the newest frame with its top left at `corner`, and black around it.

        Both are in physical pixels. It may wait for the display's refresh. Return False if the
        frame could not be shown, so that the next one should be even if it looks the same.
        """


@runtime_checkable
class TargetHolder(Protocol):
    """A renderer that has the contents of render targets itself, outside the draw list."""

    def keep_targets(self) -> dict[int, Any]:
        """Return what each target holds, by its handle, for the renderer of the next build."""

    def take_targets(self, kept: dict[int, Any]) -> None:
        """Adopt what `keep_targets` gave, once the draw list is restored and before a frame."""


class Display(Protocol):
    """Where a machine is played: the source of its input, and the place for its pictures."""

    def poll(self, machine: "Machine") -> bool:
        """Give the machine's devices what has happened. Return False if the user has quit."""

    def viewport(self) -> Viewport:
        """Return what to draw the next frame for."""

    def present(self, machine: "Machine") -> None:
        """Show the frame that has just run, and act on what it asked of the display."""

    def wait(self) -> float:
        """Sleep until the next frame is due, and return the seconds since the last began."""


class Service(Protocol):
    """Work that goes with each frame, such as sound, sockets, reloading or recording."""

    def before_frame(self, frame: int) -> None:
        """Run once the devices are polled. Frames count from 1."""

    def after_frame(self, frame: int) -> None:
        """Run once every machine has finished the frame."""


class Network(Service, Protocol):
    """What connects machines, whether by sockets or in simulation."""

    def move_player(self, index: int, action: str) -> None:
        """Have a machine, counted from 0, `leave`, `drop` or `rejoin`."""

    def hash_lines(self) -> Iterable[str]:
        """Describe each machine's world at the newest tick that all have confirmed."""

    def headlines(self) -> Iterable[tuple[str, str]]:
        """Return labels and values for the statistics drawer, even when it is folded."""

    def details(self) -> Iterable[tuple[str, str]]:
        """Return the further labels and values that the drawer shows when it is open."""

    def close(self) -> None:
        """Say goodbye and close the sockets."""
