"""A reliable, ordered stream of messages over datagrams that may be lost or reordered.

Each update repeats the stream from the first byte not yet acknowledged, so while the backlog fits
in a datagram, a loss delays nothing. A longer backlog also goes in aligned blocks, within a
window, and the receiver says which of those it has.
"""

from typing import Literal

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import greatest, least
from tidemill.engine.core.primitives.marks import inline, record
from tidemill.engine.core.primitives.numbers import uint8, uint16
from tidemill.engine.core.primitives.raw import Fixed, copy_bytes, move_bytes
from tidemill.engine.net.common.protocol import Message
from tidemill.engine.serialisation.wire import (
    Output,
    Reader,
    malformed,
    put_bytes,
    put_number,
    put_run,
)

BLOCK = 1024
WINDOW = 256  # In blocks.
KINDS = 8  # A message's kind shares a number with its size.


def _discard(data: Output, count: int) -> int:
    """Drop the front of a buffer once that is most of it, and return how much went."""
    if count < BLOCK or count < len(data) - count:
        return 0
    move_bytes(data.items, data.items + count, len(data) - count)
    data.count -= count
    return count


@record
class Sender:
    data: Buffer[uint8]
    base: int  # The offset in the stream of `data`'s first byte.
    acknowledged: int
    due: Fixed[int, Literal[256]]  # For each block of the window: when to send it again.

    @inline
    def end(self) -> int:
        return self.base + len(self.data)

    def add(self, kind: Message, body: Output) -> None:
        put_number(self.data, len(body) * KINDS + int(kind))
        put_bytes(self.data, body.items, len(body))

    def take_receipt(self, source: Reader) -> None:
        """Read what `Receiver.put_receipt` wrote."""
        offset, count = source.below(self.end() + 1), source.below(WINDOW // 8 + 1)
        held = source.take(count)
        if offset < self.acknowledged:
            return
        for block in range(self.acknowledged // BLOCK, offset // BLOCK):
            self.due[block % WINDOW] = 0
        self.acknowledged = offset
        for index in range(count * 8):
            block = offset // BLOCK + index
            if held[index >> 3] >> (index & 7) & 1 and (block + 1) * BLOCK <= self.end():
                self.due[block % WINDOW] = 1 << 62
        self.base += _discard(self.data, offset - self.base)

    def put_front(self, out: Output, room: int) -> int:
        """Write up to `room` of the oldest bytes that are owed, and return where they end."""
        size = least(room, self.end() - self.acknowledged)
        self._put(out, self.acknowledged, size)
        return self.acknowledged + size

    def next_block(self, after: int, now: int) -> int:
        """Return the first block with bytes from `after` on that is due, or -1."""
        first = self.acknowledged // BLOCK
        for block in range(after // BLOCK, first + WINDOW):
            if greatest(block * BLOCK, after) >= self.end():
                break
            if self.due[block % WINDOW] <= now:
                return block
        return -1

    def put_block(self, out: Output, block: int, again: int) -> None:
        """Write a block. One that is still growing is due again at once."""
        start = greatest(block * BLOCK, self.acknowledged)
        end = least((block + 1) * BLOCK, self.end())
        self.due[block % WINDOW] = again if end % BLOCK == 0 else 0
        self._put(out, start, end - start)

    def _put(self, out: Output, start: int, size: int) -> None:
        put_number(out, start)
        put_run(out, self.data.items + (start - self.base), size)

    def reset(self) -> None:
        self.data.release()
        self.base = self.acknowledged = 0
        for index in range(WINDOW):
            self.due[index] = 0


@record
class Receiver:
    data: Buffer[uint8]
    base: int
    position: int  # Of the next message.
    whole: int  # Everything before this has arrived.
    filled: Fixed[uint16, Literal[256]]  # For each block of the window: its bytes from the start.

    def take_piece(self, source: Reader, most_held: int) -> None:
        """Read what a `Sender` wrote. With `most_held` bytes unread, more is ignored."""
        start = source.below(1 << 62)
        size = source.below(source.left() + 1)
        piece, end = source.take(size), start + size
        ahead = start > self.whole
        if ahead and (start % BLOCK != 0 or size > BLOCK):
            malformed("a piece of the stream is out of line")
        if end <= self.whole or end > self.position + most_held:
            return
        if (end - 1) // BLOCK >= self.whole // BLOCK + WINDOW:
            return
        self.data.resize(greatest(len(self.data), end - self.base))
        known = greatest(self.whole - start, 0)
        copy_bytes(self.data.items + (start + known - self.base), piece + known, size - known)
        if ahead:
            slot = start // BLOCK % WINDOW
            self.filled[slot] = greatest(self.filled[slot], size)
        else:
            self._extend(end)

    def _extend(self, end: int) -> None:
        block = self.whole // BLOCK
        while True:
            end = greatest(end, block * BLOCK + self.filled[block % WINDOW])
            if end < (block + 1) * BLOCK:
                break
            self.filled[block % WINDOW] = 0
            block += 1
        self.whole = end

    def put_receipt(self, out: Output) -> None:
        """Write how far the stream is whole, and which blocks beyond that are."""
        first = self.whole // BLOCK
        blocks = least((self.base + len(self.data)) // BLOCK - first, WINDOW)
        put_number(out, self.whole)
        put_number(out, (blocks + 7) // 8)
        for group in range(first, first + blocks, 8):
            held = 0
            for bit in range(8):
                held |= int(self.filled[(group + bit) % WINDOW] == BLOCK) << bit
            out.append(held)

    def peek(self, position: int, largest: int, body: Reader) -> int:
        """Point `body` at the message at a position and return its kind, or -1 if it is not in."""
        data, size = self.data.items + (position - self.base), self.whole - position
        length = 0
        while length < least(size, 9) and data[length] >= 0x80:
            length += 1
        if length == size:
            return -1
        head = Reader(data, size)
        number = head.below((largest + 1) * KINDS)
        if number // KINDS > head.left():
            return -1
        body.data, body.size, body.position = head.take(0), number // KINDS, 0
        return number % KINDS

    @inline
    def after(self, body: Reader) -> int:
        """Return the position that follows a message."""
        return self.base + (body.data.address - self.data.items.address) + body.size

    def consume(self, body: Reader) -> None:
        """Move past a message, whose bytes are then gone."""
        self.position = self.after(body)
        self.base += _discard(self.data, self.position - self.base)

    def reset(self) -> None:
        self.data.release()
        self.base = self.position = self.whole = 0
        for index in range(WINDOW):
            self.filled[index] = 0
