"""What a task waits for."""

from collections.abc import Generator
from dataclasses import dataclass

from tidemill.engine.core.primitives.instructions import greatest, round_down
from tidemill.engine.core.primitives.marks import Effect, effect, mark
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.world.storage.runner import runner


@mark(delay=True)
@dataclass(frozen=True)
class Delay:
    """A wait, which goes straight after `await`."""

    _steps: int  # Ticks in the match, and frames in local code. No more than 0 is no wait.
    _seconds: float32 = 0.0  # Of frame time, counted from the last of those frames on.

    @mark(host=True)
    def __await__(self) -> Generator[None, None, None]:
        compiled_only()


class Wait:
    """Pauses for a task, as in `await Wait.seconds(1)`. One of zero or less does not pause."""

    @staticmethod
    @effect(Effect.MATCH)
    def ticks(count: int) -> Delay:
        """Resume `count` ticks on, after that tick's systems and events. Match code only."""
        return Delay(count)

    @staticmethod
    @effect(Effect.LOCAL)
    def frames(count: int) -> Delay:
        """Resume `count` frames on, after that frame's views. Local code only."""
        return Delay(count)

    @staticmethod
    def seconds(seconds: float32) -> Delay:
        """Wait for frame time or, in the match, the nearest number of ticks and at least one."""
        if not seconds > 0.0:
            return Delay(0)
        if not runner().in_match:
            return Delay(1, seconds)
        return Delay(greatest(int(round_down(double(seconds) * runner().game.tick_rate + 0.5)), 1))


def wait(delay: Delay) -> None:
    """Mark the place of an `await`. `compiler.passes.tasks` puts the task's own code there."""
