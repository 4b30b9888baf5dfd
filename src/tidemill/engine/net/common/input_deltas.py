"""The inputs that a session keeps for ticks that have yet to run, or to be confirmed."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.world.schedule.input_layout import InputLayout


@record
class InputRing:
    """One player's inputs for the ticks around now."""

    form: InputLayout
    ticks: Buffer[int]  # Each one more than the tick that its slot holds.
    data: Buffer[uint8]

    def open(self, form: InputLayout, length: int) -> None:
        self.form = form
        self.ticks.resize(length)
        self.data.resize(length * form.stride)

    def room_for(self, tick: int) -> Bytes:
        self.ticks[tick % len(self.ticks)] = tick + 1
        return self.find(tick)

    def find(self, tick: int) -> Bytes:
        """Return a tick's input, or null."""
        slot = tick % len(self.ticks)
        return (
            self.data.items + slot * self.form.stride if self.ticks[slot] == tick + 1 else Bytes()
        )

    def clear(self) -> None:
        for slot in range(len(self.ticks)):
            self.ticks[slot] = 0

    def release(self) -> None:
        self.ticks.release()
        self.data.release()
