"""`Camera2D`: a view of the plane that follows, shakes, keeps to bounds and snaps to pixels."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.list.affine import Affine, scaling
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.kit.curves.smoothing import damp
from tidemill.engine.math.functions import clamp, floor, maximum, minimum, sin
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2

ZERO = float2(0, 0)
# Radians a second. No two are in a simple ratio, so a shake never traces a figure.
FAST = float2(71.0, 83.0)
SLOW = float2(47.0, 37.0)


@dataclass
class Camera2D:
    """A camera with y up, for `Draw.set_camera` and `Draw.camera`."""

    position: float2 = ZERO
    size: float32 = 5.0  # Half the height that it shows.
    half_life: float32 = 0.1  # Seconds in which `follow` halves the gap.
    dead_zone: float2 = ZERO  # The size of the box in which a target moves without being followed.
    bounds: Rect | None = None  # From the corner with the least x and y. It shows nothing outside.
    pixel: float32 = 0.0  # The units in a pixel of the art, which then takes whole screen pixels.
    _strength: float32 = 0.0
    _seconds: float32 = 0.0
    _elapsed: float32 = 0.0

    @inline
    @mark(changes=True)
    def follow(self, target: float2, dt: float32) -> None:
        """Move towards a target, and `advance`."""
        half = self.dead_zone * 0.5
        goal = clamp(self.position, target - half, target + half)
        self.position = damp(self.position, goal, self.half_life, dt)
        self.advance(dt)

    @inline
    @mark(changes=True)
    def advance(self, dt: float32) -> None:
        """Let a shake go on for some seconds."""
        self._elapsed = minimum(self._elapsed + maximum(dt, 0.0), self._seconds)

    @inline
    @mark(changes=True)
    def shake(self, strength: float32, seconds: float32 = 0.4) -> None:
        """Shake by up to `strength` units, dying away. It does not cut a stronger shake short."""
        if strength >= self._amplitude() and seconds > 0.0:
            self._strength, self._seconds, self._elapsed = strength, seconds, 0.0

    @property
    def offset(self) -> float2:
        """How far a shake moves it now."""
        wave = sin(FAST * self._elapsed + 1.0) * 0.6 + sin(SLOW * self._elapsed + 2.0) * 0.4
        return wave * self._amplitude()

    def _amplitude(self) -> float32:
        left = 1.0 - self._elapsed / self._seconds if self._elapsed < self._seconds else 0.0
        return self._strength * left * left

    def _view_of(self, state: DrawState) -> Affine:
        """Return the map from the world to a destination's logical pixels."""
        if not self.size > 0.0:
            raise ValueError(f"a camera's size must be above 0, not {self.size}")
        zoom = state.pixels.y / (2.0 * self.size)
        if self.pixel > 0.0:
            zoom = maximum(floor(zoom * self.pixel + 0.5), 1.0) / self.pixel
        half, bounds = state.pixels * (0.5 / zoom), self.bounds
        center = self.position + self.offset
        if bounds is not None:
            # A shake at an edge starts from that edge, and a view that is too large is centred.
            low = minimum(bounds.position + half, bounds.center)
            high = maximum(bounds.position + bounds.size - half, bounds.center)
            center = clamp(clamp(self.position, low, high) + self.offset, low, high)
        axes = float2(zoom, -zoom)
        origin = state.pixels * 0.5 - center * axes
        if self.pixel > 0.0:
            origin = floor(origin + 0.5)
        density = state.pixels / state.size
        return scaling(axes / density, origin / density)
