"""One player's commands that have not yet entered a tick, and the limits on them.

The limits are the same alone, under test and online, so a game that works in one works in all.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, native
from tidemill.engine.core.primitives.raw import free, move_bytes, size_of
from tidemill.engine.world.storage.commands import Command, Commands

LARGEST_COMMAND = 1 << 16  # Packed.
MOST_WAITING = 1024  # On the sender's machine.
COMMANDS_PER_TICK = 16  # Of all players together.
COMMAND_BYTES_PER_SECOND = 1 << 16  # For each player. Commands beyond it wait.


@native
class CommandQueue:
    """Oldest first. A command is scheduled once there is a match for it, and may then run."""

    commands: Commands  # Their `sender` is given as they enter a turn.
    ticks: Buffer[int]  # For each that is scheduled, its earliest: the one that its sender guessed.
    spent: int  # The bytes that have entered ticks, less what time has given back.

    def __init__(self) -> None:
        self.commands = Commands()

    @inline
    def __len__(self) -> int:
        return len(self.commands.calls)

    @inline
    def scheduled(self) -> int:
        """Count those that have a tick. They come first."""
        return len(self.ticks)

    def schedule(self, tick: int) -> None:
        """Let those that have no tick yet run from this one on."""
        while len(self.ticks) < len(self):
            self.ticks.append(tick)

    def copy_to(self, turn: Commands, index: int, sender: int) -> None:
        call = self.commands.calls[index]
        turn.add(call.event, sender, call.target, self.commands.data.items + call.start, call.size)

    def offer(self, turn: Commands, sender: int, tick: int, tick_rate: int) -> None:
        """Copy into a tick's turn as many as the limits allow. Call it once for each tick."""
        self.spent = greatest(self.spent - COMMAND_BYTES_PER_SECOND // tick_rate, 0)
        for index in range(least(self.scheduled(), COMMANDS_PER_TICK - len(turn.calls))):
            if self.ticks[index] > tick or self.spent >= COMMAND_BYTES_PER_SECOND:
                break
            self.spent += self.commands.calls[index].size
            self.copy_to(turn, index, sender)

    def drop(self, count: int) -> None:
        """Forget the oldest."""
        calls, data = self.commands.calls, self.commands.data
        count = least(count, len(calls))
        if count <= 0:
            return
        cut = calls[count].start if count < len(calls) else len(data)
        calls.count -= count
        data.count -= cut
        self.ticks.count = greatest(len(self.ticks) - count, 0)
        move_bytes(calls.items, calls.items + count, len(calls) * size_of(Command))
        move_bytes(self.ticks.items, self.ticks.items + count, len(self.ticks) * size_of(int))
        move_bytes(data.items, data.items + cut, len(data))
        for call in calls:
            call.start -= cut

    def withdraw(self, count: int) -> None:
        """Forget the newest, which are not scheduled."""
        calls = self.commands.calls
        if count > 0:
            self.commands.data.count = calls[len(calls) - count].start
            calls.count -= count

    def clear(self) -> None:
        self.commands.clear()
        self.ticks.clear()

    def release(self) -> None:
        """Free the queue itself."""
        self.commands.release()
        self.ticks.release()
        free(self)
