"""`tuple[T, ...]`: a tuple whose length is not known until the game runs."""

from typing import Any, overload

from tidemill.engine.core.containers import arrays
from tidemill.engine.core.containers.arrays import untyped
from tidemill.engine.core.containers.equality import hash_of
from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.sequences import Items, T, fail_absent
from tidemill.engine.core.containers.slices import Slice
from tidemill.engine.core.memory.byte_runs import scramble
from tidemill.engine.core.memory.cells import MOST_ITEMS
from tidemill.engine.core.primitives.marks import inline, mark, struct
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import Container


@struct
@mark(name="tuple", container=Container.TUPLE, indexed=True)
class FrozenList(Items[T]):
    """A value, like any tuple. Its copies share an array that never changes."""

    @overload
    @inline
    def __getitem__(self, index: int) -> T:
        return self.items[checked_index(index, len(self), "tuple")]

    @overload
    def __getitem__(self, index: Slice) -> "FrozenList[T]":
        return self._around(arrays.sliced(untyped(self.items), index))

    def __getitem__(self, index: Any) -> Any:
        compiled_only()

    def __eq__(self, other: "FrozenList[T]") -> bool:  # type: ignore[override]
        return self._equals(other)

    def __lt__(self, other: "FrozenList[T]") -> bool:
        return self._precedes(other, False)

    def __le__(self, other: "FrozenList[T]") -> bool:
        return self._precedes(other, True)

    def __gt__(self, other: "FrozenList[T]") -> bool:
        return other._precedes(self, False)

    def __ge__(self, other: "FrozenList[T]") -> bool:
        return other._precedes(self, True)

    def __hash__(self) -> int:
        state = uint64(0)
        for item in self:
            state = scramble(state, uint64(hash_of(item)))
        return int(state)

    def __brackets__(self) -> tuple[str, str]:
        return "(", ",)" if len(self) == 1 else ")"

    def index(self, item: T, start: int = 0, stop: int = MOST_ITEMS) -> int:
        """Find the first item that equals `item`."""
        position = self._find(item, start, stop)
        if position < 0:
            fail_absent("tuple.index(x): x not in tuple")
        return position
