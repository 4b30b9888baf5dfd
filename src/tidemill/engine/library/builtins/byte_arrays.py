"""`bytearray`: a `list[uint8]` that refuses a number which is no byte."""

from collections.abc import Iterable
from typing import Any, NoReturn, Self, overload

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import untyped
from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.lists import List
from tidemill.engine.core.containers.sequences import array_of
from tidemill.engine.core.containers.slices import Slice
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import cold, inline, mark
from tidemill.engine.core.primitives.numbers import uint8
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import Container
from tidemill.engine.library.builtins.byte_strings import ByteString, octets_of
from tidemill.engine.library.text.codecs import decoded, encoded, literal_of, to_hex


@cold
def _fail_range() -> NoReturn:
    raise ValueError("byte must be in range(0, 256)")


@inline
def _byte(number: int) -> uint8:
    if unlikely(not 0 <= number < 256):
        _fail_range()
    return number


@mark(name="bytearray", container=Container.BYTEARRAY, lazy_subclass=True)
class ByteArray(List[uint8]):
    @overload
    @inline
    def __init__(self, count: int = 0) -> None:
        if count < 0:
            raise ValueError("negative count")
        zero: uint8 = 0
        self.items = array_of(uint8, (zero,))
        self.items = (self * count).items

    @overload
    def __init__(self, source: Iterable[int]) -> None:
        self.items = array_of(uint8, map(_byte, source))

    @overload
    @inline
    def __init__(self, source: str, encoding: str, errors: str = "strict") -> None:
        self.items = array_of(uint8, map(ord, encoded(source, encoding, errors)))

    def __init__(self, source: Any = 0, encoding: Any = "", errors: Any = "") -> None:  # type: ignore[misc]
        compiled_only()

    @overload
    @inline
    def __getitem__(self, index: int) -> uint8:
        items = self.items
        return items[checked_index(index, items.used, "bytearray")]

    @overload
    @inline
    def __getitem__(self, index: Slice) -> Self:
        return self._around(arrays.sliced(untyped(self.items), index))

    def __getitem__(self, index: Any) -> Any:
        compiled_only()

    @overload
    @inline
    def __setitem__(self, index: int, value: int) -> None:
        items = self.items
        items[checked_index(index, items.used, "bytearray")] = _byte(value)

    @overload
    def __setitem__(self, index: Slice, value: Iterable[int]) -> None:
        super().__setitem__(index, map(_byte, value))

    def __setitem__(self, index: Any, value: Any) -> None:
        compiled_only()

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, ByteString | ByteArray):
            return octets_of(self) == octets_of(other)
        return False

    def __iadd__(self, other: Iterable[int]) -> Self:
        self.extend(other)
        return self

    @inline
    def __imul__(self, times: int) -> Self:
        super().__imul__(times)
        return self

    @inline
    def __repr__(self) -> str:
        return f"bytearray({literal_of(octets_of(self), True)})"

    @inline
    def append(self, item: int) -> None:
        """Add a byte at the end."""
        super().append(_byte(item))

    def extend(self, source: Iterable[int]) -> None:
        """Add each byte of an iterable."""
        super().extend(ByteArray(source))

    @inline
    def insert(self, index: int, item: int) -> None:
        """Put a byte before the one at `index`."""
        super().insert(index, _byte(item))

    @inline
    def hex(self, sep: str = "") -> str:
        """Spell each byte as two hexadecimal digits."""
        return to_hex(octets_of(self), sep)

    @inline
    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        """Return the text that the bytes spell."""
        return decoded(octets_of(self), encoding, errors)
