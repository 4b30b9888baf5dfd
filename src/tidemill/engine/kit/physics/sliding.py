"""Moving a box through a level, sliding along whatever it meets."""

from dataclasses import dataclass
from enum import IntEnum
from math import inf

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.kit.numeric.solvers import is_finite
from tidemill.engine.kit.physics.box_sweep import (
    MOST_CELLS,
    NO_SOLID,
    UP,
    Crossing,
    Mover,
    crossing,
    depth_in,
    escape,
    trace,
)
from tidemill.engine.kit.physics.level import ZERO, Level
from tidemill.engine.math.functions import cmax, cos, csum, dot, fabs, maximum, minimum, normalize
from tidemill.engine.math.precision import rounded, single
from tidemill.engine.math.vectors import float2

MAX_SLOPE = 0.87266463  # 50 degrees.
MOST_SLIDES = 8
MOST_PUSHES = 4


class Surface(IntEnum):
    """What a contact is to the body that makes it."""

    GROUND = 0
    WALL = 1
    CEILING = 2


@rounded
def classify(normal: float2, up: float2 = UP, max_slope: float32 = MAX_SLOPE) -> Surface:
    """Name a surface by its normal. It is ground, or ceiling, within `max_slope` of level."""
    tilt, limit = dot(normalize(normal), normalize(up)), maximum(cos(max_slope) - 1e-6, 1e-6)
    return Surface.GROUND if tilt >= limit else Surface.CEILING if tilt <= -limit else Surface.WALL


@dataclass
class Contacts:
    """Where a move ended, and what it met."""

    position: float2
    velocity: float2  # Without the parts that were blocked.
    triggers: list[int]  # The indexes of the triggers that it entered.
    ground: bool = False
    wall: bool = False
    ceiling: bool = False
    stuck: bool = False  # It began inside something, with no way out.
    ground_normal: float2 = ZERO
    wall_normal: float2 = ZERO
    floor: int = NO_SOLID  # The index of the solid underfoot, or -1.


def _note_triggers(
    mover: Mover, delta: float2, start: float32, end: float32, level: Level, entered: list[int]
) -> None:
    """Add the triggers that a move enters, `start` to `end` seconds before the tick ends."""
    after = Mover(mover.center + delta, mover.half, mover.up, mover.mask, mover.drop)
    for index in range(len(level.solids)):
        solid = level.solids[index]
        if solid.trigger and solid.layer & mover.mask:
            first = Box(solid.box.center - solid.velocity * start, solid.box.size)
            last = Box(solid.box.center - solid.velocity * end, solid.box.size)
            if depth_in(mover, first, solid.shape) > 0.0 or index in entered:
                continue
            # Ending inside is judged as the next move will judge its start, so it fires once.
            relative = delta - (last.center - first.center)
            passed = crossing(mover, relative, first, solid.shape, single(0.0)).leaving <= 1.0
            if passed or depth_in(after, last, solid.shape) > 0.0:
                entered.append(index)


@inline
def _record(contacts: Contacts, hit: Crossing, surface: Surface) -> None:
    if surface == Surface.GROUND:
        contacts.ground, contacts.ground_normal, contacts.floor = True, hit.normal, hit.solid
    elif surface == Surface.WALL:
        contacts.wall, contacts.wall_normal = True, hit.normal
    else:
        contacts.ceiling = True


def _freed(mover: Mover, dt: float32, level: Level) -> float2 | None:
    """Return a place near the mover that is inside nothing, reached without crossing anything."""
    center = mover.center
    for _ in range(MOST_PUSHES):
        trial = Mover(center, mover.half, mover.up, mover.mask, True, mover.cuts)
        push = escape(trial, dt, level)
        if push is None:
            return center
        center = center + push * trace(trial, push, single(0.0), level).stop
    return None


def _within_reason(velocity: float2, dt: float32, level: Level) -> float2:
    """Return a velocity with no NaN in it, which crosses a bounded number of cells."""
    finite = minimum(maximum(velocity, -1e30), 1e30) if velocity == velocity else ZERO
    excess = cmax(fabs(finite)) * dt / (level.tiles.cell_size * MOST_CELLS)
    return finite / excess if excess > 1.0 else finite


@rounded
def move_and_slide(
    box: Box,
    velocity: float2,
    dt: float32,
    level: Level,
    up: float2 = UP,
    max_slope: float32 = MAX_SLOPE,
    mask: int = -1,
    drop: bool = False,
    snap: float32 = 0.0,
) -> Contacts:
    """Move a box for `dt` seconds. It passes through nothing, however fast it or a solid goes.

    On ground it keeps its level speed and does not slip. With `up` zero, as in a game seen from
    above, everything is a wall. `drop` lets it through one-way floors, and `snap` pulls it down
    on to ground that is at most so far below where it ends.
    """
    mover = Mover(box.center, fabs(box.size) * 0.5, normalize(up), mask, drop)
    return slide(mover, velocity, dt, level, max_slope, snap)


@rounded
def slide(
    mover: Mover, velocity: float2, dt: float32, level: Level, max_slope: float32, snap: float32
) -> Contacts:
    """Do `move_and_slide` for a mover, which it changes."""
    contacts = Contacts(mover.center, _within_reason(velocity, dt, level), [])
    if not (is_finite(csum(mover.center) + csum(mover.half) + dt) and level.tiles.cell_size > 0.0):
        return contacts
    left, velocity, previous = maximum(dt, 0.0), contacts.velocity, ZERO
    free = _freed(mover, left, level)
    contacts.stuck = free is None
    mover.center = mover.center if free is None else free
    for _ in range(MOST_SLIDES):
        hit = trace(mover, velocity * left, left, level)
        delta, later = velocity * left * hit.stop, left * (1.0 - hit.stop)
        _note_triggers(mover, delta, left, later, level, contacts.triggers)
        mover.center, left = mover.center + delta, later
        if hit.entry == inf:
            break
        surface = classify(hit.normal, mover.up, max_slope)
        _record(contacts, hit, surface)
        carried = level.solids[hit.solid].velocity if hit.solid != NO_SOLID else ZERO
        away = mover.up if surface == Surface.GROUND else hit.normal
        velocity -= away * (dot(velocity - carried, hit.normal) / dot(away, hit.normal))
        if (
            dot(velocity, previous) < -1e-5 * cmax(fabs(velocity))
            and dot(hit.normal, previous) < 0.0
        ):
            velocity = carried  # Wedged between two faces.
        previous = hit.normal
    if snap > 0.0:
        down = -mover.up * minimum(snap + mover.skin * 2.0, level.tiles.cell_size * MOST_CELLS)
        hit = trace(mover, down, single(0.0), level)
        if hit.entry < inf and classify(hit.normal, mover.up, max_slope) == Surface.GROUND:
            _record(contacts, hit, Surface.GROUND)
            _note_triggers(mover, down * hit.stop, left, left, level, contacts.triggers)
            mover.center += down * hit.stop
    contacts.position, contacts.velocity = mover.center, velocity
    return contacts
