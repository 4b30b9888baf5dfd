"""Joints against closed forms."""

import math
from itertools import pairwise

import pytest
from pytest import approx

from tests.engine.bodies.scenes import BALL, ORIGIN, Scene
from tidemill import direction, float2, length
from tidemill.physics import Box, Circle, Joint, JointKind


def period(values):
    rises = [at - b / (b - a) for at, (a, b) in enumerate(pairwise(values)) if a < 0 <= b]
    return (rises[-1] - rises[0]) / (len(rises) - 1) / 60


@pytest.mark.parametrize("kind", [JointKind.HINGE, JointKind.DISTANCE])
def test_a_pendulum_has_its_period(kind):
    scene, start = Scene(), float2(math.sin(0.1), -math.cos(0.1)) * 2
    bob = scene.add(*start, Circle(ORIGIN, 0.05), can_sleep=False)
    scene.join(kind, None, bob, 0, 0, other_anchor=start if kind is JointKind.DISTANCE else None)
    swings = [each.position.x for each in scene.trace(bob, 12)]
    assert period(swings) == approx(math.tau * math.sqrt(0.2), rel=0.005)
    assert max(swings[-180:]) == approx(start.x, rel=0.05)


def test_a_spring_has_its_frequency():
    scene = Scene(gravity=0)
    body = scene.add(0, 0, velocity=float2(0, 3))
    scene.join(JointKind.SLIDER, None, body, 0, 0, hertz=1, damping_ratio=0)
    assert period([each.position.y for each in scene.trace(body, 4)]) == approx(1, rel=0.01)


def test_a_chain_of_fifty_links_does_not_stretch():
    scene, last = Scene(), None
    for row in range(50):
        link = scene.add(0, -row - 0.5, Box(ORIGIN, float2(0.25, 1)), velocity=float2(row / 10, 0))
        scene.join(JointKind.HINGE, last, link, 0, -row)
        last = link
    scene.run(1)
    assert max(length(each.position) for each in scene.trace(last, 6)) < 49.5 * 1.01


@pytest.mark.parametrize("ratio", [100, 1e9])
def test_a_light_chain_holds_a_heavy_weight_that_falls(ratio):
    scene, last = Scene(), None
    for x in range(20):
        link = scene.add(
            x + 0.5, 0, Box(ORIGIN, float2(1, 0.2)), mass=ratio / 10 if x == 19 else 0.1
        )
        scene.join(JointKind.HINGE, last, link, x, 0)
        last = link
    assert max(length(each.position) for each in scene.trace(last, 5)) == approx(19.5, abs=0.03)


def test_a_small_hub_turns_with_the_inertia_of_its_weights():
    scene = Scene(gravity=0)
    hub = scene.add(0, 0, Circle(ORIGIN, 0.2), mass=1.0)
    scene.join(JointKind.HINGE, None, hub, 0, 0, motor_speed=100, motor_force=20)
    for index in range(8):
        place = direction(index * 2.4) * 5
        scene.join(JointKind.HINGE, hub, scene.add(*place, BALL, mass=1.0), *place)
    scene.run(5)
    assert scene[hub].angular_velocity == approx(20 / (8 * 25) * 5, rel=0.005)


def test_correcting_a_joint_leaves_no_speed():
    scene = Scene(gravity=0)
    roped, pinned = scene.add(10, 0), scene.add(10, 23)
    rope = scene.join(JointKind.DISTANCE, None, roped, 0, 0, other_anchor=float2(10, 0), high=10)
    scene.join(JointKind.HINGE, None, pinned, 0, 20, other_anchor=float2(9, 23))
    scene.run(0.1)
    scene.edit(rope, Joint, high=7)
    scene.run(0.3)
    assert scene[roped].position.x == approx(7, abs=0.01)
    assert length(scene[roped].velocity) + length(scene[pinned].velocity) < 0.01


@pytest.mark.parametrize(("force", "fall"), [(9, 2), (11, 0)])
def test_a_motor_holds_up_to_its_force(force, fall):
    scene = Scene()
    lift = scene.add(0, 0, can_sleep=False)
    scene.join(JointKind.SLIDER, None, lift, 0, 0, motor_force=force)
    scene.run(2)
    assert scene[lift].position.y == approx(-fall, abs=0.005)


@pytest.mark.parametrize("force", [100, math.inf])
def test_a_hinges_motor_runs_to_its_limit(force):
    scene = Scene(gravity=0)
    arm = scene.add(1, 0)
    scene.join(JointKind.HINGE, None, arm, 0, 0, motor_speed=2, motor_force=force, low=0, high=4)
    scene.run(1)
    assert scene[arm].angular_velocity == approx(2, rel=0.01)
    scene.run(2)
    assert scene[arm].angle == approx(4 - math.tau, abs=0.01)


def test_a_slider_a_rope_a_weld_and_a_mouse():
    scene = Scene()
    slid, roped, welded, dragged = (scene.add(x, 0) for x in (0, 10, 21, 30))
    scene.join(JointKind.SLIDER, None, slid, 0, 0, axis=float2(1, 1), low=-math.sqrt(2))
    scene.join(JointKind.DISTANCE, None, roped, 10, 1, other_anchor=float2(10, 0), high=3)
    weld = scene.join(JointKind.WELD, None, welded, 20, 0)
    mouse = scene.join(JointKind.MOUSE, None, dragged, 30, 0)
    scene.run(3)
    assert scene[dragged].asleep
    scene.edit(mouse, Joint, target=float2(33, 4))
    scene.run(2)
    places = [value for body in (slid, roped, welded, dragged) for value in scene[body].position]
    assert places == approx([-1, -1, 10, -2, 21, 0, 33, 4], abs=0.02)
    assert scene.match.get(weld, Joint).force == approx(10, rel=0.01)


def test_a_cart_drives_on_sprung_wheels():
    scene = Scene()
    scene.floor()
    cart = scene.add(0, 1, Box(ORIGIN, float2(3, 0.5)))
    for x in (-1, 1):
        wheel = scene.add(x, 0.5, BALL)
        scene.join(JointKind.WHEEL, cart, wheel, x, 0.5, hertz=4, motor_speed=-6, motor_force=2)
    scene.run(4)
    assert scene[cart].velocity.x == approx(3, rel=0.02) and 0.9 < scene[cart].position.y < 0.99


def test_a_joint_goes_when_it_breaks_or_loses_a_body():
    scene = Scene()
    bodies = [scene.add(x, 0) for x in (0, 5, 10)]
    joints = [
        scene.join(JointKind.HINGE, None, body, index * 5, 1, breaking_force=force)
        for index, (body, force) in enumerate(zip(bodies, (8, 15, 15)))
    ]
    scene.run(1)
    scene.match.destroy(bodies[2])
    scene.run(0.1)
    assert [scene.match.exists(joint) for joint in joints] == [False, True, False]
    assert scene.log.events == ["broke"]
    scene.match.destroy(joints[1])
    scene.run(1)
    assert scene[bodies[1]].position.y < -4
