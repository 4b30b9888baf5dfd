"""A ring of one player's inputs, for ticks that have yet to run or to be confirmed."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.net.common.protocol import FURTHEST_PREDICTION
from tidemill.engine.net.common.setup import Setup
from tidemill.engine.world.schedule.input_layout import InputLayout


@record
class InputRing:
    """Each tick has one slot, which a tick that is a whole ring later takes over."""

    layout: InputLayout
    ticks: Buffer[int]  # Each one more than the tick that its slot holds.
    data: Buffer[uint8]

    def open(self, setup: Setup) -> None:
        length = 2 * setup.ticks_in(FURTHEST_PREDICTION) + 8
        self.layout = setup.layout
        self.ticks.resize(length)
        self.data.resize(length * setup.layout.stride)

    def room_for(self, tick: int) -> Bytes:
        self.ticks[tick % len(self.ticks)] = tick + 1
        return self.find(tick)

    def find(self, tick: int) -> Bytes:
        """Return a tick's input, or null."""
        slot = tick % len(self.ticks)
        is_held = self.ticks[slot] == tick + 1
        return self.data.items + slot * self.layout.stride if is_held else Bytes()

    def clear(self) -> None:
        for slot in range(len(self.ticks)):
            self.ticks[slot] = 0

    def release(self) -> None:
        self.ticks.release()
        self.data.release()
