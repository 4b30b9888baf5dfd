"""The order of a frame.

A host begins a canvas, calls `run_frame`, shows the picture and calls `finish_frame`. Shaders read
the game's cells as the picture is drawn, so no cell may move until then.
"""

from tidemill.engine.core.primitives.context import Slot, install
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.raw import Bytes, Ptr, free
from tidemill.engine.devices.device_manager import begin_devices, end_devices
from tidemill.engine.devices.events import Event
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.frame import begin_drawing
from tidemill.engine.frame.clock import seconds
from tidemill.engine.frame.frame_state import FrameState, frame_state
from tidemill.engine.world.schedule.views import begin_frame, collect_local, end_frame, run_views
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import FIRST_ENTITY_TABLE, WorldState


@export
def open_frames(seed: int, most_owed: int) -> FrameState:
    """Give this thread its frame state. The match then needs a driver."""
    state = FrameState()
    state.seed = seed
    state.clock.most_owed = most_owed
    install(Slot.FRAME, state)
    return state


@export
def run_frame(events: Ptr[Event], count: int, flicks: int) -> None:
    """Take a frame's input, and run its ticks and views."""
    state = frame_state()
    begin_devices(events, count, seconds(flicks), draw_list().state.size.y)
    begin_frame(seconds(flicks))
    draw_list().seconds += seconds(flicks)
    run_views(state.advance(flicks) if state.advance else 1.0)
    end_frame()
    end_devices()


@export
def run_next_frame(events: Ptr[Event], count: int, flicks: int) -> None:
    """Begin a canvas like the last one and run a frame, which spares the host a call."""
    window, screen = draw_list().images[0], draw_list().state.size
    begin_drawing(window.width, window.height, screen.x, screen.y)
    run_frame(events, count, flicks)


@export
def finish_frame() -> None:
    """Collect, and pass on what the frame asked for. Its picture must not be drawn after this."""
    state = frame_state()
    collect_local()
    if state.settle:
        state.settle()


@export
def count_entities() -> int:
    """Count the entities of the match and of the local world."""
    match = runner().match
    return _population(runner().local) + (0 if match is None else _population(match))


def _population(world: WorldState) -> int:
    count = 0
    for index in range(FIRST_ENTITY_TABLE, world.tables.count):
        count += world.tables[index].count
    return count


@export
def close_frames() -> None:
    """Free the frame state and its driver."""
    state = frame_state()
    if state.close:
        state.close()
    free(state)
    install(Slot.FRAME, Bytes())
