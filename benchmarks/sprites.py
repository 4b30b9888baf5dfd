"""Sprites and tile layers on the CPU rasteriser, beside pygame-ce and Skia."""

import itertools

import skia

from benchmarks.games.figures import ART, Look, Pave, Scatter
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


if __name__ == "__main__":
    raise SystemExit(report("Sprites and tiles", figures()))
