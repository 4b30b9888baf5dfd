"""The averages of `statistics`. Where it raises `StatisticsError`, these raise `ValueError`."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any


def fmean(data: Iterable[Any]) -> float:
    total, count = 0.0, 0
    for item in data:
        total += item
        count += 1
    if count == 0:
        raise ValueError("mean requires at least one data point")
    return total / count


def median(data: Iterable[Any]) -> Any:
    items = sorted(data)
    if not items:
        raise ValueError("no median for empty data")
    return fmean(items[(len(items) - 1) // 2 : len(items) // 2 + 1])


def median_low(data: Iterable[Any]) -> Any:
    items = sorted(data)
    if not items:
        raise ValueError("no median for empty data")
    return items[(len(items) - 1) // 2]


def median_high(data: Iterable[Any]) -> Any:
    items = sorted(data)
    if not items:
        raise ValueError("no median for empty data")
    return items[len(items) // 2]


def multimode(data: Iterable[Any]) -> Any:
    counts = Counter(data)
    most = max(counts.values(), default=0)
    return [item for item in counts if counts[item] == most]


def mode(data: Iterable[Any]) -> Any:
    modes = multimode(data)
    if not modes:
        raise ValueError("no mode for empty data")
    return modes[0]


def _spread(data: Iterable[Any], lost: int, complaint: str) -> float:
    """Return the squared deviations' sum, over their count less the degrees of freedom `lost`."""
    items = [float(item) for item in data]
    if len(items) <= lost:
        raise ValueError(complaint)
    middle = math.fsum(items) / len(items)
    return math.fsum((item - middle) * (item - middle) for item in items) / (len(items) - lost)


def variance(data: Iterable[Any]) -> float:
    return _spread(data, 1, "variance requires at least two data points")


def pvariance(data: Iterable[Any]) -> float:
    return _spread(data, 0, "pvariance requires at least one data point")


def stdev(data: Iterable[Any]) -> float:
    return math.sqrt(_spread(data, 1, "stdev requires at least two data points"))


def pstdev(data: Iterable[Any]) -> float:
    return math.sqrt(_spread(data, 0, "pstdev requires at least one data point"))
