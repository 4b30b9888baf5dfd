"""Joints with no motor never add energy, whatever they connect."""

import cmath
from itertools import combinations

import pytest
from pytest import approx

from tests.engine.bodies.mechanisms import KINDS, Mechanism, loops, net
from tests.engine.bodies.scenes import ORIGIN
from tidemill import float2
from tidemill.physics import Box

MOST_GAIN = 0.01  # Metres.


@pytest.mark.parametrize("build", KINDS)
@pytest.mark.parametrize(("substeps", "has_floor"), [(4, False), (4, True), (1, False), (12, True)])
def test_a_mechanism_gains_no_energy(build, substeps, has_floor):
    for seed in range(3):
        scene = Mechanism(seed * 100 + substeps + has_floor, substeps)
        build(scene)
        if has_floor:
            scene.fix(0, min(scene.places().imag) - 7, Box(ORIGIN, float2(400, 10)))
        assert scene.most_gain(6) < MOST_GAIN, seed


@pytest.mark.parametrize("arms", [0, 3, 20])
@pytest.mark.parametrize("seed", range(2))
def test_a_hub_on_a_large_mesh_gains_no_energy(seed, arms):
    scene = Mechanism(seed)
    net(scene, side=14)
    knot, hub = list(scene.centers)[8], scene.disc(7 + 1j, 0.15)
    scene.hinge(knot, hub, 7 + 1j)
    for index in range(arms):
        point = 7 + 1j + cmath.rect(5 - index / 8, index * 2.4)
        scene.hinge(hub, scene.disc(point, 0.25), point)
    assert scene.most_gain(4) < MOST_GAIN
    assert abs(scene.places()[14 * 14 - 1]) < 27


@pytest.mark.parametrize("seed", range(4))
def test_a_braced_frame_keeps_its_shape(seed):
    scene, pairs = Mechanism(seed), []
    knots = [scene.disc(scene.step_from(0j, 1, 6), 0.1, scene.spread(0.01, 100)) for _ in range(30)]
    for a, b in combinations(range(30), 2):
        if scene.roll.random() < 0.2:
            scene.rod(knots[a], knots[b])
            pairs.append((a, b))
    for knot in knots[:2]:
        scene.rod(None, knot)
    before = scene.places()
    scene.run(2)
    after = scene.places()
    assert max(abs(after - before)) > 1
    for a, b in pairs:
        assert abs(after[a] - after[b]) == approx(abs(before[a] - before[b]), abs=0.01)


def test_a_mechanism_repeats_exactly_from_a_snapshot_on_any_threads():
    scene, other = Mechanism(5), Mechanism(5, threads=2)
    loops(scene)
    loops(other)
    scene.run(1)
    saved = scene.match.snapshot()
    scene.run(0.5)
    scene.match.restore(saved)
    scene.run(1)
    other.run(2)
    assert scene.match.hash() == other.match.hash()
