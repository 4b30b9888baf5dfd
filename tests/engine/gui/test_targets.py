"""Widgets in a render target."""

import numpy as np
import pytest

import tidemill
from tests.games import write_game
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import FRAME_SECONDS, Machine
from tidemill.runtime.services import events

PYTHON = """
SHOWN = Rect(200, 0, 200, 200)

@singleton(local=True)
class Desk:
    monitor: RenderTarget = field(default_factory=RenderTarget)

@view
def show(desk: Desk) -> None:
    if not desk.monitor.is_valid:
        desk.monitor = RenderTarget(100, 100)
    desk.monitor.clear(Color.RED)
    with GUI.target(desk.monitor, SHOWN):
        with GUI.target(desk.monitor):
            print("nested")
        with GUILayout.area(Anchor.LOWER_RIGHT):
            if GUILayout.button("A"):
                print("inner")
    if GUI.button(Rect(0, 0, 60, 30), "B"):
        print("outer")
    Draw.set_screen()
    Draw.sprite(desk.monitor.color, SHOWN.center, SHOWN.size)
"""

TIDE = """
local scene Main { }
local singleton Desk { RenderTarget monitor; }
local event(Spawned) Prepare(with Main, mut Desk desk) { desk.monitor = RenderTarget(100, 100); }

view Show(mut Desk desk)
{
    desk.monitor.Clear(Color.red);
    GUI.Target(desk.monitor, Rect(200, 0, 200, 200))
    {
        GUI.Target(desk.monitor) { Debug.Log("nested"); }
        GUILayout.Area(Anchor.LowerRight) { if (GUILayout.Button("A")) Debug.Log("inner"); }
    }
    if (GUI.Button(Rect(0, 0, 60, 30), "B")) Debug.Log("outer");
    Draw.SetScreen();
    Draw.Sprite(desk.monitor.color, float2(300, 100), float2(200));
}
"""


@pytest.mark.parametrize(
    "source, name", [(PYTHON, "game.py"), (TIDE, "game.tide")], ids=["py", "tide"]
)
def test_a_target_is_its_widgets_screen_and_the_pointer_follows(tmp_path, capfd, source, name):
    viewport = Viewport.scaled((400, 200))
    machine = Machine(tidemill.load(write_game(tmp_path, source, name)), viewport, threads=1)
    machine.play_alone()

    def click(x, y):
        for event in (
            events.mouse_to(x, y),
            *(events.mouse_button("left", down) for down in (1, 0)),
        ):
            machine.events.append(event)
            machine.run_frame(FRAME_SECONDS, viewport)
        return capfd.readouterr().out.splitlines()

    view = "Show" if name.endswith(".tide") else "show"
    assert click(70, 70) == [f"a GUI target was skipped: it is inside another (in `{view}`)"]
    assert (click(335, 125), click(30, 15), click(210, 10)) == (["inner"], ["outer"], [])
    pixels = np.frombuffer(machine.pixels(), np.uint8).reshape(200, 400, 4)[..., :3]
    machine.close()
    assert pixels[4, 204].tolist() == [255, 0, 0] and pixels[125, 335, 0] < 255
    assert pixels[15, 5].any() and not pixels[40:, :200].any()
