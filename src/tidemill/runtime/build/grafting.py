"""Giving a game's live modules the values that a later run of the top level has made.

The compiler's work is tied to the objects of one run, so it survives only if those stay. Each value
that differs is copied, with the earlier run's classes, functions and other values in place of the
later's. Whether that has given the same game is for the caller to see, by capturing both.
"""

import copy
from collections.abc import Collection
from inspect import ismodule
from types import FunctionType

from tidemill.compiler.frontend.python.capture import Capture
from tidemill.compiler.frontend.python.segments import Key, are_in
from tidemill.compiler.incremental.record import CannotRevise, require
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.build.redefining import modules_by_path, reorder
from tidemill.runtime.build.sources import Sources


def require_graftable(old: Sources, new: Sources, keys: Collection[Key]) -> None:
    """Raise `CannotRevise` unless some names are all plain values, and the same is declared."""
    require(old.files == new.files and _roster(old) == _roster(new), "more is declared")
    require(old.finished == new.finished, "the modules run in another order")
    for modules in map(modules_by_path, (old, new)):
        for path, name in keys:
            require(path in modules and " " not in name, f"`{name}` is no value of the game's")
            value = vars(modules[path]).get(name)
            is_defined = getattr(value, "__module__", None) == modules[path].__name__
            require(not (is_defined and isinstance(value, type | FunctionType)), "it is code")


@in_standard_mode
def graft(old: Sources, kept: Capture, new: Sources, fresh: Capture, keys: Collection[Key]) -> None:
    """Copy some values from the `new` modules to the `old`, whose captures are given."""
    numbers = [number for number in fresh.numbers() if kept.has(number)]
    same = (number for number, differs in zip(numbers, are_in(keys, numbers)) if not differs)
    modules = filter(ismodule, map(fresh.value_of, fresh.numbers()))
    copies: dict[int, object] = {id(each): each for each in modules}
    copies |= {id(fresh.value_of(number)): kept.value_of(number) for number in same}
    targets, sources = modules_by_path(old), modules_by_path(new)
    for path, name in keys:
        target, source = vars(targets[path]), vars(sources[path])
        target.pop(name, None)
        try:
            target |= {name: copy.deepcopy(source[name], copies)} if name in source else {}
        except Exception as error:  # The game's own `__deepcopy__` may raise anything.
            raise CannotRevise(str(error)) from None
    for path in {path for path, _ in keys}:
        reorder(vars(targets[path]), list(vars(sources[path])))


def _roster(sources: Sources) -> list[tuple[str, str, str]]:
    return [(e.kind, e.path, getattr(e.target, "__qualname__", "")) for e in sources.declared]
