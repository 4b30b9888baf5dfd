"""Random mechanisms of discs, with no motor and with their springs at rest."""

import cmath
import math
import random

import numpy as np

from tests.engine.bodies.scenes import Scene
from tidemill import float2
from tidemill.physics import Circle, JointKind, PhysicsWorld

GRAVITY = 10
SCENERY, PART = 1, 2


def flat(point):
    return float2(point.real, point.imag)


class Mechanism(Scene):
    """Points are complex numbers. Its discs meet the scenery, and not each other."""

    def __init__(self, seed, substeps=4, threads=1):
        super().__init__(threads=threads)
        self.match.set_singleton(PhysicsWorld(float2(0, -GRAVITY), substeps))
        self.roll = random.Random(seed)
        self.centers, self.discs = {None: 0j}, []

    def spread(self, low, high):
        return math.exp(self.roll.uniform(math.log(low), math.log(high)))

    def step_from(self, point, low, high):
        return point + cmath.rect(self.spread(low, high), self.roll.uniform(0, math.tau))

    def disc(self, center, radius, mass=None, offset=0j, **body):
        mass = mass or math.pi * radius**2
        shape, material = Circle(flat(offset), radius), {"layer": PART, "mask": SCENERY}
        entity = self.add(
            *flat(center - offset), shape, material, mass=mass, can_sleep=False, **body
        )
        self.centers[entity] = center
        self.discs.append((mass, mass * radius**2 / 2, offset))
        return entity

    def hinge(self, a, b, point, **options):
        return self.join(JointKind.HINGE, a, b, *flat(point), **options)

    def rod(self, a, b, is_rope=False):
        start, end = self.centers[a], self.centers[b]
        limits = {"high": abs(end - start)} if is_rope else {}
        return self.join(JointKind.DISTANCE, a, b, *flat(start), other_anchor=flat(end), **limits)

    def join_somehow(self, a, b, point):
        kind, options = self.roll.choice(list(JointKind)), {}
        is_limited, is_sprung = self.roll.random() < 0.4, self.roll.random() < 0.3
        if kind is JointKind.DISTANCE:
            end = self.step_from(self.centers[b], 0.01, 1)
            options = {"other_anchor": flat(end)}
            options |= {"high": abs(end - point)} if is_limited else {}
        elif kind in (JointKind.SLIDER, JointKind.WHEEL):
            options = {"axis": flat(self.step_from(0, 1, 1)), "low": -0.5, "high": 0.5}
        elif kind is JointKind.HINGE and is_limited:
            options = {"low": -0.5, "high": 0.5}
        if is_sprung:
            options |= {"hertz": self.spread(1, 20), "damping_ratio": self.roll.choice([0, 0.7])}
        self.join(kind, a, b, *flat(point), **options)

    def places(self):
        position, angle = (self.read(name) for name in ("position", "angle"))
        offsets = np.array([offset for _, _, offset in self.discs])
        return position @ [1, 1j] + offsets * np.exp(1j * angle)

    def read(self, field):
        return self.match.column("RigidBody", field)[: len(self.discs)].astype(float)

    def energy(self):
        mass, inertia, _ = np.array(self.discs).real.T
        moving = mass @ (self.read("velocity") ** 2).sum(axis=1)
        moving += inertia @ self.read("angular_velocity") ** 2
        return moving / 2 + GRAVITY * mass @ self.places().imag

    def most_gain(self, seconds):
        """Run it, and return the most energy that it had gained, as a height of all its mass."""
        first, energies = self.energy(), []
        for _ in range(seconds * 6):
            self.match.step(10)
            energies.append(self.energy())
        return (max(energies) - first) / GRAVITY / sum(mass for mass, _, _ in self.discs)


def hub(scene, join=Mechanism.hinge):
    count, arm = scene.roll.randint(2, 20), scene.roll.uniform(2, 10)
    center = scene.disc(0j, scene.spread(0.1, 1), angular_velocity=1)
    scene.hinge(None, center, 0j)
    for index in range(count):
        point = cmath.rect(arm * (1 - index / count / 2), index * 2.4)
        join(scene, center, scene.disc(point * scene.roll.choice([1, 1.1]), 0.25), point)


def hub_of_any_joints(scene):
    hub(scene, Mechanism.join_somehow)


def chain(scene, is_bridge=False):
    """Light links, of which one is up to a thousand times heavier."""
    count, last = scene.roll.randint(3, 25), None
    link = cmath.rect(scene.spread(0.2, 1), 0 if is_bridge else scene.roll.uniform(-1.5, 1))
    for index in range(count):
        is_heavy = index == (count // 2 if is_bridge else count - 1)
        mass = scene.spread(0.1, 100) if is_heavy else 0.1
        body = scene.disc(link * (index + 0.5), abs(link) * 0.4, mass)
        scene.hinge(last, body, link * index)
        last = body
    if is_bridge:
        scene.hinge(None, last, link * count)


def bridge(scene):
    chain(scene, is_bridge=True)


def beads(scene):
    count, is_rope, last = scene.roll.randint(3, 25), scene.roll.random() < 0.5, None
    gap = cmath.rect(scene.spread(0.25, 1), scene.roll.uniform(-1.5, 1))
    for index in range(1, count + 1):
        body = scene.disc(gap * index, 0.1, scene.spread(0.1, 100) if index == count else 0.1)
        scene.rod(last, body, is_rope)
        last = body


def tree(scene):
    for _ in range(scene.roll.randint(3, 14)):
        parent = scene.roll.choice(list(scene.centers)[1:] or [None])
        point = scene.step_from(scene.centers[parent], 0.3, 4)
        body = scene.disc(
            scene.step_from(point, 0.1, 2),
            scene.spread(0.1, 1.5),
            offset=scene.roll.choice([0j, 0.5 + 0.2j]),
            fixed_rotation=scene.roll.random() < 0.1,
        )
        scene.join_somehow(parent, body, point)


def loops(scene):
    tree(scene)
    for _ in range(4):
        a, b = scene.roll.sample(list(scene.centers)[1:], 2)
        scene.join_somehow(a, b, (scene.centers[a] + scene.centers[b]) / 2)


def ragdoll(scene):
    trunk = scene.disc(0j, 0.3, scene.spread(1, 50), angular_velocity=scene.roll.uniform(-10, 10))
    for limb in range(5):
        last, bone = trunk, cmath.rect(0.4, limb * 1.25)
        for index in range(1, 4):
            body = scene.disc(bone * (index + 0.5), 0.17, scene.spread(0.1, 2))
            scene.hinge(last, body, bone * index, low=-0.7, high=0.7)
            last = body


def net(scene, side=None):
    """Hung by one corner, with a weight at the other."""
    side, is_hinged, knots = side or scene.roll.randint(3, 9), scene.roll.random() < 0.5, {}
    for y in range(side):
        for x in range(side):
            mass = scene.spread(1, 100) if x == y == side - 1 else 1
            knots[x, y] = body = scene.disc(complex(x, -y), 0.2, mass)
            for other in filter(None, (knots.get((x - 1, y)), knots.get((x, y - 1)))):
                if is_hinged:
                    scene.hinge(other, body, (scene.centers[other] + scene.centers[body]) / 2)
                else:
                    scene.rod(other, body)
    scene.hinge(None, knots[0, 0], 0j)


KINDS = [hub, hub_of_any_joints, chain, bridge, beads, tree, loops, ragdoll, net]
