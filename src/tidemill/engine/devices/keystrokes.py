"""Typed characters and key presses in the order they came, which is what editing text needs."""

from dataclasses import dataclass
from typing import Literal

from tidemill.engine.core.primitives.marks import record, struct
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Fixed
from tidemill.engine.devices.controls import TEXT, Controls, controls, key
from tidemill.engine.devices.keyboard import MOST_TYPED

MOST_WAITING = MOST_TYPED + 1024  # Characters.
ROOM = 2048

SHIFTS = controls(key("left_shift"), key("right_shift"))
COMMANDS = controls(key("left_ctrl"), key("right_ctrl"), key("left_meta"), key("right_meta"))
ALTS = controls(key("left_alt"), key("right_alt"))


@struct
@dataclass(frozen=True)
class Keystroke:
    """A press or a repeat of `control`, or a character if that is TEXT."""

    control: int32
    character: int32  # For a key: the letter printed on it, which shortcuts go by, or 0.
    shift: bool
    command: bool  # Ctrl, or Command on macOS.
    repeat: bool


@record
class KeystrokeQueue:
    """A queue. The first `count` are this frame's, and the rest wait for later frames."""

    items: Fixed[Keystroke, Literal[2048]]
    count: int
    total: int
    characters: int

    def add_press(self, control: int, letter: int, held: Controls, repeat: bool) -> None:
        """Queue a key or a gamepad button."""
        # Windows reports AltGr, which types characters, as Ctrl with Alt.
        command = bool(held & COMMANDS) and not held & ALTS
        self._add(Keystroke(control, letter, bool(held & SHIFTS), command, repeat))

    def add_character(self, code: int) -> None:
        """Queue a code point, unless it is a control character or too many are waiting."""
        printable = 32 <= code < 127 or 160 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF
        if printable and self.characters < MOST_WAITING and self.total < ROOM:
            self.characters += 1
            self._add(Keystroke(TEXT, code, False, False, False))

    def _add(self, keystroke: Keystroke) -> None:
        if self.total < ROOM:
            self.items[self.total] = keystroke
            self.total += 1

    def drop_delivered(self) -> None:
        """Forget the last frame's keystrokes."""
        self.total -= self.count
        for index in range(self.total):
            self.items[index] = self.items[self.count + index]
        self.count = 0

    def deliver(self) -> None:
        """Choose this frame's keystrokes."""
        typed = 0
        while self.count < self.total:
            if self.items[self.count].control == TEXT:
                if typed == MOST_TYPED:
                    break
                typed += 1
            self.count += 1
        self.characters -= typed
