"""Decorators that tell the compiler how to treat a function or a class.

Each records a trait on what it decorates and changes nothing else, so the same definitions are
the typed API that editors and plain CPython see. `docs/engine-code.md` shows them in use.
"""

from collections.abc import Callable
from enum import Flag, auto
from typing import Any, TypeVar

D = TypeVar("D")


class Effect(Flag):
    """What calling an engine function does, for the access rules and the schedule."""

    NONE = 0
    DRAW = auto()  # Draws, or reads the screen or the GUI. Views only.
    LOCAL = auto()  # Reads or changes this machine's state: sound, files, the session.
    FRAME_TIME = auto()  # Reads the frame's length.
    MATCH = auto()  # Changes the match outside its queue. Match code only, on one thread.
    QUEUE = auto()  # Records a spawn, an event or another change on the running world's queue.
    RANDOM = auto()  # Rolls the generator of the running system or view.
    LOG = auto()  # Prints.


def traits_of(target: object) -> dict[str, Any]:
    """Return the traits that were put on `target` itself, never those of a base class."""
    found: dict[str, Any] = getattr(target, "__dict__", {}).get("__traits__", {})
    return found


def mark(**traits: object) -> Callable[[D], D]:
    """Return a decorator that records `traits`."""

    def record_traits(target: D) -> D:
        setattr(target, "__traits__", traits_of(target) | traits)  # noqa: B010
        return target

    return record_traits


mark(host=True)(mark)


def struct(cls: D) -> D:
    """Store the class inline and copy it on every assignment, like a number."""
    return mark(storage="value")(cls)


def record(cls: D) -> D:
    """Store the class inline in fields, but pass it, name it and return it by reference."""
    return mark(storage="record")(cls)


def native(cls: D) -> D:
    """Allocate the class outside every heap, zeroed. It never moves, and lives until `free`."""
    return mark(storage="native")(cls)


def inline(function: D) -> D:
    """Compile the function into each caller, where others are built once and linked."""
    return mark(inline=True)(function)


def cold(function: D) -> D:
    """Keep the function out of line, and its callers' hot paths clear of it."""
    return mark(cold=True)(function)


def export(function: D) -> D:
    """Let the host call the function. It takes and returns only numbers and addresses."""
    return mark(export=True)(function)


def foreign(function: D) -> D:
    """Declare a function that the host provides. It takes only numbers and addresses."""
    return mark(foreign=True)(function)


def primitive(function: D) -> D:
    """Declare a function whose meaning is the compiler's. Its body serves CPython alone."""
    return mark(primitive=True)(function)


def effect(effects: Effect) -> Callable[[D], D]:
    """Declare what a function does. On a class, it covers every method without its own."""
    return mark(effect=effects)
