"""Which menu is up, and how the session and the player change that."""

from dataclasses import dataclass, field
from enum import Enum

from tidemill.engine.audio.api import Audio
from tidemill.engine.core.primitives.marks import Effect, effect, mark, record
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.devices.api import Devices
from tidemill.engine.devices.controls import Controls
from tidemill.engine.draw.api.draw import Screen
from tidemill.engine.gui.api import GUI
from tidemill.engine.gui.base.update import gui
from tidemill.engine.math.rect import Rect
from tidemill.engine.net.common.enums import DisconnectReason, SessionState
from tidemill.engine.net.session import Disconnected, Session
from tidemill.engine.world.api.entity import PlayerID


class Page(Enum):
    """The menu that is up. `PLAYING` is none."""

    TITLE = 0
    PLAYING = 1
    JOIN = 2
    ROOM = 3
    SETTINGS = 4


@record
@mark(role="singleton", local=True)
@dataclass
class Lobby:
    """The menus' state. Set `page` to open or close one."""

    page: Page = Page.TITLE
    playing: bool = False  # No page is up, the match is on, and the closing press was released.
    new_game: bool = False  # For one frame, as a match that the menus started begins.
    volume: float32 = 1.0  # Of the master bus.
    seats: list[PlayerID] = field(default_factory=list)  # Who is in the match.
    message: str = ""  # Why the last match ended, or could not be joined.
    code: str = ""  # What is typed on the join page.
    is_public: bool = False  # This machine's room is on the public list.
    _previous: Page = Page.TITLE  # What the settings go back to.
    _has_chosen: bool = False
    _is_joining: bool = False
    _is_starting: bool = False
    _is_held: bool = True


@effect(Effect.DRAW | Effect.LOCAL)
@mark(alters="lobby")
def update_lobby(lobby: Lobby, session: Session, devices: Devices, button: Rect) -> Page:
    """Follow the session and the player for a frame, and return the page to draw.

    While no page is up, Escape, Start or a button in the rectangle `button` opens the room page.
    Escape also does so over a modal of the game's that has no use for it.
    """
    is_connected = session.state == SessionState.CONNECTED
    is_shared = is_connected and (session.open or not session.server)
    if is_shared and (lobby._is_joining or not lobby._has_chosen):
        lobby.page, lobby._is_joining = Page.PLAYING, False
    lobby._has_chosen |= lobby.page != Page.TITLE
    lobby.new_game = lobby._is_starting and is_connected
    lobby._is_starting &= not is_connected
    shown = lobby.page
    if shown == Page.PLAYING:
        is_clicked = button.width > 0 and GUI.button(button, "Menu")
        is_escaped = gui().dismissed != 0 and not gui().before.is_dismissable
        if is_clicked or is_escaped or devices.keyboard.escape.down or devices.gamepad.start.down:
            lobby.page = Page.ROOM
    is_closing = shown != Page.PLAYING or lobby.page != Page.PLAYING
    lobby._is_held = is_closing or (lobby._is_held and gui().swallowed != Controls())
    lobby.playing = is_connected and not lobby._is_held
    if lobby.volume != 1.0:
        Audio.set_volume(0, lobby.volume)
    return shown


@effect(Effect.DRAW)
def menu_button() -> Rect:
    """Return the usual place of the button that opens the room page: the top right."""
    return Rect(Screen.width - 84, 8, 76, 28)


@effect(Effect.LOCAL)
@mark(alters="lobby")
def start_alone(lobby: Lobby, page: Page) -> None:
    """Leave any match for a fresh one of this machine's own, and go to a page."""
    Session.start()
    lobby.page, lobby.is_public = page, False
    lobby._has_chosen, lobby._is_starting, lobby._is_joining = True, True, False


@effect(Effect.LOCAL)
@mark(alters="lobby")
def hear_disconnection(lobby: Lobby, lost: Disconnected) -> None:
    """Go back to the title, or stay on the join page, with the reason and a fresh match."""
    if lost.reason != DisconnectReason.LEFT:
        lobby.message = _REASONS[lost.reason] + (f": {lost.message}" if lost.message else ".")
        start_alone(lobby, Page.JOIN if lobby._is_joining else Page.TITLE)


_REASONS = {
    DisconnectReason.TIMED_OUT: "The host did not answer",
    DisconnectReason.REFUSED: "The room refused you",
    DisconnectReason.SERVER_LEFT: "The host left",
    DisconnectReason.FAILED: "Could not connect",
    DisconnectReason.ENDED: "The host ended the game",
    DisconnectReason.KICKED: "The host removed you",
}
