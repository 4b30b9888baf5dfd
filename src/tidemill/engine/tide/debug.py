"""Tide's `Debug`."""

from tidemill.engine.core.failure import fail_assertion
from tidemill.engine.core.log import write_log
from tidemill.engine.core.primitives.marks import Effect, effect, inline


class Debug:
    @staticmethod
    @effect(Effect.LOG)
    def log(text: str) -> None:
        write_log(text + "\n")

    @staticmethod
    @inline
    def assert_(condition: bool, message: str = "") -> None:
        if not condition:
            fail_assertion(message)
