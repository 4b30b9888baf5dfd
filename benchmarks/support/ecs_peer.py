"""The shapes of `games/shapes.py` in esper. Each function builds one, and returns its tick."""

from collections.abc import Callable
from dataclasses import dataclass, field, make_dataclass

import esper

Tick = Callable[[], None]
DT = 1 / 60
BITS = [make_dataclass(f"Bit{bit}", []) for bit in range(8)]


@dataclass(slots=True)
class Point:
    x: float
    y: float
    vx: float = 0.0
    vy: float = 0.0
    other: int = 0
    count: int = 0


@dataclass(slots=True)
class Machine:
    state: int
    timer: int
    laps: int = 0


@dataclass(slots=True)
class Trail:
    steps: list[object] = field(default_factory=list)
    total: int = 0


class Asleep: ...


def _points(count: int) -> list[int]:
    return [esper.create_entity(Point(i % 97, i % 89, i % 97, i % 89)) for i in range(count)]


def archetypes(count: int) -> Tick:
    for index, entity in enumerate(_points(count)):
        for bit, tag in enumerate(BITS):
            if index >> bit & 1:
                esper.add_component(entity, tag())

    def tick() -> None:
        for _, point in esper.get_component(Point):
            point.x += point.vx * DT
            point.y += point.vy * DT

    return tick


def machines(count: int) -> Tick:
    for index in range(count):
        esper.create_entity(Machine(index % 3, index % 13))

    def tick() -> None:
        for _, machine in esper.get_component(Machine):
            machine.timer -= 1
            if machine.timer <= 0:
                timers = (7, 3 + machine.laps % 4, 11)
                machine.laps += machine.state == 2
                machine.state, machine.timer = (machine.state + 1) % 3, timers[machine.state]

    return tick


def tags(count: int) -> Tick:
    for index in range(count):
        esper.create_entity(Machine(0, index * 7 % 10))

    def tick() -> None:
        for entity, sleeper in esper.get_component(Machine):
            if esper.has_component(entity, Asleep):
                sleeper.timer -= 1
                if sleeper.timer <= 0:
                    esper.remove_component(entity, Asleep)
            else:
                sleeper.timer += 1
                if sleeper.timer >= 10:
                    esper.add_component(entity, Asleep())

    return tick


def _linked(count: int) -> None:
    made = _points(count)
    for index, entity in enumerate(made):
        esper.component_for_entity(entity, Point).other = made[index * 7919 % count]


def events(count: int) -> Tick:
    _linked(count)

    def tick() -> None:
        hits = [(point.other, 3) for _, point in esper.get_component(Point)]
        for target, damage in hits:
            esper.component_for_entity(target, Point).count -= damage

    return tick


def nested(count: int) -> Tick:
    _points(count)

    def tick() -> None:
        flock = [point for _, point in esper.get_component(Point)]
        for boid in flock:
            boid.count = 0
            for other in flock:
                x, y = other.x - boid.x, other.y - boid.y
                boid.count += x * x + y * y < 100

    return tick


def lookups(count: int) -> Tick:
    _linked(count)

    def tick() -> None:
        for _, seeker in esper.get_component(Point):
            if beacon := esper.try_component(seeker.other, Point):
                seeker.vx += (beacon.x - seeker.vx) * 0.01
                seeker.vy += (beacon.y - seeker.vy) * 0.01

    return tick


def lists(count: int) -> Tick:
    for _ in range(count):
        esper.create_entity(Trail())

    def tick() -> None:
        for entity, trail in esper.get_component(Trail):
            trail.steps.append(entity)
            if len(trail.steps) > 8:
                trail.steps.pop(0)
            trail.total = sum(trail.steps)

    return tick


def build(shape: str, count: int) -> Tick:
    """Replace esper's world with one shape."""
    esper.clear_database()
    tick: Tick = globals()[shape](count)
    return tick
