"""Reading annotations in the same way on every version of Python."""

import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any


def annotations_of(owner: type | Callable[..., Any]) -> dict[str, Any]:
    """Return a class's own annotations, or a function's.

    From Python 3.14 they may name, unquoted, what is not defined yet or ever. They are then given
    as text, as under `from __future__ import annotations`.
    """
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        try:
            return inspect.get_annotations(owner)
        except (NameError, AttributeError, TypeError):
            return inspect.get_annotations(owner, format=Format.STRING)
    return inspect.get_annotations(owner)


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Return a function's own parameters, whether or not their annotations can be evaluated."""
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        options["annotation_format"] = Format.FORWARDREF
    return inspect.signature(function, follow_wrapped=False, **options).parameters
