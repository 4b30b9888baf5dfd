"""One game for all the tests of rigid bodies, whose scenes are spawned from plain Python."""

from functools import cache

import tidemill
from tests.engine.bodies import sandbox
from tidemill import float2
from tidemill.physics import (
    BodyKind,
    Box,
    Circle,
    Collider,
    Joint,
    PhysicsWorld,
    Platformer,
    RigidBody,
)

ORIGIN = float2(0, 0)
CRATE, BALL = Box(ORIGIN, float2(1, 1)), Circle(ORIGIN, 0.5)


@cache
def game():
    return tidemill.load(sandbox)


class Scene:
    def __init__(self, gravity=-10, threads=1):
        self.match = game().match(threads=threads)
        self.match.set_singleton(PhysicsWorld(float2(0, gravity)))

    def add(self, x, y, shape=CRATE, material=None, **body):
        return self.match.spawn(RigidBody(float2(x, y), **body), Collider(shape, **material or {}))

    def fix(self, x, y, shape, angle=0.0, **material):
        return self.add(x, y, shape, material, angle=angle, kind=BodyKind.STATIC)

    def floor(self, **material):
        return self.fix(0, -1, Box(ORIGIN, float2(200, 2)), **material)

    def join(self, kind, a, b, x, y, **options):
        return self.match.spawn(Joint(kind, a or tidemill.Entity(), b, float2(x, y), **options))

    def send(self, name, *fields):
        self.match.send(getattr(sandbox, name)(*fields))

    def add_walker(self, x, y, run=0.0):
        return self.match.spawn(sandbox.Walker(Platformer(float2(x, y), float2(0.6, 1)), run))

    def walker(self, entity):
        return self.match.get(entity, sandbox.Walker).body

    def run(self, seconds):
        self.match.step(round(seconds * 60))

    def trace(self, entity, seconds):
        for _ in range(round(seconds * 60)):
            self.match.step()
            yield self[entity]

    def edit(self, entity, kind=RigidBody, **fields):
        component = self.match.get(entity, kind)
        for name, value in fields.items():
            setattr(component, name, value)
        self.match.set(entity, component)

    def __getitem__(self, entity):
        return self.match.get(entity, RigidBody)

    @property
    def log(self):
        return self.match.singleton("Log")
