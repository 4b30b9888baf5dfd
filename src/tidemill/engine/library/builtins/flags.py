"""Combinations of the members of a `Flag`."""

from collections.abc import Iterator
from typing import Any


def flags_in(combination: Any) -> Iterator[Any]:
    """Give the single flags that make up a combination."""
    for flag in type(combination):
        if flag in combination:
            yield flag


def name_flags(combination: Any) -> str:
    """Name a combination that no member has, as in `READ|RUN`."""
    name = ""
    for flag in flags_in(combination):
        name += "|" + flag.name if name else flag.name
    return name
