"""Optimising a live game's drafts in other processes, and switching it to that code as it runs."""

import threading
from contextlib import suppress
from queue import SimpleQueue

from tidemill.compiler.backend.llvm.machine_code import Cancelled
from tidemill.runtime.match.game import Game


class Optimiser:
    def __init__(self) -> None:
        self._games: SimpleQueue[Game | None] = SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="tidemill optimise", daemon=True)
        self._thread.start()

    def follow(self, game: Game) -> None:
        self._games.put(game)

    def close(self) -> None:
        self._stop.set()
        self._games.put(None)
        self._thread.join()

    def _serve(self) -> None:
        with suppress(Cancelled):
            while not self._stop.is_set():
                self._optimise(self._games.get())

    def _optimise(self, game: Game | None) -> None:
        if game and self._games.empty():  # Or it has already been replaced.
            game.optimise(self._stop)
