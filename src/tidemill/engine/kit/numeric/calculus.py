"""Integrals, differential equations and least squares."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from tidemill.engine.core.primitives.numbers import double, float32
from tidemill.engine.kit.geometry.lines import Point
from tidemill.engine.kit.numeric.solvers import simpson
from tidemill.engine.math.functions import lanes_of, length_sq, normalize, sqrt
from tidemill.engine.math.precision import rounded, single, wide
from tidemill.engine.math.vector_base import Vector

MOST_UNKNOWNS = 4


class Summable(Protocol):
    """A number, a vector, or a class with `+`, and `*` by a float."""

    def __add__(self, other: Self, /) -> Self: ...
    def __mul__(self, factor: float32, /) -> Self: ...


State = TypeVar("State", bound=Summable)


class Integral(NamedTuple):
    """An integral, and an estimate of how far off it is."""

    value: float32
    error: float32


@rounded
def integrate(
    f: Callable[[float32], float32], a: float32, b: float32, tol: float32 = 1e-5
) -> Integral:
    """Integrate `f` from `a` to `b` by adaptive Simpson.

    It gives up after about 40,000 samples, and `error` then exceeds `tol`.
    """
    value, error = simpson(lambda x: wide(f(single(x))), wide(a), wide(b), wide(tol))
    return Integral(single(value), single(error))


@rounded
def rk4(f: Callable[[float32, State], State], t: float32, x: State, dt: float32) -> State:
    """Take one classical Runge-Kutta step of `x' = f(t, x)`."""
    half = dt * 0.5
    k1 = f(t, x)
    k2 = f(t + half, x + k1 * half)
    k3 = f(t + half, x + k2 * half)
    k4 = f(t + dt, x + k3 * dt)
    return x + (k1 + (k2 + k3) * 2.0 + k4) * (dt / 6.0)


class _Fit:
    """The triangle R of a QR factorisation, with the right-hand side as one more column.

    Rows are rotated in one at a time. Forming the normal equations would square the error.
    """

    def __init__(self, size: int) -> None:
        if size > MOST_UNKNOWNS:
            raise ValueError(f"a fit has at most {MOST_UNKNOWNS} unknowns, not {size}")
        self.size: int = size
        self.upper: list[list[double]] = [[wide(0.0)] * (size + 1) for _ in range(size)]

    def add(self, row: list[double]) -> None:
        if len(row) != self.size + 1:
            raise ValueError("the rows of a fit must all have one length")
        for index in range(self.size):
            top = self.upper[index]
            if row[index] != 0.0:
                size = sqrt(top[index] * top[index] + row[index] * row[index])
                c, s = top[index] / size, row[index] / size
                for k in range(index, self.size + 1):
                    top[k], row[k] = c * top[k] + s * row[k], c * row[k] - s * top[k]

    def is_determined(self) -> bool:
        """Say whether each column has more of its own than a float's rounding would give it."""
        for index in range(self.size):
            total = wide(0.0)
            for row in self.upper:
                total += row[index] * row[index]
            if not self.upper[index][index] > sqrt(total) * 2e-7:
                return False
        return self.size > 0

    def solve(self, side: list[double]) -> list[double]:
        """Turn a right-hand side into the unknowns, in place."""
        for index in range(self.size - 1, -1, -1):
            for k in range(index + 1, self.size):
                side[index] -= self.upper[index][k] * side[k]
            side[index] /= self.upper[index][index]
        return side


def _widened(row: Any) -> list[double]:
    return [wide(x) for x in (lanes_of(row) if isinstance(row, Vector) else row)]


def least_squares(rows: Sequence[Iterable[float32]], ys: Sequence[float32]) -> list[float] | None:
    """Return the weights, up to four, whose dot product with each row comes nearest to its y.

    A row is a list, a tuple or a vector. It gives `None` if the rows do not settle the weights.
    """
    if len(rows) != len(ys):
        raise ValueError(f"{len(rows)} rows need as many ys, not {len(ys)}")
    if len(rows) == 0:
        return None
    fit = _Fit(len(_widened(rows[0])))
    for index in range(len(rows)):
        fit.add(_widened(rows[index]) + [wide(ys[index])])
    if not fit.is_determined():
        return None
    weights = [float(x) for x in fit.solve([row[-1] for row in fit.upper])]
    return weights if all(weight == weight for weight in weights) else None


def gdop(directions: Sequence[Point]) -> float32 | None:
    """Return how much the spread of satellites magnifies errors of range. Lower is better.

    It takes four directions in 3D, or three in 2D, that are not all on one cone.
    """
    if len(directions) == 0:
        return None
    fit = _Fit(len(lanes_of(directions[0])) + 1)
    for direction in directions:
        unit = normalize(direction)
        if length_sq(unit) > 0.0:
            fit.add(_widened(unit) + [wide(1.0), wide(0.0)])
    if not fit.is_determined():
        return None
    trace = wide(0.0)
    for column in range(fit.size):
        for x in fit.solve([wide(1 if k == column else 0) for k in range(fit.size)]):
            trace += x * x
    return single(sqrt(trace))
