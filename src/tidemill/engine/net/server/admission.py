"""Letting clients into a server's match, and seeing them out.

A peer that is sent away is remembered until its connection goes, and is told again whenever it
calls, so no lost datagram leaves it wondering. The door outlives the server for that reason.
"""

from tidemill.engine.core.containers.utf8 import from_terminated
from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.memory.byte_runs import same_bytes
from tidemill.engine.core.primitives.marks import native, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, address_of, copy_bytes, free
from tidemill.engine.net.common.connection import LATEST_STAMP, STAMP, put_text, set_bytes
from tidemill.engine.net.common.enums import DisconnectReason
from tidemill.engine.net.common.protocol import (
    CONSTANT_DIGEST_SIZE,
    COOKIE_SIZE,
    FRAME,
    RELOAD_WAIT,
    VERSION,
    Packet,
)
from tidemill.engine.net.common.setup import Block, Setup
from tidemill.engine.net.common.sha256 import DIGEST_SIZE, sha256
from tidemill.engine.net.server.remote_player import RemotePlayer
from tidemill.engine.net.server.server import Server
from tidemill.engine.serialisation.type_queries import name_size
from tidemill.engine.serialisation.wire import Malformed, Reader, put_bytes, put_number

LONGEST_IDENTITY = 64
LONGEST_NAMES = 100
FAREWELL_COPIES = 3


@record
class IncomingPeer:
    """A peer that the transport has announced."""

    peer: int
    address: Buffer[uint8]
    attempt: int
    player: int  # Or -1.
    patience: int  # Until then, one of the two may be reloading, so builds may differ.
    dismissed: bool  # In this attempt.
    reason: DisconnectReason
    message: Buffer[uint8]


@native
class Admission:
    setup: Setup
    server: Server | None
    callers: Buffer[IncomingPeer]

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def _find(self, peer: int) -> int:
        for index in range(len(self.callers)):
            if self.callers[index].peer == peer:
                return index
        return -1

    def add_caller(self, peer: int, address: Bytes, size: int) -> None:
        if self._find(peer) < 0:
            self.callers.resize(len(self.callers) + 1)
            caller = self.callers[len(self.callers) - 1]
            caller.peer, caller.player = peer, -1
            set_bytes(caller.address, address, size)

    def lose_caller(self, peer: int) -> None:
        index = self._find(peer)
        if index >= 0:
            self._unseat(self.callers[index], False)
            self.callers[index].address.release()
            self.callers[index].message.release()
            self.callers[index] = self.callers[len(self.callers) - 1]
            self.callers.count -= 1

    def take(self, peer: int, source: Reader, waited: int) -> None:
        """Act on a datagram. It raises `Malformed` for one that should be dropped."""
        index = self._find(peer)
        if index < 0:
            return
        caller, server = self.callers[index], self.server
        kind, attempt = source.take(1)[0], source.below(1 << 62)
        if attempt < caller.attempt:
            return
        guest = server.guest_of(caller.player) if server is not None else None
        if kind == Packet.HELLO and attempt > caller.attempt:
            self._take_hello(caller, attempt, source)
        elif kind == Packet.LEAVE:
            self._unseat(caller, True)
        elif caller.dismissed and attempt == caller.attempt:
            self._say_farewell(caller)
        elif server is None or guest is None or attempt > caller.attempt:
            self.setup.office.begin(Packet.STRANGER, attempt)
            self.setup.office.send(peer)
        elif kind == Packet.PLAY and source.number() == guest.line.epoch:
            guest.take_play(source, waited, server.world.tick, server.time())
        else:
            guest.line.silence = 0

    def _take_hello(self, caller: IncomingPeer, attempt: int, source: Reader) -> None:
        server, setup = self.server, self.setup
        if source.number() != VERSION:
            caller.attempt = attempt
            self._refuse(caller, "the host has another version of Tidemill; update both")
            return
        simulation, stamp = source.word(), source.below(LATEST_STAMP) * STAMP
        cookie, size = source.take(COOKIE_SIZE), source.below(LONGEST_IDENTITY + 1)
        identity = source.take(size)
        if server is None:  # Silence, since this machine may be about to take over.
            return
        if simulation != setup.simulation_id and caller.player >= 0 and caller.patience == 0:
            caller.patience = setup.office.now + RELOAD_WAIT
        if simulation != setup.simulation_id and setup.office.now < caller.patience:
            self._keep_waiting(server, caller, attempt)
            return
        caller.attempt, caller.dismissed, caller.patience = attempt, False, 0
        if simulation != setup.simulation_id:
            self._refuse(caller, self._other_build(source))
            return
        guest = self._admit(server, caller, cookie)
        if guest is None:
            return
        guest.line.peer, guest.line.attempt, guest.line.silence = caller.peer, attempt, 0
        guest.line.their_stamp, guest.line.arrived = stamp, setup.office.now
        guest.note_stamp(stamp, stamp - FRAME, server.time())
        guest.restart()
        contact = server.roster.places[guest.player].contact
        set_bytes(contact, caller.address.items, len(caller.address))
        if size > 0 and len(contact) > 0:
            contact.append(ord("#"))
            put_bytes(contact, identity, size)
        server.successors_changed()

    def _keep_waiting(self, server: Server, caller: IncomingPeer, attempt: int) -> None:
        """Keep both sides from taking the other for gone."""
        if (seated := server.guest_of(caller.player)) is not None:
            seated.line.silence = 0
        self.setup.office.begin(Packet.WAIT, attempt)
        self.setup.office.send(caller.peer)

    def _other_build(self, digests: Reader) -> str:
        """Explain a refusal, naming the constants whose digests the client lacks."""
        own, names = Reader(self.setup.constants.items, len(self.setup.constants)), ""
        theirs = range(0, digests.left() - 1, CONSTANT_DIGEST_SIZE)
        while own.left() > 0 and digests.left() > 0 and len(names) < LONGEST_NAMES:
            ours, name = own.take(CONSTANT_DIGEST_SIZE), own.take(name_size(own.take(0)) + 1)
            if not any(
                same_bytes(ours, digests.take(0) + at, CONSTANT_DIGEST_SIZE) for at in theirs
            ):
                names += f"{', ' if names else ''}`{from_terminated(name)}`"
        detail = f", with another {names}" if names else ""
        return f"the host has another build of the game{detail}; update so that both are the same"

    def _admit(self, server: Server, caller: IncomingPeer, cookie: Bytes) -> RemotePlayer | None:
        if (seated := server.guest_of(caller.player)) is not None:
            return seated
        roster, block = server.roster, Block()
        digest, player = address_of(block.data[0]), -1
        sha256(digest, cookie, COOKIE_SIZE)
        for index in range(len(roster.places)):
            known = address_of(roster.places[index].cookie_digest[0])
            if index != roster.host and same_bytes(known, digest, DIGEST_SIZE):
                player = index
        if not roster.open and (player < 0 or roster.places[player].excluded):
            self._refuse(caller, "the match is closed")
            return None
        is_new = player < 0
        player = _free_place(server) if is_new else player
        if player < 0:
            self._refuse(caller, "the match is full")
            return None
        self.dismiss(player, DisconnectReason.KICKED, "this player has joined from elsewhere")
        guest = RemotePlayer(self.setup, player)
        server.seat(guest)
        caller.player, kept = player, address_of(guest.cookie[0])
        copy_bytes(kept, cookie, COOKIE_SIZE)
        if is_new:
            self.setup.draw_secret(kept, COOKIE_SIZE)
            sha256(address_of(roster.places[player].cookie_digest[0]), kept, COOKIE_SIZE)
        return guest

    def update(self) -> None:
        """Read the guests' streams, and drop those who are silent or break the protocol."""
        server = self.server
        for caller in self.callers:
            guest = server.guest_of(caller.player) if server is not None else None
            if server is None or guest is None:
                continue
            if guest.line.is_silent(self.setup.office):
                self._unseat(caller, False)
                continue
            try:
                guest.read_messages(server.roster, server.world.tick)
            except Malformed as problem:
                self._send_away(caller, DisconnectReason.KICKED, str(problem))

    def dismiss(self, player: int, reason: DisconnectReason, message: str) -> None:
        """Send one player away, or with -1 all of them."""
        for caller in self.callers:
            if caller.player >= 0 and (player < 0 or caller.player == player):
                self._send_away(caller, reason, message)

    def _refuse(self, caller: IncomingPeer, message: str) -> None:
        self._send_away(caller, DisconnectReason.REFUSED, message)

    def _send_away(self, caller: IncomingPeer, reason: DisconnectReason, message: str) -> None:
        copies = FAREWELL_COPIES if caller.player >= 0 else 1
        self._unseat(caller, True)
        caller.dismissed, caller.reason = True, reason
        caller.message.clear()
        write_utf8(caller.message, message)
        for _ in range(copies):
            self._say_farewell(caller)

    def _say_farewell(self, caller: IncomingPeer) -> None:
        out = self.setup.office.begin(Packet.FAREWELL, caller.attempt)
        put_number(out, caller.reason.value)
        put_text(out, caller.message)
        self.setup.office.send(caller.peer)

    def _unseat(self, caller: IncomingPeer, excluded: bool) -> None:
        server = self.server
        if server is not None and (guest := server.guest_of(caller.player)) is not None:
            server.unseat(guest, excluded)
        caller.player = -1

    def release(self) -> None:
        while len(self.callers) > 0:
            self.lose_caller(self.callers[0].peer)
        self.callers.release()
        free(self)


def _free_place(server: Server) -> int:
    """Return the lowest place never used, or else that of the player gone longest, or -1."""
    places = server.roster.places
    if len(places) < server.setup.game.max_players:
        return len(places)
    found = -1
    for player in range(len(places)):
        if not places[player].present and not places[player].wanted:
            if found < 0 or places[player].left_tick < places[found].left_tick:
                found = player
    return found
