"""Editing a game as it plays. A script is a generator that yields between frames."""

import io
import os
import time
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

import numpy as np

from tests.games import with_imports
from tests.playing import PATIENCE
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import FRAME_SECONDS
from tidemill.runtime.match.inspection import Inspection
from tidemill.runtime.services import events
from tidemill.tools.cli import main


class Desk:
    """The display of a run with hot reload. Time passes only in `play`."""

    def __init__(self, folder):
        self.folder = folder
        self.machine = None
        self.picture = None
        self._out, self._err = io.StringIO(), io.StringIO()
        self._seconds = 0.0
        self._wants_picture = False

    def run(self, script, game="game.py", *flags):
        """Play until the script ends, and return the exit code."""
        self._steps = script(self)
        with (
            mock.patch("tidemill.tools.play.choose_display", return_value="window"),
            mock.patch("tidemill.tools.play.open_display", return_value=self),
            redirect_stdout(self._out),
            redirect_stderr(self._err),
        ):
            code = main(["run", str(self.folder / game), "--threads", "1", *map(str, flags)])
        assert self._steps is None, f"the game ended early:\n{self._err.getvalue()}"
        return code

    def viewport(self):
        return Viewport.scaled((480, 270))

    def wait(self):
        try:
            self._seconds = next(self._steps) if self.machine else 0.0
        except StopIteration:
            self._steps = None
        return self._seconds or 1e-12

    def poll(self, machine):
        self.machine = machine
        return self._steps is not None

    def present(self, machine):
        self.machine = machine
        if self._wants_picture:
            self.picture = np.frombuffer(machine.pixels(), np.uint8).reshape(270, 480, 4)

    def play(self, frames):
        for _ in range(frames):
            yield FRAME_SECONDS

    def look(self):
        self._wants_picture = True
        yield 0.0
        self._wants_picture = False
        return self.picture

    def press(self, *keys, down=True):
        self.machine.events += [events.key(name, down) for name in keys]

    def write(self, text, name="game.py"):
        """Save as editors do, by renaming a temporary file."""
        text = with_imports(text) if name.endswith(".py") and text.startswith("\n") else text
        (self.folder / "saving.tmp").write_text(text, "utf-8")
        os.replace(self.folder / "saving.tmp", self.folder / name)

    def save(self, text, name="game.py"):
        self.write(text, name)
        return (yield from self.news())

    def news(self):
        """Wait for the engine to say something, and return all that it has said."""
        deadline = time.monotonic() + PATIENCE
        while "tidemill: " not in self._err.getvalue():
            assert time.monotonic() < deadline, "no news"
            time.sleep(0.01)
            yield 0.0
        yield 0.0
        return self.errors()

    def errors(self):
        return _drain(self._err)

    def printed(self):
        return _drain(self._out).splitlines()

    @property
    def match(self):
        return Inspection(self.machine.game, self.machine.thread, self.machine.thread.runner.match)

    @property
    def local(self):
        return Inspection(self.machine.game, self.machine.thread, self.machine.thread.runner.local)


def _drain(stream):
    text = stream.getvalue()
    stream.seek(0)
    stream.truncate()
    return text
