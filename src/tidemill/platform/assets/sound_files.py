"""Opening a sound file with libsndfile. It is slow to import, so only a game with one does."""

from collections.abc import Iterator
from contextlib import contextmanager

import soundfile


class SequentialFile(soundfile.SoundFile):  # type: ignore[misc]
    """A file whose reads follow on from each other exactly."""

    def seekable(self) -> bool:
        """Stop `read` from seeking after each call, which makes an MP3 click."""
        return False


@contextmanager
def explained() -> Iterator[None]:
    """Turn the decoder's errors into ValueError."""
    try:
        yield
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".").lower()
        raise ValueError(f"it is not a WAV, Ogg, FLAC or MP3 file that plays ({reason})") from None


@contextmanager
def open_sound(path: str) -> Iterator[SequentialFile]:
    """Open a file, or raise OSError or ValueError."""
    with explained(), open(path, "rb") as file, SequentialFile(file) as sound:
        yield sound
