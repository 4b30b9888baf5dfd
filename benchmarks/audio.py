"""The share of one core that 256 moving, resampled voices take, steering included."""

import sys
import time
from collections.abc import Iterator

import numpy as np

import tidemill
from benchmarks.support.harness import Figure, duration, race, report
from tidemill import Clip, Frame, Random, Sound, component, direction, spawn, start, view
from tidemill.platform.audio import FRAMES_A_STEP, Mixing
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine

VOICES = 256
NOISE = np.random.default_rng(1).uniform(-0.05, 0.05, (10 * 44100, 2))
CLIPS = [Clip.from_samples(NOISE[:, 0], 44100), Clip.from_samples(NOISE, 44100)]


@component(local=True)
class Source:
    sound: Sound
    angle: float


@start(local=True)
def surround() -> None:
    for voice in range(VOICES):
        sound = Sound(CLIPS[voice % 2], True, True, 1.0, Random.next_float(0.5, 2), True)
        spawn(Source(sound, voice))


@view
def circle(source: Source) -> None:
    source.angle += Frame.dt
    source.sound.position = direction(source.angle) * 3


def figures() -> Iterator[Figure]:
    viewport = Viewport.scaled((16, 16))
    machine = Machine(tidemill.load(sys.modules[__name__]), viewport, threads=1)
    sound = Mixing(machine.thread)
    machine.play_alone()

    def frame() -> bytes:
        machine.run_frame(FRAME_SECONDS, viewport)
        sound.after_frame(0)
        return sound.mix(FRAMES_A_STEP)

    if not any(frame()):
        raise AssertionError("the voices are silent")
    taken = race({"frame": frame}, clock=time.process_time)["frame"]
    detail = f"{duration(taken)} for each sixtieth of a second; half mono and half stereo"
    yield Figure(f"{VOICES} voices", 100 * taken / FRAME_SECONDS, "%", detail, at_most=5)
    sound.close()
    machine.close()


if __name__ == "__main__":
    raise SystemExit(report("Sound", figures()))
