"""The box that text and numbers are typed into."""

from dataclasses import dataclass

from tidemill.engine.core.containers.utf8 import utf8_size
from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.devices.controls import TEXT
from tidemill.engine.devices.device_manager import device_manager
from tidemill.engine.devices.keystrokes import SHIFTS
from tidemill.engine.draw.api.draw import Draw
from tidemill.engine.draw.list.surface import report
from tidemill.engine.gui.base.control import GUIControl, interact, keystrokes_for, responds
from tidemill.engine.gui.base.focus import ACTIVATE, CANCEL, ENTER, SOUTH, step_of
from tidemill.engine.gui.base.gui_state import NOWHERE, Gui, HitRole, inset, intersection, shifted
from tidemill.engine.gui.base.line_editor import MOST_BYTES, Editor
from tidemill.engine.gui.base.metrics import across, in_cells
from tidemill.engine.gui.base.paint import (
    blend,
    fill,
    layer,
    show_focus,
    width_of,
    write,
    write_within,
)
from tidemill.engine.gui.base.theme import within
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2

TEXT_INSET = 6.0


@struct
@dataclass
class TextBoxResult:
    """What a frame did to a box."""

    text: str
    taken: bool  # `text` is what the player typed, and the variable should have it.
    entered: bool
    steps: int  # Presses of right, less those of left, on a number that is not being edited.


def enter(gui: Gui, identity: int, role: HitRole, rect: Rect, text: str) -> TextBoxResult:
    """Show a box that holds `text`. Text is taken at each edit, and a number when editing ends."""
    if utf8_size(text) > MOST_BYTES:
        report(11, "a text field was given over 255 bytes, and an edit will keep only that many")
    control = interact(gui, identity, role, rect)
    device_manager().requests.shows_field = True
    entry = TextBoxResult(text, False, False, 0)
    at = gui.editor_of(identity)
    if at != NOWHERE and role == HitRole.TEXT and gui.editors[at].text() != text:
        _follow_variable(gui.editors[at], text)
    at = _point(gui, identity, role, rect, text, control, at)

    cancelled = gui.disabled
    for keystroke in keystrokes_for(gui, identity):
        if at == NOWHERE:
            entry.steps += step_of(keystroke.control)
            if keystroke.control != TEXT and not ACTIVATE.has(keystroke.control):
                continue
            at = _start(gui, identity, role, text)
        elif ENTER.has(keystroke.control) or (
            keystroke.control == SOUTH and role == HitRole.NUMBER
        ):
            entry.entered = True
        cancelled = cancelled or CANCEL.has(keystroke.control)
        gui.editors[at].take(keystroke)

    if at != NOWHERE:
        editor = gui.editors[at]
        editor.called = True
        ending = cancelled or entry.entered or gui.focus.id != identity
        entry.taken = editor.edited and (role == HitRole.TEXT or (ending and not cancelled))
        if entry.taken:
            entry.text = editor.text()
            editor.edited = False
        if ending:
            editor.owner = 0
            at = NOWHERE
    with layer(gui):
        _draw(gui, rect, entry.text, control, at)
    return entry


def _follow_variable(editor: Editor, text: str) -> None:
    """Show what the game put in the variable, such as the typed text filtered."""
    from_end, caret, anchor = editor.line.count, editor.line.caret, editor.line.anchor
    editor.load(text)
    grown = editor.line.count - from_end
    editor.line.caret = max(caret + grown, 0)
    editor.line.anchor = max(anchor + grown, 0)


def _start(gui: Gui, identity: int, role: HitRole, text: str) -> int:
    at = max(gui.editor_of(0), 0)
    gui.editors[at].start(identity, text)
    if role == HitRole.NUMBER:
        gui.editors[at].select_all()
    return at


def _point(
    gui: Gui, identity: int, role: HitRole, rect: Rect, text: str, control: GUIControl, at: int
) -> int:
    """Start editing on a press, and move the caret with the pointer. Return the editor."""
    if control.down:
        gui.focus.id = identity
        gui.focus.seen = True
        gui.pointer.selecting = at != NOWHERE or role == HitRole.TEXT
        extending = at != NOWHERE and bool(device_manager().hardware.held & SHIFTS)
        at = _start(gui, identity, role, text) if at == NOWHERE else at
    elif control.pressed and at != NOWHERE:
        extending = True
    else:
        return at
    if gui.pointer.selecting:
        editor = gui.editors[at]
        x = control.position.x - rect.x - across(TEXT_INSET) + editor.scroll
        editor.move(_place_at(gui, editor, x), extending)
    return at


def _x_of(gui: Gui, editor: Editor, place: int) -> float32:
    return width_of(gui, editor.line.text(0, place))


def _place_at(gui: Gui, editor: Editor, x: float32) -> int:
    low, high = 0, editor.line.count
    while low < high:
        middle = (low + high) // 2
        if x > (_x_of(gui, editor, middle) + _x_of(gui, editor, middle + 1)) / 2 + 0.01:
            low = middle + 1
        else:
            high = middle
    return low


def _draw(gui: Gui, rect: Rect, text: str, control: GUIControl, at: int) -> None:
    theme = gui.theme
    fill(theme, rect, theme.radius, blend(theme.field, theme.field_hot, control.hover), 0)
    inner = inset(rect, float2(across(TEXT_INSET), 0))
    if at == NOWHERE or not responds(gui):
        write_within(gui, text, inner, 0, show_focus(gui, rect, control.focus))
        return
    if not in_cells():
        show_focus(gui, rect, control.focus)
    editor = gui.editors[at]
    line, thickness = editor.line, across(1)
    caret, end = _x_of(gui, editor, line.caret), _x_of(gui, editor, line.count)
    furthest = min(caret, max(end + thickness - inner.width, 0.0))
    editor.scroll = within(editor.scroll, max(caret + thickness - inner.width, 0.0), furthest)
    start = shifted(inner, float2(-editor.scroll, 0))
    height = rect.height if in_cells() else min(theme.text_size + 2, rect.height)
    top = rect.center.y - height / 2
    bar = Rect(start.x + caret, top, thickness, height)
    with Draw.clip(intersection(inner, gui.clip)):
        if line.caret != line.anchor:
            left, right = _x_of(gui, editor, line.low()), _x_of(gui, editor, line.high())
            Draw.rect(
                Rect(start.x + left, top, right - left, height), theme.accent.with_alpha(0.45)
            )
        Draw.rect(bar.center, bar.size, theme.accent if in_cells() else theme.text)
        write(gui, editor.text(), start, 0, theme.text)
    requests = device_manager().requests
    requests.typing = True
    requests.caret_x = bar.x
    requests.caret_y = rect.y + rect.height
