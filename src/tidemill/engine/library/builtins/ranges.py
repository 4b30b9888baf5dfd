"""`range` as a value. The checker turns a `for` over a call of it into a plain loop."""

from collections.abc import Iterator
from typing import Any, NoReturn, overload

from tidemill.engine.core.containers.indexing import checked_index
from tidemill.engine.core.containers.slices import Slice
from tidemill.engine.core.primitives.instructions import magnitude, quotient, remainder, unlikely
from tidemill.engine.core.primitives.marks import cold, inline, mark, struct
from tidemill.engine.core.primitives.numbers import uint64
from tidemill.engine.core.primitives.raw import compiled_only


@cold
def fail_zero_step() -> NoReturn:
    raise ValueError("range() arg 3 must not be zero")


@cold
def fail_too_long() -> NoReturn:
    raise OverflowError("Python int too large to convert to C ssize_t")


@struct
@mark(name="range", indexed=True)
class Range:
    """Every `step`th integer from `start`, up to but without `stop`."""

    start: int
    stop: int
    step: int

    @overload
    @inline
    def __init__(self, stop: int, /) -> None:
        self.start, self.stop, self.step = 0, stop, 1

    @overload
    @inline
    def __init__(self, start: int, stop: int, step: int = 1, /) -> None:
        if unlikely(step == 0):
            fail_zero_step()
        self.start, self.stop, self.step = start, stop, step

    def __init__(self, *ends: int) -> None:
        compiled_only()

    @staticmethod
    def __capture__(value: range) -> dict[str, object]:
        return {"start": value.start, "stop": value.stop, "step": value.step}

    @inline
    def __len__(self) -> int:
        length = self._count()
        if unlikely(length < 0):
            fail_too_long()
        return length

    @inline
    def __bool__(self) -> bool:
        return self._count() != 0

    @inline
    def _count(self) -> int:
        """Return the length, which wraps if it needs all 64 bits."""
        if self.step == 1:
            return self.stop - self.start if self.start < self.stop else 0
        return self._stepped_count()

    def _stepped_count(self) -> int:
        low, high = (self.start, self.stop) if self.step > 0 else (self.stop, self.start)
        if low >= high or self.step == 0:
            return 0
        return int(quotient(uint64(high - low - 1), uint64(magnitude(self.step)))) + 1

    def __iter__(self) -> Iterator[int]:
        index, count = 0, self._count()
        while index != count:
            yield self.start + index * self.step
            index += 1

    @overload
    @inline
    def __getitem__(self, index: int) -> int:
        return self.start + checked_index(index, len(self), "range object") * self.step

    @overload
    def __getitem__(self, index: Slice) -> "Range":
        start, stop, step = index.indices(len(self))
        first, end = self.start + start * self.step, self.start + stop * self.step
        return Range(first, end, step * self.step)

    def __getitem__(self, index: Any) -> Any:
        compiled_only()

    @inline
    def __contains__(self, number: int) -> bool:
        if self.step > 0:
            return self.start <= number < self.stop and self._is_stride(number - self.start)
        return self.stop < number <= self.start and self._is_stride(self.start - number)

    @inline
    def _is_stride(self, distance: int) -> bool:
        return remainder(uint64(distance), uint64(magnitude(self.step))) == 0

    def __eq__(self, other: "Range") -> bool:  # type: ignore[override]
        return self._essence() == other._essence()

    def __hash__(self) -> int:
        return hash(self._essence())

    def _essence(self) -> tuple[int, int, int]:
        """Return what all ranges of the same integers share."""
        length = self._count()
        return length, self.start if length else 0, self.step if length not in (0, 1) else 0

    def __repr__(self) -> str:
        step = f", {self.step}" if self.step != 1 else ""
        return f"range({self.start}, {self.stop}{step})"

    def count(self, number: int) -> int:
        """Return 1 if the range has the number, and otherwise 0."""
        return int(number in self)

    def index(self, number: int) -> int:
        """Return the number's position."""
        if number not in self:
            raise ValueError(f"{number} is not in range")
        return (number - self.start) // self.step
