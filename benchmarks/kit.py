"""The game kit beside SciPy, tcod and pymunk. Tidemill's times are whole ticks on one thread."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pymunk
import tcod.path
from scipy.spatial import cKDTree

import tidemill
from benchmarks.games import kit
from benchmarks.games.kit import Begin, Work
from benchmarks.support.harness import Figure, race, report, speedup


def begun(game: Any, work: Work, size: int, diagonal: bool = False) -> Any:
    match = game.match(threads=1)
    match.send(Begin(work, size, diagonal))
    match.step()
    return match


def tree_pairs(points: Any) -> int:
    """Use SciPy's quickest settings for a tree that is built to be searched once."""
    tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
    return len(tree.query_pairs(kit.RADIUS, output_type="ndarray"))


def neighbours(game: Any) -> Iterator[Figure]:
    each_point = []
    for count in (10_000, 100_000):
        match = begun(game, Work.PAIRS, count)
        points = match.column("Dot", "position").astype(np.float64)
        assert math.isclose(match.singleton("Job").answer, tree_pairs(points), abs_tol=1)
        times = race({"Tidemill": match.step, "cKDTree": partial(tree_pairs, points)})
        each_point.append(times["Tidemill"] / count)
        yield speedup(f"Near pairs among {count:,} points", times, "cKDTree", 2)
    yield Figure(
        "Time for each point, 100,000 over 10,000", each_point[1] / each_point[0], at_most=1.5
    )


def tcod_path(costs: Any, diagonal: bool) -> Any:
    last = len(costs) - 1
    return tcod.path.AStar(costs, math.sqrt(2) * diagonal).get_path(0, 0, last, last)


def tcod_graph_path(costs: Any, diagonal: bool) -> Any:
    graph = tcod.path.SimpleGraph(cost=costs, cardinal=70, diagonal=99 * diagonal)
    finder = tcod.path.Pathfinder(graph)
    finder.add_root((0, 0))
    return finder.path_to((len(costs) - 1, len(costs) - 1))


def tcod_field(costs: Any, diagonal: bool) -> Any:
    field = tcod.path.maxarray(costs.shape, np.int32)
    field[-1, -1] = 0
    return tcod.path.dijkstra2d(field, costs, 70, 99 * diagonal, out=field)


def routes(game: Any) -> Iterator[Figure]:
    for size, diagonal in itertools.product((64, kit.LARGEST), (False, True)):
        costs = kit.COSTS.reshape(kit.LARGEST, -1)[:size, :size].copy()
        grid = f"{size:,} x {size:,}, {8 if diagonal else 4} ways"
        path, field = (begun(game, work, size, diagonal) for work in (Work.PATH, Work.FIELD))
        assert path.singleton("Job").answer == field.singleton("Job").answer
        # With diagonals tcod cuts corners, so its routes are shorter and its searches narrower.
        assert diagonal or path.singleton("Job").answer == tcod_field(costs, False)[0, 0] / 70
        peers = {"tcod AStar": tcod_path, "tcod Pathfinder": tcod_graph_path}
        work = {name: partial(peer, costs, diagonal) for name, peer in peers.items()}
        times = race({"Tidemill": path.step, **work}, rounds=3)
        yield speedup(f"A* on {grid}", times, min(peers, key=lambda name: times[name]), 2)
        times = race({"Tidemill": field.step, "tcod": partial(tcod_field, costs, diagonal)}, 3)
        yield speedup(f"Distance field on {grid}", times, "tcod", 2)


def pymunk_level(count: int) -> Any:
    """Drive boxes over the same level, merged into long walls. Like ours, they pass each other."""
    space = pymunk.Space()
    space.gravity = (0, -37.5)
    width = kit.LEVEL_WIDTH
    blocks = [pymunk.BB(x, 1, x + 1, 2) for x in range(15, width - 1, 15)]
    for block in [
        pymunk.BB(0, 0, width, 1),
        pymunk.BB(0, 0, 1, 8),
        pymunk.BB(width - 1, 0, width, 8),
        *blocks,
    ]:
        wall = pymunk.Poly.create_box_bb(space.static_body, block)
        wall.friction = 1
        space.add(wall)
    for index in range(count):
        body = pymunk.Body(1, math.inf)
        body.position = (2 + index * 1.49, 3)
        box = pymunk.Poly.create_box(body, (0.8, 0.9))
        box.filter, box.friction = pymunk.ShapeFilter(group=1), 1
        box.surface_velocity = (8 if index % 2 else -8, 0)
        space.add(body, box)
    for _ in range(30):
        space.step(1 / 60)
    return space


def bodies(game: Any) -> Iterator[Figure]:
    match, space = begun(game, Work.BODIES, 1000), pymunk_level(1000)
    match.step(30)
    times = race({"Tidemill": match.step, "pymunk": partial(space.step, 1 / 60)})
    yield speedup("1,000 platformer bodies", times, "pymunk", 2)


def figures() -> Iterator[Figure]:
    game = tidemill.load(kit)
    return itertools.chain(neighbours(game), routes(game), bodies(game))


if __name__ == "__main__":
    raise SystemExit(report("The game kit", figures()))
