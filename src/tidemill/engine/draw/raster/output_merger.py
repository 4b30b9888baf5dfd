"""Putting one pixel into a band, through its stencil test and in any blend mode and format."""

from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32, uint32
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.draw.images.pixels import floats_of, rgba_of
from tidemill.engine.draw.list.modes import Blend, Format, StencilOp, StencilTest
from tidemill.engine.draw.list.quads import NO_COLOR
from tidemill.engine.draw.raster.bands import Band


def passes_stencil(band: Band, index: int) -> bool:
    """Test a pixel's stored number, and update it if the pixel is to be drawn."""
    value, stored = band.batch.stencil_value, band.target.stencil[index]
    test, op = band.batch.stencil_test, band.batch.stencil_op
    # Each test after ALWAYS is a set of outcomes, with a bit for less, equal and greater.
    outcome = 1 if value < stored else 2 if value == stored else 4
    if test != StencilTest.ALWAYS and (int(test) - 1) & outcome == 0:
        return False
    if op == StencilOp.REPLACE:
        stored = value
    elif op == StencilOp.INCREMENT:
        stored = least(stored + 1, 255)
    elif op == StencilOp.DECREMENT:
        stored = greatest(stored - 1, 0)
    elif op == StencilOp.ZERO:
        stored = 0
    elif op == StencilOp.INVERT:
        stored = 255 - stored
    band.target.stencil[index] = stored
    return True


@inline
def _blended(mode: Blend, under: f32x4, source: f32x4, coverage: float32) -> f32x4:
    alpha = source[3]
    if mode == Blend.REPLACE:
        return source + under * (1.0 - coverage)
    if mode == Blend.ADD:
        return source + under * f32x4(1.0, 1.0, 1.0, 1.0 - alpha)
    if mode == Blend.MULTIPLY:
        return under * (source + (1.0 - alpha))
    return source + under * (1.0 - alpha)


@inline
def blend_pixel(band: Band, index: int, source: f32x4, coverage: float32) -> None:
    """Blend a premultiplied colour, which is already times its coverage, in any mode and format."""
    mode = band.batch.blend
    if band.batch.output == NO_COLOR:
        return
    if band.target.format == Format.RGBA16F:
        wide = band.target.pixels.cast(f32x4) + index
        wide[0] = _blended(mode, wide[0], source, coverage)
    else:
        place = band.target.pixels.cast(uint32) + index
        rgba = rgba_of(_blended(mode, floats_of(place[0]), source, coverage))
        place[0] = rgba | 0xFF000000 if band.is_window else rgba


@inline
def put_pixel(band: Band, index: int, source: f32x4, coverage: float32) -> None:
    if not band.has_stencil or passes_stencil(band, index):
        blend_pixel(band, index, source, coverage)


def put_group(
    band: Band, index: int, red: f32x4, green: f32x4, blue: f32x4, alpha: f32x4, coverage: f32x4
) -> None:
    for lane in range(4):
        if coverage[lane] > 0.0:
            source = f32x4(red[lane], green[lane], blue[lane], alpha[lane])
            put_pixel(band, index + lane, source, coverage[lane])
