"""Rigid bodies against closed forms."""

import math
import random

import pytest
from pytest import approx

from tests.engine.bodies.scenes import BALL, CRATE, ORIGIN, Scene
from tidemill import float2, length
from tidemill.physics import BodyKind, Box, Capsule, Chain, Circle, Compound, Polygon, outline

WEDGE = Polygon([float2(-0.5, -0.5), float2(0, 0.5), float2(0.5, -0.5)])
PILL = Capsule(float2(-0.4, 0), float2(0.4, 0), 0.5)
ELL = [
    float2(x - 0.5, y - 0.5) for x, y in [(0, 0), (2, 0), (2, 0.5), (0.5, 0.5), (0.5, 1), (0, 1)]
]
DUMBBELL = Compound([Circle(float2(-1, 0), 0.5), Circle(float2(1, 0), 0.5)])
SHAPES = [CRATE, BALL, WEDGE, PILL, DUMBBELL, outline(ELL)]


def test_a_fall_and_damping():
    scene = Scene()
    free, light = scene.add(0, 0), scene.add(5, 0, gravity_scale=0.5)
    damped = scene.add(9, 0, velocity=float2(4, 0), damping=1, gravity_scale=0)
    scene.run(1)
    assert (scene[free].position.y, scene[light].position.y) == approx((-5, -2.5), rel=0.005)
    assert scene[damped].velocity.x == approx(4 / math.e, rel=0.005)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_comes_to_rest_on_the_floor(shape):
    scene = Scene()
    scene.floor()
    body = scene.add(0, 3, shape)
    scene.run(3)
    assert scene[body].position.y == approx(0.5, abs=0.005) and scene[body].asleep


@pytest.mark.parametrize("slope", [0.3, 0.52, 0.56, 0.7])
def test_a_crate_sticks_or_slides_on_a_slope(slope):
    scene = Scene()
    scene.fix(0, 0, Box(float2(0, -1.5), float2(200, 2)), slope)
    crate = scene.add(0, 0, angle=slope, can_sleep=False)
    scene.run(2)
    rate = max(10 * (math.sin(slope) - 0.6 * math.cos(slope)), 0)
    assert length(scene[crate].velocity) == approx(rate * 2, abs=0.03)
    assert rate or length(scene[crate].position) < 0.01


def test_a_disc_rolls_at_two_thirds_of_the_rate():
    scene = Scene()
    scene.fix(0, 0, Box(float2(0, -1.5), float2(200, 2)), 0.3)
    disc = scene.add(0, 0, BALL)
    scene.run(2)
    assert length(scene[disc].velocity) == approx(2 * 10 * math.sin(0.3) * 2 / 3, rel=0.01)


@pytest.mark.parametrize("shape", [BALL, CRATE])
@pytest.mark.parametrize("bounce", [0.5, 0.8, 1.0])
def test_a_bounce_reaches_its_height(shape, bounce):
    scene = Scene()
    scene.floor()
    body = scene.add(0, 5.5, shape, {"bounce": bounce})
    scene.run(1.1)
    top = max(each.position.y for each in scene.trace(body, 1.2))
    assert top - 0.5 == approx(5 * bounce**2, rel=0.02)


def test_collisions_keep_momentum():
    scene, chance = Scene(gravity=0), random.Random(1)
    places = [float2(x * 3.5 - 7, y * 2 - 4) for x in range(5) for y in range(5)]
    bodies = [scene.add(*at, chance.choice(SHAPES), velocity=1 - at, mass=2.0) for at in places]
    scene.run(3)
    total = sum((scene[body].velocity for body in bodies), ORIGIN)
    assert tuple(total) == approx((25, 25), abs=0.01) and len(scene.log.hits) > 20


def test_an_impulse_and_a_force_at_a_point():
    scene = Scene(gravity=0)
    struck, pushed = scene.add(-1, 0, Box(float2(1, 0), float2(1, 1))), scene.add(0, 5)
    first, second = scene[struck], scene[pushed]
    first.apply_impulse(float2(0, 2), float2(0.5, 0))
    second.apply_force(float2(60, 0))
    second.apply_torque(10)
    scene.match.set(struck, first)
    scene.match.set(pushed, second)
    scene.run(0.1)
    assert (scene[struck].velocity.y, scene[struck].angular_velocity) == approx((2, 6), rel=1e-4)
    assert (scene[pushed].velocity.x, scene[pushed].angular_velocity) == approx((1, 1), rel=1e-4)


def test_a_stack_of_twenty_stands_for_a_minute():
    scene = Scene()
    scene.floor()
    top = [scene.add(0.01 * (row % 2), row + 0.5, can_sleep=False) for row in range(20)][-1]
    scene.run(60)
    assert tuple(scene[top].position) == approx((0, 19.5), abs=0.06)
    assert length(scene[top].velocity) < 0.02


def test_a_pyramid_and_a_tower_of_posts_fall_asleep():
    scene = Scene()
    scene.floor()
    bodies = [scene.add(x + row / 2, row + 0.5) for row in range(20) for x in range(20 - row)]
    for storey in range(5):
        for x in (-10.9, -9.1):
            scene.add(x, storey * 2.4 + 1, Box(ORIGIN, float2(0.35, 2)))
        bodies.append(scene.add(-10, storey * 2.4 + 2.2, Box(ORIGIN, float2(2.35, 0.4))))
    scene.run(4)
    assert all(scene[body].asleep for body in bodies)
    assert scene[bodies[-1]].position.y == approx(11.8, abs=0.02)


def test_a_crate_bears_a_hundred_times_its_mass():
    scene = Scene()
    scene.floor()
    scene.add(0, 0.5)
    heavy = scene.add(0, 1.5, mass=100.0, can_sleep=False)
    scene.run(10)
    assert tuple(scene[heavy].position) == approx((0, 1.5), abs=0.05)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "wall", [Box(ORIGIN, float2(0.02, 400)), Chain([float2(0, -200), float2(0, 200)])]
)
def test_no_bullet_passes_through_a_wall(shape, wall):
    scene, chance = Scene(gravity=0), random.Random(2)
    scene.fix(0, 0, wall)
    bullets = []
    for row in range(20):
        motion = {"velocity": float2(chance.uniform(50, 2000), 0), "angle": chance.uniform(0, 6)}
        bullets.append(scene.add(-20, row * 10 - 100, shape, {"layer": 2, "mask": 1}, **motion))
    scene.run(0.5)
    assert max(scene[bullet].position.x for bullet in bullets) < 0


def test_a_bullet_that_misses_is_not_turned():
    scene = Scene(gravity=0)
    scene.fix(0, 0, CRATE)
    bullet = scene.add(-7, 1.1, BALL, velocity=float2(300, 0))
    scene.run(0.1)
    assert scene[bullet].velocity == float2(300, 0)


@pytest.mark.parametrize("shape", [CRATE, BALL, PILL])
def test_a_chain_has_no_bumps(shape):
    scene = Scene()
    scene.fix(0, 0, Chain([float2(x * 0.7 - 2, 0) for x in range(50)]), friction=0)
    body = scene.add(0, 0.49, shape, velocity=float2(8, 0))
    assert max(abs(each.velocity.x - 8) for each in scene.trace(body, 3)) < 0.01


def test_a_kinematic_body_and_a_conveyor_carry_crates():
    scene = Scene()
    scene.floor(conveyor=2)
    scene.add(0, 5, Box(ORIGIN, float2(9, 1)), kind=BodyKind.KINEMATIC, velocity=float2(-1, 1))
    low, high = scene.add(0, 0.5), scene.add(0, 6)
    scene.run(2)
    assert (*scene[low].velocity, *scene[high].velocity) == approx((2, 0, -1, 1), abs=0.01)


def test_a_one_way_platform_is_passed_from_below():
    scene = Scene()
    scene.fix(0, 2, Box(ORIGIN, float2(4, 0.2)), one_way=True)
    crate = scene.add(0, 0, velocity=float2(0, 9))
    scene.run(3)
    assert scene[crate].position.y == approx(2.6, abs=0.01)


def test_a_body_with_more_contacts_than_colours():
    scene = Scene()
    scene.floor()
    scene.add(0, 0.5, Box(ORIGIN, float2(150, 1)))
    riders = [scene.add(x * 1.2 - 60, 1.6, SHAPES[x % 2]) for x in range(100)]
    scene.run(2)
    assert [scene[rider].position.y for rider in riders] == approx([1.5] * 100, abs=0.01)


def test_a_toppling_post_keeps_pace_with_pymunk():
    pymunk = pytest.importorskip("pymunk")
    space, post = pymunk.Space(), pymunk.Body()
    space.gravity, space.collision_slop = (0, -10), 0.001
    post.position, post.angle = (0, 2.2), 0.3
    shapes = [
        pymunk.Poly.create_box(post, (0.5, 4)),
        pymunk.Segment(space.static_body, (-9, -1), (9, -1), 1),
    ]
    shapes[0].density, shapes[0].friction, shapes[1].friction = 1, 0.6, 1
    space.add(post, *shapes)
    scene = Scene()
    scene.floor()
    ours = scene.add(0, 2.2, Box(ORIGIN, float2(0.5, 4)), angle=0.3)
    for body in scene.trace(ours, 1.2):
        for _ in range(4):
            space.step(1 / 240)
        assert (*body.position, body.angle) == approx((*post.position, post.angle), abs=0.05)
    assert post.angle > 0.8
