"""`CharacterController`: an upright capsule that walks, climbs steps and rides platforms."""

from dataclasses import dataclass
from math import inf

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.collision.queries import NOBODY, Filter, Target, as_space
from tidemill.engine.kit.collision.solids import Capsule3
from tidemill.engine.kit.collision.spaces import ZERO, Space
from tidemill.engine.kit.collision.walking import Walker, capsule_at, level
from tidemill.engine.math.functions import cos, csum, fabs, length_sq, maximum, sqrt
from tidemill.engine.math.precision import rounded, rounded_fields
from tidemill.engine.math.quaternions import UP
from tidemill.engine.math.vectors import float3
from tidemill.engine.world.api.entity import Entity


@rounded_fields
@dataclass
class CharacterController:
    """A body that stands on `position`. Set that to move it, or `velocity.y` to launch it."""

    position: float3 = ZERO
    radius: float32 = 0.4
    height: float32 = 1.8
    step_height: float32 = 0.35  # The tallest ledge that it walks up, or stays grounded down.
    max_slope: float32 = 0.87  # In radians. It slides down anything steeper.
    gravity: float32 = 20.0
    max_fall: float32 = 50.0
    mask: int = -1
    velocity: float3 = ZERO  # As the last move left it, apart from what a platform adds.
    grounded: bool = False
    ground_normal: float3 = UP
    ground: Entity = NOBODY  # Of the obstacle underfoot.
    turned: float32 = 0.0  # The radians about +y that a platform turned it in the last move.
    _ledge: float32 = 0.0  # How far above its feet it touches the ground, as on a stair's edge.
    _carried: float3 = ZERO  # The velocity of the platform that it is on, or jumped from.

    @property
    def capsule(self) -> Capsule3:
        """The space that it takes, to make it an `Obstacle` for others."""
        return capsule_at(self.position, self.radius, self.height)

    @rounded
    @inline
    @mark(changes=True)
    def jump(self, height: float32) -> None:
        """Leave the ground, or the air, fast enough to rise so far."""
        speed = sqrt(2.0 * maximum(self.gravity * height, 0.0)) + maximum(self._carried.y, 0.0)
        self.velocity = float3(self.velocity.x, speed, self.velocity.z)
        self._carried = level(self._carried)

    @inline
    @mark(changes=True)
    def move(self, target: Target, walk: float3, dt: float32, ignore: Entity = NOBODY) -> None:
        """Advance one tick, trying for the level velocity `walk`. `ignore` is its own entity."""
        if 0.0 < dt < inf and csum(fabs(self.position) + fabs(walk) + fabs(self.velocity)) < inf:
            self.turned = 0.0
            self._move(as_space(target), level(walk), dt, ignore)

    def _move(self, space: Space, walk: float3, dt: float32, ignore: Entity) -> None:
        if not (self.radius > 0.0 and self.height >= 2.0 * self.radius):
            raise ValueError(
                "a character needs a radius above 0, and a height of twice that or more"
            )
        body = Walker(
            space,
            Filter(self.mask, ignore),
            self.position,
            self.radius,
            self.height,
            maximum(self.step_height, 0.0),
            cos(self.max_slope) - 1e-4,
        )
        if self.grounded:
            shift, self.turned = body.ride(dt)
            self._carried = shift / dt
        body.get_clear()
        start, rise = body.position, self.velocity.y
        if self.grounded and rise <= 0.0:
            body.walk(walk * dt, self._ledge)
            rise = 0.0
        else:
            body.slide(walk * dt + level(self._carried) * dt)
            start += level(self._carried) * dt
        moved = level(body.position - start)
        if not body.is_grounded:
            end = maximum(rise - self.gravity * dt, -self.max_fall)
            rise = 0.0 if body.fall((rise + end) * 0.5 * dt) else end
        # A slide that was stopped short of the platform's push is not a step backwards.
        level_velocity = moved / dt if length_sq(moved) <= length_sq(walk * dt) * 1.01 else walk
        self.position, self.velocity = body.position, level_velocity + UP * rise
        self.grounded, self.ground_normal = body.is_grounded, body.ground_normal
        self.ground = space._obstacles[body.ground].entity if body.is_grounded else NOBODY
        self._ledge = body.ledge
        if body.is_grounded and body.ground not in space._moving:
            self._carried = ZERO
