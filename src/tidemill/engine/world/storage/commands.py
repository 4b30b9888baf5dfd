"""Commands on their way from local code to a tick."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import native, record
from tidemill.engine.core.primitives.numbers import int32, uint8
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes, free


@record
class Command:
    """One call. Its values are packed, and not yet trusted."""

    event: int32
    sender: int32
    target: int  # A handle, or 0.
    start: int
    size: int


@native
class Commands:
    """Calls in order, and their bytes."""

    calls: Buffer[Command]
    data: Buffer[uint8]

    def add(self, event: int, sender: int, target: int, data: Bytes, size: int) -> None:
        """Add a call whose values are already packed."""
        start = self.data.count
        copy_bytes(self.data.extend(size), data, size)
        call = self.calls.extend(1)[0]
        call.event, call.sender, call.target = event, sender, target
        call.start, call.size = start, size

    def clear(self) -> None:
        self.calls.clear()
        self.data.clear()

    def release(self) -> None:
        """Free the list itself."""
        self.calls.release()
        self.data.release()
        free(self)
