"""Rectangles, as the screen and the GUI measure them."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.functions import clamp
from tidemill.engine.math.precision import rounded_fields
from tidemill.engine.math.vectors import float2


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Rect:
    """A rectangle from its top left corner, with y down."""

    x: float32
    y: float32
    width: float32
    height: float32

    @property
    @inline
    def position(self) -> float2:
        """The corner with the least x and y."""
        return float2(self.x, self.y)

    @property
    @inline
    def size(self) -> float2:
        """The width and the height."""
        return float2(self.width, self.height)

    @property
    @inline
    def center(self) -> float2:
        """The middle."""
        return self.position + self.size * 0.5

    @inline
    def contains(self, point: float2) -> bool:
        """Test a point. The right and bottom edges are outside, so neighbours share no point."""
        return self.x <= point.x < self.x + self.width and self.y <= point.y < self.y + self.height

    @inline
    def overlaps(self, other: "Rect") -> bool:
        """Say whether two rectangles share any area. Touching is no overlap."""
        return (
            self.x < other.x + other.width
            and other.x < self.x + self.width
            and self.y < other.y + other.height
            and other.y < self.y + self.height
        )

    @inline
    def move_inside(self, bounds: "Rect") -> "Rect":
        """Return this rectangle moved the least way into `bounds`, or to its top left if larger."""
        corner = clamp(self.position, bounds.position, bounds.position + bounds.size - self.size)
        return Rect(corner.x, corner.y, self.width, self.height)
