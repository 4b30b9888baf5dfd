"""What JavaScript asks about a game, where CPython would read the answer for itself."""

from tidemill.engine.core.containers.utf8 import from_terminated, from_utf8
from tidemill.engine.core.failure import KEPT_FRAMES, Trace, take_failure
from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.world.api.entity import Entity
from tidemill.engine.world.storage.runner import has_runner, runner


@export
def report_failure() -> Bytes:
    """Clear the failure that reached the host, and return its traceback, ending in a zero byte."""
    trace = take_failure()
    message, half = from_utf8(trace.message.items, trace.message.count), KEPT_FRAMES // 2
    text = f"Traceback{_during()} (most recent call last):\n"
    for depth in range(trace.count - 1, max(half, trace.count - half) - 1, -1):
        text += _line(trace, half + depth % half)
    for depth in range(min(trace.count, half) - 1, -1, -1):
        text += _line(trace, depth)
    text += from_terminated(trace.kind) + (f": {message}" if message else "")
    trace.message.clear()
    write_utf8(trace.message, text)
    trace.message.append(0)
    return trace.message.items


def _line(trace: Trace, slot: int) -> str:
    path, _, function = from_terminated(trace.frames[slot].function).rpartition("\n")
    return f'  File "{path}", line {trace.frames[slot].line}, in {function}\n'


def _during() -> str:
    if not has_runner() or (routine := runner().routine) is None:
        return ""
    me, text = runner(), f" of `{from_terminated(routine.name)}`"
    if me.failed_entity:
        text += f" for {'Local' if me.entity_is_local else ''}{Entity(me.failed_entity)}"
    return text + (f" in tick {me.failed_tick}" if me.failed_tick >= 0 else "")


@export
def watches_session() -> bool:
    """Say whether the game reads `Session` or handles `Connected`, and so needs a session."""
    for component in runner().game.components:
        if from_terminated(component.info[0].name) == "Session":
            return True
    for event in runner().game.events:
        if from_terminated(event.info[0].name) == "Connected":
            return True
    return False


@export
def starts_in_match() -> bool:
    """Say whether the game has a match at launch."""
    return runner().game.autostart
