"""Stopping a game's code once it has run for too long."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tidemill.runtime.native.failure import Failure
from tidemill.runtime.native.library import Thread

LOOK_INTERVAL = 0.05
GRACE = 10.0  # Seconds, for code that was interrupted to reach a place where it polls.


class Watchdog:
    """Gives each guarded block a budget, and interrupts it as Ctrl-C would when that is spent.

    The budget is in seconds of the process's CPU time, so a machine that is busy with other work,
    or was asleep, stops nothing. The guarded thread reads no clock.

    Counted innermost loops never poll, so that they can be vectorised. If a block outlasts its
    grace in one, nothing can stop it, and the watcher's thread calls `give_up`.
    """

    def __init__(self, budget: float, give_up: Callable[[], None]) -> None:
        self.budget, self._give_up = budget, give_up
        self._lock = threading.Lock()  # Keeps an interruption from outliving its block.
        self._guarded: Thread | None = None
        self._blocks = 0
        self._has_interrupted = False
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="tidemill watchdog", daemon=True)
        self._watcher.start()

    @contextmanager
    def guarding(self, thread: Thread) -> Iterator[None]:
        """Raise a `Failure`, with the game's traceback, if a thread's calls overrun."""
        with self._lock:
            self._guarded, self._has_interrupted = thread, False
            self._blocks += 1
        try:
            yield
        except Failure as failure:
            if not self._has_interrupted or failure.kind != "KeyboardInterrupt":
                raise
            message = f"this has run for over {self.budget:g} s, which is all that a tick may take"
            raise Failure("TimeoutError", message, failure.lines, failure.during) from None
        finally:
            with self._lock:
                self._guarded = None
                if self._has_interrupted:
                    thread.context.interrupted = False

    def _watch(self) -> None:
        block, began = 0, 0.0
        while not self._closed.wait(LOOK_INTERVAL):
            with self._lock:
                if block != self._blocks:
                    block, began = self._blocks, time.process_time()
                elif self._guarded and (spent := time.process_time() - began) > self.budget:
                    self._guarded.context.interrupted = self._has_interrupted = True
                    if spent > self.budget + GRACE:
                        self._give_up()

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
