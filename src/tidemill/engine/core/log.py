"""Where printed text goes."""

from tidemill.engine.core.containers.utf8 import encode_utf8, utf8_size
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.cells import new_array
from tidemill.engine.core.primitives.context import Slot, context, current
from tidemill.engine.core.primitives.marks import Effect, effect, foreign, native
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, compiled_only


@native
class Log:
    """While one is in `Slot.LOG`, it holds back what the thread prints."""

    data: Buffer[uint8]  # UTF-8.


@foreign
def host_log(data: Bytes, size: int) -> None:
    """Show UTF-8 text, which has its own line ends."""
    compiled_only()


def write_utf8(buffer: Buffer[uint8], text: str) -> None:
    """Add text to a buffer."""
    encode_utf8(buffer.extend(utf8_size(text)), text)


@effect(Effect.LOG)
def write_log(text: str) -> None:
    """Print text as it is."""
    if context().slots[Slot.LOG]:
        write_utf8(current(Log, Slot.LOG).data, text)
    elif size := utf8_size(text):
        data = new_array(uint8, size).items()
        encode_utf8(data, text)
        host_log(data, size)
