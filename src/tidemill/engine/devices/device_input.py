"""The form in which a player's devices reach match code.

Only the members that match code reads are filled in, so what else a player types stays on their
machine, and moving an unread mouse costs no rollback.
"""

from collections.abc import Iterable
from typing import Literal

from tidemill.engine.core.primitives.marks import mark, record
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Fixed
from tidemill.engine.devices import controls as c
from tidemill.engine.devices.api import Devices
from tidemill.engine.devices.controls import AXIS_COUNT, EVERYTHING, Controls
from tidemill.engine.devices.device_manager import device_manager
from tidemill.engine.devices.input_sample import InputSample, PointerPositions, show, sound_axis
from tidemill.engine.devices.keyboard import KEY_NAMES
from tidemill.engine.math.vectors import float2


@record
class DeviceInput:
    """One player's devices for one tick: plain bytes with no padding. All zeros is idle."""

    pressed: Controls
    axes: Fixed[float2, Literal[17]]
    touch_ids: Fixed[int32, Literal[12]]


def pack_devices(wanted: Controls, packed: DeviceInput) -> None:
    """Write the `wanted` part of what `sample_devices` last returned."""
    state = device_manager()
    state.scratch = state.sampled
    reading = state.scratch
    reading.hide(EVERYTHING - wanted)
    packed.pressed = reading.pressed
    packed.axes = reading.axes
    packed.touch_ids = reading.touch_ids


def repair_devices(packed: DeviceInput) -> None:
    """Make any bytes a valid input."""
    packed.pressed &= EVERYTHING
    for axis in range(AXIS_COUNT):
        packed.axes[axis] = sound_axis(axis, packed.axes[axis])


def unpack_devices(now: DeviceInput, before: DeviceInput, devices: Devices) -> None:
    """Fill in what match code reads. Edges compare the two ticks."""
    reading = InputSample()
    reading.pressed = now.pressed
    reading.down = now.pressed - before.pressed
    reading.up = before.pressed - now.pressed
    reading.axes = now.axes
    reading.touch_ids = now.touch_ids
    show(reading, PointerPositions(), 0.0, devices)


@mark(host=True)
def wanted_controls(members: Iterable[tuple[str, str]]) -> Controls:
    """Return what must travel, given each (class, field) that match code reads."""
    touches = range(c.TOUCH, c.TOUCH + c.TOUCH_COUNT)
    needs: dict[tuple[str, str], Iterable[int]] = {
        ("Mouse", "delta"): [c.AXIS + c.MOUSE_DELTA],
        ("Mouse", "scroll"): [c.AXIS + c.SCROLL],
        ("Pointer", "press"): [c.POINTER],
        ("Pointer", "delta"): [c.AXIS + c.POINTER_DELTA],
        ("Gamepad", "connected"): [c.PAD_CONNECTED],
        ("Gamepad", "left_stick"): [c.AXIS + c.LEFT_STICK],
        ("Gamepad", "right_stick"): [c.AXIS + c.RIGHT_STICK],
        ("Gamepad", "left_trigger"): [c.AXIS + c.TRIGGERS],
        ("Gamepad", "right_trigger"): [c.AXIS + c.TRIGGERS],
        ("Touchscreen", "connected"): [c.TOUCH_CONNECTED],
        ("Touch", "press"): touches,
        ("Touch", "id"): touches,
        ("Touch", "delta"): range(c.AXIS + c.TOUCH_DELTA, c.AXIS + c.LEFT_STICK),
    }
    needs |= {("Keyboard", name): [c.key(name)] for name in KEY_NAMES}
    needs |= {("Mouse", name): [c.MOUSE + at] for at, name in enumerate(c.MOUSE_NAMES)}
    for name in c.PAD_NAMES:
        needs["Dpad" if "dpad" in name else "Gamepad", name.removeprefix("dpad_")] = [c.pad(name)]
    return c.controls(*(control for member in members for control in needs.get(member, ())))
