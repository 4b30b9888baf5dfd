"""A game that notes the events of bodies, and answers queries about them."""

from tidemill import (
    Draw,
    Entity,
    Query,
    Time,
    World,
    component,
    event,
    field,
    float2,
    on,
    physics,
    singleton,
    spawn,
    system,
    view,
)


@singleton
class Log:
    events: list[str] = field(default_factory=list)
    hits: list[tuple[float, float, float]] = field(default_factory=list)
    casts: list[physics.BodyHit | None] = field(default_factory=list)
    found: list[list[Entity]] = field(default_factory=list)


@component
class Walker:
    body: physics.Platformer
    run: float = 0.0


@event
class Probe:
    start: float2
    delta: float2
    mask: int = -1


@event
class Build:
    rows: list[str]
    points: list[float2]


@on(physics.Touched)
def touch(log: Log, collider: physics.Collider) -> None:
    log.events.append("entered" if collider.sensor else "touched")


@on(physics.Parted)
def part(log: Log, collider: physics.Collider) -> None:
    log.events.append("left" if collider.sensor else "parted")


@on(physics.Hit)
def hit(what: physics.Hit, log: Log) -> None:
    log.hits.append((what.speed, what.impulse, what.point.y))


@on(physics.JointBroke)
def snap(log: Log) -> None:
    log.events.append("broke")


@on(Probe)
def ask(probe: Probe, log: Log, bodies: Query[physics.RigidBody, physics.Collider]) -> None:
    disc = physics.Circle(probe.start, 0.25)
    log.casts = [
        physics.cast_ray(bodies, physics.Ray(probe.start, probe.delta), mask=probe.mask),
        physics.cast_shape(bodies, disc, probe.delta, probe.mask),
    ]
    log.found = [physics.bodies_at(bodies, probe.start), physics.bodies_in(bodies, disc)]


@on(Build)
def build(order: Build) -> None:
    ground, tiles = physics.BodyKind.STATIC, physics.TileMap.from_text(order.rows)
    for one_way in (False, True):
        shape = physics.tile_shape(tiles, one_way)
        spawn(physics.RigidBody(kind=ground), physics.Collider(shape, 0, one_way=one_way))
    if order.points:
        spawn(physics.RigidBody(kind=ground), physics.Collider(physics.outline(order.points)))


@system(after=physics.PhysicsStage.STEP)
def walk(walker: Walker, time: Time, bodies: Query[physics.RigidBody, physics.Collider]) -> None:
    settings, level = physics.PlatformerSettings(top_speed=3), physics.Level()
    physics.step_among_bodies(
        walker.body, settings, walker.run, False, False, level, time.dt, bodies
    )


@view
def draw(
    bodies: Query[physics.RigidBody, physics.Collider],
    joints: Query[physics.Joint],
    space: physics.PhysicsWorld,
    world: World,
) -> None:
    Draw.set_camera(float2(0, 0), 5)
    physics.draw_physics(bodies, joints, space, world)
