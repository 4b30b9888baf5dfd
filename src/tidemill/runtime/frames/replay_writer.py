"""Recording a machine's matches to a file."""

import ctypes

from tidemill.engine.replay import recorder
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.match.replay_file import block, head
from tidemill.runtime.native.mirror import mirror
from tidemill.runtime.problems import writing_to

FRAMES_BETWEEN_WRITES = 30


class ReplayWriter:
    """The service that records. A reload that changes the match's code starts the file again."""

    def __init__(self, path: str) -> None:
        self._path = path
        with writing_to(path):
            self._file = open(path, "wb")
        self._build: int | None = None  # The simulation ID that the file's head names.

    def follow(self, machine: Machine) -> None:
        """Record a machine that has not launched, until it closes."""
        self._machine = machine
        self._address = machine.thread.call(recorder.open_recorder)
        self._out = mirror(recorder.Recorder).from_address(self._address).out
        machine.closing.callback(self._let_go)

    def before_frame(self, frame: int) -> None:
        pass

    def after_frame(self, frame: int) -> None:
        if self._out.count and (frame % FRAMES_BETWEEN_WRITES == 0 or self._build is None):
            self._write()

    def _write(self) -> None:
        game = self._machine.game
        with writing_to(self._path):
            if self._build != game.simulation_id:
                if self._build is not None:
                    self._file.seek(0)
                    self._file.truncate()
                self._build = game.simulation_id
                self._file.write(head(game, self._machine.thread.runner.player))
            if self._out.count:
                self._file.write(block(ctypes.string_at(self._out.items, self._out.count)))
                self._out.count = 0
            self._file.flush()

    def _let_go(self) -> None:
        self._machine.thread.call(recorder.finish_recording, self._address)
        try:
            self._write()
        finally:
            self._machine.thread.call(recorder.close_recorder, self._address)

    def close(self) -> None:
        """End the file, once the last machine has closed."""
        with writing_to(self._path), self._file:
            self._file.write(block(b""))
