"""Orbit, follow and first-person cameras."""

from dataclasses import dataclass, field
from typing import Any

from tidemill.engine.core.primitives.marks import Effect, effect, inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.draw import Draw, Screen
from tidemill.engine.kit.collision.queries import NOBODY, Target, sweep
from tidemill.engine.kit.curves.smoothing import angle_delta, damp
from tidemill.engine.kit.geometry.lines import Ray
from tidemill.engine.kit.geometry.volumes import Sphere
from tidemill.engine.math.functions import clamp, cos, exp, length, minimum, sin
from tidemill.engine.math.precision import rounded, rounded_fields
from tidemill.engine.math.quaternions import UP, forward, quaternion, right, up
from tidemill.engine.math.vectors import float2, float3
from tidemill.engine.world.api.entity import Entity

ORIGIN = float3(0.0)
STEEPEST = 1.5  # Of a pitch, which stops short of straight up and down.
ZOOM_STEP = 0.12  # Of the distance, for each notch of a wheel.
CLEARANCE = 0.35  # Round a following camera, to keep its near plane out of walls.


@effect(Effect.DRAW)
@inline
def pointer_ray(position: float2) -> Ray[float3]:
    """In a view: return the ray from the 3D camera through a mouse's or a finger's position."""
    pixel = Screen.flip(position)
    return Ray(Draw.screen_ray_origin(pixel), Draw.screen_ray_direction(pixel))


@rounded
@inline
def level_direction(yaw: float32, stick: float2) -> float3:
    """Return where a stick or the arrow keys point for a camera's yaw, at most 1 long."""
    ahead = float3(sin(yaw), 0.0, cos(yaw))
    way = ahead * stick.y + float3(ahead.z, 0.0, -ahead.x) * stick.x
    return way / length(way) if length(way) > 1.0 else way


@effect(Effect.DRAW)
@inline
def _use(self: Any) -> None:
    """Make it the 3D camera for later draws."""
    # Each camera takes this as a method, since `position` is a field of one and a property of two.
    Draw.set_camera(self.position, self.rotation, self.field_of_view)


@dataclass(kw_only=True)
class Turning:
    """What every camera can do."""

    yaw: float32 = 0.0
    pitch: float32 = 0.0

    @property
    def rotation(self) -> quaternion:
        """Which way it looks."""
        return quaternion.euler(self.pitch, self.yaw, 0.0)

    @inline
    @mark(changes=True)
    def turn(self, by: float2) -> None:
        """Look right by `by.x` and up by `by.y`."""
        self.yaw = angle_delta(0.0, self.yaw + by.x)
        self.pitch = clamp(self.pitch - by.y, -STEEPEST, STEEPEST)


@rounded_fields
@dataclass
class FirstPersonCamera(Turning):
    """Looks out from `position`."""

    position: float3 = ORIGIN
    field_of_view: float32 = 70.0

    @property
    def ray(self) -> Ray[float3]:
        """Through the middle of the screen."""
        return Ray(self.position, forward(self.rotation))

    use = _use


@rounded_fields
@dataclass
class OrbitCamera(Turning):
    """Looks at `target` from a distance, for a viewer or a strategy game."""

    target: float3 = ORIGIN
    distance: float32 = 8.0
    pitch: float32 = field(default=0.4, kw_only=True)
    field_of_view: float32 = 50.0
    nearest: float32 = 0.5
    farthest: float32 = 10_000.0

    @property
    def position(self) -> float3:
        """Where it is."""
        return self.target - forward(self.rotation) * self.distance

    @rounded
    @inline
    @mark(changes=True)
    def zoom(self, notches: float32) -> None:
        """Come nearer, by the same share for each notch of a wheel."""
        self.distance = clamp(
            self.distance * exp(-notches * ZOOM_STEP), self.nearest, self.farthest
        )

    @inline
    @mark(changes=True)
    def pan(self, by: float2) -> None:
        """Move the target right and up on the screen, in shares of the distance."""
        self.target += (right(self.rotation) * by.x + up(self.rotation) * by.y) * self.distance

    use = _use


@rounded_fields
@dataclass
class FollowCamera(Turning):
    """Trails a character, and comes nearer when something is in the way."""

    distance: float32 = 6.0
    height: float32 = 1.5  # Of what it looks at, above the character's feet.
    pitch: float32 = field(default=0.35, kw_only=True)
    field_of_view: float32 = 60.0
    half_life: float32 = 0.06  # The seconds in which it closes half of its lag.
    _focus: float3 = ORIGIN
    _pulled_in: float32 = 0.0
    _has_begun: bool = False

    @property
    def position(self) -> float3:
        """Where it is."""
        return self._focus - forward(self.rotation) * (self.distance - self._pulled_in)

    @rounded
    @inline
    @mark(changes=True)
    def follow(self, feet: float3, dt: float32) -> None:
        """Move toward a character. One that has jumped farther than `distance` is cut to."""
        goal = feet + UP * self.height
        is_near = self._has_begun and length(goal - self._focus) <= self.distance
        self._focus = damp(self._focus, goal, self.half_life, dt) if is_near else goal
        self._pulled_in = damp(self._pulled_in, 0.0, self.half_life * 4.0, dt) if is_near else 0.0
        self._has_begun = True

    @inline
    @mark(changes=True)
    def avoid(self, target: Target, mask: int = -1, ignore: Entity = NOBODY) -> None:
        """After `follow` and `turn`: come in front of whatever hides the character."""
        back = forward(self.rotation) * -self.distance
        hit = sweep(target, Sphere(self._focus, CLEARANCE), back, mask, ignore)
        if hit is not None:
            self._pulled_in = self.distance - minimum(self.distance - self._pulled_in, hit.distance)

    use = _use
