"""One machine's devices, and the calls that drive them.

A frame is `begin_devices`, then `sample_devices` for each tick, `enter_view` and `view_devices`
for each view, and `end_devices`. The GUI attaches itself when a game first uses it, so a game
without one never links it.
"""

from dataclasses import dataclass
from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.context import Slot, context, current, install
from tidemill.engine.core.primitives.marks import export, inline, native, record, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Bytes, Code, Fixed, Ptr, free
from tidemill.engine.devices.api import Devices
from tidemill.engine.devices.controls import TEXT, Controls
from tidemill.engine.devices.events import Event
from tidemill.engine.devices.hardware import Hardware
from tidemill.engine.devices.input_sample import InputSample, show

MOST_COPIED = 255  # Bytes.


@record
class Requests:
    """What the game asks of the host. It is complete after `end_devices`."""

    lock_cursor: bool  # Hide the cursor, and report MOUSE_BY.
    typing: bool  # Text is being entered: show a phone's keyboard, or the input method's window.
    shows_field: bool  # The player could start typing at any moment.
    caret_x: float32  # Where that window belongs, in logical pixels from the top left.
    caret_y: float32
    copy: bool  # Put `copied` on the clipboard.
    copied_count: int32
    copied: Fixed[int32, Literal[255]]  # Code points.


@struct
@dataclass(frozen=True)
class InputGrant:
    """Lets one view read controls that are hidden from the rest of the game."""

    view: int
    controls: Controls


@native
class DeviceManager:
    """The state in `Slot.DEVICES`."""

    requests: Requests
    hardware: Hardware
    dt: float32
    height: float32
    hidden: Controls
    passes: Buffer[InputGrant]
    scratch: InputSample
    unsampled: InputSample  # All that was not hidden since the last sample.
    sampled: InputSample
    just_sampled: bool  # No frame has begun since.
    playing: bool  # A match reads the devices.
    for_sample: Devices
    for_view: Devices
    shown_without: Controls  # What `for_view` hides, if it is `shown`.
    shown: bool
    view: int
    entity: int
    wants_lock: bool
    begin_gui: Code[[], None]
    end_gui: Code[[], None]
    close_gui: Code[[], None]


@inline
def device_manager() -> DeviceManager:
    """Return the running context's devices, which `open_devices` must have made."""
    return current(DeviceManager, Slot.DEVICES)


@export
def open_devices() -> DeviceManager:
    """Give the running context its devices, unless it has them."""
    if not context().slots[Slot.DEVICES]:
        state = DeviceManager()
        state.hardware.reset()
        install(Slot.DEVICES, state)
    return device_manager()


@export
def close_devices() -> None:
    """Free the devices and the GUI."""
    state = device_manager()
    if state.close_gui:
        state.close_gui()
    state.passes.release()
    free(state)
    install(Slot.DEVICES, Bytes())


@export
def begin_devices(events: Ptr[Event], count: int, dt: float32, height: float32) -> None:
    """Take a frame's events. `height` is the screen's, in logical pixels."""
    state = device_manager()
    state.dt = dt
    state.height = height
    state.shown = state.wants_lock = False
    state.requests.typing = state.requests.shows_field = state.requests.copy = False
    hardware = state.hardware
    hardware.begin()
    for index in range(count):
        hardware.apply(events[index])
    hardware.finish(dt)
    if state.begin_gui:
        state.begin_gui()
    state.scratch = hardware.frame
    state.scratch.hide(state.hidden)
    if state.just_sampled or not state.playing:
        state.unsampled.restart(Controls())
    state.just_sampled = False
    state.unsampled.extend(state.scratch)


@export
def end_devices() -> None:
    """Finish the GUI's drawing and settle the requests, after the views."""
    state = device_manager()
    if state.end_gui:
        state.end_gui()
    hardware = state.hardware
    hardware.lock_broken = hardware.lock_broken and state.wants_lock
    hardware.locked = state.wants_lock and not hardware.lock_broken
    state.requests.lock_cursor = hardware.locked


@export
def stop_sampling() -> None:
    """Note that the match has ended, so that the next one does not see the menu's presses."""
    device_manager().playing = False


def sample_devices() -> Devices:
    """Return what happened since the last sample. Call it once for each tick."""
    state = device_manager()
    held = state.hardware.held - state.hidden
    if not state.playing:
        state.unsampled.restart(held)
    state.sampled = state.unsampled
    state.unsampled.restart(held)
    state.playing = state.just_sampled = True
    show(state.sampled, state.hardware.places, state.height, state.for_sample)
    return state.for_sample


@inline
def enter_view(view: int) -> None:
    """Name the view that is about to run, by any number that is its alone."""
    device_manager().view = view
    device_manager().entity = 0


@inline
def enter_entity(entity: int) -> None:
    """Name the entity that the view is about to run for. Only the GUI needs it."""
    device_manager().entity = entity


def view_devices() -> Devices:
    """Return this frame's devices as the running view may see them."""
    state = device_manager()
    hidden = state.hidden
    for permit in state.passes:
        if permit.view == state.view:
            hidden -= permit.controls
    if not state.shown or hidden != state.shown_without:
        state.shown = True
        state.shown_without = hidden
        state.scratch = state.hardware.frame
        state.scratch.hide(hidden)
        show(state.scratch, state.hardware.places, state.height, state.for_view)
        _show_text(state, hidden.has(TEXT))
    return state.for_view


def _show_text(state: DeviceManager, hidden: bool) -> None:
    keyboard, keystrokes = state.for_view.keyboard, state.hardware.keystrokes
    keyboard._typed_count = 0
    for index in range(0 if hidden else keystrokes.count):
        if keystrokes.items[index].control == TEXT:
            keyboard._typed[keyboard._typed_count] = keystrokes.items[index].character
            keyboard._typed_count += 1
