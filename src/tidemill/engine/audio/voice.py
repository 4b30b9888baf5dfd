"""One voice, and the inner loop that resamples it into a block, four frames at a time."""

from dataclasses import dataclass

from tidemill.engine.audio.audio_frame import VoiceParameters
from tidemill.engine.core.primitives.instructions import least, quotient, remainder
from tidemill.engine.core.primitives.marks import inline, record, struct
from tidemill.engine.core.primitives.numbers import float32, int16, int32
from tidemill.engine.core.primitives.raw import Ptr, bit_cast
from tidemill.engine.core.primitives.simd import f32x4, i32x4, select, u32x4
from tidemill.engine.math.vectors import float2

RATE = 48000
BLOCK = 256  # Frames.
ONE = 1 << 32  # A frame, in a voice's position.


@struct
@dataclass
class Recording:
    """A clip's samples, which the host owns. The first frame is repeated after the last."""

    handle: int32
    channels: int32
    rate: int32
    frames: int32
    samples: Ptr[int16]


@record
class Voice:
    """A recording being played."""

    parameters: VoiceParameters
    recording: Recording
    position: int
    step: int
    gains: float2  # Left and right, as the last block ended.
    target: float2
    ended: bool  # It is silent for good. A `Sound`'s is kept, so that it does not start again.
    fading: bool  # It ends after the next block.
    is_requested: bool  # This frame still has its `Sound`.

    def mix(self, left: Ptr[float32], right: Ptr[float32]) -> None:
        """Add a block to two channels, each with three spare floats after it."""
        length = self.recording.frames * ONE
        # Without a loop, stop short of blending the last frame into the first.
        end = length if self.parameters.loop else length - ONE + 1
        slope = (self.target - self.gains) / BLOCK
        silent = self.gains == float2(0, 0) and self.target == float2(0, 0)
        done = 0
        while done < BLOCK and self.position < end and self.step > 0:
            count = least(BLOCK - done, quotient(end - self.position + self.step - 1, self.step))
            if not silent:
                start = self.gains + slope * done
                if self.recording.channels == 1:
                    _add(self, left + done, right + done, count, start, slope, 1)
                else:
                    _add(self, left + done, right + done, count, start, slope, 2)
            done += count
            self.position += count * self.step
            if self.parameters.loop:
                self.position = remainder(self.position, length)
        self.gains = self.target
        self.ended = self.fading or self.position >= end


@inline
def _add(
    voice: Voice,
    left: Ptr[float32],
    right: Ptr[float32],
    count: int,
    gains: float2,
    slope: float2,
    channels: int,
) -> None:
    samples, step, at = voice.recording.samples, voice.step, voice.position
    last = at + (count - 1) * step
    to_mono = voice.parameters.spatial
    frame = f32x4(0, 1, 2, 3)
    fractions = u32x4(at, at + step, at + 2 * step, at + 3 * step)
    for done in range(0, count, 4):
        a = samples + (at >> 32) * channels
        b = samples + (least(at + step, last) >> 32) * channels
        c = samples + (least(at + 2 * step, last) >> 32) * channels
        d = samples + (least(at + 3 * step, last) >> 32) * channels
        weight = f32x4(bit_cast(i32x4, fractions >> 8)) * (1 / (1 << 24))
        # One 32-bit load gives two samples: a mono frame and the next, or a stereo frame.
        pairs = _pairs(a, b, c, d)
        if channels == 1:
            from_left = from_right = _between(_first(pairs), _second(pairs), weight)
        else:
            following = _pairs(a + 2, b + 2, c + 2, d + 2)
            from_left = _between(_first(pairs), _first(following), weight)
            from_right = _between(_second(pairs), _second(following), weight)
            if to_mono:
                from_left = from_right = (from_left + from_right) * 0.5
        inside = frame < float32(count)
        louder_left = select(inside, frame * slope.x + gains.x, f32x4(0))
        louder_right = select(inside, frame * slope.y + gains.y, f32x4(0))
        (left + done).cast(f32x4)[0] += from_left * louder_left
        (right + done).cast(f32x4)[0] += from_right * louder_right
        at += 4 * step
        fractions += u32x4(4 * step)
        frame += 4


@inline
def _pairs(a: Ptr[int16], b: Ptr[int16], c: Ptr[int16], d: Ptr[int16]) -> i32x4:
    return i32x4(a.cast(int32)[0], b.cast(int32)[0], c.cast(int32)[0], d.cast(int32)[0])


@inline
def _first(pairs: i32x4) -> f32x4:
    return f32x4(pairs << 16 >> 16)


@inline
def _second(pairs: i32x4) -> f32x4:
    return f32x4(pairs >> 16)


@inline
def _between(start: f32x4, end: f32x4, weight: f32x4) -> f32x4:
    return start + (end - start) * weight
