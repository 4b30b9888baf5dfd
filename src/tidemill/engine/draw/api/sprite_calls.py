"""The calls that draw sprites and tile layers."""

from typing import Any, TypeVar

from tidemill.engine.core.primitives.instructions import (
    greatest,
    least,
    magnitude,
    quotient,
    round_down,
)
from tidemill.engine.core.primitives.marks import Effect, effect, inline, struct
from tidemill.engine.core.primitives.numbers import int32, uint32
from tidemill.engine.core.primitives.reflect import refuse, type_name, unroll
from tidemill.engine.core.primitives.simd import all_lanes, any_lane, f32x4
from tidemill.engine.draw.api.camera_calls import CameraCalls
from tidemill.engine.draw.api.options import option
from tidemill.engine.draw.api.shape_quads import heading, own_axes_of
from tidemill.engine.draw.images.textures import Texture, as_texture, use_texture
from tidemill.engine.draw.list.affine import Affine, norm, pixel_edge, wedge
from tidemill.engine.draw.list.draw_list import (
    KNOWN_PARTS,
    CachedRegion,
    TextureFrame,
    add_colored,
    draw_list,
    extent_of,
    put_another,
    put_stamp,
)
from tidemill.engine.draw.list.draw_state import LARGEST, DrawState, lanes_of
from tidemill.engine.draw.list.image import LONGEST_SIDE
from tidemill.engine.draw.list.modes import Filter, Wrap
from tidemill.engine.draw.list.quads import QuadKind, Style
from tidemill.engine.grids.grid2 import Grid2
from tidemill.engine.math.color import Color
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2, float4

T = TypeVar("T")

OPTIONS = "give a part, a rotation, a color, a filter or a wrap"
WHOLE = Rect(0.0, 0.0, 1.0, 1.0)
# The high bits of a tile's number, as Tiled writes them.
FLIP_X = 1 << 31
FLIP_Y = 1 << 30
FLIP_DIAGONAL = 1 << 29
TILE_BITS = (1 << 28) - 1


@effect(Effect.DRAW)
@struct
class SpriteCalls(CameraCalls):
    """An image's top faces the top of the screen, whichever way y goes."""

    @inline
    def sprite(
        self,
        texture: Texture | Grid2[Any],
        center: float2,
        size: float2,
        *options: object,
        part: Rect = WHOLE,
        rotation: float = 0.0,
        color: Color = Color.WHITE,
        filter: Filter | None = None,
        wrap: Wrap | None = None,
        frame: int = 0,
        flip_x: bool = False,
        flip_y: bool = False,
    ) -> None:
        """Draw an image, or one frame of a sheet, times `color`. `part` is in uvs of that.

        `part`, `rotation`, `color`, `filter` and `wrap` may also be given by position.
        """
        for item in unroll(options):
            if not isinstance(item, Rect | Color | Filter | Wrap | int | float):
                refuse("a sprite takes no `", type_name(item), "`\n", OPTIONS)
            if not isinstance(item, Filter | Wrap) and isinstance(item, int | float):
                rotation = item
        image = read_as(as_texture(texture), options, filter, wrap)
        size *= float2(-1.0 if flip_x else 1.0, -1.0 if flip_y else 1.0)
        part, color = option(options, Rect, part), option(options, Color, color)
        own = own_axes_of(size, heading(rotation))
        reach = (magnitude(size.x) + magnitude(size.y)) * 0.5 + rotation * 0.0
        reach = reach if size.x * size.y != 0.0 else 0.0
        pen, sheet = self._pen(), _sheet_of(image, frame)
        if part == WHOLE and color == Color.WHITE:
            add_whole_sprite(pen, center, reach, own, sheet)
        else:
            add_sprite(pen, center, reach, own, sheet, lanes_of(part), lanes_of(color))

    def tiles(
        self,
        texture: Texture,
        grid: Grid2[T],
        origin: float2,
        cell_size: float | float2,
        color: Color = Color.WHITE,
    ) -> None:
        """Draw the visible cells of a grid, where 0 is empty and n is the sheet's frame n - 1.

        `origin` is the top left corner of cell (0, 0), and rows go down the screen.
        """
        pen = self._pen()
        if not use_texture(pen, texture):
            return
        size = cell_size if isinstance(cell_size, float2) else float2(cell_size)
        cells = _cells_to_pixels(pen, origin, size)
        seen = _cells_in_sight(pen, cells)
        left, top, right, bottom = int(seen.x), int(seen.y), int(seen.z), int(seen.w)
        if grid.width > 0:
            left, right = greatest(left, 0), least(right, grid.width)
        if grid.height > 0:
            top, bottom = greatest(top, 0), least(bottom, grid.height)
        # Where cells are under a pixel, one stands for those around it.
        step = int(least(1.0 / least(norm(cells.x_axis), norm(cells.y_axis)), 1e9)) + 1
        for y in range(top - top % step, bottom, step):
            for x in range(left - left % step, right, step):
                number = int(grid[x, y])  # type: ignore[call-overload]
                if number & TILE_BITS != 0 and number != -1:
                    add_tile(pen, texture, cells, float2(x, y), float(step), number, color)


@inline
def read_as(texture: Texture, options: Any, filter: Filter | None, wrap: Wrap | None) -> Texture:
    """Return a texture with the filter and wrap that a call gave, by position or by name."""
    filter = option(options, Filter, texture.filter if filter is None else filter)
    wrap = option(options, Wrap, texture.wrap if wrap is None else wrap)
    return Texture(texture.handle, filter, wrap, texture.cell_width, texture.cell_height)


@inline
def _frame_of(pen: DrawState, texture: Texture, frame: int) -> tuple[float2, float2]:
    """Return a frame's corner and size in texels. Frames go row by row, and count round."""
    image = draw_list().images[pen.batch.image]
    width, height = texture.cell_width, texture.cell_height
    if not (0 < width <= image.width and 0 < height <= image.height):
        return float2(0.0), float2(image.width, image.height)
    columns, rows = quotient(image.width, width), quotient(image.height, height)
    if not 0 <= frame < columns * rows:
        frame %= columns * rows
    row = quotient(frame, columns)
    return float2((frame - row * columns) * width, row * height), float2(width, height)


@inline
def _sheet_of(texture: Texture, frame: int) -> TextureFrame:
    width, height = _side_of(texture.cell_width), _side_of(texture.cell_height)
    reading = texture.filter & 3 | (texture.wrap & 3) << 2
    return TextureFrame(uint32(texture.handle) | width << 32 | height << 48, frame << 4 | reading)


@inline
def _side_of(cell: int) -> int:
    return cell if 0 < cell <= LONGEST_SIDE else 0


@inline
def _texture_of(sheet: TextureFrame) -> Texture:
    filter, wrap = Filter(sheet.frame & 3), Wrap(sheet.frame >> 2 & 3)
    return Texture(int32(sheet.image), filter, wrap, sheet.image >> 32 & 0xFFFF, sheet.image >> 48)


@inline
def _known_part(sheet: TextureFrame) -> CachedRegion:
    return draw_list().known_parts[sheet.frame >> 4 & KNOWN_PARTS - 1]


@inline
def _is_known(pen: DrawState, sheet: TextureFrame, batch: int) -> bool:
    """Say whether a frame's known part was drawn in the open batch, and that is the pen's."""
    drawing = draw_list()
    is_current = _known_part(sheet).sheet == sheet and batch == drawing.batches_opened
    return is_current and drawing.is_ready_for(pen)


def add_whole_sprite(
    pen: DrawState, center: float2, reach: float, own: f32x4, sheet: TextureFrame
) -> None:
    """Do what `add_sprite` does for all of a frame in its own colours, which is most sprites."""
    at, known = pen.point(center.x, center.y), _known_part(sheet)
    is_alike = not any_lane(pen.axes(own) != lanes_of(known.pose.axes))
    if pen.holds(at) and _is_known(pen, sheet, known.whole_in) and is_alike:
        put_stamp(at, pen.white, known.pose.form)
    else:
        add_sprite(pen, center, reach, own, sheet, lanes_of(WHOLE), f32x4(1.0))


def add_sprite(
    pen: DrawState,
    center: float2,
    reach: float,
    own: f32x4,
    sheet: TextureFrame,
    part: f32x4,
    color: f32x4,
) -> None:
    """Add a sprite whose corners are within `reach` of its centre."""
    at, reach = pen.point(center.x, center.y), reach * pen.stretch
    is_near = pen.holds(at) or pen.may_show(float2(at[0], at[1]), float2(reach))
    if is_near and 0.0 < reach < LARGEST * 0.5:
        _add_image(pen, at, pen.axes(own), sheet, part, color)


@inline
def _add_image(
    pen: DrawState, at: f32x4, axes: f32x4, sheet: TextureFrame, part: f32x4, color: f32x4
) -> None:
    known = _known_part(sheet)
    if _is_known(pen, sheet, known.batch) and all_lanes(lanes_of(known.part) == part):
        put_another(known.pose, at, axes, pen.dye.ink(color))
    else:
        _add_new_image(pen, at, axes, sheet, part, color)


def _add_new_image(
    pen: DrawState, at: f32x4, axes: f32x4, sheet: TextureFrame, uvs: f32x4, lanes: f32x4
) -> None:
    """Add a sprite with a style of its own, which those that follow can share."""
    part, texture = Rect(uvs[0], uvs[1], uvs[2], uvs[3]), _texture_of(sheet)
    if not magnitude(part.x + part.y) + magnitude(part.width) + magnitude(part.height) < 1e30:
        return
    look, style = QuadKind.BOX, Style()
    if use_texture(pen, texture):
        corner, whole = _frame_of(pen, texture, sheet.frame >> 4)
        low = corner + part.position * whole
        high = low + part.size * whole
        look, style = QuadKind.SPRITE, Style(low.x, low.y, high.x, high.y)
    elif texture.handle != 0:
        return
    across, down = float2(axes[0], axes[1]), float2(axes[2], axes[3])
    color = Color(lanes[0], lanes[1], lanes[2], lanes[3])
    add_colored(pen, look, float2(at[0], at[1]), across, down, color, style)
    if look == QuadKind.SPRITE and not pen.is_float:
        drawing, known = draw_list(), _known_part(sheet)
        known.sheet, known.part, known.batch = sheet, part, drawing.batches_opened
        known.whole_in = known.batch if part == WHOLE else -1
        known.pose = drawing.newest


def _cells_to_pixels(pen: DrawState, origin: float2, size: float2) -> Affine:
    whole = pen.to_pixels
    return Affine(whole.x_axis * size.x, whole.y_axis * (size.y * pen.down), whole.point(origin))


def _cells_in_sight(pen: DrawState, cells: Affine) -> float4:
    """Return the left, top, right and bottom of the cells that could show, or zeros."""
    area = wedge(cells.x_axis, cells.y_axis)
    half, offset = pen.pixels * 0.5, pen.pixels * 0.5 - cells.origin
    middle = float2(wedge(offset, cells.y_axis), wedge(cells.x_axis, offset)) / area
    across = float2(cells.y_axis.y, cells.x_axis.y) * (half.x / area)
    extent = extent_of(across, float2(cells.y_axis.x, cells.x_axis.x) * (half.y / area))
    low, high = middle - extent, middle + extent + 1.0
    if not magnitude(middle.x) + magnitude(middle.y) + extent.x + extent.y < 2e9:
        return float4(0.0)
    return float4(round_down(low.x), round_down(low.y), round_down(high.x), round_down(high.y))


def add_tile(
    pen: DrawState,
    texture: Texture,
    cells: Affine,
    at: float2,
    span: float,
    number: int,
    color: Color,
) -> None:
    low, high = cells.point(at), cells.point(at + span)
    # A sliver of overlap closes the cracks that float error leaves between turned tiles.
    across, down = cells.x_axis * (span * 0.5002), cells.y_axis * (span * 0.5002)
    if pen.is_upright:
        low = float2(pixel_edge(low.x), pixel_edge(low.y))
        high = float2(pixel_edge(high.x), pixel_edge(high.y))
        across, down = float2((high.x - low.x) * 0.5, 0.0), float2(0.0, (high.y - low.y) * 0.5)
    across = -across if number & FLIP_X != 0 else across
    down = -down if number & FLIP_Y != 0 else down
    if number & FLIP_DIAGONAL != 0:
        across, down = down, across
    center = (low + high) * 0.5
    if wedge(across, down) != 0.0 and pen.may_show(center, extent_of(across, down)):
        point = f32x4(center.x, center.y, 0.0, 0.0)
        axes = f32x4(across.x, across.y, down.x, down.y)
        sheet = _sheet_of(texture, (number & TILE_BITS) - 1)
        _add_image(pen, point, axes, sheet, lanes_of(WHOLE), lanes_of(color))
