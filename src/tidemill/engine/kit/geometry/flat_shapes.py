"""The flat shapes that physics and spatial queries share."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import inline, struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.math.precision import rounded_fields
from tidemill.engine.math.vectors import float2


@struct
@dataclass(unsafe_hash=True)
class Box:
    """A rectangle along the axes."""

    center: float2
    size: float2

    @staticmethod
    @inline
    def between(low: float2, high: float2) -> "Box":
        """Return the box with these corners."""
        return Box((low + high) * 0.5, high - low)

    @property
    @inline
    def low(self) -> float2:
        """The corner with the least x and y."""
        return self.center - self.size * 0.5

    @property
    @inline
    def high(self) -> float2:
        """The corner with the greatest x and y."""
        return self.center + self.size * 0.5


@struct
@rounded_fields
@dataclass(unsafe_hash=True)
class Circle:
    """A disc. With radius 0 it is a point."""

    center: float2
    radius: float32


@dataclass
class Polygon:
    """A convex polygon. Its corners go round in either direction."""

    points: list[float2]
