"""Opening a sound file with libsndfile. It is slow to import, so only a game with one does."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import soundfile


class SequentialFile(soundfile.SoundFile):  # type: ignore[misc]
    """A file whose reads follow on from each other exactly."""

    def seekable(self) -> bool:
        """Stop `read` from seeking after each call, which makes an MP3 click."""
        return False

    def read_floats(self, frames: int) -> "array[float]":
        """Decode up to some frames, with their channels interleaved. This needs no NumPy."""
        levels = array("f", bytes(4 * frames * self.channels))
        return levels[: self.buffer_read_into(levels, "float32") * self.channels]


@contextmanager
def explained() -> Iterator[None]:
    """Turn the decoder's errors into ValueError."""
    try:
        yield
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".").lower()
        raise ValueError(f"it is not a WAV, Ogg, FLAC or MP3 file that plays ({reason})") from None


@contextmanager
def open_sound(file: BinaryIO) -> Iterator[SequentialFile]:
    """Read a file's header, or raise OSError or ValueError."""
    with explained(), SequentialFile(file) as sound:
        yield sound
