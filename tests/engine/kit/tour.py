"""Prints what each part of the kit gives. Compiled and in CPython, the text must be the same."""

from tidemill import (
    Color,
    Grid2,
    Random,
    cos,
    curves,
    flight,
    float2,
    float3,
    float4x4,
    geometry,
    int2,
    numeric,
    physics,
    spatial,
)
from tidemill.physics import Box, Circle, Level, Polygon, Ray, Segment, Solid, TileGrid


def of_curves(dice: Random) -> None:
    t, p = dice.next_float(), dice.next_float3()
    print([curves.ease(kind, t) for kind in curves.Ease], curves.back_strength(t))
    print(
        curves.tween(10, 30, t),
        curves.tween(Color.RED, Color.BLUE, t),
        curves.damp(100, 40, 0.2, t),
    )
    print(curves.bezier_ease(p.x, p.y, p.z, 1, t), curves.spring(p, -p, p.zxy, 2, t * 2, 0.25))
    print(curves.move_toward(t, 5, 1), curves.move_toward(p, -p, t), curves.angle_delta(t * 50, 1))
    curve, clock = curves.Bezier(p, p.yzx, -p, p * 3), curves.Clock(0.01, t)
    print(curve.length(), curve.at_distance(t), curve.split(t)[1], clock.advance(1), clock.alpha)


def of_geometry(dice: Random) -> None:
    p, q = dice.next_float3(), dice.next_float3()
    ray, ball, box = Ray(p * 9, q - p * 9), geometry.Sphere(q, 0.7), geometry.Box3(q * 0.9, p)
    print(
        ball.raycast(ray), box.raycast(ray), geometry.Plane(p, 0.1).raycast(ray), box.overlaps(ball)
    )
    print(ray.closest(-p), Segment(p.xy, q.xy).closest(p.yz), geometry.Line(p, q).closest(q))
    frustum = geometry.Frustum(float4x4.perspective_fov(1, 1, 0.1, 9))
    print(frustum.sees(ball), frustum.sees(box), geometry.Basis(p, q).to_local(q))
    print(geometry.rotor(geometry.wedge(p, q), 1).value, geometry.two_bone(p, q, 0.5, 0.4, -p))
    print(geometry.echo(p.xy, q.xy, Segment(float2(-5, 2), float2(5, 3))))


def of_flight(dice: Random) -> None:
    t, p = dice.next_float(), dice.next_float2()
    print(
        flight.fly(p, p.yx, -p, t * 0.3, 0.7),
        flight.aim(p * 30, 20, 9.81),
        flight.intercept(p, p.yx, 2),
    )
    rocket, orbit = (
        flight.Rocket(1000, 6000, 3000),
        flight.Orbit(1, p + 1, p.yx * float2(0.6, -0.6)),
    )
    print(rocket.burn(t, 1.62, 10), rocket.stop(t * -50, 1.62), flight.eccentric_anomaly(3, t))
    print(orbit.at(5), orbit.period, orbit.apoapsis, orbit.periapsis, orbit.eccentricity)


def of_numeric(dice: Random) -> None:
    xs, sky = [dice.next_float() for _ in range(6)], [dice.next_float3() for _ in range(6)]
    print(numeric.percentile(xs, 40), numeric.pick_weighted(dice, xs, 1), numeric.gdop(sky))
    print(numeric.least_squares(sky, xs), numeric.least_squares([[1.0, x] for x in xs], xs[::-1]))
    print(
        numeric.integrate(lambda x: cos(x * x), 0, xs[0] * 3),
        numeric.chance_at_most(dice.next_int(9), 50),
    )
    print(
        numeric.rk4(lambda t, x: x * t, 1, sky[0], 0.1), numeric.hit_chance(sky[1].xy, sky[2].xy, 1)
    )


def of_spatial(dice: Random) -> None:
    crowd = spatial.SpatialHash(0.7)
    for index in range(30):
        crowd.insert(index, Box(dice.next_float2() * 6, dice.next_float2() * (index % 3)))
    crowd.insert(-1, float2(3))
    print(crowd.pairs(0.1), crowd.near(float2(3), 1), crowd.in_box(Box(float2(1), float2(2))))
    costs: Grid2[int] = Grid2(9, 7)
    for cell in costs:
        costs[cell] = dice.next_int(5)
    field = spatial.distance_field(costs, int2(8, 6), True)
    print(spatial.find_path(costs, int2(0), int2(8, 6), True), [field[x, 3] for x in range(9)])
    print(
        spatial.next_step(field, costs, int2(4)),
        spatial.grid_ray(costs, float2(-3), dice.next_float2() + 1),
    )


def of_physics(dice: Random) -> None:
    p, q = dice.next_float2(), dice.next_float2()
    wedge = Polygon([p, p + float2(2, 0), p + float2(0, 1)])
    print(physics.overlap(Circle(q, 1), wedge), physics.sweep(Box(q - 5, p), float2(9), wedge))
    print(physics.raycast(Ray(p - 3, q + 2), Segment(float2(-9, 2), float2(9, 1))))
    lift = Solid(Box(float2(6, 2), float2(2, 0.5)), velocity=p - 0.5)
    level = Level(TileGrid.from_text(["#  --    #", "#    /#\\ #", "##########"]), [lift])
    body, settings = physics.Platformer(float2(2, 2)), physics.PlatformerSettings(air_drag=q.x)
    for tick in range(40):
        level.advance(1 / 30)
        body.step(settings, dice.next_float(-0.3, 1), tick % 16 > 12, False, level, 1 / 30)
    print(body.position, body.velocity, physics.raycast_level(Ray(body.position, -q), level, 9))


def main() -> None:
    dice = Random(1)
    for _ in range(4):
        of_curves(dice)
        of_geometry(dice)
        of_flight(dice)
        of_numeric(dice)
        of_spatial(dice)
        of_physics(dice)
    print(geometry.two_bone(float2(0), float2(5, 0), 3, 4, float2(0, 1)), float3(0))
