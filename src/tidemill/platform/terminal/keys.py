"""Keys from a terminal: held for real under the kitty protocol, and latched elsewhere."""

import re
import sys
from typing import TYPE_CHECKING

from blessed.keyboard import (
    ASCII_SYMBOL_NAMES,
    get_keyboard_codes,
    get_keyboard_sequences,
    get_leading_prefixes,
    resolve_sequence,
)

from tidemill.runtime.services import events
from tidemill.runtime.services.events import Event

if TYPE_CHECKING:
    from blessed import Terminal

PRESS_HOLD = 0.23  # Seconds that a key counts as held, where its release will never be reported.
REPEAT_HOLD = 0.12
REPORTS_RELEASES = 2  # One of the kitty protocol's flags.
SHIFT, ALT, CTRL = 1, 2, 4
COMMAND_BITS = 0b111110  # Every modifier but Shift and the locks.
MODIFIERS = {SHIFT: "left_shift", ALT: "left_alt", CTRL: "left_ctrl"}

_FLAGS_REPLY = re.compile(r"\x1b\[\?(\d{1,4})u")
_EVENT_TYPE = re.compile(r"\x1b\[[\d:]*;\d*:[123]")
_KEY_NAME = re.compile(r"KEY_(?:(?:CTRL|ALT|SHIFT|SUPER|HYPER|META)_)*(.+)")

# The US layout, which is all that can be assumed of a terminal that sends only characters.
_PLAIN = dict(
    zip(
        " -=[]\\;',./`1234567890",
        [
            *"space minus equals left_bracket right_bracket backslash".split(),
            *"semicolon quote comma period slash backquote".split(),
            *(f"digit{digit}" for digit in "1234567890"),
        ],
    )
)
_SHIFTED = dict(zip('_+{}|:"<>?~!@#$%^&*()', list(_PLAIN.values())[1:]))

# blessed's names, where they are not ours in capitals.
_NAMES = {
    **{ASCII_SYMBOL_NAMES.get(ord(c), c): name for c, name in (_PLAIN | _SHIFTED).items()},
    **{way: f"{way.lower()}_arrow" for way in ("UP", "DOWN", "LEFT", "RIGHT")},
    **{f"KP_{digit}": f"numpad{digit}" for digit in range(10)},
    "PGUP": "page_up",
    "PGDOWN": "page_down",
    "BTAB": "tab",
    "LEFT_CONTROL": "left_ctrl",
    "RIGHT_CONTROL": "right_ctrl",
    "LEFT_SUPER": "left_meta",
    "RIGHT_SUPER": "right_meta",
    "KP_ENTER": "numpad_enter",
    "KP_ADD": "numpad_plus",
    "KP_SUBTRACT": "numpad_minus",
    "KP_MULTIPLY": "numpad_multiply",
    "KP_DIVIDE": "numpad_divide",
    "KP_DECIMAL": "numpad_period",
}


class Keys:
    """Turns sequences into presses, releases and text."""

    def __init__(self, terminal: "Terminal") -> None:
        sequences = get_keyboard_sequences(terminal)
        self._tables = sequences, get_keyboard_codes(), get_leading_prefixes(sequences)
        self._has_releases = False
        self._latched: dict[str, float] = {}  # When each lets go.
        self.wants_suspend = False  # Ctrl-Z was pressed.

    def decode(self, sequence: str, now: float) -> list[Event]:
        """Return what a sequence means, which is nothing if it is not a key."""
        if reply := _FLAGS_REPLY.fullmatch(sequence):
            self._has_releases = bool(int(reply[1]) & REPORTS_RELEASES)
            return []
        stroke = resolve_sequence(sequence, *self._tables, final=True)
        if len(stroke) != len(sequence) or _is_past_unicode(sequence):
            return []
        self._has_releases |= bool(_EVENT_TYPE.match(sequence))
        name, modifiers = _identify(sequence, stroke.key_name, stroke.modifiers_bits)
        if name == "z" and modifiers & COMMAND_BITS == CTRL and stroke.pressed:
            self.wants_suspend = True
            return []
        typed = [] if stroke.modifiers_bits & COMMAND_BITS else events.text(stroke.value)
        if name is None:
            return typed
        if self._has_releases and sequence.startswith("\x1b[") and len(sequence) > 2:
            self._latched.pop(name, None)
            return [events.key(name, not stroke.released), *typed]
        held = [modifier for bit, modifier in MODIFIERS.items() if modifiers & bit]
        # A plain key says that its modifiers are up.
        found = self._release([m for m in MODIFIERS.values() if m not in held])
        until = now + (REPEAT_HOLD if name in self._latched else PRESS_HOLD)
        for key in (*held, name):
            self._latched[key] = until
            found.append(events.key(key, True))
        return found + typed

    def expire(self, now: float) -> list[Event]:
        """Release the latched keys whose time is up."""
        return self._release([name for name, until in self._latched.items() if until <= now])

    def _release(self, names: list[str]) -> list[Event]:
        return [events.key(name, False) for name in names if self._latched.pop(name, 0)]


def _is_past_unicode(sequence: str) -> bool:
    """blessed takes a key's numbers for characters unchecked."""
    return any(len(n) > 7 or int(n) > sys.maxunicode for n in re.findall("[0-9]+", sequence))


def _identify(sequence: str, theirs: str | None, modifiers: int) -> tuple[str | None, int]:
    """Return our name for a key, and its modifiers."""
    if parts := _KEY_NAME.fullmatch(theirs or ""):
        name = _NAMES.get(parts[1], parts[1].lower())
        if len(sequence) == 1 and name in ("enter", "tab", "backspace", "escape"):
            modifiers = 0  # They share their bytes with Ctrl and a letter.
        modifiers |= parts[1] == "BTAB"
    else:
        name = _PLAIN.get(sequence) or _SHIFTED.get(sequence) or sequence.lower()
        modifiers = sequence in _SHIFTED or sequence.isupper()
    return (name if name in events.KEYS else None), modifiers
