"""What the phases of one step share."""

from dataclasses import dataclass
from math import tau
from typing import NoReturn

from tidemill.engine.core.primitives.marks import cold, inline, mark, record, struct
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.kit.bodies.components import StoredContact
from tidemill.engine.kit.bodies.joints import Joint
from tidemill.engine.kit.bodies.scratch_lists import ScratchList
from tidemill.engine.math.functions import fabs, length_sq
from tidemill.engine.math.precision import float_bits
from tidemill.engine.math.vectors import float2, float4
from tidemill.engine.world.api.entity import Entity

MARGIN = 0.02  # Parts this close have a contact, which acts only if they would meet.
SLEEP_TIME = 0.5
HIT_SPEED = 1.0  # Slower collisions do not bounce, and are not reported as hits.
LARGEST = 1e9  # Of any number that a game gives, so that no product overflows.


@mark(contiguous=True)
@record
class Body:
    """A body as the step began. Body 0 is the world, which never moves."""

    center: float2
    velocity: float2
    travel: float2  # How far it would go in this step if nothing were in its way.
    spin: float32
    reach: float32  # How far its turning may move its surface in this step.
    inverse_mass: float32  # 0 unless it is dynamic and awake, as is the next.
    inverse_inertia: float32
    friction: float32  # The square root of its collider's.
    bounce: float32
    entity: Entity
    layer: int
    mask: int
    is_dynamic: bool
    is_active: bool  # Its contacts are found afresh: it is awake, moving, or was just changed.
    is_sensor: bool
    is_one_way: bool
    is_jointed: bool
    was_asleep: bool
    can_sleep: bool
    is_pushed: bool
    conveyor: float32
    position: float2
    angle: float32
    extent: float32  # From its centre to its furthest corner.
    acceleration: float2
    angular_acceleration: float32
    damping: float32
    angular_damping: float32
    rest_time: float32
    fingerprint: int
    old_fingerprint: int


@mark(contiguous=True)
@record
class Part:
    """A convex piece of a collider: some corners, anticlockwise, and a radius round them.

    A link of a chain has two corners. The directions of the links before and after it follow its
    normals, and are zero at the chain's ends.
    """

    body: int32
    number: int32  # Among its body's parts.
    first: int32  # In `Step.corners` and `Step.normals`.
    count: int32
    radius: float32
    is_link: bool


@mark(contiguous=True)
@record
class Manifold:
    """Where two parts are closest. Two points are in order along `perpendicular(normal)`."""

    normal: float2  # From the first part to the second.
    point: float2
    second_point: float2
    gap: float32  # Negative in an overlap.
    second_gap: float32  # The same as `gap` if there is one point.
    count: int32

    @inline
    def middle(self) -> float2:
        """Return the one point that stands for the whole touch."""
        if fabs(self.gap - self.second_gap) < MARGIN:
            return (self.point + self.second_point) * 0.5
        return self.point if self.gap < self.second_gap else self.second_point


@mark(contiguous=True)
@record
class Contact:
    """Two parts that touch or may do so in this step. `Step.stored` has the rest, in step."""

    a: int32
    b: int32
    manifold: Manifold
    shift: float2  # Where `b` was taken to be, relative to its place, to find the manifold.
    speed: float32  # At which they were closing.
    impulse: float32  # Along the normal, over the whole step.
    old: int32  # Its place in `Step.old`, or -1.


@struct
@dataclass
class Pair:
    """Two indices."""

    a: int32
    b: int32


@struct
@dataclass
class Softness:
    """A constraint as a damped spring, in the terms that a substep uses."""

    rate: float32  # Of the error, that is corrected each second.
    scale: float32  # Of the impulse. 1 is rigid.

    @inline
    def stiffness(self, mass: float32) -> float32:
        """Return the spring's impulse for each unit of speed, if it is tuned to a mass."""
        return mass * self.scale / (1.0 - self.scale)


@inline
def softness_of(hertz: float32, damping_ratio: float32, h: float32) -> Softness:
    """Integrate a spring implicitly over a substep of `h` seconds."""
    omega = hertz * tau
    damped = 2.0 * damping_ratio + h * omega
    stiffness = h * omega * damped
    return Softness(omega / damped, stiffness / (1.0 + stiffness))


@mark(contiguous=True)
@record
class Link:
    """A copy of a joint, and its bodies."""

    entity: Entity
    joint: Joint
    a: int32
    b: int32
    is_lost: bool  # One of its bodies has gone.


@mark(contiguous=True)
@record
class Report:
    """An event for two bodies. The normal points toward `b`."""

    a: Entity
    b: Entity
    point: float2
    normal: float2
    impulse: float32
    speed: float32


@mark(contiguous=True)
@record
class Step:
    """One tick's work. It must be on the stack: see `scratch_lists`."""

    dt: float32
    substeps: int
    gravity: float2
    bodies: ScratchList[Body]
    parts: ScratchList[Part]
    bounds: ScratchList[float4]  # Of each part's path: the least x and y, then the greatest.
    corners: ScratchList[float2]
    normals: ScratchList[float2]  # Of the side that starts at each corner.
    links: ScratchList[Link]
    body_at: ScratchList[int32]  # By an entity's slot.
    pairs: ScratchList[Pair]  # Of parts whose bounds overlap.
    old: ScratchList[StoredContact]
    contacts: ScratchList[Contact]
    stored: ScratchList[StoredContact]  # One for each contact, and then those of resting bodies.
    # For each body: x, y, the angle and a zero.
    velocities: Ptr[f32x4]
    moves: Ptr[f32x4]  # Since the step began.
    warm_starts: Ptr[f32x4]  # What the impulses held by its constraints add to its velocity.
    touches: ScratchList[Report]
    partings: ScratchList[Report]
    hits: ScratchList[Report]

    @inline
    def body_of(self, entity: Entity) -> int:
        """Return the index of an entity's body, or 0 if it has none."""
        slot = slot_of(entity)
        index = self.body_at[slot] if slot < self.body_at.count else 0
        return index if self.bodies[index].entity == entity else 0


@inline
def slot_of(entity: Entity) -> int:
    """Return a small number that no other living entity has."""
    return entity._handle & 0xFFFFFFFF


@inline
def mixed(fingerprint: int, value: float2) -> int:
    """Add two numbers to a fingerprint."""
    bits = float_bits(value.x) << 32 ^ float_bits(value.y)
    return (fingerprint ^ fingerprint >> 29 ^ bits) * 0x2545F4914F6CDD1D + 1


@inline
def size(v: float2) -> float32:
    """Return a measure of a vector that is NaN if either lane is."""
    return fabs(v.x) + fabs(v.y)


@cold
def refuse(entity: Entity, problem: str) -> NoReturn:
    """Stop the step, before it has changed anything."""
    raise ValueError(f"{entity} {problem}")


@mark(contiguous=True)
@record
class Row:
    """A constraint on one speed of `b` from `a`: that along `axis`, with the arms' turning."""

    a: int32
    b: int32
    axis: float2
    arm_a: float32
    arm_b: float32

    @inline
    def speed(self, step: Step) -> float32:
        """Return how fast the constrained quantity is growing."""
        a, b = step.velocities[self.a], step.velocities[self.b]
        linear = (b[0] - a[0]) * self.axis.x + (b[1] - a[1]) * self.axis.y
        return linear + b[2] * self.arm_b - a[2] * self.arm_a

    @inline
    def mass_of(self, step: Step) -> float32:
        """Return the impulse that changes `speed` by 1, or 0 if none can."""
        a, b = step.bodies[self.a], step.bodies[self.b]
        give = (a.inverse_mass + b.inverse_mass) * length_sq(self.axis)
        give += (
            a.inverse_inertia * self.arm_a * self.arm_a
            + b.inverse_inertia * self.arm_b * self.arm_b
        )
        return 1.0 / give if give > 0.0 else 0.0

    @inline
    def apply(self, step: Step, impulse: float32) -> None:
        """Change the bodies' velocities by an impulse."""
        a, b, push = step.bodies[self.a], step.bodies[self.b], self.axis * impulse
        on_a, on_b = push * a.inverse_mass, push * b.inverse_mass
        step.velocities[self.a] -= f32x4(
            on_a.x, on_a.y, impulse * self.arm_a * a.inverse_inertia, 0.0
        )
        step.velocities[self.b] += f32x4(
            on_b.x, on_b.y, impulse * self.arm_b * b.inverse_inertia, 0.0
        )
