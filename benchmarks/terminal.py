"""The terminal's encoders beside chafa's library, and the shooter into a pty that only drains."""

import ctypes
import ctypes.util
import itertools
import os
import subprocess
import termios
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

import tidemill
from benchmarks.support.harness import Figure, duration, race, report, speedup
from benchmarks.support.processes import TIDEMILL, cpu_seconds
from tidemill.platform.terminal.capabilities import Capabilities
from tidemill.platform.terminal.frame_encoder import BEGIN_UPDATE, FrameEncoder
from tidemill.platform.terminal.geometry import lay_out
from tidemill.tools.commands.examples import examples
from tidemill.tools.options.play_flags import TERMINAL_MODES

CELLS = (160, 50)
RATIOS = {"blocks": 30, "quadrants": 5, "braille": 5, "sixel": 5}
CHAFA_SYMBOLS = {"blocks": b"vhalf", "quadrants": b"quad+half+space", "braille": b"braille"}
CHAFA_SIXELS, CHAFA_RGBA = 1, 4
ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c", b"\x1b[?2026$p": b"\x1b[?2026;2$y"}
WARM_UP = 20  # Frames, in which the demo starts.


@cache
def shooter_frame() -> np.ndarray:
    match = tidemill.load(examples()["raycast"]).match()
    match.step()
    match.send(match.game.classes["Begin"](demo=True), player=0)
    match.step(280)
    return match.render(1280, 800)


def scenes(width: int, height: int) -> list[np.ndarray]:
    """Return two frames of the shooter. The second is tinted, so that every cell changes."""
    rows, columns = np.arange(height) * 800 // height, np.arange(width) * 1280 // width
    first = np.ascontiguousarray(shooter_frame()[rows][:, columns])
    return [first, first ^ np.array([8, 8, 8, 0], np.uint8)]


def with_tidemill(encoder: FrameEncoder, frames: list[np.ndarray]) -> Callable[[], object]:
    turns = itertools.cycle(frames)

    def encode() -> bytes:
        frame = next(turns)
        ctypes.memmove(encoder.pixels, frame.ctypes.data, frame.nbytes)
        return encoder.encode()

    return encode


def with_chafa(library: str, mode: str, frames: list[np.ndarray]) -> Callable[[], object]:
    """Draw and print on one reused canvas, in this process and on one thread, as we do."""
    chafa = ctypes.CDLL(library)

    def make(name: str, *arguments: object) -> ctypes.c_void_p:
        function = getattr(chafa, name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    chafa.chafa_set_n_threads(1)
    config, symbols = make("chafa_canvas_config_new"), make("chafa_symbol_map_new")
    height, width, _ = frames[0].shape
    if mode == "sixel":
        chafa.chafa_canvas_config_set_geometry(config, width // 8, height // 16)
        chafa.chafa_canvas_config_set_cell_geometry(config, 8, 16)
        chafa.chafa_canvas_config_set_pixel_mode(config, CHAFA_SIXELS)
    else:
        chafa.chafa_canvas_config_set_geometry(config, *CELLS)
        if not chafa.chafa_symbol_map_apply_selectors(symbols, CHAFA_SYMBOLS[mode], None):
            raise SystemExit(f"this chafa has no symbols for {mode}")
        chafa.chafa_canvas_config_set_symbol_map(config, symbols)
    canvas, turns = make("chafa_canvas_new", config), itertools.cycle(frames)
    terminal = make("chafa_term_db_get_fallback_info", make("chafa_term_db_get_default"))

    def encode() -> None:
        pixels = ctypes.c_void_p(next(turns).ctypes.data)
        chafa.chafa_canvas_draw_all_pixels(canvas, CHAFA_RGBA, pixels, width, height, width * 4)
        chafa.g_string_free(make("chafa_canvas_print", canvas, terminal), True)

    return encode


def encoder_figures() -> Iterator[Figure]:
    library = ctypes.util.find_library("chafa")
    for mode, ratio in RATIOS.items():
        layout = lay_out(CELLS, None, (960, 540), Capabilities(mode))
        frames = scenes(*layout.viewport[:2])
        contenders = {"Tidemill": with_tidemill(FrameEncoder(Capabilities(mode), layout), frames)}
        name = f"Encoding 160 x 50 in {mode}"
        if library:
            contenders["chafa"] = with_chafa(library, mode, frames)
            yield speedup(name, race(contenders), "chafa", ratio)
        else:
            yield Figure(name, race(contenders)["Tidemill"] * 1e3, "ms", "chafa is not installed")


class Drained(NamedTuple):
    """Frames that reached the pty, after the warm-up."""

    frames: int
    size: int
    seconds: float
    cpu_seconds: float


def drain(cells: tuple[int, int], mode: str, seconds: float, capped: bool) -> Drained:
    """Let the demo play for a while, counting only the frames that are really written."""
    master, slave = os.openpty()
    termios.tcsetwinsize(master, cells[::-1])
    words = [*TIDEMILL, "examples", "raycast", "--display", "terminal"]
    words += ["--mode", mode, *([] if capped else ["--frames", "1000000"])]
    env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    env["SDL_AUDIODRIVER"] = "dummy"

    game = subprocess.Popen(words, stdin=slave, stdout=slave, env=env)
    os.close(slave)
    seen, start = 0, None
    try:
        while start is None or time.perf_counter() < start.seconds + seconds:
            data = os.read(master, 1 << 20)
            if seen == 0:
                os.write(master, b"".join(ANSWERS[q] for q in ANSWERS if q in data))
            before, seen = seen, seen + data.count(BEGIN_UPDATE)
            if before < WARM_UP <= seen:
                start, size = Drained(seen, 0, time.perf_counter(), cpu_seconds(game.pid)), 0
            elif start:
                size += len(data)
            if before == 0 < seen:
                os.write(master, b"b")
        elapsed, spent = time.perf_counter() - start.seconds, cpu_seconds(game.pid)
        return Drained(seen - start.frames, size, elapsed, spent - start.cpu_seconds)
    finally:
        game.kill()
        game.wait()
        os.close(master)


def shooter_figures() -> Iterator[Figure]:
    for cells, mode in itertools.product([(80, 24), CELLS], TERMINAL_MODES[1:]):
        run = drain(cells, mode, 1, capped=False)
        yield Figure(
            f"The shooter at {cells[0]} x {cells[1]} in {mode}",
            run.frames / run.seconds,
            "fps",
            f"{run.size / run.frames / 1000:.0f} kB a frame",
            300 if (cells, mode) == (CELLS, "blocks") else None,
        )
    run = drain(CELLS, "blocks", 4, capped=True)
    detail = f"{run.frames / run.seconds:.0f} fps, {duration(run.cpu_seconds / run.frames)} a frame"
    share = 100 * run.cpu_seconds / run.seconds
    yield Figure("Share of a core at 35 ticks a second", share, "%", detail, at_most=10)


if __name__ == "__main__":
    raise SystemExit(report("The terminal", itertools.chain(encoder_figures(), shooter_figures())))
