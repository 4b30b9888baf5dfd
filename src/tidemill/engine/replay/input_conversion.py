"""Inputs that another build recorded, whose fields may have other places and sizes."""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.marks import record
from tidemill.engine.core.primitives.numbers import double, uint8
from tidemill.engine.core.primitives.raw import Bytes, size_of
from tidemill.engine.core.primitives.reflect import Kind
from tidemill.engine.migration.scalar_conversion import convert_member
from tidemill.engine.serialisation.type_queries import (
    Info,
    find_part,
    read_float,
    read_integer,
    write_float,
    write_integer,
)
from tidemill.engine.serialisation.wire import malformed
from tidemill.engine.world.schedule.input_layout import InputLayout, Scalar
from tidemill.engine.world.schedule.player_inputs import default_input
from tidemill.engine.world.storage.game_info import GameInfo

DEEPEST = 64
MOST_STEPS = 1 << 18  # Types may nest and repeat without end in bytes that are not trusted.


@record
class InputConverter:
    """Pairs each recorded scalar with this build's of the same path. Its owner calls `release`."""

    recorded: InputLayout  # Each of its scalars has a word of its own.
    present: Buffer[Scalar]  # For each of those. Its `info` is null if this build lacks it.
    value: Buffer[uint8]
    steps: int

    def open(self, game: GameInfo) -> None:
        self.recorded = InputLayout(game)
        self.value.resize(self.recorded.stride)
        default_input(self.value.items)

    def pair(self, stored: Info, info: Info) -> None:
        """Take the input's type as it was recorded and as it is, once."""
        form = self.recorded
        form.scalars.clear()
        self._pair(stored, info, 0, 0)
        form.size = form.stride = (len(form.scalars) + 1) * size_of(int)
        form.default.clear()
        form.default.resize(form.stride)
        # A player's first input is recorded as its change from the default.
        for index in range(len(self.present)):
            _convert(self.present[index], self.value.items, form.scalars[index], form.default.items)

    def _pair(self, stored: Info, info: Info, offset: int, depth: int) -> None:
        self.steps += 1
        if self.steps > MOST_STEPS or depth > DEEPEST:
            malformed("its input is nested or repeated too much")
        kind = stored[0].kind
        if _is_scalar(stored):
            old, new = self.recorded.scalars.extend(1)[0], self.present.extend(1)[0]
            old.info, old.offset = stored, (len(self.present) - 1) * size_of(int)
            new.info, new.offset = info if info and _is_scalar(info) else Info(), offset
        elif kind == Kind.FIXED:
            kept = info[0].count if info and info[0].kind == Kind.FIXED else 0
            for index in range(stored[0].count):
                item = info[0].item if index < kept else Info()
                place = offset + index * item[0].size if item else 0
                self._pair(stored[0].item, item, place, depth + 1)
        else:
            for index in range(stored[0].part_count):
                part = stored[0].parts[index]
                match = find_part(info, part.name, index) if info else -1
                if match < 0:
                    self._pair(part.info, Info(), 0, depth + 1)
                else:
                    field = info[0].parts[match]
                    self._pair(part.info, field.info, offset + field.offset, depth + 1)

    def convert(self, recorded: Bytes) -> Bytes:
        """Return an input in this build's layout, until the next call."""
        for index in range(len(self.present)):
            _convert(self.recorded.scalars[index], recorded, self.present[index], self.value.items)
        return self.value.items

    def release(self) -> None:
        self.recorded.release()
        self.present.release()
        self.value.release()


def _is_scalar(info: Info) -> bool:
    return Kind.BOOL <= info[0].kind <= Kind.ENUM


def _convert(source: Scalar, value: Bytes, target: Scalar, result: Bytes) -> None:
    """Convert even where that rounds, as the recorded default was rounded."""
    old, new = source.info, target.info
    if not old or not new:
        return
    place, to = value + source.offset, result + target.offset
    is_float = old[0].kind == Kind.FLOAT
    if new[0].kind == Kind.FLOAT:
        write_float(
            new, to, read_float(old, place) if is_float else double(read_integer(old, place))
        )
        return
    number = int(read_float(old, place)) if is_float else read_integer(old, place)
    if new[0].kind == Kind.BOOL:
        number = int(number != 0)
    write_integer(new, to, number)
    if old[0].kind == new[0].kind == Kind.ENUM:
        convert_member(number, old, new, to)
