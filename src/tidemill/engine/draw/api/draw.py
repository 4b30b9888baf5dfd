"""`Draw`, `RenderTarget` and `Screen`. The calls themselves are in mixins, by subject."""

from dataclasses import dataclass
from typing import Any, Final, overload

from tidemill.engine.core.primitives.marks import Effect, effect, inline, mark, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import compiled_only, zeroed
from tidemill.engine.core.primitives.reflect import refuse, same_type, unroll
from tidemill.engine.draw.api.camera_calls import CameraCalls
from tidemill.engine.draw.api.effect_calls import EffectCalls
from tidemill.engine.draw.api.mesh_calls import MeshCalls
from tidemill.engine.draw.api.scene_calls import SceneCalls
from tidemill.engine.draw.api.setting_calls import SettingCalls
from tidemill.engine.draw.api.shape_calls import ShapeCalls
from tidemill.engine.draw.api.sprite_calls import SpriteCalls
from tidemill.engine.draw.api.text_calls import TextCalls
from tidemill.engine.draw.images.depth_textures import DepthTexture
from tidemill.engine.draw.images.render_targets import (
    FORMAT_BITS,
    MOST_COLORS,
    dispose_target,
    new_target,
    size_target,
)
from tidemill.engine.draw.images.textures import Texture
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.frame import open_drawing
from tidemill.engine.draw.list.modes import Format
from tidemill.engine.draw.list.surface import WINDOW, Surface, image_index
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2, int2


class DrawCalls(
    SceneCalls,
    EffectCalls,
    MeshCalls,
    SpriteCalls,
    CameraCalls,
    SettingCalls,
    TextCalls,
    ShapeCalls,
    Surface,
):
    """Every call that the window and render targets share. No mixin calls another."""


@effect(Effect.LOCAL)
@struct
class RenderTarget(DrawCalls):
    """An image with all of `Draw`'s calls and settings of its own. It keeps what is drawn in it.

    Make one in a view or a local handler. Copies share the one image. With `more` formats it has
    an image for each of a frag's colours, and with `samples` its triangles have smooth edges.
    """

    @overload
    @effect(Effect.NONE)
    def __init__(self) -> None:
        """Make no target, as a field's default."""
        self._handle = 0

    @overload
    def __init__(
        self,
        width: float32,
        height: float32,
        format: Format = Format.RGBA8,
        *more: Format,
        samples: int = 1,
    ) -> None:
        """Make a target of so many logical pixels, at the display's scale."""
        self._handle = new_target(float2(width, height), 0.0, 0.0, _packed(format, more), samples)

    @overload
    def __init__(
        self,
        width: float32,
        height: float32,
        pixels_per_unit: float32,
        format: Format = Format.RGBA8,
        *more: Format,
        samples: int = 1,
    ) -> None:
        """Make a target whose pixels do not depend on the display."""
        self._handle = new_target(
            float2(width, height), pixels_per_unit, 0.0, _packed(format, more), samples
        )

    def __init__(self, *args: Any, **keywords: Any) -> None:
        if args or keywords:
            compiled_only()
        self._handle = 0

    @overload
    @staticmethod
    def window(
        factor: float32 = 1.0, format: Format = Format.RGBA8, *more: Format, samples: int = 1
    ) -> "RenderTarget":
        """Make a target of the window's size times `factor`. It empties when that changes."""
        return target_of(new_target(float2(1.0), 0.0, factor, _packed(format, more), samples))

    @overload
    @staticmethod
    def window(format: Format, *more: Format, samples: int = 1) -> "RenderTarget":
        """Make a target of the window's size."""
        return target_of(new_target(float2(1.0), 0.0, 1.0, _packed(format, more), samples))

    @staticmethod
    def window(*args: Any, **keywords: Any) -> "RenderTarget":
        """Make a target that follows the window's size."""
        compiled_only()

    @property
    def color(self) -> Texture:
        """What has been drawn, to draw with or to sample."""
        return Texture(self._handle)

    @property
    def colors(self) -> "Colors":
        """The image of each format, by its index."""
        return Colors(self._handle)

    @property
    def depth_texture(self) -> DepthTexture:
        """The depths that have been drawn, to sample in a shader."""
        return DepthTexture(self._handle)

    @property
    def is_valid(self) -> bool:
        """Whether it was made, and has not been disposed of."""
        open_drawing()
        return self._handle == WINDOW or image_index(self._handle) != 0

    def resize(self, width: float32, height: float32) -> None:
        """Take a new size, and lose the contents."""
        drawing = open_drawing()
        image = drawing.images[image_index(self._handle)]
        if image.handle == 0 or image.window_factor > 0.0 or image.copy_to != 0:
            raise ValueError("only a valid render target that was made with a size can be resized")
        size_target(self._handle, float2(width, height), image.density)

    def dispose(self) -> None:
        """Give the image back. Every copy, and every draw of it in this frame, goes with it."""
        dispose_target(self._handle)


@dataclass(frozen=True)
class Colors:
    """A render target's images. One that it lacks draws nothing."""

    handle: int32

    @inline
    @mark(samples="colors")
    def __getitem__(self, index: int) -> Texture:
        is_sound = self.handle < WINDOW and 0 <= index < MOST_COLORS
        return Texture(self.handle - index if is_sound else WINDOW)


@inline
def _packed(first: Format, more: Any) -> int:
    if len(more) >= MOST_COLORS:
        refuse("a render target has up to four formats\n", "make a second target for the rest")
    formats, shift = int(first) + 1, FORMAT_BITS
    for format in unroll(more):
        if not same_type(format, Format):
            refuse("only formats can follow a render target's first\ngive `samples` by its name")
        formats, shift = formats | (int(format) + 1) << shift, shift + FORMAT_BITS
    return formats


@inline
def target_of(handle: int) -> RenderTarget:
    target = zeroed(RenderTarget)
    target._handle = handle
    return target


@effect(Effect.DRAW)
@struct
class Window(DrawCalls):
    """Draws in the window, from a view. Later draws go on top."""

    def __init__(self) -> None:
        self._handle = WINDOW

    @property
    @inline
    def window(self) -> RenderTarget:
        """The window as a render target."""
        return target_of(WINDOW)


@effect(Effect.DRAW)
@struct
class Display:
    """The area that views draw in. Sizes are in logical pixels."""

    @property
    def width(self) -> float32:
        """The width in logical pixels."""
        return draw_list().state.size.x

    @property
    def height(self) -> float32:
        """The height in logical pixels."""
        return draw_list().state.size.y

    @property
    def size(self) -> float2:
        """The width and the height."""
        return draw_list().state.size

    @property
    def pixels(self) -> int2:
        """The size in physical pixels."""
        return int2(draw_list().images[0].width, draw_list().images[0].height)

    @property
    def rect(self) -> Rect:
        """The whole screen, from (0, 0) at the top left."""
        return Rect(0.0, 0.0, self.width, self.height)

    def flip(self, point: float2) -> float2:
        """Turn a device's position, which has y up, into the screen's, or back."""
        return float2(point.x, self.height - point.y)

    @effect(Effect.LOCAL)
    def set_fullscreen(self, on: bool) -> None:
        """Fill the display, or go back to a window, after this frame."""
        open_drawing().fullscreen = 2 if on else 1


Draw: Final = Window()
Screen: Final = Display()
