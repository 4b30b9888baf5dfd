"""A browser's connection: one WebTransport session over HTTP/3, which carries the datagrams."""

from collections.abc import Iterator

from aioquic.buffer import encode_uint_var
from aioquic.h3.connection import H3Connection
from aioquic.h3.events import DatagramReceived, DataReceived, HeadersReceived
from aioquic.quic.connection import QuicConnection
from aioquic.quic.events import QuicEvent

from tidemill.engine.net.common.transport_messages import TransportKind
from tidemill.platform.network.addresses import match_number

CLOSE_SESSION = 0x2843
ACCEPTED = [(b":status", b"200"), (b"sec-webtransport-http3-draft", b"draft02")]


class Browser:
    """The request's path is `/`, or `/` and a match's ID."""

    def __init__(self, quic: QuicConnection) -> None:
        self._http = H3Connection(quic, enable_webtransport=True)
        self._session: int | None = None  # The stream of the request that was accepted.
        self._closed = False

    def take(self, event: QuicEvent) -> Iterator[tuple[TransportKind, int, bytes]]:
        """Handle an event, and give the kind, number and body of each message that follows."""
        for happened in self._http.handle_event(event):
            match happened:
                case _ if self._closed:
                    return
                case HeadersReceived() if self._session is None:
                    asked = dict(happened.headers)
                    if (asked.get(b":method"), asked.get(b":protocol")) == (
                        b"CONNECT",
                        b"webtransport",
                    ):
                        self._session = happened.stream_id
                        self._http.send_headers(self._session, ACCEPTED)
                        yield TransportKind.ADDRESS, match_number(asked.get(b":path", b"")[1:]), b""
                    else:
                        self._http.send_headers(happened.stream_id, [(b":status", b"404")], True)
                case DatagramReceived() if happened.stream_id == self._session:
                    yield TransportKind.DATAGRAM, 0, happened.data
                case DataReceived(stream_ended=True) if happened.stream_id == self._session:
                    self._closed = True
                    yield TransportKind.LOST, 0, b""

    def send(self, datagram: bytes) -> None:
        """Queue a datagram."""
        if self._session is not None:
            self._http.send_datagram(self._session, datagram)

    def close(self, reason: str) -> None:
        """End the session, with text that the page can show."""
        if self._session is not None and not self._closed:
            self._closed = True
            body = bytes(4) + reason.encode()
            capsule = encode_uint_var(CLOSE_SESSION) + encode_uint_var(len(body)) + body
            self._http.send_data(self._session, capsule, end_stream=True)
