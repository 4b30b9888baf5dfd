"""How far a frag's trilinear samples move from one pixel to the next, which picks their mip level.

A GPU shades neighbours together and subtracts. Here a run of pixels that takes such samples is
first shaded one pixel across, and then one down, only to note where it samples.
"""

from enum import IntEnum
from typing import Literal

from tidemill.engine.core.primitives.context import Slot, context, current
from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import mark, record
from tidemill.engine.core.primitives.numbers import float32, uint8
from tidemill.engine.core.primitives.raw import Fixed, Ptr, address_of, fill_bytes
from tidemill.engine.draw.list.affine import norm
from tidemill.engine.math.vectors import float2

MOST_SAMPLES = 8  # That are noted for a pixel. Later ones take the level of the last.


class SamplePass(IntEnum):
    ACROSS = 0
    DOWN = 1
    HERE = 2
    UNPREPARED = 3  # Until a sample shows that the others are needed.


@record
class PixelSamples:
    """One pixel's samples, by `SamplePass`."""

    counts: Fixed[uint8, Literal[4]]
    footprint: float32  # Of the newest.
    places: Fixed[float2, Literal[16]]


@mark(contiguous=True)
@record
class Derivatives:
    round: SamplePass
    is_needed: bool  # The newest round took a trilinear sample.
    pixel: int  # That is being shaded.
    pixels: Fixed[PixelSamples, Literal[128]]

    def forget(self, count: int) -> None:
        for index in range(count):
            fill_bytes(address_of(self.pixels[index].counts[0]), 0, 4)

    def footprint(self, uv: float2, size: float2) -> float32:
        """Note a sample, and in the last round return how many texels its pixel spans."""
        self.is_needed = True
        samples = self.pixels[self.pixel]
        number = samples.counts[self.round]
        if self.round == SamplePass.UNPREPARED or number == MOST_SAMPLES:
            return samples.footprint if self.round == SamplePass.HERE else 0.0
        samples.counts[self.round] += 1
        if self.round != SamplePass.HERE:
            samples.places[number * 2 + self.round] = uv
            return 0.0
        samples.footprint = 0.0
        for side in range(2):
            if number < samples.counts[side]:
                change = (samples.places[number * 2 + side] - uv) * size
                samples.footprint = greatest(norm(change), samples.footprint)
        return samples.footprint


def footprint_of(place: float2, scale: float2) -> float32:
    """Return how far a place moves from pixel to pixel, times a scale. Outside a frag, 0."""
    if not context().slots[Slot.DERIVATIVES]:
        return 0.0
    return current(Ptr[Derivatives], Slot.DERIVATIVES)[0].footprint(place, scale)
