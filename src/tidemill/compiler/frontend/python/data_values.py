"""Which of a game's module-level values are data, and the shape of each.

Code is compiled for the shape of data, and its contents are packed at load. So a shape must hold
all that the checker infers a type from: two values of one shape have one type.
"""

import dataclasses
import enum
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from inspect import get_annotations
from types import FunctionType, NoneType
from typing import Any, NamedTuple, get_origin

from tidemill.compiler.frontend.python.live_parts import state_of
from tidemill.engine.content.packed import PackedList
from tidemill.engine.core.primitives import numbers
from tidemill.engine.math.precision import Single

LONGEST_TUPLE = 16  # A longer one, of one type, is a `tuple[T, ...]` and not so many values.
LARGE = 1024  # Items in all. A smaller value in the game's text is code, which LLVM can fold.
MOST_NAMES = 64  # The text keys of a dict of up to this many may name fields.

Shape = Any  # A class, or a tuple of classes, numbers, names and shapes.

_SCALARS = frozenset((NoneType, bool, int, float, Single, str, bytes))
_VAGUE = ("list", "dict", "set", "tuple", "object", "Any")
_FILE_NAME = re.compile(r"""\w\.[A-Za-z]\w{1,4}["']""")
_DISPLAY = re.compile(r"^(\w+) *(?::[^=\n]*)?= *[\[({].*(?:\n[\s\])}].*)*", re.MULTILINE)


class _NotData(Exception):
    pass


class _Survey(NamedTuple):
    value: object
    shape: Shape
    items: int
    members: dict[int, object]


class DataValues:
    """The data of some modules: their large containers, and those that may come from a file."""

    def __init__(
        self, is_plain: Callable[[type], bool], earlier: "DataValues | None" = None
    ) -> None:
        """`is_plain` says whether a class keeps all its state in attributes.

        What an `earlier` one has found of a value is taken to hold still.
        """
        self._earlier = earlier._surveys if earlier else {}
        self._surveys: dict[int, _Survey] = {}  # Of the values that modules name.
        self._is_plain = is_plain
        self._members: dict[int, object] = {}  # The containers and instances that data reaches.
        self._shapes: dict[int, Shape] = {}  # Of the values that modules name.
        self._met: dict[int, object] = {}  # Holding them keeps their `id`s apart.
        self._items = 0

    def find(self, modules: Iterable[tuple[Mapping[str, Any], str]]) -> None:
        """Look through the globals of some modules, each with its text."""
        modules = list(modules)
        reads_files = any(_FILE_NAME.search(text) for _, text in modules)
        written = {
            id(values.get(found[1]))
            for values, text in (modules if reads_files else ())
            for found in _DISPLAY.finditer(text)
            if not re.search(r"\sfor\s", found[0])
        }
        for values, _ in modules:
            for name, value in values.items():
                if not (name.startswith("__") or type(value) in _SCALARS or callable(value)):
                    self._consider(value, 1 if reads_files and id(value) not in written else LARGE)

    def _consider(self, value: object, fewest_items: int) -> None:
        found = self._surveys.get(id(value)) or self._earlier.get(id(value)) or self._survey(value)
        self._surveys[id(value)] = found
        if found.items >= fewest_items and id(value) not in self._shapes:
            self._members |= found.members
            self._shapes[id(value)] = found.shape

    def _survey(self, value: object) -> _Survey:
        self._met, self._items = {}, 0
        try:
            return _Survey(value, self._shape(value), self._items, self._met)
        except (_NotData, RecursionError):
            return _Survey(value, None, 0, {})
        finally:
            self._met = {}

    def __contains__(self, value: object) -> bool:
        return id(value) in self._members

    def shape_of(self, value: object) -> Shape:
        """Return the shape of a value that is data."""
        return self._shapes.get(id(value)) or self._shape(value)

    def sample(self, value: Any) -> Any:
        """Return a value of the same type. A large container that is data keeps few items."""
        if isinstance(value, PackedList):
            return self._distinct(value.data) if not value.is_packed else value.sample()
        if value not in self or type(value) not in (list, set, dict) or len(value) <= MOST_NAMES:
            return value
        if type(value) is dict:
            pairs = list(value.items())  # Enough of them that the keys name no fields.
            return dict([*pairs[: MOST_NAMES + 1], *self._distinct(pairs)])
        return type(value)(self._distinct(value))

    def _distinct(self, items: Collection[Any]) -> list[Any]:
        """Keep the first two items of each shape."""
        kept: dict[Shape, list[Any]] = {}
        try:
            for shape, item in zip(map(self._shape, items), items):
                if len(alike := kept.setdefault(shape, [])) < 2:
                    alike.append(item)
        except _NotData:
            return list(items)
        return [item for alike in kept.values() for item in alike]

    def _shapes_in(self, items: Collection[Any]) -> tuple[Shape, ...]:
        """List the shapes that some items have. One dict is typed otherwise than several alike."""
        self._items += len(items)
        classes = dict.fromkeys(map(type, items))
        if _SCALARS.issuperset(classes):
            return tuple(classes)
        counts = Counter(map(self._shape, items))
        return tuple((shape, count > 1 and _has_dict(shape)) for shape, count in counts.items())

    def _each_shape(self, items: Iterable[Any]) -> tuple[Shape, ...]:
        classes = tuple(map(type, items))
        return classes if _SCALARS.issuperset(classes) else tuple(map(self._shape, items))

    def _shape(self, value: Any) -> Shape:
        kind = type(value)
        if kind in _SCALARS:
            return kind
        if kind is tuple and len(value) <= LONGEST_TUPLE:
            return kind, self._each_shape(value)
        if kind is dict:
            self._met[id(value)] = value
            if names_fields(value):
                self._items += len(value)
                return kind, tuple(value), self._each_shape(value.values())
            return kind, 0, self._shapes_in(value), self._shapes_in(value.values())
        if kind is list or kind is tuple:
            self._met[id(value)] = value
            return kind, 0, self._shapes_in(value)
        if kind is set:
            self._met[id(value)] = value
            return kind, tuple(sorted(self._shapes_in(value), key=repr))
        if kind is PackedList:
            self._met[id(value)] = value
            self._items += len(value)
            return list, 0, self._shapes_in(value.sample() if value.is_packed else value.data)
        return self._shape_of_instance(value)

    def _shape_of_instance(self, value: Any) -> Shape:
        kind = type(value)
        if isinstance(value, enum.Enum) or kind.__module__ == numbers.__name__:
            return kind
        if (numpy := sys.modules.get("numpy")) and kind is numpy.ndarray and value.ndim:
            if value.dtype.kind not in "biuf":
                raise _NotData
            self._met[id(value)] = value
            self._items += value.size
            return kind, str(value.dtype), value.shape
        if not self._is_plain(kind):
            raise _NotData
        is_value = isinstance(value, tuple) or isinstance(kind.__setattr__, FunctionType)
        if not is_value:  # A value is copied into code, where a cell is only pointed at.
            self._met[id(value)] = value
        state = state_of(value) if hasattr(kind, "__slots__") else vars(value)
        return kind, tuple(state), self._each_shape(state.values())


def names_fields(entries: Mapping[Any, Any]) -> bool:
    """Say whether a dict's shape has each of its keys, with the shape of that key's value."""
    return len(entries) <= MOST_NAMES and {str}.issuperset(map(type, entries))


def declares_fields(kind: type) -> bool:
    """Say whether a class gives the whole type of each field, so that none is learnt from data."""
    if not (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")):
        return False
    written = (each for base in kind.__mro__ for each in get_annotations(base).values())
    bare = (each for each in written if get_origin(each) is None)
    return not any(getattr(each, "__name__", each) in _VAGUE for each in bare)


def _has_dict(shape: Shape) -> bool:
    return shape is dict or (type(shape) is tuple and any(map(_has_dict, shape)))


def flattened(shape: Shape) -> list[object]:
    """List the classes, numbers and names of a shape, with the length of each tuple."""
    if type(shape) is not tuple:
        return [shape]
    return [len(shape), *(word for part in shape for word in flattened(part))]
