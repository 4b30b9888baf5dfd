"""Pictures as sixels: a fixed palette, an ordered dither, and runs.

A band of six rows is scattered into a plane for each colour, holding a byte of bits for each
column. Each plane is then copied out 16 columns at a time, stopping only for long runs.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import least, trailing_zeros
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, Fixed, Ptr, fill_bytes
from tidemill.engine.core.primitives.simd import any_lane, i32x4, lane_bits, u8x4, u8x16
from tidemill.engine.terminal import escapes
from tidemill.engine.terminal.escapes import byte, close_at, decimal, joined, put, room
from tidemill.engine.terminal.palette import bayer_row

BAND = 6
MARGIN = 32  # Bytes of END after each plane, which stop every scan.
END = 255
EMPTY = ord("?")
REWIND, NEXT_BAND = ord("$"), ord("-")


@record
class SixelEncoder:
    """The palette and the working space."""

    levels: Fixed[int, Literal[3]]  # Of red, green and blue.
    width: int
    indexes: Buffer[uint8]
    planes: Buffer[uint8]
    in_band: Fixed[uint8, Literal[256]]  # Whether each colour has a bit in its plane.
    repeats: Buffer[int]  # The piece that repeats a sixel, by count.

    def prepare(self, width: int, registers: int) -> None:
        """Get ready for pictures of a width, and a terminal with so many colour registers."""
        self.levels[0] = self.levels[1] = self.levels[2] = 1
        channel = 1  # The eye is keenest in green, so it grows first.
        while True:
            self.levels[channel] += 1
            if self._count() > least(registers, 256):
                self.levels[channel] -= 1
                break
            channel = (channel + 2) % 3
        self.width = width
        self.indexes.resize(width + 4)
        self.planes.clear()
        for _ in range(self._count()):
            self.planes.resize(self.planes.count + width)
            fill_bytes(self.planes.extend(MARGIN), END, MARGIN)
        self.repeats.clear()
        for count in range(width + 1):
            self.repeats.append(joined(escapes.REPEAT, decimal(count)))

    def encode(self, pixels: Ptr[int32], height: int, output: Buffer[uint8]) -> None:
        """Append a picture's escape. It is read up to 3 pixels past its end."""
        self._put_header(height, output)
        for top in range(0, height, BAND):
            for y in range(top, least(top + BAND, height)):
                self._quantize(pixels + y * self.width, y)
                self._scatter(1 << y - top)
            out = room(output, self._count() * (self.width + 8))
            for color in range(self._count()):
                if self.in_band[color] != 0:
                    out = self._put_plane(out, color)
            # Every band has a colour, whose closing rewind makes way for what comes next.
            ending = byte(NEXT_BAND) if top + BAND < height else escapes.END_STRING
            close_at(output, put(out - 1, ending))

    def release(self) -> None:
        """Give the memory back."""
        self.indexes.release()
        self.planes.release()
        self.repeats.release()

    @inline
    def _count(self) -> int:
        return self.levels[0] * self.levels[1] * self.levels[2]

    def _put_header(self, height: int, output: Buffer[uint8]) -> None:
        out = put(put(room(output, 32 + 20 * 256), escapes.BEGIN_SIXEL), escapes.SIXEL_ASPECT)
        out = put(put(put(out, decimal(self.width)), escapes.SEMICOLON), decimal(height))
        reds, greens, blues = self.levels[0], self.levels[1], self.levels[2]
        for color in range(self._count()):
            out = put(put(put(out, escapes.HASH), decimal(color)), escapes.PRIMARY_COLOR)
            out = put(put(out, _percent(color // (greens * blues), reds)), escapes.SEMICOLON)
            out = put(put(out, _percent(color // blues % greens, greens)), escapes.SEMICOLON)
            out = put(out, _percent(color % blues, blues))
        close_at(output, out)

    def _quantize(self, pixels: Ptr[int32], y: int) -> None:
        source, target = pixels.cast(i32x4), self.indexes.items.cast(u8x4)
        reds, greens, blues = self.levels[0], self.levels[1], self.levels[2]
        # In 16.16 fixed point, where 257 takes a channel's 255 to one whole.
        threshold = bayer_row(y) * 4096 + 2048
        for group in range((self.width + 3) // 4):
            colors = source[group]
            red = (colors & 255) * (257 * (reds - 1)) + threshold >> 16
            green = (colors >> 8 & 255) * (257 * (greens - 1)) + threshold >> 16
            blue = (colors >> 16 & 255) * (257 * (blues - 1)) + threshold >> 16
            target[group] = u8x4((red * greens + green) * blues + blue)

    def _scatter(self, bit: int) -> None:
        indexes, planes, width = self.indexes.items, self.planes.items, self.width
        for x in range(0, width, 4):
            for lane in range(4):  # Unrolled. Any past the end land on END, which has every bit.
                color = indexes[x + lane]
                planes[color * (width + MARGIN) + x + lane] |= bit
                self.in_band[color] = 1

    def _put_plane(self, out: Bytes, color: int) -> Bytes:
        """Write a colour's sixels in this band, and wipe them."""
        plane, repeats = self.planes.items + color * (self.width + MARGIN), self.repeats.items
        out = put(put(out, escapes.HASH), decimal(color))
        x = 0
        while True:
            here = _at(plane, x)
            equal = (here == _at(plane, x + 1)) & (here == _at(plane, x + 2))
            plain = trailing_zeros(lane_bits(equal & (here == _at(plane, x + 3))) | 1 << 16)
            out.cast(u8x16)[0] = here + EMPTY
            out += plain
            x += plain
            if plain == 16:
                continue
            sixel = plane[x]
            if sixel == END:
                break
            start, x = x, _end_of_run(plane, x)
            if sixel != 0 or plane[x] != END:
                out = put(put(out, repeats[x - start]), byte(sixel + EMPTY))
        fill_bytes(plane, 0, self.width)
        self.in_band[color] = 0
        return put(out, byte(REWIND))


@inline
def _at(plane: Bytes, x: int) -> u8x16:
    return (plane + x).cast(u8x16)[0]


@inline
def _end_of_run(plane: Bytes, x: int) -> int:
    sixel = u8x16(plane[x])
    while not any_lane(_at(plane, x) != sixel):
        x += 16
    return x + trailing_zeros(lane_bits(_at(plane, x) != sixel))


def _percent(level: int, levels: int) -> int:
    return decimal((level * 200 // (levels - 1) + 1) // 2 if levels > 1 else 0)
