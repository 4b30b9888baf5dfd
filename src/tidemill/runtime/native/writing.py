"""Copying ordinary Python objects into a game. Each is checked against the type it goes to."""

import ctypes
import numbers
import struct
from collections import defaultdict, deque
from collections.abc import Mapping
from enum import Enum
from importlib import import_module
from typing import Any

from tidemill.engine.core.primitives.reflect import Container, Kind
from tidemill.engine.world.host import stepping
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.native.library import Thread
from tidemill.runtime.native.type_info import Member, RuntimeType

# The engine's class for each of Python's own, whose `__capture__` gives its fields.
STAND_INS = {
    Container.STR: ("core.containers.text", "Text", str),
    Container.LIST: ("core.containers.lists", "List", list | tuple),
    Container.TUPLE: ("core.containers.frozen_lists", "FrozenList", list | tuple),
    Container.DICT: ("core.containers.dicts", "Dict", Mapping),
    Container.SET: ("core.containers.sets", "Set", set | frozenset),
    Container.FROZENSET: ("core.containers.sets", "Set", set | frozenset),
    Container.BYTEARRAY: ("core.containers.lists", "List", bytes | bytearray | list),
    Container.ORDERED_DICT: ("core.containers.dicts", "Dict", Mapping),
    Container.COUNTER: ("core.containers.dicts", "Dict", Mapping),
    Container.DEFAULT_DICT: (
        "library.modules.counters",
        "DefaultDict",
        defaultdict,
    ),
    Container.DEQUE: ("library.modules.deques", "Deque", deque),
}


def _store(code: str, address: int, value: object) -> None:
    data = struct.pack(code, value)
    ctypes.memmove(address, data, len(data))


def _mismatch(shape: RuntimeType, value: object, where: str) -> TypeError:
    return TypeError(f"{where} takes a {shape.name}, not {value!r}")


class Writer:
    """Writes values whose cells are in the scratch arena, and so last until the next collection."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.cells: dict[tuple[int, int], tuple[object, int]] = {}

    @in_standard_mode
    def write(self, shape: RuntimeType, address: int, value: Any, where: str) -> None:
        """A dict gives some of a struct's fields, and leaves the rest as they are."""
        self._write(shape, address, value, where)

    def _write(self, shape: RuntimeType, address: int, value: Any, where: str) -> None:
        match shape.kind:
            case Kind.NONE:
                if value is not None:
                    raise _mismatch(shape, value, where)
            case Kind.ENUM:
                _store(shape.code, address, _enum_number(shape, value, where))
            case Kind.UNION:
                self._union(shape, address, value, where)
            case Kind.FIXED:
                if not hasattr(value, "__len__") or len(value) != shape.info.count:
                    raise _mismatch(shape, value, where)
                self._items(shape.item, address, value, where)
            case Kind.STRUCT | Kind.TEXT | Kind.TUPLE:
                self._members(shape, address, value, where)
            case Kind.NULLABLE:
                _store("P", address, 0 if value is None else self._cell(shape.item, value, where))
            case Kind.CELL | Kind.ARRAY:
                _store("P", address, self._cell(shape, value, where))
            case _:
                _store(shape.code, address, _plain_number(shape, value, where))

    def _union(self, shape: RuntimeType, address: int, value: object, where: str) -> None:
        name = type(value).__name__
        for tag, member in sorted(
            enumerate(shape.members), key=lambda m: m[1].shape.family != name
        ):
            ctypes.memset(address, 0, shape.size)
            try:
                self._write(member.shape, address + member.offset, value, where)
            except TypeError:
                continue
            _store("B", address, tag)
            return
        raise _mismatch(shape, value, where)

    def _items(self, item: RuntimeType, address: int, values: Any, where: str) -> None:
        if isinstance(values, bytes):
            ctypes.memmove(address, values, len(values))
            return
        for index, value in enumerate(values):
            self._write(item, address + index * item.size, value, f"an item of {where}")

    def _cell(self, declared: RuntimeType, value: Any, where: str) -> int:
        key = id(value), declared.info.key
        if key in self.cells:
            return self.cells[key][1]
        shape = next((v for v in declared.variants if v.family == type(value).__name__), declared)
        count = len(value) if shape.kind == Kind.ARRAY else 0
        start = shape.info.cell_size
        cell: int = self.thread.call(
            stepping.new_cell, shape.address, start + (count and count * shape.item.size)
        )
        self.cells[key] = value, cell
        if shape.kind == Kind.ARRAY:
            for name in ("used", "capacity"):
                _store("i", cell + shape.member(name).offset, count)
            self._items(shape.item, cell + start, value, where)
        else:
            if isinstance(value, Mapping) and shape.container not in STAND_INS:
                if not value.keys() <= {member.name for member in shape.members}:
                    raise _mismatch(shape, value, where)
            self._members(shape, cell, value, where)
            self.thread.call(stepping.finish_cell, cell)
        return cell

    def _members(self, shape: RuntimeType, address: int, value: Any, where: str) -> None:
        is_unnamed = shape.container != Container.NONE or shape.kind == Kind.TUPLE
        for member, part in _parts(shape, value, where):
            inner = where if is_unnamed else f"{shape.family}.{member.name}"
            self._write(member.shape, address + member.offset, part, inner)
        for member in shape.members:
            if not member.transient and _lacks_cell(member.shape, address + member.offset):
                raise TypeError(f"{shape.family}.{member.name} needs a value")


def _lacks_cell(shape: RuntimeType, address: int) -> bool:
    """Say whether a field that was left out holds null where an object must be."""
    if shape.kind == Kind.CELL:
        return not ctypes.c_void_p.from_address(address).value
    if shape.kind == Kind.FIXED:
        return bool(shape.info.count) and _lacks_cell(shape.item, address)
    inline = shape.members if shape.kind in (Kind.STRUCT, Kind.TUPLE) else ()
    return any(_lacks_cell(member.shape, address + member.offset) for member in inline)


def _parts(shape: RuntimeType, value: Any, where: str) -> list[tuple[Member, Any]]:
    if shape.container in STAND_INS:
        module, name, accepted = STAND_INS[shape.container]
        if not isinstance(value, accepted):
            raise _mismatch(shape, value, where)
        value = getattr(import_module(f"tidemill.engine.{module}"), name).__capture__(value)
    elif type(value).__name__ == shape.family and shape.kind != Kind.TUPLE:
        if not hasattr(value, "__capture__"):
            return [
                (m, getattr(value, m.name))
                for m in shape.members
                if hasattr(value, m.name) or not m.transient
            ]
        value = value.__capture__(value)
    elif shape.is_engines and shape.family == "Button" and isinstance(value, int):
        value = {"pressed": value}
    if isinstance(value, Mapping) and shape.kind != Kind.TUPLE:
        return [(shape.member(name), part) for name, part in value.items()]
    is_sequence = (
        hasattr(value, "__len__") and hasattr(value, "__iter__") and not isinstance(value, str)
    )
    if not is_sequence or len(value) != len(shape.members):
        raise _mismatch(shape, value, where)
    return list(zip(shape.members, value))


def _enum_number(shape: RuntimeType, value: object, where: str) -> int:
    name = value.name if isinstance(value, Enum) else value
    if isinstance(name, str) and name in shape.numbers:
        return shape.numbers[name]
    number = value.value if isinstance(value, Enum) else value
    if isinstance(number, numbers.Integral) and (
        isinstance(value, Enum) or number in shape.numbers.values()
    ):
        return int(number)
    raise _mismatch(shape, value, where)


def _plain_number(shape: RuntimeType, value: Any, where: str) -> object:
    value = value.item() if type(value).__module__ == "numpy" and value.ndim == 0 else value
    if shape.kind == Kind.FLOAT and isinstance(value, numbers.Real):
        return ctypes.c_float(float(value)).value if shape.size == 4 else float(value)
    if shape.kind == Kind.BOOL and isinstance(value, int) and value in (0, 1):
        return bool(value)
    if shape.kind in (Kind.INT, Kind.UNSIGNED) and isinstance(value, numbers.Integral):
        low = -(1 << 8 * shape.size - 1) if shape.kind == Kind.INT else 0
        if not low <= int(value) < low + (1 << 8 * shape.size):
            raise OverflowError(f"{where} is a {shape.name}, which cannot hold {value}")
        return int(value)
    raise _mismatch(shape, value, where)
