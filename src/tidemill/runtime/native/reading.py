"""Copying values out of a game, as ordinary Python objects."""

import ctypes
import dataclasses
import re
import struct
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from copy import deepcopy
from enum import IntEnum
from importlib import import_module
from types import ModuleType
from typing import Any, is_typeddict

import tidemill
from tidemill._annotations import annotations_of
from tidemill.engine.core.primitives.reflect import Container, Kind
from tidemill.runtime.build.float_mode import in_standard_mode
from tidemill.runtime.native.host_functions import symbol_of
from tidemill.runtime.native.type_info import ENGINE_PREFIX, RuntimeType

Fields = dict[str, Any]
MADE = "tidemill.game"  # The module of the classes that stand for a Tide game's types.


def _pairs(fields: Fields) -> list[tuple[Any, Any]]:
    return [(entry["key"], entry["value"]) for entry in fields["entries"] if entry["live"]]


def _text(fields: Fields) -> str:
    data, extent = bytes(fields["chars"] or b"")[fields["start"] :], fields["extent"]
    if extent >= 0:
        return data[:extent].decode("latin-1")
    return data[: -4 * extent].decode("utf-32-le", "surrogatepass")


def _deque(fields: Fields) -> deque[Any]:
    ring, head, limit = fields["ring"], fields["head"], fields["limit"]
    items = [ring[(head + index) % len(ring)] for index in range(fields["length"])]
    return deque(items, limit if 0 <= limit < 1 << 31 else None)


# How each of Python's own types is rebuilt from the fields of its stand-in.
CONTAINERS: dict[Container, Callable[[Fields], Any]] = {
    Container.STR: _text,
    Container.LIST: lambda fields: list(fields["items"]),
    Container.TUPLE: lambda fields: tuple(fields["items"]),
    Container.DICT: lambda fields: dict(_pairs(fields)),
    Container.SET: lambda fields: {key for key, _ in _pairs(fields)},
    Container.FROZENSET: lambda fields: frozenset(key for key, _ in _pairs(fields)),
    Container.BYTEARRAY: lambda fields: bytearray(fields["items"]),
    Container.ORDERED_DICT: lambda fields: OrderedDict(_pairs(fields)),
    Container.COUNTER: lambda fields: Counter(dict(_pairs(fields))),
    Container.DEFAULT_DICT: lambda f: defaultdict(lambda: deepcopy(f["prototype"]), _pairs(f)),
    Container.DEQUE: _deque,
}


class Classes:
    """Finds the live class for a type, and makes one for a type that has none."""

    def __init__(self, modules: Sequence[ModuleType]) -> None:
        values = (value for module in modules[::-1] for value in vars(module).values())
        classes = [value for value in values if isinstance(value, type)]
        own = [cls for cls in classes if not cls.__module__.startswith(ENGINE_PREFIX)]
        self._own = {cls.__name__: cls for cls in own}
        self._by_declaration = {symbol_of(cls): cls for cls in classes}
        self.known = {cls.__name__: cls for cls in classes} | self._own  # By name alone.

    def of(self, shape: RuntimeType) -> Any:
        if shape.declared not in self._by_declaration:
            found = _public(shape) if shape.is_engines else self._own.get(shape.family)
            self._by_declaration[shape.declared] = found = found or _made(shape)
            self.known.setdefault(shape.family, found)
        return self._by_declaration[shape.declared]


def _public(shape: RuntimeType) -> Any:
    """Return one of the engine's classes, if games can name it."""
    module, _, name = shape.declared.rpartition(".")
    is_public = name in dir(tidemill) or module.startswith(f"{ENGINE_PREFIX}kit")
    return getattr(import_module(module), name) if is_public else None


def _made(shape: RuntimeType) -> Any:
    if shape.kind == Kind.ENUM:
        return IntEnum(shape.family, shape.numbers)
    names = [member.name for member in shape.members]
    namespace = {"__annotations__": dict.fromkeys(names, Any), "__module__": MADE}
    equal = {"__eq__": lambda a, b: type(a) is type(b) and vars(a) == vars(b)}
    hashed = {"__hash__": lambda self: hash(tuple(vars(self).values()))}
    made = type(shape.family, (), namespace | equal | hashed)
    try:
        return dataclasses.dataclass(made, eq=False)
    except SyntaxError:  # A Tide field may be named as a keyword of Python.
        return made


def _number(code: str, address: int) -> Any:
    return struct.unpack(code, ctypes.string_at(address, struct.calcsize(code)))[0]


class Reader:
    """Reads values whose shared cells stay shared."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.cells: dict[int, Any] = {}

    @in_standard_mode
    def read(self, shape: RuntimeType, address: int) -> Any:
        """Return a copy of the value at an address."""
        return self._read(shape, address)

    def _read(self, shape: RuntimeType, address: int) -> Any:
        match shape.kind:
            case Kind.NONE | Kind.OPAQUE:
                return None
            case Kind.ENUM:
                return self._member(shape, _number(shape.code, address))
            case Kind.TUPLE:
                return tuple(self._read(m.shape, address + m.offset) for m in shape.members)
            case Kind.UNION:
                member = shape.members[_number("B", address)]
                return self._read(member.shape, address + member.offset)
            case Kind.FIXED:
                return self._items(shape.item, address, shape.info.count)
            case Kind.STRUCT | Kind.TEXT:
                return self._instance(shape, address, None)
            case Kind.NULLABLE | Kind.CELL | Kind.ARRAY:
                return self._cell(_number("P", address))
            case _:
                return _number(shape.code, address)

    def _member(self, shape: RuntimeType, number: int) -> Any:
        cls = self.classes.of(shape)
        name = next((name for name, each in shape.numbers.items() if each == number), None)
        try:
            return cls[name] if name else cls(number)
        except ValueError:
            return number

    def _items(self, item: RuntimeType, address: int, count: int) -> list[Any]:
        if item.code and item.kind != Kind.ENUM:
            data = ctypes.string_at(address, count * item.size)
            return list(struct.unpack(f"{count}{item.code}", data))
        return [self._read(item, address + index * item.size) for index in range(count)]

    def _cell(self, cell: int) -> Any:
        if cell and cell not in self.cells:
            shape = RuntimeType(_number("P", cell))
            if shape.kind == Kind.ARRAY:
                used = _number("i", cell + shape.member("used").offset)
                self.cells[cell] = self._items(shape.item, cell + shape.info.cell_size, used)
            else:
                self.cells[cell] = self._instance(shape, cell, cell)
        return self.cells.get(cell)

    def _fields(self, shape: RuntimeType, address: int) -> Fields:
        return {m.name: self._read(m.shape, address + m.offset) for m in shape.members}

    def _instance(self, shape: RuntimeType, address: int, cell: int | None) -> Any:
        if shape.container in CONTAINERS:
            return CONTAINERS[shape.container](self._fields(shape, address))
        if shape.container == Container.ENTRY:
            is_live = _number("?", address + shape.member("live").offset)
            return self._fields(shape, address) if is_live else {"live": False}
        cls = self.classes.of(shape)
        if issubclass(cls, tuple):
            return cls(*self._fields(shape, address).values())
        made = {} if is_typeddict(cls) else cls.__new__(cls)
        if cell:
            self.cells[cell] = made  # Before its fields, which may lead back to it.
        for name, value in self._fields(shape, address).items():
            if not is_typeddict(cls):
                object.__setattr__(made, name, value)
            elif value is not None or re.search("None|Optional", str(annotations_of(cls)[name])):
                made[name] = value
        return made
