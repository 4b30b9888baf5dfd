"""The component that joins two bodies."""

from enum import Enum
from math import inf

from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.physics.level import ZERO
from tidemill.engine.math.vectors import float2, float4
from tidemill.engine.world.api.declare import make_dataclass
from tidemill.engine.world.api.entity import Entity


class JointKind(Enum):
    """What a joint leaves free. Its limits, motor and spring act on that."""

    DISTANCE = 0  # The length between two anchors, which is fixed without a spring, limit or motor.
    HINGE = 1  # The angle.
    SLIDER = 2  # The travel along `axis`.
    WELD = 3  # Nothing. With a spring, it bends.
    WHEEL = 4  # The travel along `axis`, and the angle, which the motor turns.
    MOUSE = 5  # Everything. It pulls the anchor of `b` toward `target`.


@record
@mark(role="component")
@make_dataclass
class Joint:
    """Joins body `b` to body `a`, or to the world if `a` is null. Give it an entity of its own.

    `anchor`, `other_anchor` and `axis` are in the world as it is when the joint is first stepped,
    and are not read again. Angles and travels count from then. The entity is destroyed when the
    joint breaks or loses a body.
    """

    kind: JointKind = JointKind.HINGE
    a: Entity = Entity()
    b: Entity = Entity()
    anchor: float2 = ZERO
    other_anchor: float2 | None = None  # Where `b` is held, if not at `anchor`.
    axis: float2 = float2(0, 1)
    low: float32 = -inf
    high: float32 = inf
    motor_speed: float32 = 0.0
    motor_force: float32 = 0.0  # The most that the motor gives, as a force or a torque.
    hertz: float32 = 0.0  # Of the spring. With 0 there is none, and a mouse joint has 5.
    damping_ratio: float32 = 0.7
    target: float2 | None = None  # Of a mouse joint.
    breaking_force: float32 = inf
    collide: bool = False  # Whether the two bodies still collide.
    _is_placed: bool = False
    _local_a: float2 = ZERO
    _local_b: float2 = ZERO
    _local_axis: float2 = ZERO
    _rest_angle: float32 = 0.0
    _rest_length: float32 = 0.0
    _held: float4 = float4(0, 0, 0, 0)  # Impulses: two of the anchor, the angle's and the motor's.
    _free: float4 = float4(0, 0, 0, 0)  # The spring's, and the lower and upper limits'.
    _force: float32 = 0.0

    @property
    @inline
    def force(self) -> float32:
        """The force that it bore in the last step."""
        return self._force


@record
@mark(role="event")
@make_dataclass
class JointBroke:
    """Sent to a joint's entity when it bears more than its `breaking_force`."""

    a: Entity = Entity()
    b: Entity = Entity()
