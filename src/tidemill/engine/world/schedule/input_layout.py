"""Inputs as lossless deltas.

For each scalar that changed come the count of those skipped, plus one, and then its change: the
difference for an integer, the bits that flipped for a float, and nothing for a bool. A zero ends
the list.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.instructions import unlikely
from tidemill.engine.core.primitives.marks import inline, native, record
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import Bytes, free, move_bytes
from tidemill.engine.core.primitives.reflect import Kind, type_info
from tidemill.engine.serialisation.type_queries import Info, read_integer, write_integer
from tidemill.engine.serialisation.wire import Output, Reader, put_number, put_signed
from tidemill.engine.world.schedule.player_inputs import default_input
from tidemill.engine.world.storage.game_info import INPUT, GameInfo
from tidemill.engine.world.storage.runner import runner

LARGEST_INPUT = 900  # Packed, so that it fits in a datagram.
WORST_GROWTH = 3  # The most bytes that one byte of an input is packed into.


@record
class Scalar:
    info: Info
    offset: int


@native
class InputLayout:
    """How one game's input is laid out."""

    size: int
    stride: int  # The size, rounded up so that inputs can lie side by side.
    scalars: Buffer[Scalar]
    default: Buffer[uint8]

    def __init__(self, game: GameInfo) -> None:
        self.size = game.components[INPUT].size
        self.stride = self.size + 8 & -8
        self._flatten(game.components[INPUT].info, 0)
        self.default.resize(self.stride)
        default_input(self.default.items)

    def _flatten(self, info: Info, offset: int) -> None:
        if Kind.BOOL <= info[0].kind <= Kind.ENUM:
            scalar = self.scalars.extend(1)[0]
            scalar.info, scalar.offset = info, offset
        elif info[0].kind == Kind.FIXED:
            for index in range(info[0].count):
                self._flatten(info[0].item, offset + index * info[0].item[0].size)
        else:
            if info[0].kind == Kind.UNION:  # It is an optional, so its tag is 0 or 1.
                self._flatten(type_info(bool), offset)
            for index in range(info[0].part_count):
                self._flatten(info[0].parts[index].info, offset + info[0].parts[index].offset)

    def copy(self, target: Bytes, source: Bytes) -> None:
        move_bytes(target, source, self.size)

    def same(self, first: Bytes, second: Bytes) -> bool:
        for scalar in self.scalars:
            at = scalar.offset
            if read_integer(scalar.info, first + at) != read_integer(scalar.info, second + at):
                return False
        return True

    def put_change(self, out: Output, before: Bytes, after: Bytes) -> None:
        skipped = 0
        for scalar in self.scalars:
            old = read_integer(scalar.info, before + scalar.offset)
            new = read_integer(scalar.info, after + scalar.offset)
            skipped += 1
            if old != new:
                put_number(out, skipped)
                skipped = 0
                if scalar.info[0].kind == Kind.FLOAT:
                    put_number(out, _reversed_bytes(old ^ new, scalar.info[0].size))
                elif scalar.info[0].kind != Kind.BOOL:
                    put_signed(out, new - old)
        out.append(0)

    def take_change(self, source: Reader, value: Bytes) -> None:
        """Apply a delta in place. Any bytes give an input that the game's repair can mend."""
        index = -1
        while (skipped := source.below(len(self.scalars) - index)) != 0:
            index += skipped
            info, place = self.scalars[index].info, value + self.scalars[index].offset
            old = read_integer(info, place)
            if info[0].kind == Kind.FLOAT:
                write_integer(info, place, old ^ _reversed_bytes(source.number(), info[0].size))
            else:
                write_integer(
                    info, place, old ^ 1 if info[0].kind == Kind.BOOL else old + source.signed()
                )

    def release(self) -> None:
        self.scalars.release()
        self.default.release()
        free(self)


def _reversed_bytes(bits: int, size: int) -> int:
    """Bring a float's high bytes to the low end, since round numbers change only those."""
    result = uint64(0)
    for index in range(size):
        result = result << 8 | uint64(bits >> (index * 8 & 63) & 0xFF)
    return int(result)


@inline
def check_input(value: Bytes) -> None:
    """Raise if an input is too large to travel, whether or not this one has to."""
    if unlikely(runner().game.components[INPUT].size * WORST_GROWTH >= LARGEST_INPUT):
        _measure(value)


def _measure(value: Bytes) -> None:
    form, packed = InputLayout(runner().game), Output()
    form.put_change(packed, form.default.items, value)
    size = len(packed)
    packed.release()
    form.release()
    if size > LARGEST_INPUT:
        raise OverflowError(
            f"this input takes {size} bytes, and may take only {LARGEST_INPUT}; send a command"
        )
