"""The names that every Tide file has: the engine's public ones, renamed."""

import inspect
import os
from collections.abc import Iterable
from functools import cache
from importlib import import_module

import tidemill
from tidemill.compiler.frontend.python.front import ENGINE_PACKAGE, PythonFront
from tidemill.compiler.frontend.tide import postponed
from tidemill.compiler.frontend.tide.spelling import TIDE, snake_case, spellings
from tidemill.compiler.syntax.diagnostics import Refusal
from tidemill.compiler.syntax.source import Span
from tidemill.compiler.syntax.symbols import Builtin, Module, Symbol
from tidemill.engine.tide import index

# Python's decorators and annotations, for which Tide has syntax, and its sized integers.
_PYTHON_ONLY = ("world.api.declare", "core.primitives.numbers")
_HOMES: dict[str, str] = vars(tidemill)["_HOMES"]
_ABSENT = {
    "Draw2D": "use `Draw`",
    "Draw3D": "use `Draw`",
}


def _home_of(name: str) -> str:
    """Return the engine module of a public name that Tide can use, or else nothing."""
    package, found, module = _HOMES.get(name, "").partition(f"{ENGINE_PACKAGE}.")
    return module if found and not package and module not in _PYTHON_ONLY else ""


def _pascal_case(name: str) -> str:
    return name if not name.islower() else name.title().replace("_", "")


@cache
def _libraries() -> list[str]:
    """Name the public modules, such as `tidemill.curves`, as Tide does."""
    files = os.listdir(os.path.dirname(tidemill.__file__))
    return [name[:-3].title() for name in files if name.endswith(".py") and name[0] != "_"]


class Prelude:
    """Types, objects such as `Draw`, and the functions that are not mathematics."""

    name = ""
    language, trusted, single = TIDE, False, True

    def __init__(self, python: PythonFront) -> None:
        self.python = python
        self._found: dict[str, Symbol | None] = {"Math": Module(Math(python))}
        self._found["Func"] = Builtin("Callable")

    def add(self, name: str, symbol: Symbol) -> None:
        """Add a built-in name whose meaning depends on the game."""
        self._found[name] = symbol

    def has(self, name: str) -> bool:
        return name in ("Math", *index.NUMBERS, *index.NAMES) or bool(_home_of(name))

    def lookup(self, name: str, span: Span) -> Symbol | None:
        if name not in self._found:
            self._found[name] = self._find(name, span)
        return self._found[name]

    def _find(self, name: str, span: Span) -> Symbol | None:
        if name in index.NUMBERS:
            return Builtin(index.NUMBERS[name])
        if name in index.NAMES:
            return self.python.engine(index.NAMES[name])
        if name in _libraries():
            return Module(Library(self.python, name))
        if name in _ABSENT:
            raise Refusal(span, f"there is no `{name}`", _ABSENT[name])
        for public in (name, snake_case(name)):
            if not (module := _home_of(public)):
                continue
            value = getattr(tidemill, public)
            if inspect.isroutine(value) or isinstance(value, float):
                if module.startswith("math.") or name != _pascal_case(public):
                    continue
            elif public != name:
                continue
            return self.python.symbol_of(value, span, name)
        if name in postponed.NAMES:
            raise postponed.refusal(span, name, postponed.NAMES)
        if name[0].isupper() and Math(self.python).lookup(name, span):
            raise Refusal(span, f"`{name}` is not defined", f"did you mean `Math.{name}`?")
        return None

    def names(self) -> Iterable[str]:
        public = [name for name in _HOMES if _home_of(name)]
        types = [name for name in public if not name.islower() or name[-1].isdigit()]
        types.remove("hash32")  # A function, which Tide calls `Math.Hash`.
        return ["Math", "Spawn", "Send", "quaternion", *index.NUMBERS, *index.NAMES, *types]


class Math:
    """Every public function and number."""

    name = "Math"
    language, trusted, single = TIDE, False, True

    def __init__(self, python: PythonFront) -> None:
        self.python = python

    def lookup(self, name: str, span: Span) -> Symbol | None:
        if ":" in index.MATH.get(name, ""):
            return self.python.engine(index.MATH[name])
        for public in (index.MATH[name],) if name in index.MATH else spellings(name):
            if name[0].isupper() and _home_of(public).startswith(("math.", "kit.")):
                value = getattr(tidemill, public)
                if inspect.isroutine(value) or isinstance(value, float):
                    return self.python.symbol_of(value, span, name)
        return None

    def names(self) -> Iterable[str]:
        public = {name for name in _HOMES if _home_of(name).startswith("math.")}
        return [*index.MATH, *map(_pascal_case, sorted(public - set(index.MATH.values())))]


class Library:
    """One of the public modules."""

    language, trusted, single = TIDE, False, True

    def __init__(self, python: PythonFront, name: str) -> None:
        self.python = python
        self.name = name
        self.module = import_module(f"{tidemill.__name__}.{name.lower()}")

    def lookup(self, name: str, span: Span) -> Symbol | None:
        """Find a class before a function of the same spelling, unless `name` ends in `()`."""
        for public in (name, *spellings(name.removesuffix("()"))):
            if name[0].isupper() and public in self.module.__all__:
                return self.python.symbol_of(getattr(self.module, public), span, name)
        return None

    def names(self) -> Iterable[str]:
        return map(_pascal_case, self.module.__all__)
