"""The workloads of `benchmarks.kit`, as one game. Its `Job` says which of them a match runs."""

from enum import IntEnum

import numpy as np

from tidemill import (
    Grid2,
    Query,
    Random,
    Time,
    component,
    event,
    field,
    float2,
    int2,
    on,
    singleton,
    spatial,
    spawn,
    sqrt,
    system,
    uint8,
)
from tidemill.physics import Level, Platformer, PlatformerSettings, TileGrid

RADIUS = 1.0  # With a point to each unit of area, each has about three neighbours.
LARGEST = 1024
LEVEL_WIDTH = 1500
LEVEL = [
    "#" + "".join("#" if x % 15 == 14 else " " for x in range(LEVEL_WIDTH - 2)) + "#",
    "#" * LEVEL_WIDTH,
]
LEVEL[:0] = ["#" + " " * (LEVEL_WIDTH - 2) + "#"] * 6


def scatter_walls() -> np.ndarray:
    """Block a fifth of the cells. The edges stay open, so the corners of any square connect."""
    costs = (np.random.default_rng(1).random((LARGEST, LARGEST)) > 0.2).astype(np.uint8)
    costs[0, :] = costs[:, 63] = costs[:, -1] = 1
    return costs.ravel()


COSTS = scatter_walls()


class Work(IntEnum):
    PAIRS = 0
    PATH = 1
    FIELD = 2
    BODIES = 3


@event
class Begin:
    work: Work
    size: int
    diagonal: bool


def new_hash() -> spatial.SpatialHash:
    return spatial.SpatialHash(2 * RADIUS)


@singleton
class Job:
    work: Work = Work.BODIES
    diagonal: bool = False
    answer: float = 0.0


@singleton
class Scene:
    crowd: spatial.SpatialHash = field(default_factory=new_hash)
    costs: Grid2[uint8] = field(default_factory=Grid2)
    level: Level = field(default_factory=Level)
    settings: PlatformerSettings = field(default_factory=PlatformerSettings)


@component
class Dot:
    position: float2
    velocity: float2


@component
class Runner:
    body: Platformer
    phase: int


@on(Begin)
def begin(begin: Begin, job: Job, scene: Scene) -> None:
    job.work, job.diagonal, dice = begin.work, begin.diagonal, Random(1)
    if job.work == Work.PAIRS:
        for _ in range(begin.size):
            spawn(Dot(dice.next_float2() * sqrt(begin.size), dice.next_float2_direction() * 0.1))
    elif job.work == Work.BODIES:
        scene.level = Level(TileGrid.from_text(LEVEL))
        for index in range(begin.size):
            spawn(Runner(Platformer(float2(2 + index * 1.49, 3)), dice.next_int(120)))
    else:
        scene.costs = Grid2(begin.size, begin.size)
        for cell in scene.costs:
            scene.costs[cell] = COSTS[cell.y * LARGEST + cell.x]


@system
def drift(dot: Dot, time: Time) -> None:
    dot.position += dot.velocity * time.dt


@system
def query(job: Job, scene: Scene, dots: Query[Dot]) -> None:
    if job.work == Work.PAIRS:
        scene.crowd.clear()
        for _, dot in dots:
            scene.crowd.insert(len(scene.crowd), dot.position)
        job.answer = len(scene.crowd.pairs(RADIUS))
    elif job.work == Work.PATH:
        route = spatial.find_path(scene.costs, int2(0), scene.costs.size - 1, job.diagonal)
        job.answer = -1.0 if route is None else route.cost
    elif job.work == Work.FIELD:
        job.answer = spatial.distance_field(scene.costs, scene.costs.size - 1, job.diagonal)[0, 0]


@system
def run_about(runner: Runner, scene: Scene, time: Time) -> None:
    beat = (time.tick + runner.phase) % 120
    run = 1.0 if beat < 60 else -1.0
    runner.body.step(scene.settings, run, beat < 15, False, scene.level, time.dt)
