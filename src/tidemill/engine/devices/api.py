"""What a game reads through a `Devices` parameter.

Positions are window pixels from the bottom left, and y is up everywhere. Only this machine knows
where its window is, so positions are closed to match code.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from tidemill.engine.core.primitives.marks import inline, record, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Fixed, zeroed
from tidemill.engine.devices.keyboard import Button, Keyboard
from tidemill.engine.math.vectors import float2

TOUCH_SLOTS = 10
WINDOW = {"access": "window"}


@struct
@dataclass(frozen=True)
class Mouse:
    """The mouse. A finger never moves it, and its position holds while the cursor is locked."""

    left: Button
    right: Button
    middle: Button
    back: Button
    forward: Button
    delta: float2
    scroll: float2  # One for each notch, with y positive away from the user.
    position: float2 = field(metadata=WINDOW)


@struct
@dataclass(frozen=True)
class Pointer:
    """The mouse with its left button, or the primary touch: whichever was used last."""

    press: Button
    delta: float2
    position: float2 = field(metadata=WINDOW)


@struct
@dataclass(frozen=True)
class Dpad:
    """The direction pad. `down` is a button here, so its edge is `down.down`."""

    up: Button
    down: Button
    left: Button
    right: Button


@struct
@dataclass(frozen=True)
class Gamepad:
    """The first gamepad connected. Without one, everything reads as zero and false."""

    connected: bool
    left_stick: float2
    right_stick: float2
    left_trigger: float32
    right_trigger: float32
    button_south: Button  # A on an Xbox pad.
    button_east: Button  # B
    button_west: Button  # X
    button_north: Button  # Y
    left_shoulder: Button
    right_shoulder: Button
    left_stick_button: Button
    right_stick_button: Button
    start: Button
    select: Button
    dpad: Dpad


@struct
@dataclass(frozen=True)
class Touch:
    """A finger on the screen."""

    press: Button
    id: int32  # New for each touch.
    delta: float2
    position: float2 = field(metadata=WINDOW)
    start_position: float2 = field(metadata=WINDOW)


@record
class Touches:
    """Ten slots, idle ones included. A finger keeps its slot until it lifts."""

    _slots: Fixed[Touch, Literal[10]]

    @property
    @inline
    def count(self) -> int:
        """The number of slots."""
        return TOUCH_SLOTS

    @inline
    def __len__(self) -> int:
        return TOUCH_SLOTS

    @inline
    def __getitem__(self, slot: int) -> Touch:
        return self._slots[slot] if 0 <= slot < TOUCH_SLOTS else zeroed(Touch)

    def __iter__(self) -> Iterator[Touch]:
        for slot in range(TOUCH_SLOTS):
            yield self._slots[slot]


@record
class Touchscreen:
    """The touchscreen."""

    connected: bool
    primary_touch: Touch  # The finger that landed while there was no primary.
    touches: Touches


@record
class Devices:
    """This machine's devices in a view or in `sample`, and the owner's in match code."""

    keyboard: Keyboard
    mouse: Mouse
    pointer: Pointer
    gamepad: Gamepad
    touchscreen: Touchscreen
