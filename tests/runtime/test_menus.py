"""Plain Python feeds keys and the pointer to views, and reads local state."""

import pytest

import tidemill

GAME = """
from tidemill import (
    GUI, Devices, Rect, Session, SessionState, settings, scene, singleton, system, view
)

@scene(local=True)
class Title:
    pass

@scene
class Arena:
    pass

settings(size=(320, 240), start_scene=Title)

@singleton(local=True)
class Menu:
    choice: int = 0
    clicks: int = 0

@singleton
class Hero:
    x: int = 0

@system
def walk(hero: Hero, devices: Devices) -> None:
    if devices.keyboard.d.pressed:
        hero.x += 1

@view
def menu(menu: Menu, session: Session, devices: Devices) -> None:
    if devices.keyboard.s.down:
        menu.choice += 1
    if devices.keyboard.escape.down:
        Session.leave()
    if GUI.button(Rect(10, 10, 100, 30), "Play"):
        menu.clicks += 1
        if session.state == SessionState.OFFLINE:
            Session.start(Arena())
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    path = tmp_path_factory.mktemp("menus") / "main.py"
    path.write_text(GAME)
    return tidemill.load(path)


def test_a_match_takes_keys_and_clicks_and_lists_its_session_calls(game):
    match = game.match()
    match.press("s")
    match.press("s")
    match.click(200, 200)
    match.click(20, 20)
    menu = match.local.singleton("Menu")
    assert (menu.choice, menu.clicks, match.tick, match.session_calls) == (2, 1, 0, [])
    match.press("escape")
    assert match.session_calls == ["leave"]
    with pytest.raises(ValueError, match="down_arrow"):
        match.press("down_arow")


def test_a_launched_game_goes_from_its_menu_to_a_match_and_back(game):
    play = game.launch()
    play.frames(2)
    assert play.match is None
    play.click(20, 20)
    play.hold("d")
    play.frames(10)
    assert play.match.singleton("Hero").x >= 9
    assert play.render().shape == (240, 320, 4)
    play.press("escape")
    assert play.match is None
