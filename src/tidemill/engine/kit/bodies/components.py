"""The components, the singleton and the events of rigid bodies."""

from dataclasses import dataclass
from enum import Enum

from tidemill.engine.core.primitives.marks import inline, mark, record, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.kit.bodies.shapes import Shape, rotated, wedge
from tidemill.engine.kit.geometry.flat_shapes import Circle
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.functions import direction
from tidemill.engine.math.vectors import float2, float4
from tidemill.engine.world.api.declare import Smooth, field, make_dataclass
from tidemill.engine.world.api.entity import Entity


class BodyKind(Enum):
    """What moves a body."""

    STATIC = 0  # Nothing.
    KINEMATIC = 1  # Its own velocity, which nothing changes.
    DYNAMIC = 2  # Gravity, forces, contacts and joints.


class PhysicsStage(Enum):
    """Where bodies are stepped among a tick's systems, for `before=`, `after=` and `stage=`."""

    BEFORE = 0
    STEP = 1
    AFTER = 2


@record
@mark(role="component")
@make_dataclass
class RigidBody:
    """A body that the engine moves. Write its fields to place it or to set it going."""

    position: float2 = field(default=ZERO, smooth=Smooth.POSITION)
    angle: float32 = field(default=0.0, smooth=Smooth.ROTATION)
    velocity: float2 = ZERO  # Of its centre of mass.
    angular_velocity: float32 = 0.0
    kind: BodyKind = BodyKind.DYNAMIC
    mass: float32 | None = None  # In place of its collider's area times density.
    damping: float32 = 0.0
    angular_damping: float32 = 0.0
    gravity_scale: float32 = 1.0
    fixed_rotation: bool = False
    can_sleep: bool = True
    _asleep: bool = False
    _rest_time: float32 = 0.0
    _fingerprint: int = 0  # Of all that would wake it if it changed.
    # What the next step applies. Moments are about `position`, since the centre of mass is not
    # known until then, and `_placed_*` is the part that was given a point.
    _force: float2 = ZERO
    _placed_force: float2 = ZERO
    _torque: float32 = 0.0
    _impulse: float2 = ZERO
    _placed_impulse: float2 = ZERO
    _angular_impulse: float32 = 0.0

    @property
    @inline
    def asleep(self) -> bool:
        """Whether it has come to rest, and is left out of the solver until it is disturbed."""
        return self._asleep

    @inline
    @mark(changes=True)
    def apply_force(self, force: float2, point: float2 | None = None) -> None:
        """Push throughout the next step, at a point of the world or else the centre of mass."""
        self._force += force
        if point is not None:
            self._placed_force += force
            self._torque += wedge(point - self.position, force)

    @inline
    @mark(changes=True)
    def apply_impulse(self, impulse: float2, point: float2 | None = None) -> None:
        """Strike as the next step begins, at a point of the world or else the centre of mass."""
        self._impulse += impulse
        if point is not None:
            self._placed_impulse += impulse
            self._angular_impulse += wedge(point - self.position, impulse)

    @inline
    @mark(changes=True)
    def apply_torque(self, torque: float32) -> None:
        """Twist throughout the next step, from +x toward +y."""
        self._torque += torque

    @inline
    def to_world(self, point: float2) -> float2:
        """Return where a point of its shape is in the world."""
        return self.position + rotated(point, direction(self.angle))


@record
@mark(role="component")
@make_dataclass
class Collider:
    """The shape of an entity's `RigidBody`, relative to that body, and what it is made of."""

    shape: Shape = Circle(ZERO, 0.5)
    friction: float32 = 0.6  # Two bodies use the geometric mean of theirs.
    bounce: float32 = 0.0  # Two bodies use the greater.
    density: float32 = 1.0
    layer: int = 1  # Bits. Two bodies meet if each one's mask shares one with the other's layer.
    mask: int = -1
    sensor: bool = False  # Reports what enters and leaves, and never blocks.
    one_way: bool = False  # Holds what lands on its +y side, and lets the rest through.
    conveyor: float32 = 0.0  # The speed of its surface, clockwise.


@struct
@dataclass
class StoredContact:
    """What one step tells the next of two parts that were close. `a` has the lower handle."""

    a: Entity
    b: Entity
    part_a: int32
    part_b: int32
    impulses: float4  # Along the normal and the tangent, at the first point and then the second.
    point: float2
    points: int32  # 0 for a sensor.
    colour: int32  # In the solver, or -1.
    touching: bool


@record
@mark(role="singleton")
@make_dataclass
class PhysicsWorld:
    """The settings of a match's rigid bodies, and their contacts."""

    gravity: float2 = float2(0, -10)
    substeps: int = 4  # From 1 to 64. More make stacks and joints stiffer.
    _contacts: list[StoredContact] = field(default_factory=list)


@record
@mark(role="event")
@make_dataclass
class Touched:
    """Sent to each of two bodies as they start to touch, or one enters a sensor."""

    other: Entity = Entity()
    point: float2 = ZERO
    normal: float2 = ZERO  # From the other body toward this one.
    impulse: float32 = 0.0


@record
@mark(role="event")
@make_dataclass
class Parted:
    """Sent to each of two bodies as they stop touching. The other may have been destroyed."""

    other: Entity = Entity()


@record
@mark(role="event")
@make_dataclass
class Hit:
    """Sent to each of two bodies that collide at over 1 unit a second."""

    other: Entity = Entity()
    point: float2 = ZERO
    normal: float2 = ZERO  # From the other body toward this one.
    impulse: float32 = 0.0
    speed: float32 = 0.0  # At which they were closing.
