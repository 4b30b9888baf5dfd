"""The least and the greatest that an operation on integers can give."""

from typing import NamedTuple

from tidemill.compiler.ir import types
from tidemill.compiler.ir.types import Type
from tidemill.compiler.syntax.tree import Operator

MOST_BITS = 256  # Of a bound. One that is larger says no more than that it does not fit.


class Range(NamedTuple):
    """Both ends are included."""

    low: int
    high: int

    @property
    def size(self) -> int:
        """The largest magnitude."""
        return max(-self.low, self.high)

    def fits(self, kind: Type) -> bool:
        limits = of_type(kind)
        return limits.low <= self.low and self.high <= limits.high


UNBOUNDED = Range(-1 << MOST_BITS, 1 << MOST_BITS)


def of_type(kind: Type) -> Range:
    storage = kind.storage if isinstance(kind, types.Enum) else kind
    if not isinstance(storage, types.Int):
        return Range(0, 1)
    half = (1 << storage.bits - 1) * storage.signed
    return Range(-half, (1 << storage.bits) - 1 - half)


def after(operator: Operator, a: Range, b: Range) -> Range:
    """Bound an operator's exact result, given its operands' bounds."""
    match operator:
        case Operator.ADD:
            return Range(a.low + b.low, a.high + b.high)
        case Operator.SUBTRACT:
            return Range(a.low - b.high, a.high - b.low)
        case Operator.MULTIPLY:
            corners = [x * y for x in a for y in b]
            return Range(min(corners), max(corners))
        case Operator.SHIFT_LEFT if 0 <= b.high <= MOST_BITS:
            return after(Operator.MULTIPLY, a, Range(1 << max(b.low, 0), 1 << b.high))
        case Operator.POWER if a.size <= 1:
            return Range(-1, 1)
        case Operator.POWER if 0 <= b.high * a.size.bit_length() <= MOST_BITS:
            if a.low == a.high and b.low == b.high:
                return Range(a.low**b.low, a.low**b.low)
            return Range(-(a.size**b.high) if a.low < 0 else 0, a.size**b.high)
        case Operator.SHIFT_RIGHT:
            count = max(b.low, 0)
            return Range(min(a.low >> count, 0), max(a.high >> count, 0))
        case Operator.FLOOR_DIVIDE if b.low > 0:
            return Range(min(a.low // b.low, 0), max(a.high // b.low, 0))
        case Operator.MODULO:
            return Range(min(b.low + 1, 0), max(b.high - 1, 0))
        case Operator.AND if a.low >= 0 or b.low >= 0:
            return Range(0, min(side.high for side in (a, b) if side.low >= 0))
        case Operator.AND | Operator.OR | Operator.XOR:
            limit = 1 << max(max(end, ~end).bit_length() for end in (*a, *b))
            return Range(-limit if min(a.low, b.low) < 0 else 0, limit - 1)
        case _:
            return UNBOUNDED
