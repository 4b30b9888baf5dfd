"""Numbers and runs of bytes, written to a buffer and read from bytes that are not trusted."""

from typing import NoReturn

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline, record
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import Bytes, copy_bytes

Output = Buffer[uint8]
LONGEST_NUMBER = 10


class Malformed(ValueError):
    """Bytes that no writer made."""


@cold
def malformed(problem: str) -> NoReturn:
    raise Malformed(problem)


def put_number(out: Output, number: int) -> None:
    """Write 64 bits, seven to a byte, lowest first. Small numbers are short."""
    out.reserve(out.count + LONGEST_NUMBER)
    bits, count = uint64(number), out.count
    while bits >= 0x80:
        out.items[count] = bits | 0x80
        bits, count = bits >> 7, count + 1
    out.items[count] = bits
    out.count = count + 1


@inline
def put_signed(out: Output, number: int) -> None:
    """Write a number so that -64 to 63 take one byte."""
    put_number(out, number << 1 ^ number >> 63)


def put_word(out: Output, word: uint64) -> None:
    """Write eight bytes."""
    out.extend(8).cast(uint64)[0] = word


def put_bytes(out: Output, data: Bytes, size: int) -> None:
    """Write bytes as they are. They must not be in `out`."""
    copy_bytes(out.extend(size), data, size)


def put_run(out: Output, data: Bytes, size: int) -> None:
    """Write a count and that many bytes."""
    put_number(out, size)
    put_bytes(out, data, size)


@record
class Reader:
    """A place in some bytes. Each read raises `Malformed` rather than pass their end."""

    data: Bytes
    size: int
    position: int

    def __init__(self, data: Bytes, size: int) -> None:
        self.data, self.size = data, size

    @inline
    def left(self) -> int:
        return self.size - self.position

    @inline
    def take(self, size: int) -> Bytes:
        """Skip some bytes and return the first."""
        if unlikely(not 0 <= size <= self.left()):
            malformed("it is cut short")
        self.position += size
        return self.data + (self.position - size)

    def number(self) -> int:
        """Read what `put_number` wrote. It may be negative."""
        number = 0
        for shift in range(0, 7 * LONGEST_NUMBER, 7):
            byte = self.take(1)[0]
            number |= (byte & 0x7F) << (shift & 63)
            if byte < 0x80:
                return number
        malformed("a number is too long")

    def signed(self) -> int:
        number = self.number()
        return int(uint64(number) >> 1) ^ -(number & 1)

    def word(self) -> uint64:
        return self.take(8).cast(uint64)[0]

    def below(self, limit: int) -> int:
        """Read a number from 0 up to but not including `limit`."""
        number = self.number()
        if not 0 <= number < limit:
            malformed("a number is out of range")
        return number

    def count(self) -> int:
        """Read a count of things that follow, each of at least one byte."""
        return self.below(self.left())

    def finish(self) -> None:
        """Check that nothing is left."""
        if self.left() != 0:
            malformed("it has bytes after its end")
