"""`a[start:stop:step]`, and the positions that it picks."""

from dataclasses import dataclass
from typing import NoReturn

from tidemill.engine.core.primitives.instructions import greatest, least, quotient
from tidemill.engine.core.primitives.marks import cold, inline, mark, struct


@cold
def _fail_zero_step() -> NoReturn:
    raise ValueError("slice step cannot be zero")


@inline
def clip_index(index: int, length: int) -> int:
    """Turn an end of a slice, which may count from the back, into 0 to `length`."""
    return greatest(index + length, 0) if index < 0 else least(index, length)


def _clip_end(index: int | None, length: int, backward: int, missing: int) -> int:
    if index is None:
        return missing
    return greatest(index + length, -backward) if index < 0 else least(index, length - backward)


@struct
@mark(name="slice")
@dataclass(frozen=True)
class Slice:
    """The three parts as written."""

    start: int | None
    stop: int | None
    step: int | None = None

    def indices(self, length: int) -> tuple[int, int, int]:
        """Return the arguments of the `range` of positions in a sequence of `length`."""
        given = self.step
        step = 1 if given is None else given
        if step == 0:
            _fail_zero_step()
        backward = int(step < 0)
        start = _clip_end(self.start, length, backward, length - 1 if backward else 0)
        stop = _clip_end(self.stop, length, backward, -1 if backward else length)
        return start, stop, step

    def positions(self, length: int) -> tuple[int, int, int]:
        """Return the first position, the step and how many there are."""
        start, stop, step = self.indices(length)
        if step == 1:
            return start, 1, greatest(stop - start, 0)
        if start >= stop if step > 0 else start <= stop:
            return start, step, 0
        return start, step, quotient(stop - start - (1 if step > 0 else -1), step) + 1
