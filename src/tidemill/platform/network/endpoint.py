"""One UDP socket and the QUIC connections on it, in both directions."""

import logging
import os
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from aioquic import tls
from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE, QuicConfiguration
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, pull_quic_header

from tidemill.engine.net.common.transport_messages import TransportKind
from tidemill.platform.network.addresses import Address, match_number, show_address
from tidemill.platform.network.certificates import fingerprint_of
from tidemill.runtime.match.session import TransportMessage

if TYPE_CHECKING:
    from tidemill.platform.network.browsers import Browser

PROTOCOL = "tidemill/1"
BROWSER_PROTOCOL = "h3"
REFUSED = 1  # The error code of a close whose reason is for the player.
MOST_QUEUED = 128  # Datagrams that wait for the congestion window. Newer ones replace them.
MOST_READ_AT_ONCE = 256
ACK_DELAY = 0.024  # Just within the 25 ms that aioquic tells its peers.
LONGEST_ROUTE = 16
STREAM_WINDOW = 1 << 14  # Streams carry only greetings.
SOCKET_BUFFER = 1 << 21

_log = logging.getLogger("quic")
_log.addHandler(logging.NullHandler())  # A peer's faults are shown only if logging is set up.


@dataclass(eq=False)
class Peer:
    """A connection. The caller's first stream names the match that it wants, and then ends."""

    number: int
    quic: QuicConnection
    wanted: Address | None = None  # For one that this machine called.
    route: bytes = b""
    ready: bool = False
    browser: "Browser | None" = None
    identifiers: set[bytes] = field(default_factory=set)


def bind_socket(port: int) -> socket.socket:
    """Open a UDP socket on the address in `TIDEMILL_BIND`, or else on all of them."""
    host = os.environ.get("TIDEMILL_BIND") or ("::" if socket.has_dualstack_ipv6() else "0.0.0.0")
    udp = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    try:
        if udp.family == socket.AF_INET6:
            udp.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        with suppress(OSError):  # Linux gives what it can, where macOS may refuse.
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SOCKET_BUFFER)
        udp.bind((host, port))
    except BaseException:
        udp.close()
        raise
    udp.setblocking(False)
    return udp


def _base_configuration() -> QuicConfiguration:
    """Return the settings that both directions share."""
    return QuicConfiguration(
        alpn_protocols=[PROTOCOL],
        max_datagram_frame_size=SMALLEST_MAX_DATAGRAM_SIZE,
        max_data=STREAM_WINDOW,
        max_stream_data=STREAM_WINDOW,
        idle_timeout=30.0,
        verify_mode=ssl.CERT_NONE,  # No authority knows the host. An invite's fingerprint does.
    )


def host_configuration(certificate: Any, key: Any, browsers: bool) -> QuicConfiguration:
    """Return the settings for taking calls."""
    protocols = [PROTOCOL, *[BROWSER_PROTOCOL] * browsers]
    return replace(
        _base_configuration(),
        is_client=False,
        alpn_protocols=protocols,
        certificate=certificate,
        private_key=key,
    )


def _get_ready_to_send(quic: QuicConnection) -> None:
    """Do two things that aioquic has no settings for, so this is where to look when it changes.

    Its queue of datagrams would grow without end. And it would acknowledge each packet in one of
    its own, doubling the traffic, where the acknowledgement can wait for the next datagram.
    """
    if len(quic._datagrams_pending) >= MOST_QUEUED:
        quic._datagrams_pending.popleft()
    quic._ack_delay = ACK_DELAY
    if (space := quic._spaces[tls.Epoch.ONE_RTT]).ack_at is not None:
        space.ack_at = 0.0


class Endpoint:
    """It takes calls only while `accepting`. What happens goes to `post`."""

    def __init__(
        self, port: int, post: Callable[[TransportMessage], None], numbers: Iterator[int]
    ) -> None:
        self.socket = bind_socket(port)
        self.port: int = self.socket.getsockname()[1]
        self.accepting: QuicConfiguration | None = None
        self.most_callers = 0
        self.peers: dict[int, Peer] = {}
        self._post = post
        self._numbers = numbers
        self._by_identifier: dict[bytes, Peer] = {}
        self._stirred: set[Peer] = set()
        self._timers: dict[Peer, float] = {}

    def call(self, number: int, wanted: Address, socket_address: Any, now: float) -> None:
        """Start a connection to a socket address."""
        configuration = replace(_base_configuration(), migrate_to_preferred_address=False)
        peer = Peer(number, QuicConnection(configuration=configuration), wanted)
        self._add(peer)
        peer.quic.connect(socket_address, now)

    def send(self, peer: Peer, datagram: bytes) -> None:
        """Queue a datagram, unless the peer has yet to prove who it is."""
        if peer.ready and not peer.quic.is_closing():
            _get_ready_to_send(peer.quic)
            self._stirred.add(peer)
            # A ValueError is for a datagram of this size. A peer that takes none is dropped.
            with self._containing(peer), suppress(ValueError):
                (peer.browser.send if peer.browser else peer.quic.send_datagram_frame)(datagram)

    def hang_up(self, peer: Peer, now: float, refusal: str = "") -> None:
        """Close a connection, after what is queued on it."""
        if peer.browser and refusal:  # A page would not get the text if the connection closed too.
            peer.ready = False
            self._stirred.add(peer)
            with self._containing(peer):
                peer.browser.close(refusal)
            return
        with self._containing(peer):
            self._transmit(peer, now)
            peer.quic.close(REFUSED if refusal else 0, reason_phrase=refusal)
            self._transmit(peer, now)
        self._remove(peer)

    def read(self, now: float) -> None:
        """Take what has reached the socket."""
        for _ in range(MOST_READ_AT_ONCE):
            try:
                data, socket_address = self.socket.recvfrom(2048)
            except ConnectionError:  # Windows reports an earlier datagram's bounce this way.
                continue
            except OSError:
                return
            if peer := self._peer_for(data):
                self._stirred.add(peer)
                with self._containing(peer):
                    peer.quic.receive_datagram(data, socket_address, now)

    def _peer_for(self, data: bytes) -> Peer | None:
        try:
            header = pull_quic_header(Buffer(data=data), host_cid_length=8)
        except ValueError:
            return None
        if peer := self._by_identifier.get(header.destination_cid):
            return peer
        is_first = header.packet_type == QuicPacketType.INITIAL
        if not (self.accepting and is_first and len(data) >= SMALLEST_MAX_DATAGRAM_SIZE):
            return None
        if header.version not in self.accepting.supported_versions or not self._make_room():
            return None
        quic = QuicConnection(
            configuration=self.accepting,
            original_destination_connection_id=header.destination_cid,
        )
        peer = Peer(next(self._numbers), quic)
        self._add(peer)
        self._identify(peer, header.destination_cid)
        return peer

    def _make_room(self) -> bool:
        """Drop the oldest unfinished handshake if need be, so that such cannot lock others out."""
        if len(self.peers) >= self.most_callers:
            if stalled := next((peer for peer in self.peers.values() if not peer.ready), None):
                self._remove(stalled)
        return len(self.peers) < self.most_callers

    def work(self, now: float) -> float | None:
        """Handle timers and events, send what is due, and return when to do so again."""
        for peer in [peer for peer, due in self._timers.items() if due <= now]:
            self._stirred.add(peer)
            with self._containing(peer):
                peer.quic.handle_timer(now)
        while self._stirred:
            peer = self._stirred.pop()
            with self._containing(peer):
                while peer.number in self.peers and (event := peer.quic.next_event()):
                    self._handle(peer, event, now)
                if peer.number in self.peers:
                    self._transmit(peer, now)
                    self._timers[peer] = peer.quic.get_timer() or now + 1
        return min(self._timers.values(), default=None)

    @contextmanager
    def _containing(self, peer: Peer) -> Iterator[None]:
        """Drop a peer that makes QUIC or HTTP/3 raise, as by stopping a stream, and go on."""
        try:
            yield
        except Exception:
            _log.warning("dropped a connection", exc_info=True)
            self._remove(peer)
            self._post(TransportMessage(TransportKind.LOST, peer.number))

    def _handle(self, peer: Peer, event: events.QuicEvent, now: float) -> None:
        match event:
            case events.ProtocolNegotiated() if event.alpn_protocol == BROWSER_PROTOCOL:
                from tidemill.platform.network.browsers import Browser

                peer.browser = Browser(peer.quic)
            case events.DatagramFrameReceived() | events.StreamDataReceived() if peer.browser:
                for kind, match_id, body in peer.browser.take(event):
                    peer.ready = kind != TransportKind.LOST
                    self._post(TransportMessage(kind, peer.number, match_id, body))
            case events.DatagramFrameReceived() if peer.ready:
                self._post(TransportMessage(TransportKind.DATAGRAM, peer.number, 0, event.data))
            case events.HandshakeCompleted() if peer.wanted:
                self._greet(peer, peer.wanted, now)
            case events.StreamDataReceived() if not peer.ready and not peer.wanted:
                peer.route = (peer.route + event.data)[:LONGEST_ROUTE]
                if event.end_stream and (socket_address := peer.quic.get_peer_address()):
                    peer.ready = True
                    address = show_address(*socket_address[:2]).encode()
                    self._post(
                        TransportMessage(
                            TransportKind.ADDRESS, peer.number, match_number(peer.route), address
                        )
                    )
            case events.ConnectionIdIssued():
                self._identify(peer, event.connection_id)
            case events.ConnectionIdRetired():
                peer.identifiers.discard(event.connection_id)
                self._by_identifier.pop(event.connection_id, None)
            case events.ConnectionTerminated():
                self._remove(peer)
                refusal = event.reason_phrase if event.error_code == REFUSED else ""
                if peer.ready:
                    text = refusal.encode()
                    self._post(TransportMessage(TransportKind.LOST, peer.number, 0, text))

    def _greet(self, peer: Peer, wanted: Address, now: float) -> None:
        # The handshake has already proved that the host holds this certificate's key.
        if wanted.fingerprint in ("", fingerprint_of(peer.quic.tls.peer_certificates[0])):
            peer.ready = True
            stream = peer.quic.get_next_available_stream_id(is_unidirectional=True)
            peer.quic.send_stream_data(stream, wanted.match.encode(), end_stream=True)
            return
        problem = "the machine at that address is not the one in the invite; ask for a new one"
        self._post(TransportMessage(TransportKind.FAILED, peer.number, 0, problem.encode()))
        self.hang_up(peer, now)

    def _transmit(self, peer: Peer, now: float) -> None:
        for data, socket_address in peer.quic.datagrams_to_send(now):
            with suppress(OSError):  # A datagram may always be lost.
                self.socket.sendto(data, socket_address)

    def _add(self, peer: Peer) -> None:
        self.peers[peer.number] = peer
        self._identify(peer, peer.quic.host_cid)
        self._stirred.add(peer)

    def _identify(self, peer: Peer, identifier: bytes) -> None:
        peer.identifiers.add(identifier)
        self._by_identifier[identifier] = peer

    def _remove(self, peer: Peer) -> None:
        self.peers.pop(peer.number, None)
        self._timers.pop(peer, None)
        self._stirred.discard(peer)
        for identifier in peer.identifiers:
            self._by_identifier.pop(identifier, None)

    def close(self, now: float) -> None:
        """Close every connection, and the socket."""
        for peer in list(self.peers.values()):
            self.hang_up(peer, now)
        self.socket.close()
