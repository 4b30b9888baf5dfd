"""`Gradient`: fills that blend between colours."""

from typing import Any

from tidemill.engine.core.primitives.instructions import greatest, least, magnitude
from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.reflect import refuse, same_type, unroll
from tidemill.engine.draw.list.affine import norm
from tidemill.engine.math.algebra import dot
from tidemill.engine.math.color import Color
from tidemill.engine.math.functions import direction
from tidemill.engine.math.vectors import float2


class Gradient:
    """Each takes two to four evenly spaced colours, and gives a function from `uv` to a colour."""

    @staticmethod
    def vertical(*colors: Color) -> Any:
        """Blend from the top to the bottom."""
        return _along(0.0, 1.0, colors)

    @staticmethod
    def horizontal(*colors: Color) -> Any:
        """Blend from the left to the right."""
        return _along(1.0, 0.0, colors)

    @staticmethod
    def linear(angle: float32, *colors: Color) -> Any:
        """Blend from corner to corner, at an angle from the right towards the bottom."""
        ahead = direction(angle)
        ahead /= magnitude(ahead.x) + magnitude(ahead.y)
        return _along(ahead.x, ahead.y, colors)

    @staticmethod
    def radial(*colors: Color) -> Any:
        """Blend from the centre to the middle of each side."""
        _check(colors)

        def radial(uv: float2) -> Color:
            return _color_at(norm(uv - 0.5) * 2.0, colors)

        return radial


def _along(across: float32, down: float32, colors: Any) -> Any:
    _check(colors)

    def linear(uv: float2) -> Color:
        return _color_at(dot(uv - 0.5, float2(across, down)) + 0.5, colors)

    return linear


@inline
def _check(colors: Any) -> None:
    if not 2 <= len(colors) <= 4:
        refuse("a gradient takes two to four colours\nfor more, draw several shapes")
    for color in unroll(colors):
        if not same_type(color, Color):
            refuse("a gradient takes only colours\n", "make each a `Color`")


@inline
def _color_at(share: float32, colors: Any) -> Color:
    """Blend premultiplied, so that a clear colour lends its neighbour no tinge."""
    place, total = least(greatest(share, 0.0), 1.0) * (len(colors) - 1), Color(0.0, 0.0, 0.0, 0.0)
    for color in unroll(colors):
        total += premultiply(color) * greatest(1.0 - magnitude(place), 0.0)
        place -= 1.0
    return straighten(total)


@inline
def premultiply(color: Color) -> Color:
    return Color(color.r * color.a, color.g * color.a, color.b * color.a, color.a)


@inline
def straighten(color: Color) -> Color:
    scale = 1.0 / color.a if color.a > 0.0 else 0.0
    return Color(color.r * scale, color.g * scale, color.b * scale, color.a)
