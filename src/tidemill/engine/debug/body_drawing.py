"""The debug view of rigid bodies."""

from tidemill.engine.core.primitives.marks import inline
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.api.draw import Draw
from tidemill.engine.kit.bodies.components import BodyKind, Collider, PhysicsWorld, RigidBody
from tidemill.engine.kit.bodies.joints import Joint
from tidemill.engine.kit.bodies.queries import Bodies, hulls_of
from tidemill.engine.kit.physics.collision import Hull
from tidemill.engine.math.color import Color
from tidemill.engine.math.functions import direction, normalize, perpendicular
from tidemill.engine.math.vectors import float2
from tidemill.engine.world.api.access import World
from tidemill.engine.world.api.entity import Entity
from tidemill.engine.world.api.query import Query

MARK_SIZE = 0.06


@inline
def _color_of(body: RigidBody, collider: Collider) -> Color:
    if collider.sensor:
        return Color.YELLOW
    if body.kind != BodyKind.DYNAMIC:
        return Color.GREEN
    return Color.GRAY if body.asleep else Color.WHITE


@inline
def _draw_hull(hull: Hull, angle: float32, color: Color) -> None:
    radius = float32(hull.radius)
    for index in range(len(hull.corners)):
        start, end = float2(hull.corners[index - 1]), float2(hull.corners[index])
        if radius > 0.0:
            Draw.wire_circle(end, radius, color)
        if start == end:
            Draw.line(end, end + direction(angle) * radius, color)
        else:
            out = perpendicular(normalize(start - end)) * radius
            Draw.line(start + out, end + out, color)


@inline
def _anchor(world: World, entity: Entity, local: float2) -> float2:
    """Draw a line from a body to a joint's anchor on it, and return the anchor."""
    body = world._seen(entity, RigidBody)
    if body is None:
        return local
    anchor: float2 = body.to_world(local)
    Draw.line(body.position, anchor, Color.CYAN)
    return anchor


@inline
def draw_physics(bodies: Bodies, joints: Query[Joint], physics: PhysicsWorld, world: World) -> None:
    """From a view, draw every collider, joint and contact."""
    for entity, body, collider in bodies:
        for hull in hulls_of(entity, collider.shape, body.position, body.angle):
            _draw_hull(hull, body.angle, _color_of(body, collider))
    for _, joint in joints:
        if joint._is_placed:
            start, target = _anchor(world, joint.a, joint._local_a), joint.target
            end = _anchor(world, joint.b, joint._local_b)
            Draw.line(start if target is None else target, end, Color.CYAN)
            Draw.circle(end, MARK_SIZE, Color.CYAN)
    for contact in physics._contacts:
        if contact.touching:
            Draw.circle(contact.point, MARK_SIZE, Color.RED)
