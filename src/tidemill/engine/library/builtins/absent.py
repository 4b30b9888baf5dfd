"""Values that are not there: the items of what stays empty, and an untested `None`."""

from dataclasses import dataclass
from typing import NoReturn

from tidemill.engine.core.primitives.marks import inline


@dataclass(frozen=True, order=True)
class Nothing:
    """The item type of a container that no code fills. No instance is ever made."""


@inline
def fail_none_attribute(message: str) -> NoReturn:
    raise AttributeError(message)


@inline
def fail_none_operand(message: str) -> NoReturn:
    raise TypeError(message)
