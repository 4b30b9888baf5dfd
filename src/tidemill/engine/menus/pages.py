"""The menus' pages. Each is a modal, which Escape or the east button closes."""

from tidemill.engine.core.primitives.marks import Effect, effect, mark
from tidemill.engine.core.primitives.raw import on_web
from tidemill.engine.devices.clipboard import Clipboard
from tidemill.engine.devices.device_manager import local_player_count
from tidemill.engine.frame.application import Application
from tidemill.engine.gui.api import GUI
from tidemill.engine.gui.layout_api import GUILayout
from tidemill.engine.menus.lobby import Lobby, Page, start_alone
from tidemill.engine.net.common.enums import SessionState
from tidemill.engine.net.session import Session

TITLE_SIZE, HEADING_SIZE = 36.0, 24.0
GAP = 8.0
MOST_ROOMS_SHOWN = 8


@effect(Effect.DRAW | Effect.LOCAL)
@mark(alters="lobby")
def title_page(lobby: Lobby, session: Session, title: str, tagline: str) -> None:
    """Draw the title page: play, host, join, settings and quit."""
    with GUILayout.modal() as modal:
        _label(title, TITLE_SIZE)
        _label(tagline)
        _label(lobby.message)
        GUILayout.space(GAP)
        if GUILayout.button("Play") or modal.dismissed:
            _enter(lobby, session, Page.PLAYING)
        if GUILayout.button("Host a room"):
            _enter(lobby, session, Page.ROOM)
            Session.open()
        if GUILayout.button("Join a room"):
            lobby.page, lobby.message = Page.JOIN, ""
        _settings_button(lobby)
        if not on_web() and GUILayout.button("Quit"):
            Application.quit()


def _enter(lobby: Lobby, session: Session, page: Page) -> None:
    lobby.page, lobby.message = page, ""
    if session.state == SessionState.OFFLINE:
        start_alone(lobby, page)


@effect(Effect.DRAW | Effect.LOCAL)
@mark(alters="lobby")
def join_page(lobby: Lobby, session: Session) -> None:
    """Draw the join page: a code to type, quick match and the public rooms."""
    with GUILayout.modal() as modal:
        GUILayout.label("Join a room", HEADING_SIZE)
        _label("Connecting…" if lobby._is_joining else lobby.message)
        _ways_to_join(lobby, session)
        if GUILayout.button("Back") or modal.dismissed:
            lobby.page, lobby.message = Page.TITLE, ""
            if lobby._is_joining:
                start_alone(lobby, Page.TITLE)


def _ways_to_join(lobby: Lobby, session: Session) -> None:
    lobby.code = GUILayout.text_field("Code or address", lobby.code)
    is_entered, code = GUI.entered(), lobby.code.strip()
    with GUI.disabled(not code):
        if (GUILayout.button("Join") or is_entered) and code:
            Session.join(code)
            lobby._is_joining = True
    if GUILayout.button("Quick match"):
        Session.quick_match()
        lobby._is_joining = lobby.is_public = True
    GUILayout.space(GAP)
    rooms = Session.public_rooms()
    for room in rooms[:MOST_ROOMS_SHOWN]:
        with GUI.key(room.code):
            if GUILayout.button(f"{room.name or room.code}  {room.players}/{room.max_players}"):
                Session.join(room.code)
                lobby._is_joining = True
    if not rooms:
        is_waiting = session.finding_rooms
        _label(session.room_error or ("Looking for rooms…" if is_waiting else "No public rooms"))


@effect(Effect.DRAW | Effect.LOCAL)
@mark(alters="lobby")
def room_page(lobby: Lobby, session: Session) -> None:
    """Draw the page that opens during a match: its code, inviting, settings and leaving."""
    with GUILayout.modal() as modal:
        is_alone = session.server and not session.open
        GUILayout.label("Menu" if is_alone else f"Room {session.room}", HEADING_SIZE)
        count = len(lobby.seats)
        _label("" if is_alone else "1 player" if count == 1 else f"{count} players")
        if GUILayout.button("Resume") or modal.dismissed:
            lobby.page = Page.PLAYING
        if is_alone:
            if GUILayout.button("Invite friends"):
                Session.open()
            if count <= local_player_count() and GUILayout.button("New game"):
                start_alone(lobby, Page.PLAYING)
        elif session.server:
            _hosting(lobby, session)
        _settings_button(lobby)
        if GUILayout.button("Leave"):
            start_alone(lobby, Page.TITLE)


def _hosting(lobby: Lobby, session: Session) -> None:
    _label(session.room_error)
    with GUI.disabled(not session.invite):
        if GUILayout.button("Copy the invite"):
            Clipboard.copy(session.invite)
    lobby.is_public = GUILayout.toggle("Anyone may join", lobby.is_public)
    if GUI.changed() and lobby.is_public:
        Session.publish()
    elif GUI.changed():
        Session.unpublish()


@effect(Effect.DRAW | Effect.LOCAL)
@mark(alters="lobby")
def settings_page(lobby: Lobby, session: Session) -> None:
    """Draw the settings page: the volume."""
    with GUILayout.modal() as modal:
        GUILayout.label("Settings", HEADING_SIZE)
        lobby.volume = GUILayout.slider("Volume", lobby.volume, 0, 1)
        if GUILayout.button("Back") or modal.dismissed:
            close_settings(lobby)


@effect(Effect.LOCAL)
@mark(alters="lobby")
def close_settings(lobby: Lobby) -> None:
    """Go back to the page that the settings were opened from."""
    lobby.page = lobby._previous


def _settings_button(lobby: Lobby) -> None:
    if GUILayout.button("Settings"):
        lobby._previous, lobby.page = lobby.page, Page.SETTINGS


def _label(text: str, size: float = 0.0) -> None:
    if text:
        GUILayout.label(text, size)
