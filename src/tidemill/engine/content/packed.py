"""`PackedList`: how a reader hands over many plain values without making an object of each."""

import struct
from collections import UserList
from collections.abc import Callable, Iterable
from typing import Any

from tidemill.engine.core.primitives.marks import mark


@mark(host=True)
class PackedList(UserList[Any]):
    """A `list` to compiled code, which gets its rows as they are. Make one with `from_rows`.

    Python code may use it as any list. Its items are made at the first such use, and it is no
    longer packed after that, since they may have been changed.
    """

    rows: bytes | bytearray | memoryview
    codes: str  # Of a row's numbers, one each, as the `struct` module has them.
    make: Callable[..., Any]

    @classmethod
    def from_rows(
        cls, rows: bytes | bytearray | memoryview, codes: str, make: Callable[..., Any]
    ) -> "PackedList":
        """Wrap little-endian rows with no padding. `make(*numbers)` gives the item for one.

        A row has every number of an item, in the order of its fields.
        """
        if len(rows) % struct.calcsize(f"<{codes}"):
            raise ValueError(f"{len(rows)} bytes are not a whole number of rows of {codes!r}")
        packed = cls.__new__(cls)
        packed.rows, packed.codes, packed.make = rows, codes, make
        return packed

    @property
    def is_packed(self) -> bool:
        """Whether `rows` still stands for its items."""
        return "data" not in vars(self)

    def numbers(self) -> Iterable[tuple[Any, ...]]:
        """Give the numbers of each row."""
        return struct.iter_unpack(f"<{self.codes}", self.rows)

    def sample(self) -> list[Any]:
        """Return the first item, if there is one, and stay packed."""
        return [self.make(*struct.unpack_from(f"<{self.codes}", self.rows))] if self.rows else []

    def __getattr__(self, name: str) -> Any:
        if name != "data":
            raise AttributeError(name)
        self.data = [self.make(*row) for row in self.numbers()]
        return self.data

    def __len__(self) -> int:
        if self.is_packed:
            return len(self.rows) // struct.calcsize(f"<{self.codes}")
        return len(self.data)

    def __iter__(self) -> Any:
        return iter(self.data)

    def __getitem__(self, index: Any) -> Any:
        return self.data[index]

    def __copy__(self) -> Any:
        return list(self.data)

    def copy(self) -> Any:
        return list(self.data)
