"""Numbers that make CPython round as compiled code does, and the decorators that use them.

CPython has no arithmetic in 32 bits. The decorators here turn arguments into
`Single`s, whose operators round, so one formula gives one answer in both. The compiler sees
through each decorator to the function inside.
"""

import math
import operator
from collections.abc import Callable
from functools import wraps
from struct import Struct
from typing import Any, ParamSpec, Self, TypeVar, cast

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import double, float32, int32, uint64
from tidemill.engine.core.primitives.raw import bit_cast
from tidemill.engine.core.primitives.reflect import same_type

P = ParamSpec("P")
R = TypeVar("R")
C = TypeVar("C", bound=type)

_BINARY32, _BINARY64, _INT32, _INT64 = (Struct("<" + code) for code in "fdiq")


@mark(host=True)
def _to_binary32(x: float) -> float:
    try:
        nearest: float = _BINARY32.unpack(_BINARY32.pack(x))[0]
    except OverflowError:
        return math.copysign(math.inf, x)
    return nearest


@mark(host=True)
def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


@mark(host=True)
def _modulo(a: float, b: float) -> float:
    return a % b if b else math.nan


@mark(host=True)
def _floor_divide(a: float, b: float) -> float:
    return a // b if b else _divide(a, b)


def _arithmetic(apply: Callable[[float, float], float], reflected: bool = False) -> Any:
    def method(self: "Strict", other: object) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        kind = Double if isinstance(other, double) else type(self)
        a, b = float(self), kind.nearest(other)
        return kind(apply(b, a) if reflected else apply(a, b))

    return method


def _comparison(apply: Callable[[float, float], bool]) -> Any:
    def method(self: "Strict", other: object) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        return apply(float(self), other if isinstance(other, double) else self.nearest(other))

    return method


class Strict(float):
    """A float that keeps its width and never raises. A plain number that it meets is a literal."""

    __slots__ = ()
    nearest: Callable[[float], float] = staticmethod(float)

    def __new__(cls, value: float = 0.0) -> Self:
        return float.__new__(cls, cls.nearest(value))

    @mark(host=True)
    def __neg__(self) -> Self:
        return type(self)(-float(self))

    @mark(host=True)
    def __abs__(self) -> Self:
        return type(self)(abs(float(self)))

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __truediv__, __rtruediv__ = _arithmetic(_divide), _arithmetic(_divide, True)
    __floordiv__, __rfloordiv__ = _arithmetic(_floor_divide), _arithmetic(_floor_divide, True)
    __mod__, __rmod__ = _arithmetic(_modulo), _arithmetic(_modulo, True)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __hash__ = float.__hash__


class Single(Strict, float32):
    """A compiled `float32`."""

    __slots__ = ()
    nearest = staticmethod(_to_binary32)

    @mark(host=True)
    def __repr__(self) -> str:
        candidates = (float(f"{self:.{digits}g}") for digits in range(1, 10))
        return repr(next((short for short in candidates if self == short), math.nan))


class Double(Strict, double):
    """A compiled `double`."""


def in_cpython(body: Callable[..., Any]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Return a decorator for a function that only compiles: CPython runs `body` in its place."""

    def replace(function: Callable[P, R]) -> Callable[P, R]:
        return cast(Callable[P, R], wraps(function)(lambda *args: body(*args)))

    return replace


def _as_declared(annotation: object, value: Any) -> Any:
    if isinstance(value, int | float):
        if annotation is double:
            return Double(value)
        if annotation is float32 or annotation == float32 | None:
            return Single(value)
    return value


def _widths(declared: dict[str, Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the annotations, with the width of each type variable that stands for a float."""
    met: dict[TypeVar, list[float]] = {}
    for name, value in arguments.items():
        if isinstance(variable := declared.get(name), TypeVar) and isinstance(value, int | float):
            met.setdefault(variable, []).append(value)
    bound = {}
    for variable, values in met.items():
        if float32 in variable.__constraints__ or any(isinstance(v, float) for v in values):
            is_single = any(isinstance(v, float32) for v in values) and not any(
                map(is_wide, values)
            )
            bound[variable] = float32 if is_single else double
    return declared | {name: bound[kind] for name, kind in declared.items() if kind in bound}


def rounded(function: Callable[P, R]) -> Callable[P, R]:
    """In CPython, give each `float32` or `double` argument and the result its declared width."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ())))

    def call(*args: Any, **keywords: Any) -> Any:
        omitted = {name: defaults[name] for name in names[len(args) :] if name in defaults}
        keywords = omitted | keywords
        declared = _widths(function.__annotations__, dict(zip(names, args)) | keywords)
        placed = (_as_declared(declared.get(name), value) for name, value in zip(names, args))
        named = {name: _as_declared(declared.get(name), value) for name, value in keywords.items()}
        result = function(*placed, *args[len(names) :], **named)
        return _as_declared(declared.get("return"), result)

    return wraps(function)(call)


def rounded_fields(cls: C) -> C:
    """In CPython, give each `float32` or `double` field its declared width as it is assigned."""
    declared = cls.__annotations__

    def assign(self: object, name: str, value: object) -> None:
        object.__setattr__(self, name, _as_declared(declared.get(name), value))

    setattr(cls, "__setattr__", assign)  # noqa: B010
    return cls


@in_cpython(Single)
@inline
def single(x: Any) -> float32:
    """Convert a number to a 32-bit float."""
    return float32(x)


@in_cpython(lambda x: isinstance(x, double))
@inline
@mark(folds=True)
def is_wide(x: Any) -> bool:
    """Say whether a number is a float of 64 bits."""
    return same_type(x, double)


@in_cpython(lambda x: Double(x if isinstance(x, int | double) else Single(x)))
@inline
def wide(x: Any) -> double:
    """Convert a number to a double. In CPython, what is computed from it stays one."""
    return double(x)


@in_cpython(lambda x: x if isinstance(x, Strict) else Single(x))
@inline
def real(x: Any) -> Any:
    """Convert an integer to a `float32`, and leave a float of either width as it is."""
    return x * 1.0


@in_cpython(lambda x: _INT64.unpack(_BINARY64.pack(x))[0])
@inline
def double_bits(x: double) -> int:
    """Return the 64 bits of a double, as a signed integer."""
    return bit_cast(int, x)


@in_cpython(lambda bits: _BINARY64.unpack(_INT64.pack(bits))[0])
@inline
def double_from_bits(bits: int) -> double:
    """Undo `double_bits`."""
    return bit_cast(double, bits)


@in_cpython(lambda x: _INT32.unpack(_BINARY32.pack(Single(x)))[0])
@inline
def float_bits(x: float32) -> int32:
    """Return the 32 bits of a float, as a signed integer."""
    return bit_cast(int32, x)


@in_cpython(lambda bits: Single(_BINARY32.unpack(_INT32.pack(int32(bits)))[0]))
@inline
def float_from_bits(bits: int) -> float32:
    """Undo `float_bits`."""
    return bit_cast(float32, int32(bits))


@in_cpython(lambda bits: (bits + 2**63) % 2**64 - 2**63)
@inline
def signed(bits: uint64) -> int:
    """Read 64 bits as a signed integer."""
    return int(bits)


@in_cpython(lambda x: int(max(-(2**63), min(2**63 - 1, float(x)))) if x == x else 0)
@inline
def truncate(x: Any) -> int:
    """Convert a float to an integer, saturating, with 0 for NaN."""
    return int(x)
