"""Carrying a session over to a new build, on connections that stay open.

The new server knows its callers but has no guests, so it tells each that it is a stranger. They
say hello again with their cookies, and are sent the world, without having left the match.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import export, native
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Fixed, free
from tidemill.engine.net.client.client import Client
from tidemill.engine.net.common.connection import put_text, take_text
from tidemill.engine.net.common.protocol import MIGRATION_WAIT, RELOAD_WAIT
from tidemill.engine.net.driver import drive_session, own_link, settle
from tidemill.engine.net.server.server import Server
from tidemill.engine.net.session_manager import SessionManager
from tidemill.engine.reload.reload_state import ReloadState
from tidemill.engine.serialisation.wire import Output, Reader, put_number
from tidemill.engine.world.storage.game_info import INPUT
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import FIRST_PLAYER_SEAT, SEATS


@native
class SavedSession:
    now: int
    calls: int
    port: int
    listening: bool
    open: bool
    is_in: bool
    texts: Output  # The room, the invite and the address.
    callers: Output  # Each one's peer and address.
    places: Output  # The host, each place's state, and the successors.
    peer: int  # Of the server that a client is calling, or 0.
    attempt: int
    cookie: Fixed[uint8, Literal[16]]


@export
def keep_connections() -> SavedSession:
    """Keep what lets a new session use this one's connections."""
    link, kept = own_link(), SavedSession()
    kept.now, kept.calls, kept.port = link.office.now, link.calls, link.port
    kept.listening, kept.is_in = link.listening, link.is_in
    put_text(kept.texts, link.setup.room)
    put_text(kept.texts, link.invite)
    put_text(kept.texts, link.address)
    for caller in link.door.callers:
        put_number(kept.callers, caller.peer)
        put_text(kept.callers, caller.address)
    if (client := link.client) is not None:
        kept.peer, kept.attempt, kept.cookie = client.line.peer, client.line.attempt, client.cookie
    if (server := link.server) is not None:
        roster = server.roster
        kept.open = roster.open
        put_number(kept.places, roster.host)
        put_number(kept.places, len(roster.places))
        for place in roster.places:
            put_number(kept.places, place.sequence << 2 | place.wanted << 1 | int(place.present))
        roster.put_successors(kept.places)
    return kept


@export
def keep_session(kept: ReloadState) -> None:
    """Keep the match, unless it is a server's copy, which will be sent again."""
    if (server := own_link().server) is not None:
        kept.keep_match(server.world, runner().orders.commands, server.clock.phase)


@export
def restore_connections(kept: SavedSession) -> None:
    """Take the connections over, in a session that has launched or resumed."""
    link = own_link()
    link.office.now, link.calls, link.port = kept.now, kept.calls, kept.port
    link.listening = kept.listening
    source = Reader(kept.texts.items, len(kept.texts))
    take_text(source, link.setup.room)
    take_text(source, link.invite)
    take_text(source, link.address)
    source, address = Reader(kept.callers.items, len(kept.callers)), Buffer[uint8]()
    while source.left() > 0:
        peer = source.number()
        take_text(source, address)
        link.door.add_caller(peer, address.items, len(address))
    address.release()
    for caller in link.door.callers:
        caller.patience = kept.now + RELOAD_WAIT
    if (server := link.server) is not None:
        server.roster.open = kept.open
    elif kept.peer != 0 and link.client is None:
        client = link.client = Client(link.setup)
        client.cookie, client.line.attempt = kept.cookie, kept.attempt
        client.call(kept.peer)


@export
def resume_session(kept: ReloadState, session: SavedSession | None) -> None:
    """Go on with a session. With none before, the machine was playing alone."""
    link, match = own_link(), runner().match
    drive_session()
    if match is not None:
        server = link.host(match, True)
        link.changes.clear()  # Local code has heard of this match.
        server.clock.phase = kept.phase
        server.roster.places[0].present = match.tick > 0
        if session is not None:
            _restore_places(link, server, session)
        kept.send_commands()
    if session is not None:
        link.is_in = session.is_in
    settle()


def _restore_places(link: SessionManager, server: Server, kept: SavedSession) -> None:
    roster, seats = server.roster, server.world.tables[SEATS]
    source = Reader(kept.places.items, len(kept.places))
    roster.host = source.number()
    for player in range(source.number()):
        place, state = roster.reach(player), source.number()
        place.sequence, place.wanted, place.present = state >> 2, state & 2 != 0, state & 1 != 0
        if place.wanted and player != roster.host:
            place.expected = kept.now + MIGRATION_WAIT
        if FIRST_PLAYER_SEAT + player < seats.count:  # Turns list only what differs from this.
            held = seats.blocks[INPUT].data + (FIRST_PLAYER_SEAT + player) * roster.form.size
            roster.form.copy(roster.input_of(player), held)
    roster.take_successors(source)
    link.show()


@export
def free_connections(kept: SavedSession) -> None:
    kept.texts.release()
    kept.callers.release()
    kept.places.release()
    free(kept)
