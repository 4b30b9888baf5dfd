"""The platformer controller among rigid bodies.

For one step, each part of a nearby body is a `Solid`: its bounding box, cut down by its sides.
"""

from dataclasses import dataclass
from math import inf, tau

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.kit.bodies.components import BodyKind, Collider, RigidBody
from tidemill.engine.kit.bodies.queries import Bodies, hulls_of, radius_of
from tidemill.engine.kit.bodies.step_data import size
from tidemill.engine.kit.geometry.flat_shapes import Box
from tidemill.engine.kit.physics.box_sweep import NO_SOLID, UP, Mover, crossing
from tidemill.engine.kit.physics.collision import Hull, shadow
from tidemill.engine.kit.physics.level import ZERO, Level, Solid, Tile
from tidemill.engine.kit.physics.platformer import Platformer, PlatformerSettings
from tidemill.engine.kit.physics.sliding import Contacts, Surface, classify
from tidemill.engine.math.functions import (
    clamp,
    cmax,
    cmin,
    direction,
    dot,
    fabs,
    length,
    normalize,
    perpendicular,
)
from tidemill.engine.math.vectors import double2, float2, float3
from tidemill.engine.world.api.entity import Entity

ROUND_SIDES = 32  # That stand for a round shape.
FEELER = 0.1  # How far it feels for what it stands on or pushes, as a share of its size.


@dataclass
class _Surroundings:
    level: Level
    cuts: list[list[float3]]  # These two have an item for each solid.
    owners: list[Entity]


def _cuts_of(hull: Hull, center: float2) -> list[float3]:
    normals: list[float2] = []
    for index in range(len(hull.corners)):
        side = float2(hull.corners[index - 1] - hull.corners[index])
        if side != ZERO:
            normals.append(perpendicular(normalize(side)))
    for index in range(ROUND_SIDES if hull.radius > 0.0 else 0):
        normals.append(direction(index * (tau / ROUND_SIDES)))
    return [float3(n, float32(shadow(hull, double2(n))[1]) - dot(center, n)) for n in normals]


def _add_solids(
    around: _Surroundings, near: Box, entity: Entity, body: RigidBody, collider: Collider
) -> None:
    velocity = ZERO if body.kind == BodyKind.STATIC else body.velocity
    spin = 0.0 if body.kind == BodyKind.STATIC else body.angular_velocity
    for hull in hulls_of(entity, collider.shape, body.position, body.angle):
        across, up = shadow(hull, double2(1, 0)), shadow(hull, double2(0, 1))
        box = Box.between(float2(double2(across[0], up[0])), float2(double2(across[1], up[1])))
        if cmax(fabs(box.center - near.center) * 2.0 - box.size - near.size) <= 0.0:
            arm = clamp(near.center, box.low, box.high) - body.position
            solid = Solid(box, velocity + perpendicular(arm) * spin, collider.conveyor)
            solid.shape = Tile.ONE_WAY if collider.one_way else Tile.SOLID
            solid.layer = collider.layer
            around.level.solids.append(solid)
            around.cuts.append(_cuts_of(hull, box.center))
            around.owners.append(entity)


def _felt(
    around: _Surroundings,
    walker: Platformer,
    settings: PlatformerSettings,
    toward: float2,
    surface: Surface,
    ago: float32,
) -> int:
    """Return the body's solid that was next to the walker some seconds ago, or `NO_SOLID`."""
    mover = Mover(walker.position, walker.size * 0.5, settings.up, -1, False, around.cuts)
    found, nearest, delta = NO_SOLID, float32(inf), toward * (cmin(walker.size) * FEELER)
    for index, solid in enumerate(around.level.solids):
        box = Box(solid.box.center - solid.velocity * ago, solid.box.size)
        touch = crossing(mover, delta, box, solid.shape, mover.skin, index)
        is_wanted = solid.shape == Tile.SOLID or surface == Surface.GROUND
        if around.owners[index] and is_wanted and touch.entry < nearest:
            if touch.entry < 0.0 and surface == Surface.GROUND:
                found, nearest = index, 1.0  # It has turned into the walker.
            elif (
                touch.entry >= 0.0
                and classify(touch.normal, settings.up, settings.max_slope) == surface
            ):
                found, nearest = index, touch.entry
    return found


@inline
@mark(alters="walker")
def step_among_bodies(
    walker: Platformer,
    settings: PlatformerSettings,
    run: float32,
    jump: bool,
    drop: bool,
    level: Level,
    dt: float32,
    bodies: Bodies,
    weight: float32 = 10.0,
    strength: float32 = 20.0,
) -> Contacts:
    """Do `Platformer.step`, with rigid bodies in the way too.

    It presses with the force `weight` on a body that it stands on, and with up to `strength` on one
    that it runs into. On a body, `floor` is past the last of the level's solids.
    """
    own = len(level.solids)
    around = _Surroundings(Level(level.tiles, list(level.solids)), [], [])
    for _ in range(own):
        around.cuts.append([])
        around.owners.append(Entity())
    reach = size(walker.size) + (size(walker.velocity) + settings.max_fall) * dt
    for entity, body, collider in bodies:
        room = reach + size(body.velocity) * dt
        is_near = length(body.position - walker.position) <= room + radius_of(collider.shape)
        if is_near and collider.layer & settings.mask and not collider.sensor:
            _add_solids(around, Box(walker.position, float2(room * 2.0)), entity, body, collider)
    up = normalize(settings.up) if settings.up != ZERO else UP
    if walker.floor >= own:
        walker.floor = _felt(around, walker, settings, -up, Surface.GROUND, dt)
    contacts = walker._step(settings, run, jump, drop, around.level, dt, around.cuts)

    effort = -perpendicular(up) * clamp(run, -1.0, 1.0) if fabs(run) > 0.0 else ZERO
    ahead = _felt(around, walker, settings, effort, Surface.WALL, 0.0)
    pushed = around.owners[ahead] if ahead != NO_SOLID else Entity()
    floor = around.owners[contacts.floor] if contacts.floor != NO_SOLID else Entity()
    if pushed or floor:
        for entity, body, _collider in bodies:
            if entity == floor and body.kind == BodyKind.DYNAMIC:
                body.apply_force(up * -weight, walker.position)
            elif entity == pushed and dot(body.velocity, effort) < settings.top_speed * run * run:
                body.apply_force(effort * strength)
    return contacts
