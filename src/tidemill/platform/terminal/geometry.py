"""How a game's screen maps onto a terminal's cells and pixels."""

from typing import NamedTuple

from tidemill.platform.terminal.capabilities import Capabilities
from tidemill.runtime.frames.interfaces import Viewport

CELL_PIXELS = {"blocks": (1, 2), "quadrants": (2, 2), "braille": (2, 4)}
USUAL_CELL = (8, 16)
MOST_CELLS = 1000  # Each way. A larger terminal is used in part.


class Layout(NamedTuple):
    """The part of the terminal that the picture covers, and what is drawn for it."""

    columns: int
    rows: int
    cell_size: tuple[int, int]  # In the terminal's own pixels.
    viewport: Viewport

    def screen_position(self, x: float, y: float) -> tuple[float, float]:
        """Convert a position in cells to logical pixels."""
        width, height = self.viewport.screen
        return x * width / self.columns, y * height / self.rows


def lay_out(
    cells: tuple[int, int],
    cell_size: tuple[int, int] | None,
    size: tuple[int, int],
    capabilities: Capabilities,
) -> Layout:
    """Fit the smallest screen of the terminal's shape that contains `size`."""
    mode = capabilities.mode
    cell_width, cell_height = cell_size = cell_size or USUAL_CELL
    # A picture that touched the last row would scroll the screen.
    columns, rows = cells[0], cells[1] - (mode in ("iterm", "sixel"))
    if mode == "sixel":
        columns = min(columns, capabilities.sixel_limit[0] // cell_width)
        rows = min(rows, capabilities.sixel_limit[1] // cell_height)
    columns, rows = max(1, min(columns, MOST_CELLS)), max(1, min(rows, MOST_CELLS))
    width, height = columns * cell_width, rows * cell_height
    zoom = max(size[0] / width, size[1] / height)
    screen = round(width * zoom), round(height * zoom)
    if mode in CELL_PIXELS:
        across, down = CELL_PIXELS[mode]
        viewport = Viewport(columns * across, rows * down, screen, (columns, rows))
    elif mode == "sixel" or zoom >= 1:
        viewport = Viewport(width, height, screen)
    else:
        viewport = Viewport(*screen, screen)
    return Layout(columns, rows, cell_size, viewport)
