"""Sizes. In a terminal that shows text as characters, each is a whole number of cells."""

from tidemill.engine.core.primitives.instructions import round_down
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.overlay import cell_size
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2

MARGIN = 12.0  # Between an anchored area and the screen's edge.
LABEL_COLUMN = 130.0
LABEL_GAP = 10.0


def in_cells() -> bool:
    """Say whether text is shown as a terminal's characters."""
    return cell_size().y > 0


def _whole(length: float32, cell: float32, fewest: float32) -> float32:
    return max(round_down(length / cell + 0.5), fewest) * cell if cell > 0 else length


def across(length: float32) -> float32:
    """Fit a horizontal length. One above 0 keeps at least a column."""
    return _whole(length, cell_size().x, float32(length > 0))


def down(length: float32) -> float32:
    """Fit a vertical gap, which may vanish."""
    return _whole(length, cell_size().y, 0)


def gap(length: float32) -> float2:
    """Fit a gap on both axes."""
    return float2(across(length), down(length))


def line_height(text_size: float32) -> float32:
    """Return the height of a widget with text of this size."""
    return _whole(text_size + 12, cell_size().y, 1)


def on_grid(point: float2) -> float2:
    """Return the nearest corner of a cell, or of a logical pixel."""
    cell = cell_size() if in_cells() else float2(1, 1)
    return float2(_whole(point.x, cell.x, -1e6), _whole(point.y, cell.y, -1e6))


def fitted(rect: Rect) -> Rect:
    """Move a game's rectangle onto whole cells, where there are cells."""
    if not in_cells():
        return rect
    corner = on_grid(rect.position)
    return Rect(corner.x, corner.y, across(rect.width), _whole(rect.height, cell_size().y, 1))
