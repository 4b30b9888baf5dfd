"""The platformer controller among rigid bodies."""

import math

import pytest
from pytest import approx

from tests.engine.bodies.scenes import BALL, ORIGIN, Scene
from tidemill import float2
from tidemill.physics import BodyKind, Box, Chain, JointKind

PLANK = Box(ORIGIN, float2(8, 0.2))


def test_it_stands_on_a_ball_and_rides_a_lift():
    scene = Scene()
    scene.fix(0, 0, BALL)
    scene.add(20, 0, PLANK, kind=BodyKind.KINEMATIC, velocity=float2(2, -1))
    still, rider = scene.add_walker(0, 3), scene.add_walker(20, 0.7)
    scene.run(1)
    before = scene.walker(rider).position
    scene.run(1)
    assert tuple(scene.walker(still).position) == approx((0, 1), abs=0.01)
    assert tuple(scene.walker(rider).position - before) == approx((2, -1), abs=0.01)


@pytest.mark.parametrize(
    "shape", [Box(float2(0, -0.1), float2(40, 0.2)), Chain([float2(x, 0) for x in range(-9, 9)])]
)
def test_it_climbs_a_turned_body(shape):
    scene = Scene()
    scene.fix(0, 0, shape, 0.4)
    entity = scene.add_walker(0, 1, run=1)
    scene.run(2)
    walker = scene.walker(entity)
    assert walker.grounded and walker.position.x > 4
    assert walker.position.y == approx((walker.position.x + 0.3) * math.tan(0.4) + 0.5, abs=0.01)


def test_it_pushes_a_light_crate_and_not_a_heavy_one():
    scene = Scene()
    scene.floor()
    light, heavy = scene.add(2, 0.5), scene.add(-2, 0.5, mass=10.0)
    right, left = scene.add_walker(0.5, 0.6, run=1), scene.add_walker(-0.5, 0.6, run=-1)
    scene.run(3)
    assert scene[light].position.x > 6 and scene[heavy].position.x == approx(-2, abs=0.02)
    assert scene.walker(right).position.x == approx(scene[light].position.x - 0.8, abs=0.1)
    assert scene.walker(left).position.x == approx(-1.2, abs=0.02)


def test_its_weight_tips_a_seesaw():
    scene = Scene()
    plank = scene.add(0, 0, PLANK)
    scene.join(JointKind.HINGE, None, plank, 0, 0, low=-0.3, high=0.3)
    walker = scene.add_walker(3, 1)
    scene.run(3)
    assert scene[plank].angle == approx(-0.3, abs=0.01) and scene.walker(walker).grounded
