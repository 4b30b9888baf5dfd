"""What a window does on systems that these tests cannot run on, through SDL's dummy driver."""

import ctypes
import time
from contextlib import ExitStack

import pytest

import tidemill
from tests.games import write_game
from tests.playing import PROBE
from tidemill.platform.sdl import sdl2
from tidemill.platform.window.display import Window
from tidemill.runtime.frames.loop import Loop
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.services import events


@pytest.fixture
def loop_of(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")

    def open_loop(game):
        window = Window("Held up", (320, 180), letterbox=False)
        closing.callback(window.close)
        machine = Machine(tidemill.load(game), window.viewport(), threads=1)
        closing.callback(machine.close)
        window.use(machine, None)
        machine.play_alone()
        return Loop([machine], window, last_frame=5)

    with ExitStack() as closing:
        yield open_loop


def drag(loop):
    """Keep the window's events back for three frames, as Windows does."""

    def held_up(_):
        time.sleep(0.05)
        for _ in range(3):
            sdl2.SDL_PushEvent(ctypes.byref(sdl2.SDL_Event(type=sdl2.SDL_WINDOWEVENT)))
        return 0

    window = loop.display
    window.keep_running(lambda: loop.run_frame(window.wait()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sdl2, "SDL_PollEvent", held_up)
        patch.setattr(sdl2, "SDL_GetWindowSize", lambda *_: None)
        window.poll(loop.machines[0])


def test_frames_run_during_a_drag_and_after_the_window_has_no_area(loop_of):
    loop = loop_of(PROBE)
    drag(loop)
    assert (loop.frame, loop.machines[0].viewport.screen) == (3, (320, 180))
    loop.run()
    assert loop.frame == 5


def test_a_failure_during_a_drag_stops_the_game_as_any_other_does(loop_of):
    loop = loop_of(PROBE)
    loop.machines[0].events.append(events.key("f3", True))
    with pytest.raises(tidemill.Failure):
        drag(loop)
    assert loop.frame == 1


CHAT = """
    @view
    def chat(devices: Devices) -> None:
        if devices.keyboard.t.pressed:
            GUILayout.text_field("Say", "")
"""


def test_the_input_method_is_off_unless_a_field_shows(loop_of, tmp_path):
    loop = loop_of(write_game(tmp_path, CHAT))
    for shows in (False, True, False):
        loop.machines[0].events.append(events.key("t", shows))
        loop.run_frame(0.02)
        assert bool(sdl2.SDL_IsTextInputActive()) == shows


def test_the_input_method_stays_on_for_a_game_that_reads_text(loop_of):
    loop_of(PROBE).run_frame(0.02)
    assert sdl2.SDL_IsTextInputActive()
