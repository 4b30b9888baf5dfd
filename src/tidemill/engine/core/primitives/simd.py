"""Vectors of 128 and 256 bits, which LLVM maps to NEON, SSE, AVX or wasm SIMD.

Operators work lane by lane and wrap, and a number on either side fills every lane. A comparison
gives a mask, which takes `&`, `|`, `^` and `~`. `f32x4(x)` fills, `f32x4(a, b, c, d)` builds, and
`i32x4(v)` converts lanes of the same count: floats saturate, and integers keep their low bits.
"""

from typing import Any, Generic, Self, TypeVar

from tidemill.engine.core.primitives.marks import mark, primitive
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.core.primitives.raw import compiled_only

T = TypeVar("T")
N = TypeVar("N", int, float32)


class Lanes(Generic[N]):
    """What every vector type can do."""

    def __init__(self, *lanes: "float | Lanes[Any]") -> None:
        compiled_only()

    def __getitem__(self, lane: int) -> N:
        compiled_only()

    def _unary(self) -> Self:
        compiled_only()

    def _binary(self, other: Self | N) -> Self:
        compiled_only()

    def _compare(self, other: object) -> Any:
        compiled_only()

    __neg__ = __invert__ = _unary
    __add__ = __sub__ = __mul__ = __truediv__ = __radd__ = __rsub__ = __rmul__ = _binary
    __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = __rtruediv__ = _binary
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _compare


@mark(builtin="float32x4")
class f32x4(Lanes[float32]): ...


@mark(builtin="float32x8")
class f32x8(Lanes[float32]): ...


@mark(builtin="int32x4")
class i32x4(Lanes[int]): ...


@mark(builtin="int32x8")
class i32x8(Lanes[int]): ...


@mark(builtin="uint32x4")
class u32x4(Lanes[int]): ...


@mark(builtin="uint32x8")
class u32x8(Lanes[int]): ...


@mark(builtin="uint64x2")
class u64x2(Lanes[int]): ...


@mark(builtin="uint64x4")
class u64x4(Lanes[int]): ...


@mark(builtin="uint16x8")
class u16x8(Lanes[int]): ...


@mark(builtin="uint16x16")
class u16x16(Lanes[int]): ...


@mark(builtin="uint8x4")
class u8x4(Lanes[int]): ...


@mark(builtin="uint8x8")
class u8x8(Lanes[int]): ...


@mark(builtin="uint8x16")
class u8x16(Lanes[int]): ...


@mark(builtin="uint8x32")
class u8x32(Lanes[int]): ...


@primitive
def select(mask: object, chosen: T, other: T) -> T:
    """Pick by a mask or a `bool`, without a branch."""
    return chosen if mask else other


@primitive
def shuffle(first: Lanes[Any], second: Lanes[Any], picks: tuple[int, ...]) -> Any:
    """Gather lanes by constant index. Those of `second` are numbered after those of `first`."""
    compiled_only()


@primitive
def any_lane(mask: object) -> bool:
    """Say whether a mask has a true lane. A `bool` is a mask of one lane."""
    return bool(mask)


@primitive
def all_lanes(mask: object) -> bool:
    """Say whether every lane of a mask is true."""
    return bool(mask)


@primitive
def lane_bits(mask: object) -> int:
    """Pack a mask, with lane 0 in the lowest bit."""
    compiled_only()


@primitive
def lane_sum(lanes: Lanes[int]) -> int:
    """Add up integer lanes, wrapping at their own width."""
    compiled_only()


@primitive
def saturating_add(a: T, b: T) -> T:
    """Add integer lanes, stopping at the ends of their range."""
    compiled_only()


@primitive
def saturating_subtract(a: T, b: T) -> T:
    """Subtract integer lanes, stopping at the ends of their range."""
    compiled_only()
