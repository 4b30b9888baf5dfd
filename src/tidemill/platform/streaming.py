"""Decoding the pages of a long clip that its voices are about to play."""

import ctypes
from collections.abc import Callable
from contextlib import AbstractContextManager

from tidemill.engine.audio.voice import PAGE
from tidemill.platform.assets.sounds import Decoder, LongClip
from tidemill.runtime.problems import say


def address_of(samples: bytes) -> int | None:
    """Return where some bytes are, for as long as they are kept."""
    return ctypes.cast(ctypes.c_char_p(samples), ctypes.c_void_p).value


class Stream:
    """A long clip's table of pages. The mixer marks those that it wants, and reads them."""

    def __init__(self, clip: LongClip) -> None:
        count = (clip.frames + PAGE - 1) // PAGE
        self.pages = (ctypes.c_void_p * count)()
        self.wanted = (ctypes.c_uint8 * count)()
        self._clip = clip
        self._decoder = Decoder(clip)
        self._supplied = bytes(count)  # `wanted`, when it was last followed.
        self._decoded: dict[int, bytes] = {}
        self._has_failed = False

    def refill(self, locked: Callable[[], AbstractContextManager[None]]) -> None:
        """Decode the pages that are newly wanted, and drop those that no longer are."""
        wanted = bytes(self.wanted)
        if wanted == self._supplied:
            return
        numbers = [number for number, is_wanted in enumerate(wanted) if is_wanted]
        decoded = {number: self._decoded.get(number) or self._decode(number) for number in numbers}
        with locked():
            ctypes.memset(self.pages, 0, ctypes.sizeof(self.pages))
            for number, samples in decoded.items():
                self.pages[number] = address_of(samples)
        self._supplied, self._decoded = wanted, decoded
        if not decoded:
            self.close()

    def close(self) -> None:
        """Close the file, until a page is next wanted."""
        self._decoder.close()

    def _decode(self, number: int) -> bytes:
        try:
            return self._decoder.read(number * PAGE, PAGE)
        except (OSError, ValueError) as error:
            if not self._has_failed:
                say(f"playing silence for part of {self._clip.path}: {error}")
            self._has_failed = True
            self.close()
            return bytes(PAGE * 2 * self._clip.channels)
