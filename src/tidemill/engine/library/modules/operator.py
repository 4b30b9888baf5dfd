"""The `operator` module's arithmetic and comparisons, for use as an argument."""

from typing import Any

from tidemill.engine.core.primitives.marks import inline


@inline
def add(a: Any, b: Any) -> Any:
    return a + b


@inline
def sub(a: Any, b: Any) -> Any:
    return a - b


@inline
def mul(a: Any, b: Any) -> Any:
    return a * b


@inline
def and_(a: Any, b: Any) -> Any:
    return a & b


@inline
def or_(a: Any, b: Any) -> Any:
    return a | b


@inline
def xor(a: Any, b: Any) -> Any:
    return a ^ b


@inline
def truediv(a: Any, b: Any) -> Any:
    return a / b


@inline
def floordiv(a: Any, b: Any) -> Any:
    return a // b


@inline
def mod(a: Any, b: Any) -> Any:
    return a % b


@inline
def eq(a: Any, b: Any) -> Any:
    return a == b


@inline
def ne(a: Any, b: Any) -> Any:
    return a != b


@inline
def lt(a: Any, b: Any) -> Any:
    return a < b


@inline
def le(a: Any, b: Any) -> Any:
    return a <= b


@inline
def gt(a: Any, b: Any) -> Any:
    return a > b


@inline
def ge(a: Any, b: Any) -> Any:
    return a >= b


@inline
def neg(a: Any) -> Any:
    return -a


@inline
def not_(a: Any) -> bool:
    return not a


@inline
def pow(a: Any, b: Any) -> Any:
    return a**b


@inline
def lshift(a: Any, b: Any) -> Any:
    return a << b


@inline
def rshift(a: Any, b: Any) -> Any:
    return a >> b


@inline
def concat(a: Any, b: Any) -> Any:
    return a + b


@inline
def contains(a: Any, b: Any) -> Any:
    return b in a


@inline
def getitem(a: Any, b: Any) -> Any:
    return a[b]


@inline
def invert(a: Any) -> Any:
    return ~a


@inline
def truth(a: Any) -> bool:
    return bool(a)
