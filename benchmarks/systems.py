"""Systems with inner loops, tables and rare branches, on one thread.

The peer is the same loop over an array of structs, compiled by Numba. That is the layout of Flecs
and EnTT, with none of their bookkeeping.
"""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numba import float32, njit, uint64

import tidemill
from benchmarks.support.harness import Figure, race, report, speedup

GAME = Path(__file__).parent / "games" / "rules.py"
COUNT = 100_000
DT, ONE = np.float32(1 / 60), np.float32(1)
LASTS, SPEEDS = np.int32([13, 29, 7, 17]), np.float32([0, 1, 0.2, 3])
compiled = njit(error_model="numpy")


@compiled
def roll(state):
    """Return PCG32's next state, and a float below 1."""
    state = state * uint64(6364136223846793005) + uint64(1442695040888963407)
    word = (state >> uint64(18) ^ state) >> uint64(27) & uint64(0xFFFFFFFF)
    bits = (word << uint64(32) | word) >> (state >> uint64(59)) & uint64(0xFFFFFFFF)
    return state, float32(bits >> uint64(8)) * float32(2**-24)


@compiled
def pull(rows, wells):
    for row in rows:
        x, y, vx, vy = row.x, row.y, row.vx, row.vy
        for well in wells:
            dx, dy = well.x - x, well.y - y
            square = dx * dx + dy * dy + ONE
            share = DT / (square * np.sqrt(square))
            vx, vy = vx + dx * share, vy + dy * share
        row.x, row.y, row.vx, row.vy = x + vx * DT, y + vy * DT, vx, vy


@compiled
def aim(rows, wells):
    for row in rows:
        x, y, vx, vy, nearest = row.x, row.y, row.vx, row.vy, float32(1e9)
        for well in wells:
            dx, dy = well.x - x, well.y - y
            if dx * dx + dy * dy < nearest:
                nearest, vx, vy = dx * dx + dy * dy, dx, dy
        row.vx, row.vy = vx, vy


@compiled
def spring(rows, _):
    step = DT / float32(16)
    for row in rows:
        x, y, vx, vy = row.x, row.y, row.vx, row.vy
        for _ in range(16):
            vx, vy = vx - x * step, vy - y * step
            x, y = x + vx * step, y + vy * step
        row.x, row.y, row.vx, row.vy = x, y, vx, vy


@compiled
def spark(rows, _):
    state = uint64(rows[0].life * 1e6)
    for row in rows:
        row.x, row.y, row.life = row.x + row.vx * DT, row.y + row.vy * DT, row.life - DT
        if row.life <= 0:
            state, share = roll(state)
            row.x, row.y, row.life = 0, 0, ONE + share * float32(2)


@compiled
def march(rows, _):
    for row in rows:
        row.x += SPEEDS[row.state] * DT
        row.timer -= 1
        if row.timer <= 0:
            row.state = (row.state + 1) % 3
            row.timer = LASTS[row.state]


@compiled
def wander(rows, _):
    for row in rows:
        state, dx = roll(row.dice)
        row.dice, dy = roll(state)
        row.x, row.y = row.x + (dx + dx - ONE), row.y + (dy + dy - ONE)


FIELDS = {
    "life": (np.float32, 3),
    "state": (np.int32, 3),
    "timer": (np.int32, 20),
    "dice": (np.uint64, 1 << 62),
}
RULES = {
    "PULL": ("Gravity from a query of 20", pull, "x y vx vy"),
    "AIM": ("The nearest of a query of 20", aim, "x y vx vy"),
    "SPRING": ("A spring in 16 small steps", spring, "x y vx vy"),
    "SPARK": ("Sparks that restart from one shared generator", spark, "x y vx vy life"),
    "UNIT": ("A state machine with two tables", march, "state timer x"),
    "WANDER": ("A random walk with a generator each", wander, "x y dice"),
}


def structs(names: str, count: int) -> np.ndarray:
    fields = {name: FIELDS.get(name, (np.float32, 100)) for name in names.split()}
    rows = np.zeros(count, np.dtype([(name, kind) for name, (kind, _) in fields.items()], True))
    chance = np.random.default_rng(1)
    for name, (_, limit) in fields.items():
        rows[name] = chance.random(count) * limit
    return rows


def figures() -> Iterator[Figure]:
    game, ratios = tidemill.load(GAME), []
    for rule, (name, peer, fields) in RULES.items():
        match = game.match(threads=1)
        match.send(game.classes["Build"](game.classes["Rule"][rule], COUNT))
        match.step(5)
        theirs = partial(peer, structs(fields, COUNT), structs("x y", 20))
        figure = speedup(name, race({"Tidemill": match.step, "Numba": theirs}), "Numba")
        ratios.append(figure.value)
        yield figure
    yield Figure("Geometric mean, against Numba", statistics.geometric_mean(ratios), at_least=2)


if __name__ == "__main__":
    raise SystemExit(report(f"Harder systems, for {COUNT:,} entities", figures()))
