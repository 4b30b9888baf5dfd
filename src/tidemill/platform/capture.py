"""Saving frames: one as a PNG, or every second one as a GIF."""

import os
from typing import TYPE_CHECKING

from tidemill.platform.png import encode_png
from tidemill.runtime.build.sources import SOURCE_SUFFIXES
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.problems import Problem, UsageProblem, writing_to

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = {"capture": ".png", "record": ".gif", "capture_audio": ".wav"}  # By flag or action.
DELAYS = (30, 40, 30)  # Milliseconds. A GIF counts in tens of them, and these average 1/30 s.
MOST_RECORDED_PIXELS = 1 << 31


def check_writable(path: str, suffix: str = "") -> None:
    """Refuse a bad path before the run, so that no work is lost to it.

    A format with a `suffix` may have no other. No output may replace a game's source.
    """
    folder, (stem, given) = os.path.dirname(path) or ".", os.path.splitext(path)
    if suffix and given.lower() not in ("", suffix):
        kind = suffix[1:].upper()
        raise UsageProblem(f"cannot write {path}: it would be a {kind}; name it {stem}{suffix}")
    if given.lower() in SOURCE_SUFFIXES:
        raise UsageProblem(f"{path} would be overwritten; give the flag a file of its own to write")
    if not os.path.isdir(folder):
        raise Problem(f"cannot write {path}: there is no folder {folder}; make it first")
    if os.path.isdir(path):
        raise Problem(f"cannot write {path}: it is a folder; name a file in it")


def capture(machine: Machine, path: str) -> None:
    """Save a machine's newest frame."""
    data = encode_png(machine.viewport.width, machine.viewport.height, machine.pixels())
    with writing_to(path), open(path, "wb") as file:
        file.write(data)


class Recording:
    """A machine's frames, kept with a palette each until `save`."""

    def __init__(self, machine: Machine, path: str) -> None:
        self._machine = machine
        self._path = path
        self._frames: list[Image] = []
        self._seen = 0

    def add_frame(self) -> None:
        """Count the machine's newest frame, and keep every second one."""
        from PIL import Image

        self._seen += 1
        if self._seen % 2 == 0:
            return
        size = self._machine.viewport[:2]
        if len(self._frames) * size[0] * size[1] > MOST_RECORDED_PIXELS:
            raise Problem(f"{self._path} is cut short; record fewer frames, or a smaller --size")
        frame = Image.frombytes("RGB", size, self._machine.pixels(), "raw", "RGBX")
        if self._frames and size != self._frames[0].size:
            frame = frame.resize(self._frames[0].size)
        self._frames.append(frame.quantize(method=Image.Quantize.FASTOCTREE))

    def save(self) -> None:
        """Write the file, which loops."""
        if not self._frames:
            return
        first, *rest = self._frames
        delays = [DELAYS[index % len(DELAYS)] for index in range(len(self._frames))]
        with writing_to(self._path):
            first.save(
                self._path, "GIF", save_all=True, append_images=rest, duration=delays, loop=0
            )
