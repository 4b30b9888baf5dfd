"""Choosing and opening the display and the renderer that the options ask for."""

import os
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from tidemill.platform import detection
from tidemill.platform.headless import NoDisplay
from tidemill.runtime.frames.interfaces import Display, Renderer, Viewport, WindowRenderer
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine
from tidemill.runtime.match.game import Game
from tidemill.runtime.problems import GpuProblem, NoDisplayProblem
from tidemill.tools.options.arguments import Options

if TYPE_CHECKING:
    from tidemill.platform.window.display import Window

USUAL_SIZE = (960, 540)
SLOWEST_TERMINAL_RATE = 30


def choose_display(options: Options, headless: bool) -> str:
    """Settle `--display auto` as far as can be done before the game is loaded."""
    if options.display == "none" or (options.display == "auto" and headless):
        return "none"
    if options.display != "terminal" and detection.may_have_display():
        return "window"
    if options.display == "terminal" or (options.display == "auto" and detection.has_terminal()):
        return "terminal"
    raise NoDisplayProblem("there is no display")


def open_display(
    kind: str, options: Options, game: Game, headless: bool, closing: ExitStack
) -> Display:
    """Open a display, to be closed by `closing`."""
    width, height = options.size or game.settings.get("size") or USUAL_SIZE
    size = width, height
    if kind == "none":
        return NoDisplay(Viewport.scaled(size, options.scale or 1.0), real_time=not headless)
    if kind == "window":
        try:
            return _open_window(options, game, size, closing)
        except NoDisplayProblem:
            if options.display != "auto" or not detection.has_terminal():
                raise
    from tidemill.platform.terminal.display import TerminalDisplay

    # Each frame is much work for a terminal, so it gets no more than there are ticks.
    period = max(FRAME_SECONDS, 1 / max(game.settings["tick_rate"], SLOWEST_TERMINAL_RATE))
    terminal = TerminalDisplay(options.mode, size, None if headless else period)
    closing.callback(terminal.close)
    terminal.open()
    return terminal


def _open_window(
    options: Options, game: Game, size: tuple[int, int], closing: ExitStack
) -> "Window":
    from tidemill.platform.window.display import Window

    settings = game.settings
    title = options.title or settings.get("title") or os.path.basename(game.folder)
    window = Window(title, size, bool(settings.get("letterbox")), options.scale)
    closing.callback(window.close)
    if icon := settings.get("icon"):
        window.set_icon(os.path.join(game.folder, icon))
    return window


def as_window(display: Display) -> "Window | None":
    """Return a display if it is a window, without importing SDL to find out."""
    module = sys.modules.get("tidemill.platform.window.display")
    return display if module and isinstance(display, module.Window) else None


def give_renderer(machine: Machine, choice: str, window: "Window | None") -> None:
    """Give a machine the GPU if it should have it, and its window a way to show frames."""

    def use(gpu: WindowRenderer | None = None) -> Renderer:
        machine.renderer = gpu or machine.canvas
        if window:
            window.use(machine, gpu)
        return machine.renderer

    if not (choice == "gpu" or (choice == "auto" and window and detection.may_have_gpu())):
        use()
        return
    from tidemill.platform.gpu.fallback import Fallback, open_gpu

    try:
        gpu = open_gpu(machine, window.address if window else None, choice == "gpu")
    except GpuProblem:
        if choice == "gpu":
            raise
        use()
    else:
        machine.closing.callback(gpu.close)
        use(gpu if choice == "gpu" else Fallback(gpu, use))
