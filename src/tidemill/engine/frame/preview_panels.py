"""The editor's side panels and its status line."""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.draw.api.draw import Draw, Screen
from tidemill.engine.draw.api.overlay import overlay
from tidemill.engine.draw.images.fonts import Font
from tidemill.engine.draw.list.modes import Anchor
from tidemill.engine.frame.panels import ALARM, DIM, INK, PAPER, TEXT_SIZE
from tidemill.engine.math.color import Color
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2

WIDTH = 300.0
ROW = 24.0
HEADING = 40.0
MARGIN = 14.0
INDENT = 12.0
HIGHLIGHT = Color(0.2, 0.3, 0.5)


@export
def draw_panel(left: float32, title: Bytes, rows: Bytes, chosen: int) -> None:
    """Draw lines, indented by their leading spaces. After a tab comes a value, and `#` is bold."""
    box = Rect(left, 0.0, WIDTH, Screen.height)
    with overlay(), Draw.clip(box):
        Draw.rect(box, PAPER.with_alpha(1.0))
        at = float2(left + MARGIN, HEADING / 2.0)
        Draw.text(from_terminated(title), at, 17.0, INK, Anchor.MIDDLE_LEFT, Font.BOLD)
        for number, line in enumerate(from_terminated(rows).split("\n")):
            top = HEADING + number * ROW
            if number == chosen:
                Draw.rect(Rect(left, top, WIDTH, ROW), HIGHLIGHT)
            label, tab, value = line.lstrip(" ").partition("\t")
            depth = len(line) - len(line.lstrip(" "))
            at = float2(left + MARGIN + depth * INDENT, top + ROW / 2.0)
            font = Font.BOLD if label.startswith("#") else Font.REGULAR
            color = DIM if tab else INK
            Draw.text(label.lstrip("#"), at, TEXT_SIZE, color, Anchor.MIDDLE_LEFT, font)
            after = at.x + Draw.measure_text(label, TEXT_SIZE).x + MARGIN
            at.x = max(after, left + 0.46 * WIDTH)
            Draw.text(value, at, TEXT_SIZE, INK, Anchor.MIDDLE_LEFT)


@export
def draw_status(hint: Bytes, problem: Bytes) -> None:
    """Draw a hint between the panels, and over it why the preview is stale, if it is."""
    left, width = WIDTH + MARGIN, max(Screen.width - 2.0 * (WIDTH + MARGIN), 1.0)
    report = from_terminated(problem)
    with overlay():
        corner = float2(left, Screen.height - MARGIN)
        Draw.text(from_terminated(hint), corner, TEXT_SIZE, DIM, Anchor.LOWER_LEFT, width=width)
        if report:
            height = Draw.measure_text(report, TEXT_SIZE + 2.0, width=width).y
            Draw.rect(Rect(WIDTH, 0.0, width + 2.0 * MARGIN, HEADING + height + MARGIN), PAPER)
            at = float2(left, HEADING / 2.0)
            Draw.text("This preview is stale", at, 17.0, ALARM, Anchor.MIDDLE_LEFT, Font.BOLD)
            Draw.text(report, float2(left, HEADING), TEXT_SIZE + 2.0, INK, width=width)
