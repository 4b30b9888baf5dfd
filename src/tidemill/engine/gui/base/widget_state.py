"""What the GUI remembers about each identity, for exactly one frame."""

from dataclasses import dataclass

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record, struct
from tidemill.engine.core.primitives.raw import zeroed
from tidemill.engine.math.vectors import float4


@struct
@dataclass
class WidgetState:
    """Eight numbers, whose meaning is up to the widget. An `id` of 0 marks a free slot."""

    id: int
    first: float4
    second: float4


@record
class WidgetStates:
    """A hash table with open addressing. Identities are already well mixed."""

    slots: Buffer[WidgetState]
    count: int

    def find(self, identity: int) -> WidgetState:
        """Return a widget's state, or all zeros."""
        return self.slots[self._slot_of(identity)] if self.count else zeroed(WidgetState)

    def keep(self, state: WidgetState) -> None:
        """Add a widget's state, or replace it."""
        if self.count * 2 >= len(self.slots):
            self._grow()
        slot = self._slot_of(state.id)
        self.count += self.slots[slot].id == 0
        self.slots[slot] = state

    def clear(self) -> None:
        """Forget every state and keep the room."""
        size = len(self.slots)
        self.slots.clear()
        self.slots.resize(size)
        self.count = 0

    def _slot_of(self, identity: int) -> int:
        mask = len(self.slots) - 1
        slot = identity & mask
        while self.slots[slot].id != identity and self.slots[slot].id != 0:
            slot = slot + 1 & mask
        return slot

    def _grow(self) -> None:
        grown = WidgetStates()
        grown.slots.resize(len(self.slots) * 2 or 64)
        for state in self.slots:
            if state.id:
                grown.slots[grown._slot_of(state.id)] = state
        self.slots.release()
        self.slots = grown.slots
