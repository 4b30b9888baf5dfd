"""`sys.stdout` and `sys.stderr`."""

from dataclasses import dataclass

from tidemill.engine.core.containers.text import data_of
from tidemill.engine.core.log import write_log
from tidemill.engine.core.primitives.marks import Effect, effect, foreign, inline, mark, struct
from tidemill.engine.core.primitives.raw import Bytes, compiled_only
from tidemill.engine.library.text.codecs import encoded


@foreign
def host_log_error(data: Bytes, size: int) -> None:
    """Show UTF-8 text on standard error."""
    compiled_only()


@struct
@mark(name="TextIO")
@dataclass(frozen=True)
class Stream:
    is_for_errors: bool

    @effect(Effect.LOG)
    def write(self, text: str) -> int:
        if not self.is_for_errors:
            write_log(text)
        elif octets := encoded(text, "utf-8", "replace"):
            host_log_error(data_of(octets), len(octets))
        return len(text)

    @inline
    def flush(self) -> None:
        """Output is never held back past the tick."""


stdout, stderr = Stream(False), Stream(True)
