"""The number types beyond `int` and `float`, which have 64 bits.

A type checker sees each as a plain `int` or `float`. Compiled code widens the narrow integers to
`int` as it computes, and narrows on a store or a call such as `uint32(x)`. `uint64` stays itself.
"""

import ctypes
from typing import TYPE_CHECKING, ClassVar, Self, SupportsFloat, SupportsInt

if TYPE_CHECKING:
    int8 = int
    int16 = int
    int32 = int
    uint8 = int
    uint16 = int
    uint32 = int
    uint64 = int
    float32 = float
    double = float

else:

    class _Sized(int):
        """Calling one in CPython wraps as compiled code does, and gives a plain `int`."""

        bits: ClassVar[int]
        signed: ClassVar[bool]

        def __new__(cls, value: SupportsInt = 0) -> Self:
            half = (1 << cls.bits - 1) * cls.signed
            return (int(value) + half) % (1 << cls.bits) - half

    def _sized(name: str, bits: int, signed: bool) -> type:
        text = f"{'A signed' if signed else 'An unsigned'} integer of {bits} bits, which wraps."
        members = {"bits": bits, "signed": signed, "__doc__": text, "__module__": __name__}
        return type(name, (_Sized,), members)

    int8 = _sized("int8", 8, True)
    int16 = _sized("int16", 16, True)
    int32 = _sized("int32", 32, True)
    uint8 = _sized("uint8", 8, False)
    uint16 = _sized("uint16", 16, False)
    uint32 = _sized("uint32", 32, False)
    uint64 = _sized("uint64", 64, False)

    class float32(float):
        """A float of 32 bits, as a lane of a vector is. Dividing one by zero does not raise."""

        __slots__ = ()

        def __new__(cls, value: SupportsFloat | str = 0.0) -> Self:
            return super().__new__(cls, ctypes.c_float(float(value)).value)

    class double(float):
        """Another name for `float`, which has 64 bits."""
