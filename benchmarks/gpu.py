"""The CPU's part of a frame on the GPU path, beside arcade: moving, recording and submitting.

Each side works on one thread, whose CPU time is what counts. They take turns, and after each frame
the thread sleeps until the adapter has drawn. So a software one can stand in for a GPU, both sides
find the caches equally cold, and whatever a graphics library puts off until the next frame is
counted there. arcade moves and uploads its sprites, and draws nothing.
"""

import os
import statistics
import time
from pathlib import Path

from PIL import Image

import tidemill
from benchmarks.games.figures import ART, HEIGHT, MOST, STARTS, WIDTH
from benchmarks.support.harness import Figure, report, speedup
from tidemill.platform.gpu.renderer import open_renderer
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine
from tidemill.runtime.services import events

os.environ["ARCADE_HEADLESS"] = "1"
import arcade

FRAMES = 11
NAP = 0.01  # Seconds.


def sleep_until_idle():
    while True:
        began = time.process_time()
        time.sleep(NAP)
        if time.process_time() - began < NAP / 50:
            return


def thread_seconds(frames):
    samples = {name: [] for name in frames}
    for _ in range(FRAMES):
        for name, frame in frames.items():
            began = time.thread_time()
            frame()
            samples[name].append(time.thread_time() - began)
            sleep_until_idle()
    return {name: statistics.median(times) for name, times in samples.items()}


def arcade_frame(make):
    sprites = arcade.SpriteList(capacity=MOST)
    for x, y, dx, dy, _ in STARTS.tolist():
        sprite = make()
        sprite.position, sprite.velocity = (x, y), (dx, dy)
        sprites.append(sprite)

    def frame():
        for sprite in sprites:
            (x, y), (dx, dy) = sprite.position, sprite.velocity
            sprite.position = (x + dx) % WIDTH, (y + dy) % HEIGHT
        sprites.write_sprite_buffers_to_gpu()

    return frame


def figures():
    window = arcade.Window(WIDTH, HEIGHT)
    texture = arcade.Texture(Image.fromarray(ART))
    viewport = Viewport.scaled((WIDTH, HEIGHT))
    game = tidemill.load(Path(__file__).parent / "games" / "crowd.py")
    machine = Machine(game, viewport, threads=1)
    machine.renderer = gpu = open_renderer(machine, None, software=True)
    machine.play_alone()

    def frame():
        machine.run_frame(FRAME_SECONDS, viewport)
        gpu.draw()

    makers = {
        "circles": lambda: arcade.SpriteCircle(4, (255, 255, 255, 128)),
        "sprites": lambda: arcade.Sprite(texture),
    }
    for name, make in makers.items():
        window.switch_to()  # wgpu unbinds the OpenGL context when it looks for adapters.
        times = thread_seconds({"Tidemill": frame, "arcade": arcade_frame(make)})
        yield speedup(f"{MOST:,} {name}, CPU time", times, "arcade", at_least=50)
        yield Figure(f"{MOST:,} {name}, draw calls", gpu.draw_calls, "", at_most=1)
        machine.events += [events.key("space", True), events.key("space", False)]
    machine.close()


if __name__ == "__main__":
    raise SystemExit(report("The GPU path", figures()))
