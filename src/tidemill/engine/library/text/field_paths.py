"""The attributes and items that a field of a template names, as in `{hero.bag[0]}`.

The path is known only as the game runs, so it is compared with each attribute of each type that it
could lead to.
"""

from collections.abc import Callable
from typing import Any

from tidemill.engine.core.primitives.reflect import (
    Container,
    Kind,
    attribute_names,
    cases,
    has_member,
    is_marked,
    kind_of,
    part_names,
    parts,
    trait,
    type_name,
    unroll,
)


def split_name(field: str) -> tuple[str, str]:
    """Split text before its first `.` or `[`."""
    end = 0
    while end < len(field) and field[end] not in ".[":
        end += 1
    return field[:end], field[end:]


def _first_step(path: str) -> tuple[str, str]:
    """Return the attribute or the key that a path starts with, and the rest."""
    if path[0] == ".":
        step, rest = split_name(path[1:])
    else:
        step, closing, rest = path[1:].partition("]")
        if not closing:
            raise ValueError("Missing ']' in format string")
        if rest and rest[0] not in ".[":
            raise ValueError("Only '.' or '[' may follow ']' in format field specifier")
    if not step:
        raise ValueError("Empty attribute in format string")
    return step, rest


def follow(value: Any, path: str, use: Callable[[Any], None]) -> None:
    """Call `use` with what a path leads to from a value."""
    if not path:
        use(value)
        return
    step, rest = _first_step(path)
    for exact in cases(value):
        if path[0] == ".":
            _follow_attribute(exact, step, rest, use)
        elif has_member(exact, "__pairs__"):
            _follow_key(exact, step, rest, use)
        elif trait(exact, "typed_dict"):
            _follow_declared_key(exact, step, rest, use)
        else:
            _follow_index(exact, step, rest, use)


def _follow_attribute(value: Any, name: str, rest: str, use: Callable[[Any], None]) -> None:
    for own in unroll(attribute_names(value)):
        if own == name:
            follow(getattr(value, own), rest, use)
            return
    raise AttributeError(f"'{_class_name(value)}' object has no attribute '{name}'")


def _follow_key(mapping: Any, key: str, rest: str, use: Callable[[Any], None]) -> None:
    """Indexing would let a `defaultdict` change, which a view may not do to the match's."""
    for own, item in mapping.__pairs__():
        for exact in cases(own):
            if _is_key(exact, key):
                follow(item, rest, use)
                return
    if is_marked(mapping, "container", Container.DEFAULT_DICT):
        follow(mapping.prototype, rest, use)
    elif is_marked(mapping, "container", Container.COUNTER):
        follow(0, rest, use)
    elif key.isdecimal():
        raise KeyError(int(key))
    else:
        raise KeyError(key)


def _is_key(own: Any, key: str) -> bool:
    if kind_of(own) == Kind.TEXT or trait(own, "str_enum"):
        return bool(own == key) and not key.isdecimal()
    if kind_of(own) == Kind.INT or kind_of(own) == Kind.UNSIGNED or trait(own, "int_enum"):
        return key.isdecimal() and int(own) == int(key)
    return False


def _follow_declared_key(row: Any, key: str, rest: str, use: Callable[[Any], None]) -> None:
    for own in unroll(part_names(row)):
        if own == key:
            follow(row[own], rest, use)
            return
    raise KeyError(key)


def _follow_index(items: Any, index: str, rest: str, use: Callable[[Any], None]) -> None:
    if kind_of(items) == Kind.TUPLE or trait(items, "named_tuple") or trait(items, "vector"):
        for position in unroll(range(len(parts(items)))):
            if position == _number(items, index):
                follow(parts(items)[position], rest, use)
                return
        raise IndexError("tuple index out of range")
    if kind_of(items) == Kind.TEXT or trait(items, "indexed"):
        follow(items[_number(items, index)], rest, use)
    elif has_member(items, "__getitem__"):
        raise TypeError(f"only a constant template can index a '{_class_name(items)}'")
    else:
        raise TypeError(f"'{_class_name(items)}' object is not subscriptable")


def _number(items: Any, index: str) -> int:
    if not index.isdecimal():
        raise TypeError(f"{_class_name(items)} indices must be integers or slices, not str")
    return int(index)


def _class_name(value: Any) -> str:
    return "NoneType" if value is None else type_name(value).partition("[")[0]
