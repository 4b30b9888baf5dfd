"""Shapes, labels and sprites that drift across a 1280 by 720 screen."""

from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tidemill import (
    Color,
    Draw,
    Filter,
    Grid2,
    Shape,
    Texture,
    Time,
    component,
    direction,
    event,
    field,
    float2,
    float32,
    on,
    singleton,
    spawn,
    system,
    view,
)

WIDTH, HEIGHT = 1280, 720
MOST = 50_000
PALETTE = [Color(r, g, b, 0.5) for r in (0.25, 1.0) for g in (0.25, 1.0) for b in (0.25, 1.0)]
# A place, a velocity and an angle for each figure.
STARTS = np.random.default_rng(1).uniform((0, 0, -2, -2, 0), (WIDTH, HEIGHT, 2, 2, 6), (MOST, 5))
STARTS = STARTS.astype(np.float32)
X, Y, DX, DY, ANGLE = (column.copy() for column in STARTS.T)
ART = np.random.default_rng(2).integers(32, 224, (16, 16, 4), np.uint8)

with TemporaryDirectory() as folder:
    Image.fromarray(ART).save(Path(folder, "art.png"))
    SPRITE = Texture.load(Path(folder, "art.png"))


class Look(IntEnum):
    SMALL = 0
    LARGE = 1
    TURNED = 2
    MIXED = 3
    LABEL = 4
    STAMP = 5
    SMOOTH_STAMP = 6
    TURNED_SPRITE = 7


@component
class Figure:
    position: float2
    velocity: float2
    angle: float32
    number: int
    look: Look


@singleton
class Level:
    tiles: Grid2[int] = field(default_factory=lambda: Grid2(1, 1))


@event
class Scatter:
    look: Look
    count: int


@event
class Pave:
    side: int


@on(Scatter)
def scatter(order: Scatter) -> None:
    for number in range(order.count):
        place, velocity = float2(X[number], Y[number]), float2(DX[number], DY[number])
        spawn(Figure(place, velocity, ANGLE[number], number, order.look))


@on(Pave)
def pave(order: Pave, level: Level) -> None:
    level.tiles = Grid2(order.side, order.side)
    for at in level.tiles:
        level.tiles[at] = 1


@system
def drift(figure: Figure) -> None:
    figure.position = (figure.position + figure.velocity) % float2(WIDTH, HEIGHT)


@view
def ground(level: Level) -> None:
    Draw.set_screen()
    Draw.tiles(SPRITE, level.tiles, float2(0), 16)


def draw_mixed(at: float2, angle: float32, number: int, color: Color) -> None:
    match number % 6:
        case 0:
            Draw.round_rect(at, float2(70, 40), 10, color)
        case 1:
            Draw.wire_circle(at, 25, 4, color)
        case 2:
            Draw.line(at, at + direction(angle) * 90, 3, color)
        case 3:
            Draw.ellipse(at, float2(35, 18), color)
        case 4:
            Draw.arc(at, 25, angle, 4, 6, color)
        case _:
            Draw.shape(Shape(at, float2(70, 40), 0, 10, False, color, Color.BLUE, 2))


@view
def draw(figure: Figure, time: Time) -> None:
    at, color = figure.position, PALETTE[figure.number % 8]
    match figure.look:
        case Look.SMALL:
            Draw.circle(at, 4, color)
        case Look.LARGE:
            Draw.circle(at, 150, color)
        case Look.TURNED:
            Draw.rect(at, float2(60, 30), figure.angle, color)
        case Look.MIXED:
            draw_mixed(at, figure.angle, figure.number, color)
        case Look.LABEL:
            Draw.text(f"HP {figure.number + time.tick}", at, 16, Color.WHITE)
        case Look.STAMP:
            Draw.sprite(SPRITE, at, float2(16), filter=Filter.POINT)
        case Look.SMOOTH_STAMP:
            Draw.sprite(SPRITE, at, float2(16))
        case Look.TURNED_SPRITE:
            Draw.sprite(SPRITE, at, float2(24), rotation=figure.angle)
