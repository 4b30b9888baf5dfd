"""What the compiler gives every vector, written again for CPython and for type checkers."""

import operator
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from tidemill.engine.core.primitives.marks import mark
from tidemill.engine.core.primitives.numbers import double, int32
from tidemill.engine.math.precision import Double, Single, truncate

Lane = TypeVar("Lane", int, float)
Two = TypeVar("Two")  # The vectors that swizzles give.
Three = TypeVar("Three")
Wider = TypeVar("Wider")  # The vector of floats that an integer vector widens to.
Narrower = TypeVar("Narrower")  # What widens to a vector of floats.

# Each vector class, by the name of its lanes' type and their count.
VECTORS: dict[tuple[str, int], type["Vector[Any, Any, Any]"]] = {}
_OF_SINGLES: set[type] = set()  # Those whose lanes are `float32`.


@mark(host=True)
def _to_int32(x: float) -> int:
    return int32(x) if isinstance(x, int) else max(-(2**31), min(2**31 - 1, truncate(x)))


_CONVERT: dict[str, Callable[[Any], Any]] = {
    "int32": _to_int32,
    "float32": Single,
    "double": Double,
}
_PLAIN = frozenset((int, float, Single))  # The numbers that leave a lane at 32 bits.


@mark(host=True)
def _lane_type(lane: float) -> str:
    return "double" if isinstance(lane, double) else "int32" if isinstance(lane, int) else "float32"


def each_lane(function: Callable[..., Any], *args: Any) -> Any:
    """Apply a function of numbers to each lane. A number among `args` spreads over the lanes."""
    shapes = [arg for arg in args if isinstance(arg, Vector)]
    if not shapes:
        return function(*args)
    names = shapes[0]._names
    if any(shape._names != names for shape in shapes):
        raise TypeError("cannot combine " + " with ".join(type(s).__name__ for s in shapes))
    if all(shape._lane_type != "double" for shape in shapes):
        args = tuple(Single(arg) if isinstance(arg, float) else arg for arg in args)
    columns = (arg if isinstance(arg, Vector) else [arg] * len(names) for arg in args)
    lanes = list(map(function, *columns))
    if names == "rgba":
        return type(shapes[0])(*lanes)
    return VECTORS[_lane_type(lanes[0]), len(lanes)](*lanes)


_as_single = partial(float.__new__, Single)  # Of a number that is already rounded.


def _single_operator(apply: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    """Give `_lane_operator` a short way for vectors of `float32`, of which a map has many.

    It works on each lane as a plain float, and an `array` rounds the results, all in C.
    """
    general = _lane_operator(apply, reflected)
    on_floats = getattr(float, f"__{'r' * reflected}{apply.__name__}__")

    def method(self: Any, other: Any) -> Any:
        kind, given = type(self), type(other)
        if kind not in _OF_SINGLES:
            return general(self, other)
        if given is kind:
            theirs: Iterable[float] = other.__dict__.values()
        elif given in _PLAIN:
            theirs = repeat(other if given is Single else array("f", (other,))[0])
        else:
            return general(self, other)
        ours = self.__dict__
        try:
            lanes = array("f", [*map(on_floats, ours.values(), theirs)])
        except ZeroDivisionError:
            return general(self, other)
        made = object.__new__(kind)
        made.__dict__.update(zip(ours, map(_as_single, lanes)))
        return made

    return method


def _lane_operator(apply: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def on_lanes(a: Any, b: Any) -> Any:
        stays_whole = isinstance(a, int) and isinstance(b, int) and apply is not operator.truediv
        return apply(a if stays_whole or isinstance(a, double) else _widened(a, b), b)

    def method(self: object, other: object) -> Any:
        if not isinstance(other, Vector | int | float):
            return NotImplemented
        return each_lane(on_lanes, other, self) if reflected else each_lane(on_lanes, self, other)

    return method


@mark(host=True)
def _widened(a: float, b: float) -> float:
    return Double(a) if isinstance(b, double) else Single(a)


class Vector(Generic[Lane, Two, Three]):
    """A few numbers of one type."""

    _names: ClassVar[str]
    _lane_type: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        lanes = {name: kind for name, kind in cls.__annotations__.items() if len(name) == 1}
        if lanes:
            cls._names = "".join(lanes)
            cls._lane_type = next(iter(lanes.values())).__name__
            setattr(cls, "__match_args__", tuple(lanes))  # noqa: B010
            if "x" in lanes:
                VECTORS[cls._lane_type, len(lanes)] = cls
                if cls._lane_type == "float32":
                    _OF_SINGLES.add(cls)

    def __init__(self, *parts: "float | Vector[Any, Any, Any]", **named: float) -> None:
        """Fill every lane with one number, or join numbers and vectors whose sizes add up."""
        kind, names = type(self), type(self)._names
        if len(parts) == 1 and type(parts[0]) in _PLAIN and names != "rgba" and not named:
            parts *= len(names)
        if len(parts) == len(names) and not named and _PLAIN.issuperset(map(type, parts)):
            numbers: Any = parts
            if kind._lane_type == "float32":
                self.__dict__.update(zip(names, map(_as_single, array("f", numbers))))
            else:
                self.__dict__.update(zip(names, map(_CONVERT[kind._lane_type], numbers)))
            return
        lanes = [lane for part in parts for lane in (part if isinstance(part, Vector) else [part])]
        if named:
            lanes += [named.pop(name, name == "a") for name in self._names[len(lanes) :]]
            if named:
                raise TypeError(f"a {type(self).__name__} cannot take `{min(named)}` here")
        if self._names == "rgba":
            lanes += [1] * (len(lanes) == 3)
        elif len(lanes) <= 1:
            lanes = (lanes or [0]) * len(self._names)
        if len(lanes) != len(self._names):
            what = f"a {kind.__name__} has {len(names)} components"
            raise TypeError(f"{what}, but {len(lanes)} were given")
        for name, lane in zip(self._names, lanes):
            setattr(self, name, lane)

    def _is_swizzle(self, name: str) -> bool:
        return "x" in self._names and 2 <= len(name) <= 4 and set(name) <= set(self._names)

    def __getattr__(self, name: str) -> Any:
        if not self._is_swizzle(name):
            raise AttributeError(f"{type(self).__name__} has no component {name!r}")
        return VECTORS[self._lane_type, len(name)](*(getattr(self, lane) for lane in name))

    def __setattr__(self, name: str, value: Any) -> None:
        if len(name) == 1 and name in self._names:
            if not hasattr(value, "__float__"):
                raise TypeError(f"a component is a number, not a {type(value).__name__}")
            self.__dict__[name] = _CONVERT[self._lane_type](value)
        elif self._is_swizzle(name) and len(set(name)) == len(name):
            for lane, number in zip(name, tuple(value), strict=True):
                setattr(self, lane, number)
        else:
            raise AttributeError(f"cannot assign to {name!r} of a {type(self).__name__}")

    def __iter__(self) -> Iterator[Lane]:
        return (self.__dict__[name] for name in self._names)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Vector) or other._names != self._names:
            return NotImplemented
        return all(map(operator.eq, self, other))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self))})"

    def __neg__(self) -> Self:
        return type(self)(*(-lane for lane in self))

    def __abs__(self) -> Self:
        return type(self)(*map(abs, self))

    def __pos__(self) -> Self:
        return type(self)(self)

    if TYPE_CHECKING:
        xy: Two
        yx: Two
        xz: Two
        yz: Two
        zw: Two
        xyz: Three
    else:
        __add__ = __radd__ = _single_operator(operator.add)
        __mul__ = __rmul__ = _single_operator(operator.mul)
        __sub__, __rsub__ = _single_operator(operator.sub), _single_operator(operator.sub, True)
        __mod__, __rmod__ = _lane_operator(operator.mod), _lane_operator(operator.mod, True)
        __truediv__ = _single_operator(operator.truediv)
        __rtruediv__ = _single_operator(operator.truediv, True)
        __floordiv__ = _lane_operator(operator.floordiv)
        __rfloordiv__ = _lane_operator(operator.floordiv, True)


class RealVector(Vector[float, Two, Three], Generic[Two, Three, Narrower]):
    """A vector of floats or doubles."""

    if TYPE_CHECKING:

        def _operate(self, other: Self | Narrower | float) -> Self: ...

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _operate
        __truediv__ = __rtruediv__ = __floordiv__ = __mod__ = _operate


class IntVector(Vector[int, Two, Three], Generic[Two, Three, Wider]):
    """A vector of 32-bit integers, which wrap."""

    if TYPE_CHECKING:

        @overload
        def _operate(self, other: Self | int) -> Self: ...
        @overload
        def _operate(self, other: float) -> Wider: ...
        def _operate(self, other: Any) -> Any: ...
        def _divide(self, other: Self | float) -> Wider: ...

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _operate
        __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _operate
        __truediv__ = __rtruediv__ = _divide
