"""What the engine itself draws over a game: statistics, the profiler, errors and a failure."""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.draw.api.draw import Draw, Screen
from tidemill.engine.draw.api.overlay import cell_size, overlay
from tidemill.engine.draw.images.fonts import Font
from tidemill.engine.draw.list.modes import Anchor
from tidemill.engine.math.color import Color
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2

TEXT_SIZE = 14.0
PADDING = 8.0
PAPER = Color(0.05, 0.05, 0.07, 0.88)
INK = Color(0.92, 0.92, 0.94)
DIM = Color(0.62, 0.64, 0.7)
ALARM = Color(1.0, 0.45, 0.4)


def _pitch() -> float32:
    return cell_size().y or TEXT_SIZE + 5.0


@export
def draw_drawer(table: Bytes, corner: Bytes) -> None:
    """Draw a table at the bottom right, and store its top left."""
    corner.cast(float2)[0] = _draw_table(table, 1.0)


@export
def draw_profile(table: Bytes) -> None:
    """Draw a table at the top left."""
    _draw_table(table, 0.0)


def _draw_table(table: Bytes, toward: float32) -> float2:
    """Draw lines of a label, a tab and a value, `toward` the bottom right, and return where."""
    rows = [line.partition("\t") for line in from_terminated(table).split("\n")]
    with overlay():
        width = 0.0
        for label, _, value in rows:
            width = max(width, Draw.measure_text(f"{label}    {value}", TEXT_SIZE).x)
        size = float2(width, len(rows) * _pitch()) + 2.0 * PADDING
        at = (Screen.size - size) * toward
        Draw.rect(Rect(at.x, at.y, size.x, size.y), PAPER)
        for number, (label, _, value) in enumerate(rows):
            left = at + float2(PADDING, PADDING + (number + 0.5) * _pitch())
            Draw.text(label, left, TEXT_SIZE, DIM, Anchor.MIDDLE_LEFT)
            Draw.text(value, left + float2(width, 0.0), TEXT_SIZE, INK, Anchor.MIDDLE_RIGHT)
    return at


@export
def draw_banner(report: Bytes, is_error: bool) -> None:
    """Draw some lines across the top."""
    lines, width = _lines_of(report), Screen.width - 4.0 * PADDING
    with overlay():
        heights = [_height_of(line, width) for line in lines]
        Draw.rect(Rect(0.0, 0.0, Screen.width, sum(heights) + 2.0 * PADDING), PAPER)
        y = PADDING
        for line, height in zip(lines, heights):
            color = DIM if line.startswith(" ") else ALARM if is_error else INK
            Draw.text(line, float2(2.0 * PADDING, y), TEXT_SIZE, color, width=width)
            y += height


def _lines_of(report: Bytes) -> list[str]:
    """Leave out lines of carets, which would point at nothing in a proportional font."""
    lines = from_terminated(report).split("\n")
    return [line for line in lines if line.strip(" |^") or not line]


def _height_of(line: str, width: float32) -> float32:
    return Draw.measure_text(line, TEXT_SIZE, width=width).y + (0.0 if cell_size().y else 5.0)


@export
def draw_failure(report: Bytes) -> None:
    """Fill the screen with a traceback. One too long for it loses its start."""
    lines = _lines_of(report)
    margin = 3.0 * PADDING
    width = Screen.width - 2.0 * margin
    with overlay():
        Draw.rect(Screen.rect, PAPER.with_alpha(1.0))
        heights = [_height_of(line, width) for line in lines]
        y = min(3.0 * margin, Screen.height - margin - sum(heights))
        heading = float2(margin, y - 2.0 * margin)
        Draw.text("The game stopped", heading, 24.0, ALARM, Font.BOLD)
        for line, height in zip(lines, heights):
            color = DIM if line.startswith(" ") else INK
            Draw.text(line, float2(margin, y), TEXT_SIZE, color, width=width)
            y += height
