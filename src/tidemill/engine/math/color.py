"""Colours."""

from typing import ClassVar

from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.functions import fabs, frac, lerp, saturate, step
from tidemill.engine.math.precision import rounded
from tidemill.engine.math.vector_base import RealVector
from tidemill.engine.math.vectors import float3


@struct
@mark(vector="rgba")
class Color(RealVector[None, None, float32]):
    """Red, green, blue and alpha, never clamped. `Color(r, g, b)` is opaque."""

    r: float32
    g: float32
    b: float32
    a: float32

    WHITE: ClassVar["Color"]
    BLACK: ClassVar["Color"]
    GRAY: ClassVar["Color"]
    RED: ClassVar["Color"]
    GREEN: ClassVar["Color"]
    BLUE: ClassVar["Color"]
    CYAN: ClassVar["Color"]
    MAGENTA: ClassVar["Color"]
    YELLOW: ClassVar["Color"]
    CLEAR: ClassVar["Color"]
    NONE: ClassVar["Color"]  # No colour given. Any negative alpha means the same.

    @staticmethod
    @inline
    def hex(rgb: int) -> "Color":
        """Return the opaque colour written `0xRRGGBB`."""
        return Color(float3(rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255) / 255.0, 1.0)

    @staticmethod
    @rounded
    @inline
    def hsv(hue: float32, saturation: float32 = 1.0, value: float32 = 1.0) -> "Color":
        """Return an opaque colour. `hue` is in turns from red, and wraps."""
        sixths = frac(hue) * 6.0 + float3(0.0, 4.0, 2.0)
        pure = saturate(fabs(sixths - step(6.0, sixths) * 6.0 - 3.0) - 1.0)
        return Color(lerp(float3(1.0), pure, saturation) * value, 1.0)

    @inline
    def with_alpha(self, alpha: float32) -> "Color":
        """Return the same colour at another opacity."""
        return Color(self.r, self.g, self.b, alpha)


Color.WHITE = Color(1, 1, 1)
Color.BLACK = Color(0, 0, 0)
Color.GRAY = Color(0.5, 0.5, 0.5)
Color.RED = Color(1, 0, 0)
Color.GREEN = Color(0, 1, 0)
Color.BLUE = Color(0, 0, 1)
Color.CYAN = Color(0, 1, 1)
Color.MAGENTA = Color(1, 0, 1)
Color.YELLOW = Color(1, 235 / 255, 4 / 255)
Color.CLEAR = Color(0, 0, 0, 0)
Color.NONE = Color(0, 0, 0, -1)
