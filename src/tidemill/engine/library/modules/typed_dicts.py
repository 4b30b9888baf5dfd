"""The methods of a `TypedDict`, and the failures of `getattr` and `setattr`.

A `TypedDict` is a class with a field for each key. An optional key's is `None` while it is absent.
"""

from collections.abc import Iterator
from typing import Any, NoReturn

from tidemill.engine.core.primitives.marks import inline, primitive
from tidemill.engine.core.primitives.raw import compiled_only
from tidemill.engine.core.primitives.reflect import (
    part_names,
    part_option,
    parts,
    set_part,
    type_name,
    unroll,
)
from tidemill.engine.library.modules.copy import copy


@inline
def fail_no_attribute(owner: Any, name: str) -> NoReturn:
    raise AttributeError(f"'{type_name(owner)}' object has no attribute '{name}'")


@inline
def fail_no_key(owner: Any, key: str) -> NoReturn:
    raise KeyError(key)


@inline
def fail_undeclared_key(owner: Any, key: str) -> NoReturn:
    raise TypeError(f"{type_name(owner)} declares no key '{key}'")


@inline
def fail_unsuitable(owner: Any, name: str) -> NoReturn:
    raise TypeError(f"'{name}' of {type_name(owner)} is not of a type that can be used here")


def equal_entries(first: Any, second: Any) -> bool:
    """`first == second`, for dicts of different types."""
    if len(first) != len(second):
        return False
    return all(entry in list(second.items()) for entry in first.items())


@primitive
def read_key(self: Any, key: str) -> Any:
    compiled_only()


@primitive
def read_key_or(self: Any, key: str, default: Any = None) -> Any:
    compiled_only()


@primitive
def write_key(self: Any, key: str, value: Any) -> None:
    compiled_only()


@inline
def _keys(self: Any) -> list[str]:
    found: list[str] = []
    for index in unroll(range(len(parts(self)))):
        if not part_option(self, index, "optional") or parts(self)[index] is not None:
            found.append(part_names(self)[index])
    return found


def _each_key(self: Any) -> Iterator[str]:
    yield from self.keys()


def _values(self: Any) -> Any:
    return [self[key] for key in self]


def _items(self: Any) -> Any:
    return [(key, self[key]) for key in self]


@inline
def _length(self: Any) -> int:
    return len(self.keys())


@inline
def _contains(self: Any, key: str) -> bool:
    return key in self.keys()


@inline
def _remove(self: Any, key: str) -> None:
    if key not in self:
        raise KeyError(key)
    for index in unroll(range(len(parts(self)))):
        if part_option(self, index, "optional") and key == part_names(self)[index]:
            set_part(self, index, None)
            return
    raise TypeError(f"{type_name(self)} cannot do without '{key}'")


def _copy(self: Any) -> Any:
    return copy(self)


@inline
def _spelt(self: Any) -> str:
    pairs: list[str] = []
    for index in unroll(range(len(parts(self)))):
        if part_names(self)[index] in self:
            pairs.append(f"{part_names(self)[index]!r}: {parts(self)[index]!r}")
    return "{" + ", ".join(pairs) + "}"


TYPED_DICT_METHODS: dict[str, Any] = {
    "__getitem__": read_key,
    "__setitem__": write_key,
    "__delitem__": _remove,
    "__contains__": _contains,
    "__iter__": _each_key,
    "__len__": _length,
    "__repr__": _spelt,
    "get": read_key_or,
    "keys": _keys,
    "values": _values,
    "items": _items,
    "copy": _copy,
}
