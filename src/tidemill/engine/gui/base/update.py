"""The GUI's part of each frame. It attaches itself to the devices when a game first uses it."""

from tidemill.engine.core.primitives.context import Slot, context, current, install
from tidemill.engine.core.primitives.raw import Bytes, code_of, free
from tidemill.engine.devices.device_manager import hub, open_devices
from tidemill.engine.draw.api.overlay import sink
from tidemill.engine.gui.base.focus import route_keys
from tidemill.engine.gui.base.gui_state import NOWHERE, FrameRecord, Gui
from tidemill.engine.gui.base.input_masking import hide_devices, keys_claimed
from tidemill.engine.gui.base.pointer import route_pointer
from tidemill.engine.gui.base.theme import LARGEST, GUITheme
from tidemill.engine.math.rect import Rect

EVERYWHERE = Rect(-LARGEST, -LARGEST, 2 * LARGEST, 2 * LARGEST)


def gui() -> Gui:
    """Return this machine's GUI."""
    if not context().slots[Slot.GUI]:
        install(Slot.GUI, Gui())
        devices = open_devices()
        devices.begin_gui = code_of(_begin)
        devices.end_gui = code_of(_end)
        devices.close_gui = code_of(_close)
        _begin()
    return current(Gui, Slot.GUI)


def _begin() -> None:
    state = current(Gui, Slot.GUI)
    _turn_sheet(state)
    state.theme = GUITheme()
    state.disabled = state.unplaced = state.changed = state.entered = False
    state.key = state.modal = state.depth = 0
    state.boxes[0].id = 0
    state.clip = EVERYWHERE
    state.viewport = NOWHERE
    state.focus.seen = state.focus.wants_next = False

    route_pointer(state)
    had_focus = state.focus.id != 0
    route_keys(state, keys_claimed(state))
    hide_devices(state, had_focus)


def _turn_sheet(state: Gui) -> None:
    spare = FrameRecord()
    _copy(spare, state.before)
    state.before = state.now
    state.now = spare
    sheet = state.now
    sheet.spots.clear()
    sheet.viewports.clear()
    sheet.claims.clear()
    sheet.notes.clear()
    sheet.modal = 0
    sheet.navigate = False


def _copy(target: FrameRecord, source: FrameRecord) -> None:
    target.spots = source.spots
    target.viewports = source.viewports
    target.claims = source.claims
    target.notes = source.notes


def _end() -> None:
    state = current(Gui, Slot.GUI)
    if state.boxes[0].id:
        state.keep_measures(state.boxes[0])
    if not state.focus.seen:
        state.focus.id = 0
    if not state.pointer.held:
        state.pointer.active = 0
    for index in range(len(state.editors)):
        editor = state.editors[index]
        editor.owner = editor.owner if editor.called else 0
        editor.called = False
    if state.now.modal:
        hub().wants_lock = False
        sink(state.modal_marks[0], state.modal_marks[1])


def _close() -> None:
    state = current(Gui, Slot.GUI)
    _release(state.now)
    _release(state.before)
    state.focus.deliveries.release()
    free(state)
    install(Slot.GUI, Bytes())


def _release(sheet: FrameRecord) -> None:
    sheet.spots.release()
    sheet.viewports.release()
    sheet.claims.release()
    sheet.notes.slots.release()
