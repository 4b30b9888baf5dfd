"""What the parts of the joint solver share."""

from collections.abc import Iterator

from tidemill.engine.core.primitives.marks import inline, mark, record
from tidemill.engine.core.primitives.numbers import float32, int32
from tidemill.engine.core.primitives.raw import Ptr
from tidemill.engine.core.primitives.simd import f32x4
from tidemill.engine.kit.bodies.joint_solver.matrix import Matrix
from tidemill.engine.kit.bodies.scratch_lists import ScratchList
from tidemill.engine.kit.bodies.step_data import Link, Row, Softness, Step
from tidemill.engine.math.vectors import float2

# The places of a joint's impulses, in the order of their rows. `SWAY` is a damper across a
# distance joint: see `direct`.
SPRING, MOTOR, LOWER, UPPER, ANGLE, FIRST, SECOND, SWAY = range(8)
PLACES = 8

BIASED, RELAXED = range(2)  # The phases of a substep: before and after the bodies move.


@mark(contiguous=True)
@record
class JointRow(Row):
    """A row of a joint. It lasts for the step, and is aimed afresh in every substep."""

    biases: float2  # One for each phase, as are the next.
    scales: float2
    stiffness: float32  # The impulse for each unit by which the speed is wrong.
    low: float32  # The bounds of the impulse.
    high: float32
    impulse: float32
    last_impulse: float32  # As the substep began.
    carried: float32  # The part of the impulse that does not depend on the speed.
    # The second derivatives of its coordinate: as each body turns, and as `b` moves across `axis`.
    bend_a: float32
    bend_b: float32
    bend_across: float32
    place: int32  # In `JointSolver.impulses`.
    column_a: int32
    column_b: int32
    block: int32
    is_at_bound: bool

    @inline
    def bias(self, phase: int) -> float32:
        """Return the speed that it should have, negated."""
        return self.biases.x if phase == BIASED else self.biases.y

    @inline
    def scale(self, phase: int) -> float32:
        """Return how rigid it is, as in `Softness`."""
        return self.scales.x if phase == BIASED else self.scales.y


@mark(contiguous=True)
@record
class Node:
    """The body of a column of the matrix."""

    given: f32x4  # What its joints have added to its velocity in this substep.
    body: int32
    inertia: float32
    bending: float32  # The geometric stiffness of its turning, times the substep squared.
    damping: float32  # The angular impulse that resists each unit of its spin.


@mark(contiguous=True)
@record
class Pose:
    """Where a body is in this substep."""

    center: float2
    origin: float2  # From its centre.
    turn: float2  # The cosine and sine of `angle`.
    angle: float32


@mark(contiguous=True)
@record
class Mechanism:
    """Bodies that can move and that joints connect. It has a run of each of the solver's lists."""

    first_link: int32
    end_link: int32
    first_row: int32
    end_row: int32
    first_column: int32
    end_column: int32
    stiffness: float32  # Of a row that holds a length, and then of one that holds an angle.
    angular_stiffness: float32
    is_direct: bool  # If not, it has no columns.
    is_factored: bool


@mark(contiguous=True)
@record
class JointSolver:
    """The joints that are awake."""

    mechanisms: ScratchList[Mechanism]
    links: ScratchList[int32]  # Indices in `Step.links`.
    rows: ScratchList[JointRow]
    matrix: Matrix
    nodes: Ptr[Node]
    column_of: Ptr[int32]  # For each body.
    posed: ScratchList[int32]  # The bodies that these joints hold, whether or not they can move.
    poses: Ptr[Pose]  # For each body.
    impulses: Ptr[float32]  # `PLACES` for each of the step's links, as the step began.
    softness: Softness
    h: float32

    def links_of(self, step: Step, mechanism: Mechanism) -> Iterator[Link]:
        """Give a mechanism's links."""
        for index in range(mechanism.first_link, mechanism.end_link):
            yield step.links[self.links[index]]

    def rows_of(self, mechanism: Mechanism) -> Iterator[JointRow]:
        """Give a mechanism's rows."""
        for index in range(mechanism.first_row, mechanism.end_row):
            yield self.rows[index]
