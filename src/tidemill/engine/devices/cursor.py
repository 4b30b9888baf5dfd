"""The cursor lock and the clipboard."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import Effect, effect, mark, struct
from tidemill.engine.devices.device_manager import MOST_COPIED, device_manager, open_devices


@struct
@dataclass(frozen=True)
class CursorLock:
    """The mouse's cursor, which a view can lock to read raw movement."""

    @effect(Effect.DRAW)
    def lock(self) -> None:
        """Ask for the mouse during this frame. `mouse.delta` is then its raw movement."""
        device_manager().wants_lock = True

    @property
    @mark(access="window")
    def locked(self) -> bool:
        """Whether the window holds the mouse. Escape and losing the focus free it until a click."""
        return open_devices().hardware.locked


Cursor = CursorLock()


class Clipboard:
    """The system's clipboard. What the player pastes arrives in `keyboard.text`."""

    @staticmethod
    @effect(Effect.LOCAL)
    def copy(text: str) -> None:
        """Copy up to 255 bytes of UTF-8 when the frame ends. The last call wins."""
        requests = open_devices().requests
        requests.copy = True
        requests.copied_count = size = 0
        for character in text:
            size += encoded_size(ord(character))
            if size > MOST_COPIED:
                break
            requests.copied[requests.copied_count] = ord(character)
            requests.copied_count += 1


def encoded_size(code: int) -> int:
    """Return a code point's length in UTF-8."""
    return 1 if code < 0x80 else 2 if code < 0x800 else 3 if code < 0x10000 else 4
