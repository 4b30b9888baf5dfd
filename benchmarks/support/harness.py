"""Timing contenders side by side, and printing how each figure stands against its target."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

ROUNDS = 5
SHORTEST_SAMPLE = 0.02  # Seconds. Quicker work is repeated until it takes this long.


def race(
    contenders: Mapping[str, Callable[[], object]],
    rounds: int = ROUNDS,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Return each contender's median seconds a call. They take turns, so noise slows them all."""
    repeats = {}
    for name, work in contenders.items():
        work()
        repeats[name] = max(
            1, int(SHORTEST_SAMPLE / max(_sample(work, 1, time.perf_counter), 1e-7))
        )
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            samples[name].append(_sample(work, repeats[name], clock))
    return {name: statistics.median(times) for name, times in samples.items()}


def seconds(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    """Return the median seconds of one call."""
    return race({"": work}, rounds)[""]


def _sample(work: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    began = clock()
    for _ in range(repeats):
        work()
    return (clock() - began) / repeats


def duration(time_taken: float) -> str:
    """Write seconds in the unit that suits them."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if time_taken >= size:
            return f"{time_taken / size:.3g} {unit}"
    return f"{time_taken * 1e9:.3g} ns"


@dataclass(frozen=True)
class Figure:
    """One row of a report. It has a target if `at_least` or `at_most` is given."""

    name: str
    value: float
    unit: str = "x"
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def holds(self) -> bool:
        high_enough = self.at_least is None or self.value >= self.at_least
        return high_enough and (self.at_most is None or self.value <= self.at_most)

    def cells(self) -> list[str]:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        number = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.3g}"
        value = number + self.unit if self.unit in ("x", "%") else f"{number} {self.unit}"
        return [self.name, value, target + ("" if self.holds else ", **missed**"), self.detail]


def speedup(
    name: str, times: Mapping[str, float], peer: str, at_least: float | None = None
) -> Figure:
    """Compare the contender called "Tidemill" with a peer."""
    detail = ", ".join(f"{who} {duration(taken)}" for who, taken in times.items())
    return Figure(f"{name}, against {peer}", times[peer] / times["Tidemill"], "x", detail, at_least)


def report(title: str, figures: Iterable[Figure]) -> int:
    """Print a Markdown table as the figures come. Return 1 if any misses its target, else 0."""
    print(f"### {title}\n\n| Figure | Measured | Target | Detail |\n|---|--:|---|---|", flush=True)
    missed = False
    for figure in figures:
        print(f"| {' | '.join(figure.cells())} |", flush=True)
        missed |= not figure.holds
    print()
    return int(missed)
