"""Reading textures on the GPU with the CPU's own filtering, so that the two agree.

A `Source` here has a slot and a level where its pixels would be, and a stride that lets a texel's
index be taken apart again.
"""

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude, round_up
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, uint8
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.draw.gpu.bindings import TEXTURES, dpdx, dpdy, extent, log2, texel
from tidemill.engine.draw.gpu.draw_calls import DEPTHS, uniforms
from tidemill.engine.draw.images.sampling import Source, sample
from tidemill.engine.draw.list.affine import norm
from tidemill.engine.draw.list.image import LONGEST_SIDE
from tidemill.engine.draw.list.modes import Filter, Wrap
from tidemill.engine.math.color import Color
from tidemill.engine.math.vectors import float2, int2


@inline
def source_at(slot: int, level: int, filter: Filter, wrap: Wrap) -> Source:
    # lavapipe gives a wrong size for a level that differs between neighbouring pixels.
    width, height = int(extent(slot)[0]) >> (level & 31), int(extent(slot)[1]) >> (level & 31)
    size = float2(greatest(width, 1), greatest(height, 1))
    pixels, is_smooth = Ptr[uint8](level * TEXTURES + slot), filter != Filter.POINT
    return Source(pixels, LONGEST_SIDE, False, is_smooth, wrap, size, float2(0.5), size - 0.5)


@inline
def texel_of(source: Source, index: int) -> f32x4:
    slot, level = source.pixels.address % TEXTURES, source.pixels.address // TEXTURES
    return texel(slot, index % LONGEST_SIDE, index // LONGEST_SIDE, level)


@inline
def sample_slot(slot: int, source: Source, at: float2, footprint: float32) -> f32x4:
    """Read a slot's largest level, or its mips for a pixel that spans more than one texel.

    Drivers inline every call, so all three reads go through one.
    """
    is_minified = footprint > 1.0 and uniforms().with_mips >> slot & 1 != 0
    level = least(log2(footprint), extent(slot)[2] - 1.0) if is_minified else 0.0
    uv, total = at / source.size, f32x4(0.0)
    for number in range(int(level), int(round_up(level)) + 1):
        if is_minified:
            source = source_at(slot, number, Filter.BILINEAR, source.wrap)
            at = uv * source.size
        total += sample(source, at) * (1.0 - magnitude(level - number))
    return total


@inline
def changes_of(place: float2) -> f32x4:
    """Return how a place changes to the next pixel across, and then down. It is 0 in a vert.

    Call it before any branch on what a buffer holds, where a triangle's neighbours may drop out.
    """
    lanes = f32x4(place.x, place.y, 0.0, 0.0)
    return f32x4(dpdx(lanes)[0], dpdx(lanes)[1], dpdy(lanes)[0], dpdy(lanes)[1])


@inline
def footprint_of(changes: f32x4, scale: float2) -> float32:
    across, down = float2(changes[0], changes[1]), float2(changes[2], changes[3])
    return greatest(norm(across * scale), norm(down * scale))


@inline
def _slot_of(handle: int) -> int:
    for slot in range(TEXTURES):
        if handle != 0 and uniforms().handles[slot] == handle:
            return slot
    return -1


@inline
def size_of_image(handle: int) -> int2:
    slot = _slot_of(handle)
    return int2(extent(slot)[0], extent(slot)[1]) if slot >= 0 else int2(0)


@inline
def look_up(handle: int, uv: float2, filter: Filter, wrap: Wrap) -> Color:
    changes, slot = changes_of(uv), _slot_of(handle)
    if slot < 0:
        return Color(1.0, 1.0, 1.0, 1.0)
    source = source_at(slot, 0, filter, wrap)
    # Naming `TRILINEAR` here would have the compiler think that every shader needs mips.
    footprint = footprint_of(changes, source.size) if filter > Filter.POINT else 0.0
    return _straight(sample_slot(slot, source, uv * source.size, footprint))


@inline
def _straight(seen: f32x4) -> Color:
    light = seen * (1.0 / greatest(seen[3], 1e-20))
    return Color(light[0], light[1], light[2], seen[3])


@inline
def span_of(place: float2) -> float32:
    return footprint_of(changes_of(place), float2(1.0))


@inline
def look_up_level(handle: int, uv: float2, filter: Filter, footprint: float32) -> Color:
    source = source_at(_slot_of(handle), 0, filter, Wrap.CLAMP)
    return _straight(sample_slot(_slot_of(handle), source, uv * source.size, footprint))


@inline
def size_of_depths(handle: int) -> float2:
    return float2(size_of_image(handle - DEPTHS))


@inline
def depth_at(handle: int, x: int, y: int) -> float32:
    return texel(_slot_of(handle - DEPTHS), x, y, 0)[0]
