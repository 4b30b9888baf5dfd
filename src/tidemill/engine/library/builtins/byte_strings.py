"""`bytes`: text whose characters are all below 256, so it shares `str`'s storage and methods."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.slices import Slice
from tidemill.engine.core.containers.text import code_at
from tidemill.engine.core.containers.text_builder import TextBuilder
from tidemill.engine.core.memory.cells import MOST_ITEMS
from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import Container, Kind, blank, kind_of, same_type
from tidemill.engine.library.text.codecs import decoded, encoded, from_hex, literal_of, to_hex

SPACES = " \t\n\r\x0b\x0c"


@struct
@mark(name="bytes", container=Container.BYTES, indexed=True)
class ByteString:
    octets: str

    @overload
    def __init__(self, source: int = 0) -> None:
        if source < 0:
            raise ValueError("negative count")
        self.octets = "\0" * source

    @overload
    def __init__(self, source: Iterable[int]) -> None:
        self.octets = octets_of(source)

    @overload
    def __init__(self, source: str, encoding: str, errors: str = "strict") -> None:
        self.octets = encoded(source, encoding, errors)

    def __init__(self, source: Any = 0, encoding: Any = "", errors: Any = "") -> None:
        compiled_only()

    @staticmethod
    def __capture__(value: bytes) -> dict[str, object]:
        return {"octets": value.decode("latin-1")}

    @staticmethod
    def fromhex(string: str) -> "ByteString":
        return _around(from_hex(string))

    @inline
    def __len__(self) -> int:
        return len(self.octets)

    @overload
    @inline
    def __getitem__(self, index: int) -> int:
        return code_at(self.octets, checked_index(index, len(self), "index"))

    @overload
    def __getitem__(self, index: Slice) -> "ByteString":
        return _around(self.octets[index])  # type: ignore[index]

    def __getitem__(self, index: Any) -> Any:
        compiled_only()

    def __iter__(self) -> Iterator[int]:
        for index in range(len(self)):
            yield code_at(self.octets, index)

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, ByteString | bytearray):
            return self.octets == octets_of(other)
        return False

    def __lt__(self, other: "ByteString") -> bool:
        return self.octets < other.octets

    def __le__(self, other: "ByteString") -> bool:
        return self.octets <= other.octets

    def __hash__(self) -> int:
        return hash(self.octets)

    def __contains__(self, part: Any) -> bool:
        return _sought(part) in self.octets

    def __add__(self, other: Iterable[int]) -> "ByteString":
        return _around(self.octets + octets_of(other))

    def __mul__(self, times: int) -> "ByteString":
        return _around(self.octets * times)

    def __rmul__(self, times: int) -> "ByteString":
        return self * times

    def __repr__(self) -> str:
        return literal_of(self.octets, False)

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        return decoded(self.octets, encoding, errors)

    def hex(self, sep: str = "") -> str:
        return to_hex(self.octets, sep)

    def find(self, part: Any, start: int = 0, end: int = MOST_ITEMS) -> int:
        return self.octets.find(_sought(part), start, end)

    def rfind(self, part: Any, start: int = 0, end: int = MOST_ITEMS) -> int:
        return self.octets.rfind(_sought(part), start, end)

    def index(self, part: Any, start: int = 0, end: int = MOST_ITEMS) -> int:
        if (position := self.find(part, start, end)) < 0:
            raise ValueError("subsection not found")
        return position

    def count(self, part: Any, start: int = 0, end: int = MOST_ITEMS) -> int:
        return self.octets.count(_sought(part), start, end)

    def startswith(self, prefix: Any, start: int = 0, end: int = MOST_ITEMS) -> bool:
        return self.octets.startswith(_choices(prefix), start, end)

    def endswith(self, suffix: Any, start: int = 0, end: int = MOST_ITEMS) -> bool:
        return self.octets.endswith(_choices(suffix), start, end)

    def removeprefix(self, prefix: "ByteString") -> "ByteString":
        return _around(self.octets.removeprefix(prefix.octets))

    def removesuffix(self, suffix: "ByteString") -> "ByteString":
        return _around(self.octets.removesuffix(suffix.octets))

    def replace(self, old: "ByteString", new: "ByteString", count: int = -1) -> "ByteString":
        return _around(self.octets.replace(old.octets, new.octets, count))

    def join(self, pieces: Iterable[Any]) -> "ByteString":
        return _around(self.octets.join(octets_of(piece) for piece in pieces))

    def split(self, sep: "ByteString | None" = None, maxsplit: int = -1) -> "list[ByteString]":
        if sep is not None:
            return [_around(piece) for piece in self.octets.split(sep.octets, maxsplit)]
        words: list[ByteString] = []
        rest = self.lstrip()
        while rest:
            end = len(rest) if len(words) == maxsplit else 0
            while end < len(rest) and rest.octets[end] not in SPACES:
                end += 1
            words.append(_around(rest.octets[:end]))
            rest = _around(rest.octets[end:]).lstrip()
        return words

    def partition(self, sep: "ByteString") -> "tuple[ByteString, ByteString, ByteString]":
        before, found, after = self.octets.partition(sep.octets)
        return _around(before), _around(found), _around(after)

    def lstrip(self, chars: "ByteString | None" = None) -> "ByteString":
        return _around(self.octets.lstrip(SPACES if chars is None else chars.octets))

    def rstrip(self, chars: "ByteString | None" = None) -> "ByteString":
        return _around(self.octets.rstrip(SPACES if chars is None else chars.octets))

    def strip(self, chars: "ByteString | None" = None) -> "ByteString":
        return self.lstrip(chars).rstrip(chars)

    def ljust(self, width: int, fillbyte: "ByteString | None" = None) -> "ByteString":
        return _around(self.octets.ljust(width, " " if fillbyte is None else fillbyte.octets))

    def rjust(self, width: int, fillbyte: "ByteString | None" = None) -> "ByteString":
        return _around(self.octets.rjust(width, " " if fillbyte is None else fillbyte.octets))

    def zfill(self, width: int) -> "ByteString":
        return _around(self.octets.zfill(width))

    def upper(self) -> "ByteString":
        return _around("".join(c.upper() if c.isascii() else c for c in self.octets))

    def lower(self) -> "ByteString":
        return _around("".join(c.lower() if c.isascii() else c for c in self.octets))

    def isascii(self) -> bool:
        return self.octets.isascii()

    def isalpha(self) -> bool:
        return self.isascii() and self.octets.isalpha()

    def isdigit(self) -> bool:
        return self.isascii() and self.octets.isdigit()

    def isalnum(self) -> bool:
        return self.isascii() and self.octets.isalnum()


@inline
def _around(octets: str) -> ByteString:
    made = blank(ByteString)
    made.octets = octets
    return made


def octets_of(source: Any) -> str:
    """Return the bytes of an iterable of numbers, one to a character."""
    if same_type(source, ByteString):
        return str(source.octets)
    builder = TextBuilder()
    for number in source:
        if not 0 <= number < 256:
            raise ValueError("bytes must be in range(0, 256)")
        builder.write_code(number)
    return builder.finish()


def _sought(part: Any) -> str:
    if isinstance(part, int):
        if not 0 <= part < 256:
            raise ValueError("byte must be in range(0, 256)")
        return chr(part)
    return octets_of(part)


def _choices(parts: Any) -> Any:
    return [octets_of(part) for part in parts] if kind_of(parts) == Kind.TUPLE else octets_of(parts)


def encode(text: str, encoding: str = "utf-8", errors: str = "strict") -> ByteString:
    """`str.encode`."""
    return _around(encoded(text, encoding, errors))


def _is_little(byteorder: str) -> bool:
    if byteorder != "little" and byteorder != "big":
        raise ValueError("byteorder must be either 'little' or 'big'")
    return byteorder == "little"


def to_bytes(
    number: int, length: int = 1, byteorder: str = "big", *, signed: bool = False
) -> ByteString:
    """`int.to_bytes`."""
    if length < 0:
        raise ValueError("length argument must be non-negative")
    if number < 0 and not signed:
        raise OverflowError("can't convert negative int to unsigned")
    if number and (~number if number < 0 else number).bit_length() + signed > length * 8:
        raise OverflowError("int too big to convert")
    octets = octets_of(number >> min(place * 8, 63) & 0xFF for place in range(length))
    return _around(octets if _is_little(byteorder) else octets[::-1])


def from_bytes(source: Iterable[int], byteorder: str = "big", *, signed: bool = False) -> int:
    """`int.from_bytes`."""
    octets = octets_of(source)
    octets = octets[::-1] if _is_little(byteorder) else octets
    number = -1 if signed and octets >= "\x80" else 0
    for octet in octets:
        if not -1 <= number >> 55 <= 0:
            raise OverflowError("the number does not fit in 64 bits")
        number = number << 8 | ord(octet)
    return number
