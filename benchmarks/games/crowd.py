"""50,000 circles or sprites that drift across the screen. Space switches between the two."""

from benchmarks.games.figures import DX, DY, HEIGHT, MOST, PALETTE, SPRITE, WIDTH, X, Y
from tidemill import (
    Devices,
    Draw,
    component,
    float2,
    float32,
    int32,
    singleton,
    spawn,
    start,
    system,
    view,
)


@component
class Drifter:
    position: float2
    velocity: float2
    shade: int32


@singleton(local=True)
class Style:
    sprites: bool = False


@start
def scatter() -> None:
    for number in range(MOST):
        place, velocity = float2(X[number], Y[number]), float2(DX[number], DY[number])
        spawn(Drifter(place, velocity, number % len(PALETTE)))


def wrap(value: float32, limit: float32) -> float32:
    return value + limit if value < 0 else value - limit if value >= limit else value


@system
def drift(drifter: Drifter) -> None:
    moved = drifter.position + drifter.velocity
    drifter.position = float2(wrap(moved.x, WIDTH), wrap(moved.y, HEIGHT))


@view
def choose(style: Style, devices: Devices) -> None:
    style.sprites ^= devices.keyboard.space.down
    Draw.set_screen()


@view
def show(drifter: Drifter, style: Style) -> None:
    if style.sprites:
        Draw.sprite(SPRITE, drifter.position, float2(16, 16))
    else:
        Draw.circle(drifter.position, 4, PALETTE[drifter.shade])
