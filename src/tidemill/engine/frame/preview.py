"""The editor's preview: a world in which only editor views run, and the editor's camera."""

from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import Bytes, Ptr, bit_cast, code_of, free
from tidemill.engine.draw.api.draw import Draw
from tidemill.engine.draw.api.overlay import overlay
from tidemill.engine.frame.frame_state import frame_state
from tidemill.engine.math import functions
from tidemill.engine.math.color import Color
from tidemill.engine.math.quaternions import forward, quaternion
from tidemill.engine.math.vectors import float2, float3
from tidemill.engine.world.host.lifecycle import free_world, new_match
from tidemill.engine.world.schedule.tick import start_match
from tidemill.engine.world.schedule.views import collect_local, sent_commands, start_local
from tidemill.engine.world.storage.runner import runner

FIELD_OF_VIEW = 53.130102  # Degrees. The height in sight then equals the distance.
GRID_REACH = 20  # Lines to each side.
BACKDROP = Color(0.11, 0.12, 0.14)
MARK = Color(0.75, 0.78, 0.85, 0.8)
CHOSEN = Color(1.0, 0.72, 0.2)


@native
class Rig:
    """The camera. Seen face on, the 2D one shows the plane of its target as the 3D one does."""

    x: float32
    y: float32
    z: float32
    yaw: float32
    pitch: float32
    distance: float32
    spacing: float32  # Of the grid.
    upright: bool  # The grid is the plane of 2D drawing, and not the ground.


@export
def start_preview() -> Rig:
    """Make the main prefab with no handlers. The game's description loses them for good."""
    me, state, rig = runner(), frame_state(), Rig()
    me.in_editor = True
    me.game.starts.clear()
    me.game.local_starts.clear()
    for event in me.game.events:
        event.handlers.clear()
        event.local_handlers.clear()
        event.listeners.clear()
    state.driver = bit_cast(Bytes, rig)
    state.advance, state.settle, state.close = code_of(_advance), code_of(_settle), code_of(_close)
    start_local()
    match = new_match(0)
    me.match, me.player = match, 0
    start_match(match)
    return rig


@export
def stop_views() -> None:
    """Run no more views, and drop what the last frame recorded."""
    runner().game.views.clear()
    collect_local()


def _aim() -> Rig:
    rig = bit_cast(Rig, frame_state().driver)
    target, turn = float3(rig.x, rig.y, rig.z), quaternion.euler(rig.pitch, rig.yaw, 0.0)
    Draw.set_camera(target - forward(turn) * rig.distance, turn, FIELD_OF_VIEW)
    return rig


def _advance(flicks: int) -> float32:
    rig = _aim()
    Draw.clear(BACKDROP)
    Draw.set_screen()
    _draw_grid(rig)
    Draw.set_camera(float2(rig.x, rig.y), rig.distance / 2.0)
    return 1.0


def _project(point: float3) -> float3:
    """Give a point's pixel, and 1 if it is in front of the camera or else 0."""
    seen = Draw.world_to_screen(point)
    return float3(seen.xy, 1.0 if 0.0 < seen.z < 1.0 else 0.0)


def _draw_grid(rig: Rig) -> None:
    across = float3(rig.spacing, 0.0, 0.0)
    along = float3(0.0, rig.spacing, 0.0) if rig.upright else float3(0.0, 0.0, rig.spacing)
    middle = functions.floor(float2(rig.x, rig.y if rig.upright else rig.z) / rig.spacing)
    for row in range(-GRID_REACH, GRID_REACH):
        for column in range(-GRID_REACH, GRID_REACH):
            fade = 1.0 - float32(row * row + column * column) / float32(GRID_REACH * GRID_REACH)
            cell = middle + float2(column, row)
            corner = across * cell.x + along * cell.y
            _draw_edge(corner, across, fade * (0.3 if cell.y == 0.0 else 0.08))
            _draw_edge(corner, along, fade * (0.3 if cell.x == 0.0 else 0.08))


def _draw_edge(corner: float3, step: float3, alpha: float32) -> None:
    start, end = _project(corner), _project(corner + step)
    if alpha > 0.0 and start.z > 0.0 and end.z > 0.0:
        Draw.line(start.xy, end.xy, Color(1.0, 1.0, 1.0, alpha))


@export
def draw_marks(places: Ptr[float3], pixels: Ptr[float3], count: int, chosen: int) -> None:
    """Ring each entity's place, and store where that is on the screen for picking."""
    with overlay():
        _aim()
        for index in range(count):
            pixels[index] = _project(places[index])
            if pixels[index].z > 0.0:
                Draw.wire_circle(pixels[index].xy, 4.0, 1.5, MARK)
        if pixels[chosen].z > 0.0:
            Draw.wire_circle(pixels[chosen].xy, 8.0, 2.5, CHOSEN)


def _settle() -> None:
    sent_commands().clear()


def _close() -> None:
    match = runner().match
    if match is not None:
        free_world(match)
    free(bit_cast(Rig, frame_state().driver))
