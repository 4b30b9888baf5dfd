"""What `Draw` and render targets have in common: a handle that leads to a `DrawState`."""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.log import write_log
from tidemill.engine.core.primitives.instructions import greatest
from tidemill.engine.core.primitives.marks import cold, inline, struct
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.draw_state import DrawState
from tidemill.engine.draw.list.int_map import MISSING
from tidemill.engine.world.storage.runner import has_runner, runner

WINDOW = -1  # Targets count down from here. Assets have positive handles, and 0 is nothing.
NAME_KEY = 1 << 62  # Keeps the names in `by_address` apart from the addresses.


@struct
class Surface:
    """Somewhere to draw. Each mixin of `draw.api` extends it with a group of calls."""

    _handle: int32

    @inline
    def _state(self) -> DrawState:
        return draw_list().state if self._handle == WINDOW else target_state(self._handle)


@inline
def image_index(handle: int) -> int:
    """Return where a texture or a target is among the images, or 0 if it is not there."""
    drawing = draw_list()
    index = drawing.by_handle.get(handle) if handle != 0 else MISSING
    if index != MISSING and drawing.images[index].handle == handle:
        return index
    return greatest(drawing.by_address.get(NAME_KEY + handle), 0)


@inline
def drawn_index(index: int) -> int:
    """Return the image that takes a target's draws and has its depths: its larger one, if any."""
    drawn = draw_list().images[index].drawn
    return drawn if drawn != 0 else index


def name_image(name: int, handle: int) -> None:
    """Let another number stand for a handle until the frame ends."""
    draw_list().by_address.put(NAME_KEY + name, image_index(handle))


def target_state(handle: int) -> DrawState:
    drawing = draw_list()
    index = image_index(handle)
    if index == 0:
        report("a draw was skipped: its render target was never made, or was disposed of")
        return drawing.void
    return drawing.images[drawn_index(index)].state


@cold
def report(message: str) -> None:
    """Log a mistake the first time that each view makes it."""
    routine = runner().routine if has_runner() else None
    drawing, mistake = draw_list(), hash(message) ^ (0 if routine is None else int(routine.key)) | 1
    if drawing.reported.get(mistake) == MISSING:
        drawing.reported.put(mistake, 1)
        where = "" if routine is None else " (in `" + from_terminated(routine.name) + "`)"
        write_log(message + where + "\n")
