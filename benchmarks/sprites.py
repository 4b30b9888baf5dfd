"""Sprites and tile layers on the CPU rasteriser, beside pygame-ce, pytmx and Skia."""

import itertools

import pytmx
import skia

from benchmarks.games import town
from benchmarks.games.figures import ART, HEIGHT, WIDTH, Look, Pave, Scatter
from benchmarks.support.harness import Figure, duration, race, report, speedup
from benchmarks.support.painters import (
    pygame,
    pygame_frames,
    pygame_screen,
    skia_frames,
    tidemill_frames,
    turned,
)

COUNT = 50_000


def pytmx_frames(path):
    """Return what draws the next frame of a town: only the tiles in sight, in one call a layer."""
    screen, level = pygame_screen(), pytmx.load_pygame(path)
    scrolls, size, images = itertools.cycle(range(town.SCROLL)), level.tilewidth, level.images

    def play():
        scroll = next(scrolls)
        columns, rows = (range(scroll // size, (scroll + n) // size + 1) for n in (WIDTH, HEIGHT))
        screen.fill(0)
        for layer in level.visible_layers:
            screen.fblits(
                (images[number], (x * size - scroll, y * size - scroll))
                for y in rows
                for x in columns
                if (number := layer.data[y][x])
            )

    return play


def map_figures():
    for index, (size, path) in enumerate(zip(town.TILE_SIZES, town.PATHS)):
        ours = tidemill_frames(town.Visit(index), town)
        times = race({"Tidemill": ours, "pytmx": pytmx_frames(path)})
        yield speedup(f"A scrolling map of {size}-pixel tiles", times, "pytmx", 3)


def figures():
    pygame_screen()
    stamp = pygame.image.frombuffer(ART.tobytes(), (16, 16), "RGBA").convert_alpha()
    for name, look in (("on whole pixels", Look.STAMP), ("between pixels", Look.SMOOTH_STAMP)):
        blits = pygame_frames(COUNT, lambda: itertools.repeat(stamp))
        times = race({"Tidemill": tidemill_frames(Scatter(look, COUNT)), "pygame-ce": blits})
        yield speedup(f"{COUNT:,} translucent sprites {name}", times, "pygame-ce", 2)

    image, box = skia.Image.fromarray(ART), skia.Rect(-12, -12, 12, 12)
    smooth = skia.SamplingOptions(skia.FilterMode.kLinear)
    drawn = skia_frames(COUNT, turned(lambda canvas, _: canvas.drawImageRect(image, box, smooth)))
    times = race(
        {"Tidemill": tidemill_frames(Scatter(Look.TURNED_SPRITE, COUNT)), "Skia": drawn}, 3
    )
    yield speedup(f"{COUNT:,} turned and scaled sprites", times, "Skia", 2)

    times = race({f"{side} a side": tidemill_frames(Pave(side)) for side in (4096, 128)})
    large, small = times.values()
    detail = ", ".join(f"{name} {duration(taken)}" for name, taken in times.items())
    yield Figure(
        "A huge tile map's time, over a small one's", large / small, "x", detail, at_most=1.15
    )
    yield from map_figures()


if __name__ == "__main__":
    raise SystemExit(report("Sprites and tiles", figures()))
