"""Where the game's screen lies in a window."""

from typing import NamedTuple

from tidemill.runtime.frames.interfaces import Viewport


class Geometry(NamedTuple):
    """A window measured three ways: in SDL's units, in physical pixels and in logical ones."""

    units: tuple[int, int]
    pixels: tuple[int, int]
    corner: tuple[int, int]  # Of the game's screen, in physical pixels.
    viewport: Viewport

    def step(self, x: float, y: float) -> tuple[float, float]:
        """Convert a distance in SDL's units to logical pixels."""
        width, height, (screen_width, screen_height), _ = self.viewport
        return (
            x * self.pixels[0] / self.units[0] * screen_width / width,
            y * self.pixels[1] / self.units[1] * screen_height / height,
        )

    def position(self, x: float, y: float) -> tuple[float, float]:
        """Convert a place in the window to one on the game's screen."""
        left, top = self._corner_in_units()
        return self.step(x - left, y - top)

    def place(self, x: float, y: float) -> tuple[int, int]:
        """Undo `position`."""
        (left, top), (across, down) = self._corner_in_units(), self.step(1, 1)
        return round(left + x / across), round(top + y / down)

    def _corner_in_units(self) -> tuple[float, float]:
        return (
            self.corner[0] * self.units[0] / self.pixels[0],
            self.corner[1] * self.units[1] / self.pixels[1],
        )


def measure(
    units: tuple[int, int], pixels: tuple[int, int], zoom: float, fixed: tuple[int, int] | None
) -> Geometry:
    """Fill the window, or centre the largest screen of a `fixed` logical size that fits.

    `zoom` is how many of SDL's units make a logical pixel.
    """
    if fixed is None:
        return Geometry(
            units, pixels, (0, 0), Viewport(*pixels, (units[0] / zoom, units[1] / zoom))
        )
    viewport = Viewport.scaled(fixed, min(pixels[0] / fixed[0], pixels[1] / fixed[1]))
    corner = (pixels[0] - viewport.width) // 2, (pixels[1] - viewport.height) // 2
    return Geometry(units, pixels, corner, viewport)
