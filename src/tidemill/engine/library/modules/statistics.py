"""The averages of `statistics`. Where it raises `StatisticsError`, these raise `ValueError`."""

from collections.abc import Iterable
from typing import Any

from tidemill.engine.core.primitives.numbers import double
from tidemill.engine.core.primitives.reflect import item_type, same_type


def fmean(data: Iterable[Any]) -> Any:
    total, count = double(0), 0
    for item in data:
        total += item
        count += 1
    if count == 0:
        raise ValueError("mean requires at least one data point")
    return total / count if same_type(item_type(data), double) else float(total / count)


def median(data: Iterable[Any]) -> Any:
    items = sorted(data)
    if not items:
        raise ValueError("no median for empty data")
    return fmean(items[(len(items) - 1) // 2 : len(items) // 2 + 1])
