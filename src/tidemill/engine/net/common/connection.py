"""One end of a connection: its two streams, its clocks, and the framing of PLAY datagrams."""

from tidemill.engine.core.containers.utf8 import from_utf8
from tidemill.engine.core.log import write_utf8
from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import native, record
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import Bytes, free
from tidemill.engine.frame.clock import MOST_OWED, SECOND
from tidemill.engine.net.common.protocol import (
    DATAGRAMS_PER_UPDATE,
    FRAME,
    LARGEST_DATAGRAM,
    LONGEST_TEXT,
    TIMEOUT,
    Packet,
)
from tidemill.engine.net.common.streams import BLOCK, Receiver, Sender
from tidemill.engine.net.common.transport_messages import TransportKind, post
from tidemill.engine.serialisation.wire import Output, Reader, put_bytes, put_number, put_run

STAMP = SECOND // 4000  # The unit of time on the wire.
LATEST_STAMP = 1 << 40
PIECE_OVERHEAD = 12
LONGEST_QUIET = SECOND // 45  # Between datagrams, while no tick gives a reason for one.


@native
class NetContext:
    """What every part of one machine's session shares: the time, and the outgoing messages."""

    now: int
    step: int  # How far `now` moved in this update.
    outbox: Buffer[uint8]
    packet: Buffer[uint8]  # The datagram being written.
    extra: Buffer[uint8]  # Its unreliable part.
    body: Buffer[uint8]  # The message being written.

    def begin(self, kind: Packet, attempt: int) -> Output:
        self.packet.clear()
        self.packet.append(int(kind))
        put_number(self.packet, attempt)
        return self.packet

    def send(self, peer: int) -> None:
        post(self.outbox, TransportKind.DATAGRAM, peer, 0, self.packet)

    def tell(self, kind: TransportKind, peer: int, number: int) -> None:
        """Post a message with no text."""
        post(self.outbox, kind, peer, number, Buffer[uint8]())

    def report(self, text: str) -> None:
        set_text(self.body, text)
        post(self.outbox, TransportKind.REPORT, 0, 0, self.body)

    def release(self) -> None:
        self.outbox.release()
        self.packet.release()
        self.extra.release()
        self.body.release()
        free(self)


@record
class Connection:
    peer: int
    attempt: int
    epoch: int
    sender: Sender
    receiver: Receiver
    silence: int
    sent: int  # When it last flushed.
    their_stamp: int  # The newest that has arrived, by their clock.
    arrived: int  # When it did, by ours.
    round_trip: int  # With the time that datagrams wait for a frame.
    ping: int  # Without.

    def is_silent(self, context: NetContext, patience: int = TIMEOUT) -> bool:
        """Count an update, and say whether the peer has timed out. A stall here is not theirs."""
        self.silence += least(context.step, MOST_OWED)
        return self.silence > patience

    def open(self, peer: int, attempt: int, their_stamp: int) -> None:
        """Begin an attempt to join, in which the peer's clock may have started afresh."""
        self.peer, self.attempt, self.silence, self.their_stamp = peer, attempt, 0, their_stamp

    def restart(self, epoch: int) -> None:
        """Drop both streams."""
        self.epoch = epoch
        self.sender.reset()
        self.receiver.reset()

    def take(self, context: NetContext, source: Reader, waited: int, most_held: int) -> bool:
        """Read a PLAY after its epoch, and say whether the newest unreliable part follows."""
        self.silence = 0
        self.receiver.take_piece(source, most_held)
        if source.left() == 0:
            return False
        stamp, echo = source.below(LATEST_STAMP) * STAMP, source.below(LATEST_STAMP) * STAMP
        held = source.below(LATEST_STAMP) * STAMP
        self.sender.take_receipt(source)
        if stamp < self.their_stamp:
            return False
        self.their_stamp, self.arrived = stamp, context.now - waited
        if 0 < echo <= context.now:
            ping = greatest(self.arrived - echo - held, 0)
            self.ping += (ping - self.ping) // 8 if self.round_trip else ping
            self.round_trip = least(context.now - echo + 1, SECOND)
        return True

    def is_due(self, context: NetContext) -> bool:
        """Say whether to flush in an update with no new tick. Fast displays must not send more."""
        backlog = self.sender.end() - self.sender.acknowledged
        return context.now - self.sent >= LONGEST_QUIET or backlog > BLOCK or context.step == 0

    def flush(self, context: NetContext) -> None:
        """Send this update's datagram with `context.extra`, and any blocks that are due."""
        tail, self.sent = context.body, context.now
        tail.clear()
        put_number(tail, context.now // STAMP)
        put_number(tail, self.their_stamp // STAMP)
        put_number(tail, greatest(context.now - self.arrived, 0) // STAMP)
        self.receiver.put_receipt(tail)
        put_bytes(tail, context.extra.items, len(context.extra))
        out = self._begin(context)
        room = LARGEST_DATAGRAM - len(out) - len(tail) - PIECE_OVERHEAD
        sent = self.sender.put_front(out, least(room, BLOCK))
        put_bytes(out, tail.items, len(tail))
        context.send(self.peer)
        for _ in range(DATAGRAMS_PER_UPDATE - 1):
            block = self.sender.next_block(sent, context.now)
            if block < 0:
                break
            again = context.now + self.round_trip + 2 * FRAME
            self.sender.put_block(self._begin(context), block, again)
            context.send(self.peer)
            sent = (block + 1) * BLOCK

    def _begin(self, context: NetContext) -> Output:
        out = context.begin(Packet.PLAY, self.attempt)
        put_number(out, self.epoch)
        return out


def put_text(out: Output, text: Output) -> None:
    """Write UTF-8, cut between two characters if it is too long."""
    size = least(len(text), LONGEST_TEXT)
    while 0 < size < len(text) and text[size] & 0xC0 == 0x80:
        size -= 1
    put_run(out, text.items, size)


def take_text(source: Reader, text: Output) -> None:
    size = source.below(LONGEST_TEXT + 1)
    set_bytes(text, source.take(size), size)


def set_bytes(target: Output, data: Bytes, size: int) -> None:
    target.clear()
    put_bytes(target, data, size)


def set_text(target: Output, text: str) -> None:
    target.clear()
    write_utf8(target, text)


def text_of(data: Output) -> str:
    return from_utf8(data.items, len(data))
