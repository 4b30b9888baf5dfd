"""Decorators for functions that take numbers, vectors or colours alike.

Each inlines its function, and tells type checkers which result goes with which arguments.
"""

# The first overload that fits is the one meant.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from tidemill.engine.core.primitives.marks import inline, mark
from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.math.precision import Double, Single
from tidemill.engine.math.vector_base import IntVector, RealVector, Vector, each_lane

if TYPE_CHECKING:
    from tidemill.engine.math.vectors import int2, int3, int4

R = TypeVar("R", bound=RealVector[Any, Any, Any])
Wider = TypeVar("Wider")


class RealFunction(Protocol):
    """Gives floats, in the shape of its vector arguments."""

    @overload
    def __call__(self, *args: float) -> float: ...
    @overload
    def __call__(self, *args: IntVector[Any, Any, Wider] | float) -> Wider: ...
    @overload
    def __call__(self, *args: R | IntVector[Any, Any, Any] | float) -> R: ...


class NumberFunction(Protocol):
    """Gives integers if every argument is made of them, and otherwise floats."""

    @overload
    def __call__(self, *args: int) -> int: ...
    @overload
    def __call__(self, *args: float) -> float: ...
    @overload
    def __call__(self, *args: "int2 | int") -> "int2": ...
    @overload
    def __call__(self, *args: "int3 | int") -> "int3": ...
    @overload
    def __call__(self, *args: "int4 | int") -> "int4": ...
    @overload
    def __call__(self, *args: IntVector[Any, Any, Wider] | float) -> Wider: ...
    @overload
    def __call__(self, *args: R | IntVector[Any, Any, Any] | float) -> R: ...


class Measure(Protocol):
    """Gives one number, which is an integer if the vectors are made of them."""

    @overload
    def __call__(self, *vectors: IntVector[Any, Any, Any]) -> int: ...
    @overload
    def __call__(self, *vectors: Vector[Any, Any, Any]) -> float: ...


class RealMeasure(Protocol):
    """Gives one float."""

    def __call__(self, *vectors: Vector[Any, Any, Any]) -> float: ...


class Reshaping(Protocol):
    """Gives a vector of floats, of the size of its arguments."""

    @overload
    def __call__(self, *vectors: IntVector[Any, Any, Wider]) -> Wider: ...
    @overload
    def __call__(self, *vectors: R | IntVector[Any, Any, Any]) -> R: ...


def _spread(function: Callable[..., Any], keeps_integers: bool) -> Any:
    def on_numbers(*numbers: Any) -> Any:
        if keeps_integers and all(isinstance(number, int) for number in numbers):
            return function(*numbers)
        if any(isinstance(number, double) for number in numbers):
            return Double(function(*map(Double, numbers)))
        floats = [number for number in numbers if isinstance(number, float)]
        if floats and not any(isinstance(number, float32) for number in floats):
            return float(function(*map(Double, numbers)))
        return Single(function(*map(Single, numbers)))

    marked = mark(lanewise=True)(inline(function))
    return wraps(marked)(lambda *args: each_lane(on_numbers, *args))


def lanewise(function: Callable[..., Any]) -> RealFunction:
    """Inline a function of floats, and apply it to each lane of vector arguments."""
    spread: RealFunction = _spread(function, keeps_integers=False)
    return spread


def lanewise_numbers(function: Callable[..., Any]) -> NumberFunction:
    """Do as `lanewise` does, for a function that also computes on integers."""
    spread: NumberFunction = _spread(function, keeps_integers=True)
    return spread


def measure(function: Callable[..., Any]) -> Measure:
    """Inline a function from vectors to a number of their lanes' type."""
    return inline(function)


def real_measure(function: Callable[..., Any]) -> RealMeasure:
    """Inline a function from vectors to a float."""
    return inline(function)


def reshaping(function: Callable[..., Any]) -> Reshaping:
    """Inline a function from vectors to a vector of floats."""
    return inline(function)


def lanewise_bits(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """Do as `lanewise` does, for a function that takes its argument's bits as they are."""
    marked = mark(lanewise=True)(inline(function))
    return wraps(marked)(lambda value: each_lane(marked, value))
