"""Decoding sound files, and numbers, into the samples that the mixer reads."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

MOST_SAMPLES = 1 << 28  # 46 minutes of stereo at 48 kHz, in 512 MB.
HIGHEST_RATE = 768_000
PIECE = 1 << 16  # Frames decoded at a time.


@dataclass(frozen=True)
class Samples:
    """16-bit frames, with the first repeated after the last so that a loop needs no test."""

    samples: bytes = field(repr=False)
    channels: int
    rate: int

    @property
    def frames(self) -> int:
        """The number of sample frames, not counting the repeated one."""
        return len(self.samples) // (2 * self.channels) - 1


def read_clip(path: str) -> Samples:
    """Decode a file, or raise ValueError."""
    import soundfile

    try:
        with open(path, "rb") as file, soundfile.SoundFile(file) as sound:
            _check(sound.frames, sound.channels, sound.samplerate)
            pieces = []
            while len(piece := sound.read(PIECE, dtype="float32")):
                pieces.append(_quantised(piece))
            return _joined(pieces, sound.channels, sound.samplerate)
    except soundfile.LibsndfileError as error:
        reason = error.error_string.rstrip(".").lower()
        raise ValueError(f"it is not a WAV, Ogg, FLAC or MP3 file that plays ({reason})") from None


def make_clip(samples: Any, rate: int) -> Samples:
    """Convert numbers in -1..1, or (left, right) pairs of them."""
    values = np.asarray(samples, dtype=np.float32)
    if values.ndim not in (1, 2):
        raise ValueError("a clip is made from a list of numbers, or of (left, right) pairs")
    channels = 1 if values.ndim == 1 else values.shape[1]
    _check(len(values), channels, rate)
    return _joined([_quantised(values)], channels, rate)


def _check(frames: int, channels: int, rate: int) -> None:
    if channels not in (1, 2):
        raise ValueError(f"it has {channels} channels; mix it down to mono or stereo")
    if not 0 < rate <= HIGHEST_RATE:
        raise ValueError(f"its rate is {rate}, and must be from 1 to {HIGHEST_RATE:,} Hz")
    if frames * channels > MOST_SAMPLES:
        raise ValueError(f"it has over {MOST_SAMPLES:,} samples; cut it into shorter clips")


def _quantised(values: Any) -> bytes:
    scaled = np.rint(np.clip(np.nan_to_num(values), -1, 1) * 32768)
    return bytes(np.minimum(scaled, 32767).astype("<i2").tobytes())


def _joined(pieces: list[bytes], channels: int, rate: int) -> Samples:
    if not any(pieces):
        pieces = [bytes(2 * channels)]
    return Samples(b"".join([*pieces, pieces[0][: 2 * channels]]), channels, rate)
