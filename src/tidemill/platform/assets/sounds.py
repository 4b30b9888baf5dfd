"""Decoding sound files, and numbers, into the samples that the mixer reads."""

import io
import os
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Real
from typing import Any

from tidemill.engine.audio.quantising import quantise
from tidemill.platform.assets.decoded import decode_once
from tidemill.runtime.native.buffer_calls import call_on_buffers

MOST_SAMPLES = 1 << 28  # 46 minutes of stereo at 48 kHz, in 512 MB.
MOST_KEPT = 1 << 20  # A file with more samples is streamed: 11 seconds of stereo at 48 kHz.
LARGEST_CACHED = 1 << 22  # Bytes. Looking a larger file up would take longer than its header does.
HIGHEST_RATE = 768_000
PIECE = 1 << 16  # Frames decoded at a time.
PRE_ROLL = 1 << 14  # Frames that an MP3 decoder is given to settle after a seek.
LAST_OGG_PAGE = 1 << 18  # Frames that it may hold. A seek into it lands in the wrong place.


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


@dataclass(frozen=True)
class LongClip:
    """A file that is decoded as it plays."""

    path: str
    frames: int
    channels: int
    rate: int

    @property
    def samples(self) -> bytes:
        """All of it, as `Samples` has them, for what cannot stream it."""
        with _opened(self.path) as sound:
            return _decoded(sound).samples


class Decoder:
    """Reads parts of a long clip. It opens the file when first asked to."""

    def __init__(self, clip: LongClip) -> None:
        self._clip = clip
        self._closing = ExitStack()
        self._sound: Any = None
        self._position = 0

    def read(self, start: int, frames: int) -> bytes:
        """Return 16-bit frames, with silence after the end. Raise OSError or ValueError."""
        from tidemill.platform.assets.sound_files import explained

        with explained():
            if self._sound is None or start != self._position:
                self._open_at(start)
            self._position = start + frames
            samples = _quantised(self._sound.read_floats(frames))
        return samples.ljust(2 * frames * self._clip.channels, b"\0")

    def _open_at(self, start: int) -> None:
        """Open the file afresh, since an Ogg decoder that has been read from seeks inexactly."""
        self.close()
        clip = self._clip
        sound = self._sound = self._closing.enter_context(_opened(clip.path))
        if (sound.channels, sound.samplerate) != (clip.channels, clip.rate):
            raise ValueError("it has changed since it was loaded")
        early = start - PRE_ROLL
        if sound.format == "OGG":
            early = min(early, clip.frames - LAST_OGG_PAGE)
        if early > 0:
            sound.seek(early)
        sound.read_floats(start - max(early, 0))

    def close(self) -> None:
        """Close the file."""
        self._sound = None
        self._closing.close()


def read_clip(path: str) -> Samples | LongClip:
    """Decode a short file, or read the header of a long one. Raise ValueError if it is neither."""
    shipped = getattr(sys, "frozen", False)  # It leaves nothing in a player's cache.
    if shipped or os.path.getsize(path) > LARGEST_CACHED:
        return _clip_of(path)
    clip: Samples | LongClip = decode_once(path, __name__, decode_clip.__name__)[0]
    return replace(clip, path=path) if isinstance(clip, LongClip) else clip


def decode_clip(path: str, read: Callable[[str], bytes]) -> Samples | LongClip:
    return _clip_of(path, read(path))


def _clip_of(path: str, data: bytes | None = None) -> Samples | LongClip:
    with _opened(path, data) as sound:
        if sound.frames * sound.channels > MOST_KEPT:
            return LongClip(path, sound.frames, sound.channels, sound.samplerate)
        return _decoded(sound)


def _decoded(sound: Any) -> Samples:
    pieces = []
    while piece := sound.read_floats(PIECE):
        pieces.append(_quantised(piece))
    return _joined(pieces, sound.channels, sound.samplerate)


@contextmanager
def _opened(path: str, data: bytes | None = None) -> Iterator[Any]:
    """Open a file, or its contents if those have been read."""
    from tidemill.platform.assets.sound_files import open_sound

    with open(path, "rb") if data is None else io.BytesIO(data) as file, open_sound(file) as sound:
        _check(sound.frames, sound.channels, sound.samplerate)
        yield sound


def make_clip(samples: Any, rate: int) -> Samples:
    """Convert numbers in -1..1, or (left, right) pairs of them."""
    try:
        levels, (frames, *width) = _flattened(samples)
        (channels,) = width or (1,)
    except (TypeError, ValueError):
        raise ValueError(
            "a clip is made from a list of numbers, or of (left, right) pairs"
        ) from None
    _check(frames, channels, rate)
    return _joined([_quantised(levels)], channels, rate)


def _flattened(samples: Any) -> "tuple[array[float], tuple[int, ...]]":
    """Return numbers, or equal rows of them, as 32-bit floats with their shape."""
    if hasattr(samples, "__array__"):  # NumPy converts its own far faster.
        values = samples.__array__().astype("float32")
        return array("f", values.tobytes()), values.shape
    if not len(samples) or isinstance(samples[0], Real):
        return array("f", iter(samples)), (len(samples),)
    (width,) = set(map(len, samples))
    return array("f", chain.from_iterable(samples)), (len(samples), width)


def _check(frames: int, channels: int, rate: int) -> None:
    if channels not in (1, 2):
        raise ValueError(f"it has {channels} channels; mix it down to mono or stereo")
    if not 0 < rate <= HIGHEST_RATE:
        raise ValueError(f"its rate is {rate}, and must be from 1 to {HIGHEST_RATE:,} Hz")
    if frames * channels > MOST_SAMPLES:
        raise ValueError(f"it has over {MOST_SAMPLES:,} samples; cut it into shorter clips")


def _quantised(levels: "array[float]") -> bytes:
    samples = bytearray(2 * len(levels))
    call_on_buffers(quantise, levels, len(levels), samples)
    return bytes(samples)


def _joined(pieces: list[bytes], channels: int, rate: int) -> Samples:
    if not any(pieces):
        pieces = [bytes(2 * channels)]
    return Samples(b"".join([*pieces, pieces[0][: 2 * channels]]), channels, rate)
