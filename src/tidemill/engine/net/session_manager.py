"""One machine's session: the server or client that it has now, and the changes between them."""

from typing import Literal

from tidemill.engine.core.containers.utf8 import from_utf8
from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import native, record
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import Bytes, Fixed, address_of, copy_bytes, free
from tidemill.engine.frame.clock import SECOND
from tidemill.engine.net.client.client import Client
from tidemill.engine.net.common.connection import NetContext, set_bytes, text_of
from tidemill.engine.net.common.enums import DisconnectReason, SessionState
from tidemill.engine.net.common.invites import with_port
from tidemill.engine.net.common.protocol import COOKIE_SIZE, LARGEST_DATAGRAM
from tidemill.engine.net.common.roster import Roster
from tidemill.engine.net.common.setup import Setup
from tidemill.engine.net.common.transport_messages import (
    Topic,
    TransportMessage,
    body_of,
    notices_in,
    post,
)
from tidemill.engine.net.requests import DEFAULT_PORT
from tidemill.engine.net.server.admission import Admission
from tidemill.engine.net.server.server import Server
from tidemill.engine.serialisation.digest import digest_of
from tidemill.engine.serialisation.type_queries import Packing
from tidemill.engine.serialisation.wire import Malformed, Output, Reader
from tidemill.engine.world.schedule.local_handlers import ALWAYS, confirm_heard, forget_heard
from tidemill.engine.world.state.collector import collect
from tidemill.engine.world.storage.runner import runner
from tidemill.engine.world.storage.world_state import WorldState


@record
class SavedCookie:
    address: uint64  # A digest of where it may be shown.
    cookie: Fixed[uint8, Literal[16]]


@record
class ConnectionEvent:
    """A `Connected` or a `Disconnected` that local code has yet to hear."""

    connected: bool
    reason: DisconnectReason
    message: Buffer[uint8]


@native
class SessionManager:
    setup: Setup
    office: NetContext
    inbox: Buffer[uint8]
    door: Admission
    server: Server | None
    client: Client | None
    listening: bool
    invite: Buffer[uint8]
    is_in: bool  # Local code has been told of this match.
    changes: Buffer[ConnectionEvent]
    calls: int  # How many peers it has called.
    address: Buffer[uint8]  # The last that it called, and the port to assume.
    port: int
    cookies: Buffer[SavedCookie]
    listening_port: int  # That `open` was given, or 0 if the system chose it.
    warned_of: Buffer[int]  # The commands that were reported for having no match.

    def __init__(self, setup: Setup) -> None:
        self.setup, self.office, self.door = setup, setup.office, Admission(setup)

    def state(self) -> SessionState:
        client = self.client
        if client is not None:
            plays = client.playback.timeline is not None and client.successor < 0
            return SessionState.CONNECTED if plays else SessionState.CONNECTING
        return SessionState.OFFLINE if self.server is None else SessionState.CONNECTED

    def host(self, world: WorldState, with_player: bool) -> Server:
        """Run a closed match here. The machine must be offline."""
        roster = Roster(self.setup.game, self.setup.form)
        if with_player:
            roster.host, roster.reach(0).wanted = 0, True
        self.setup.hashes.clear()
        self._note_change(True, DisconnectReason.LEFT, "")
        return self._serve(world, roster)

    def _serve(self, world: WorldState, roster: Roster) -> Server:
        server = self.server = self.door.server = Server(self.setup, world, roster)
        confirm_heard(ALWAYS)
        self.show()
        return server

    def open(self, server: Server, port: int) -> None:
        """Admit others."""
        server.roster.open = True
        server.successors_changed()
        if not self.listening:
            self.listening, self.listening_port = True, port
            self.office.tell(Topic.LISTEN, 0, port)
        elif port not in (self.listening_port, DEFAULT_PORT) and self.listening_port != 0:
            self.office.report(
                f"`Session.open` cannot move the match to port {port}, "
                f"so it stays on port {self.listening_port}"
            )

    def connect(self, address: Output, port: int) -> None:
        """Start to join a match. The machine must be offline."""
        client = self.client = Client(self.setup)
        set_bytes(self.address, address.items, len(address))
        self.port = port
        self.setup.hashes.clear()
        copy_bytes(address_of(client.cookie[0]), self._cookie(), COOKIE_SIZE)
        forget_heard()
        self._call(client)

    def _call(self, client: Client) -> None:
        self.calls += 1
        post(self.office.outbox, Topic.CONNECT, -self.calls, self.port, self.address)
        client.call(-self.calls)

    def _cookie(self) -> Bytes:
        """Return the cookie that the address gave, or zeros. No other server is ever shown it."""
        place, port = Output(), DEFAULT_PORT if self.port < 0 else self.port
        write_utf8(place, with_port(text_of(self.address), port))
        key = digest_of(place.items, len(place), Packing.EXACT)
        place.release()
        for index in range(len(self.cookies)):
            if self.cookies[index].address == key:
                return address_of(self.cookies[index].cookie[0])
        self.cookies.resize(len(self.cookies) + 1)
        self.cookies[len(self.cookies) - 1].address = key
        return address_of(self.cookies[len(self.cookies) - 1].cookie[0])

    def leave(self, reason: DisconnectReason, message: str, later: int = 0) -> None:
        """Go offline, and tell local code why. Of its commands, only the newest `later` stay."""
        client, server = self.client, self.server
        if client is None and server is None:
            return
        self._note_change(False, reason, message)
        self.client = self.server = None
        orders = runner().orders
        orders.drop(len(orders) - later)
        orders.spent = 0
        if client is not None:
            if not client.is_over:
                client.say_goodbye()
            self._hang_up(client)
            client.release()
        if server is not None:
            ended = reason == DisconnectReason.ENDED
            self.door.dismiss(-1, reason if ended else DisconnectReason.SERVER_LEFT, "")
            self.door.server = None
            server.release()
        if self.listening:
            self.listening = False
            self.office.tell(Topic.STOP_LISTENING, 0, 0)
        self.setup.room.clear()
        self.invite.clear()
        self.show()

    def _hang_up(self, client: Client) -> None:
        if client.playback.timeline is not None and client.successor < 0:
            copy_bytes(self._cookie(), address_of(client.cookie[0]), COOKIE_SIZE)
        self.office.tell(Topic.HANG_UP, client.line.peer, 0)

    def _note_change(self, connected: bool, reason: DisconnectReason, message: str) -> None:
        self.is_in = connected
        self.changes.resize(len(self.changes) + 1)
        change = self.changes[len(self.changes) - 1]
        change.connected, change.reason = connected, reason
        write_utf8(change.message, message)
        if not connected:
            post(self.office.outbox, Topic.OFFLINE, 0, reason.value, change.message)

    def update(self, flicks: int) -> None:
        """Read the inbox, run what is due, and fill the outbox."""
        self.office.step = max(flicks, 0)
        self.office.now += self.office.step
        for notice in notices_in(self.inbox):
            self._take(notice)
        if len(self.inbox) > 0:
            self.inbox.clear()
            collect(runner().local)  # What was dropped made exceptions.
        self.door.update()
        if (client := self.client) is not None:
            self._advance_client(client)
        elif (server := self.server) is not None:
            server.advance(flicks)
            if server.world.ended:
                self.leave(DisconnectReason.ENDED, "")
        self.show()

    def _take(self, notice: TransportMessage) -> None:
        client, body, topic = self.client, body_of(notice), notice.topic
        client = client if client is not None and client.line.peer == notice.peer else None
        if topic == Topic.DATAGRAM and notice.size <= LARGEST_DATAGRAM:
            waited = notice.number * SECOND // 1_000_000
            try:
                if client is not None:
                    client.take(Reader(body, notice.size), waited)
                else:
                    self.door.take(notice.peer, Reader(body, notice.size), waited)
            except Malformed:
                return
        elif topic == Topic.ADDRESS:
            self.door.add_caller(notice.peer, body, notice.size)
        elif topic == Topic.LISTENING:
            room, _, invite = from_utf8(body, notice.size).partition("\n")
            self.setup.room.clear()
            self.invite.clear()
            write_utf8(self.setup.room, room)
            write_utf8(self.invite, invite)
        elif topic == Topic.LOST and client is not None:
            reason = DisconnectReason.REFUSED if notice.size else DisconnectReason.SERVER_LEFT
            client.end(reason, from_utf8(body, notice.size))
        elif topic == Topic.LOST:
            self.door.lose_caller(notice.peer)
        elif topic == Topic.FAILED and client is not None:
            client.end(DisconnectReason.FAILED, from_utf8(body, notice.size))
        elif topic == Topic.FAILED and notice.peer == 0 and self.listening:
            self.leave(DisconnectReason.FAILED, from_utf8(body, notice.size))

    def _advance_client(self, client: Client) -> None:
        client.advance()
        timeline = client.playback.timeline
        if timeline is not None and not self.is_in:
            self._note_change(True, DisconnectReason.LEFT, "")
        if not client.is_over:
            return
        successor = client.next_successor()
        if successor < 0 or timeline is None:
            self.leave(client.reason, text_of(client.message))
            return
        self._hang_up(client)
        client.successor = successor
        if successor != timeline.player:
            contact = timeline.roster.places[successor].contact
            set_bytes(self.address, contact.items, len(contact))
            self._call(client)
            return
        timeline.go_back()
        timeline.finish()
        server = self._serve(timeline.world, timeline.roster)
        server.take_over(successor)
        timeline.release(True)
        client.playback.timeline = self.client = None
        client.release()
        self.listening, self.listening_port = True, 0
        self.office.tell(Topic.LISTEN, 0, -1)

    def show(self) -> None:
        """Tell the runner what local code sees."""
        me, server, client = runner(), self.server, self.client
        me.match, me.verified, me.player = None, None, -1
        if server is not None:
            me.match, me.player = server.world, server.roster.host
        elif client is not None and (timeline := client.playback.timeline) is not None:
            me.match, me.verified, me.player = timeline.world, timeline.shadow, timeline.player
            me.verified_alpha = client.playback.verified_alpha

    def release(self) -> None:
        self.leave(DisconnectReason.LEFT, "")
        self.door.release()
        for change in self.changes:
            change.message.release()
        self.changes.release()
        self.inbox.release()
        self.invite.release()
        self.address.release()
        self.cookies.release()
        self.warned_of.release()
        self.setup.release()
        free(self)
