"""Running the preview, with a fresh world for each save."""

import os
import sys
import tempfile
import time
from contextlib import ExitStack

from tidemill.platform.script_player import ScriptPlayer
from tidemill.runtime.frames.interfaces import Display
from tidemill.runtime.frames.loop import Loop
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine
from tidemill.runtime.match.game import Game
from tidemill.runtime.native.library import Failure
from tidemill.runtime.problems import Problem
from tidemill.tools.game_loading import load_game
from tidemill.tools.options.arguments import Options
from tidemill.tools.preview.editor import Editor
from tidemill.tools.preview.outline import starts_local
from tidemill.tools.reloading.builds import Build
from tidemill.tools.reloading.rebuilding import Builder
from tidemill.tools.running.display_choice import (
    as_window,
    choose_display,
    give_renderer,
    open_display,
)
from tidemill.tools.running.script_actions import is_headless, last_frame_of, read_actions


def load_prefab(options: Options) -> Game:
    game = load_game(options, options.project)
    if options.preview and starts_local(game.info):
        raise Problem("this prefab has local components; use `--local-preview`, or neither flag")
    return game


def show(options: Options) -> int:
    """Preview the prefab that is the options' scene."""
    headless = is_headless(options)
    kind, actions = choose_display(options, headless), read_actions(options)
    last_frame = last_frame_of(options, actions, needs_end=headless and kind == "none")
    since = time.time_ns()
    game = load_prefab(options)
    with ExitStack() as closing:
        display = open_display(kind, options, game, headless, closing)
        viewer = _Viewer(game, display, options, closing)
        loop = Loop(viewer.machines, display, last_frame, FRAME_SECONDS if headless else None)
        script_player = ScriptPlayer(actions, viewer.machines, None)
        closing.callback(script_player.close)
        loop.services += [script_player, viewer.editor]
        if headless:
            loop.run()
        else:
            builder = Builder(os.path.abspath(options.project), Build.of(game), since)
            closing.callback(builder.close)
            viewer.run(loop, builder)
        if options.capture:
            script_player.capture(options.capture)
    return 0


class _Viewer:
    """Holds the machine of the newest build that compiled."""

    def __init__(self, game: Game, display: Display, options: Options, closing: ExitStack) -> None:
        self._display, self._options = display, options
        self._saves = closing.enter_context(tempfile.TemporaryDirectory())
        self.machines = [self._machine(game)]
        closing.callback(lambda: self.machines[0].close())
        self._give_renderer()
        self.editor = Editor(self.machines[0])

    def _machine(self, game: Game) -> Machine:
        machine = Machine(game, self._display.viewport())
        if game.links("tidemill.engine.files.host_calls"):
            from tidemill.runtime.services.files import DataFolder

            DataFolder(self._saves).attach(machine.thread)  # A view never touches real saves.
        return machine

    def _give_renderer(self) -> None:
        give_renderer(self.machines[0], self._options.renderer, as_window(self._display))

    def run(self, loop: Loop, builder: Builder) -> None:
        """Show frames until the window closes."""
        while True:
            seconds = self._display.wait()
            if (built := builder.take()) is not None:
                loop.finish_frame()
                self._replace(built)
            if not self._display.poll(self.machines[0]):
                return
            try:
                loop.run_frame(seconds)
            except Failure as failure:
                self._report(str(failure))
                self.editor.stop_views()

    def _replace(self, built: Build | str) -> None:
        if isinstance(built, str):
            self._report(built)
            return
        machine = self._machine(built.game)
        try:
            self.editor.show(machine)
        except Failure as failure:
            machine.close()
            self._report(str(failure))
            return
        self.machines[0].close()
        self.machines[0] = machine
        self._give_renderer()

    def _report(self, problem: str) -> None:
        self.editor.problem = problem
        print(problem, file=sys.stderr, flush=True)
