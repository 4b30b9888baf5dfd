"""The averages of `statistics`. Where it raises `StatisticsError`, these raise `ValueError`."""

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
