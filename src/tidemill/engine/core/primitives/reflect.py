"""Reflection. All but `TypeInfo` is resolved at compile time, and a dead branch is not checked."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, NoReturn, TypeVar

from tidemill.engine.core.primitives.marks import primitive, record
from tidemill.engine.core.primitives.numbers import int32, uint64
from tidemill.engine.core.primitives.raw import Bytes, Code, Ptr, compiled_only

T = TypeVar("T")

UNSET_SUFFIX = " is unset"  # After an attribute's name, it names a flag for the attribute.


class Kind(IntEnum):
    """How a type is stored."""

    NONE = 0  # No bytes: `None`, a type or a function.
    BOOL = 1
    INT = 2  # Signed, of `size` bytes.
    UNSIGNED = 3
    FLOAT = 4
    ENUM = 5  # An integer of `size` bytes. Parts are the members, with their numbers in `offset`.
    TEXT = 6  # A `str`. Its parts are those of the struct behind it.
    STRUCT = 7  # Inline fields: a struct, a record or a frozen dataclass.
    TUPLE = 8
    UNION = 9  # A tag byte, then a slot for each part. Slots not in use are zero.
    NULLABLE = 10  # The address of an `item` cell, or null for `None`.
    FIXED = 11  # `count` of `item`, inline.
    CELL = 12  # The address of a cell. The parts' offsets count from the cell's header.
    ARRAY = 13  # The address of an `Array` cell of `item`.
    OPAQUE = 14  # A pointer, a reference or a native object: never part of a world.


class Container(IntEnum):
    """Which of Python's containers an engine class stands in for. No class of a game is one."""

    NONE = 0
    STR = 1
    LIST = 2
    TUPLE = 3  # Of any length.
    BYTEARRAY = 4
    DEQUE = 5
    SET = 6
    FROZENSET = 7
    DICT = 8
    ORDERED_DICT = 9
    DEFAULT_DICT = 10
    COUNTER = 11
    ENTRY = 12  # One place in the table behind a set or a dict.
    BYTES = 13


class Needs(IntEnum):
    """What a field's default uses that exists only in a running game."""

    NOTHING = 0
    MATCH = 1  # The match's module variables, and nothing else.
    LOCAL = 2  # Only this machine's module variables.
    MORE = 3  # Those of both worlds, or it spawns, sends or starts a task.


@record
class Part:
    """A field, a tuple's item, a union's member or an enum's member."""

    name: Bytes  # UTF-8, ending in a zero byte.
    info: "Ptr[TypeInfo]"  # Null for an enum's member.
    offset: int
    transient: bool  # Rebuilt by `__restored__`, so never hashed or saved.
    may_be_unset: bool  # Each read checks it, so a cell's address here may be null.
    needs: Needs  # If anything, `late_default` stands in for `default`.
    default: Code[[Bytes], None]  # Writes a field's default. Null if that is zero.
    late_default: Code[[Bytes], None]
    former_names: Bytes  # What a field `was`: null, or names up to an empty one.


@record
class TypeInfo:
    """A type as data, for the code that is built once for every game.

    Each object file has its own copies, so compare by `key` and never by address.
    """

    key: uint64  # A hash of the name.
    name: Bytes
    declared: Bytes  # A class's or an enum's name, after its module's. Null for any other type.
    kind: Kind
    container: Container  # Like `declared`, it is in no saved file.
    is_flag: bool  # An ENUM whose members combine.
    is_nominal: bool  # One of the engine's classes, for which no other class can stand in.
    size: int32  # In a field.
    cell_size: int32  # Of the cell that it points at, without an array's items.
    count: int32  # Of a FIXED's items.
    part_count: int32
    ref_count: int32
    variant_count: int32
    parts: Ptr[Part]
    refs: Ptr[int32]  # Offsets of the cell addresses within a CELL's or inline value's bytes.
    item: "Ptr[TypeInfo]"
    base: "Ptr[TypeInfo]"
    variants: "Ptr[Ptr[TypeInfo]]"  # Every subclass of a CELL.
    constants: Ptr[Bytes]  # A CELL's instances in this object file, and then a null.
    # The class's `__restored__`, or null. It is given a cell that was just read from bytes or
    # captured as a constant, rebuilds the transient fields and says whether the rest is sound.
    restored: Code[[Bytes], bool]


@primitive
def is_compiled() -> bool:
    """Say whether this is compiled code, and not CPython."""
    return False


@primitive
def type_info(kind: object) -> Ptr[TypeInfo]:
    """Describe a type."""
    compiled_only()


@primitive
def kind_of(subject: object) -> Kind:
    """Classify a type, or the declared type of a value. A record counts as its STRUCT."""
    compiled_only()


@primitive
def is_type(value: object) -> bool:
    """Say whether a value is itself a type. The other questions here would describe that type."""
    compiled_only()


@primitive
def type_name(subject: object) -> str:
    """Name a type, or a value's type, as an author would: `Hero`, `int32`, `list[int]`."""
    compiled_only()


@primitive
def qualified_name(subject: object) -> str:
    """Name a class as its `repr` does, after the classes that it is nested in."""
    compiled_only()


@primitive
def same_type(first: object, second: object) -> bool:
    """Say whether two types, or two values' types, are one."""
    compiled_only()


@primitive
def item_type(subject: object) -> Any:
    """Return the type that a `for` over a value gives."""
    compiled_only()


@primitive
def holds_cells(subject: object) -> bool:
    """Say whether a type, or a value's type, has a cell's address anywhere in its bytes."""
    compiled_only()


@primitive
def may_change(subject: object) -> bool:
    """Say whether a value reaches an object, a record or a variable that can be changed."""
    compiled_only()


@primitive
def has_member(subject: object, name: str) -> bool:
    """Say whether a class declares or inherits a field or a written method."""
    compiled_only()


@primitive
def reaches_member(subject: object, name: str) -> bool:
    """Say whether a value, or anything that it can hold, has a written method."""
    compiled_only()


@primitive
def trait(subject: object, name: str) -> Any:
    """Return a class's trait, or `False`: those of `mark`, and `dataclass`, `eq`, `order`,
    `frozen`, `named_tuple`, `int_enum` and `exception`.
    """
    compiled_only()


@primitive
def is_marked(subject: object, name: str, value: object) -> bool:
    """Say whether a class or a function has a trait with this constant value."""
    compiled_only()


@primitive
def parameter_types(function: object) -> tuple[Any, ...]:
    """Return the types that a function's parameters are annotated with."""
    compiled_only()


@primitive
def takes(function: object, count: int) -> bool:
    """Say whether a function or a closure can be called with so many arguments."""
    compiled_only()


@primitive
def result_type(function: object) -> Any:
    """Return the type that a function which is not generic returns."""
    compiled_only()


@primitive
def parts(value: object) -> tuple[Any, ...]:
    """Return the fields of a tuple or an instance."""
    compiled_only()


@primitive
def part_names(subject: object) -> tuple[str, ...]:
    """Return the names of a class's fields."""
    compiled_only()


@primitive
def attribute_names(value: object) -> tuple[str, ...]:
    """Name the fields, properties and class attributes that any code may read of a value."""
    compiled_only()


@primitive
def part_offset(subject: object, index: int) -> int:
    """Return the bytes before a field of an inline class, or an item of a tuple."""
    compiled_only()


@primitive
def names_part(function: object, subject: object, index: int) -> bool:
    """Say whether a function, or one that it calls, names a field. A tuple's items always count."""
    compiled_only()


@primitive
def part_option(subject: object, index: int, name: str) -> Any:
    """Return an option of a field, such as `repr`, `compare` or `clamp`, or `None`."""
    compiled_only()


@primitive
def part_default(subject: object, index: int) -> Any:
    """Evaluate a field's default, or give `None` if it has none."""
    compiled_only()


@primitive
def part_types(subject: object) -> tuple[Any, ...]:
    """Return the types of the fields of a tuple or a class, or the members of a union."""
    compiled_only()


@primitive
def set_part(place: object, index: int, value: object) -> None:
    """Write a field by its constant index, even a frozen one."""
    compiled_only()


@primitive
def map_parts(function: Callable[..., object], first: T, *others: object) -> T:
    """Build a value like `first` from `function` of each field, and the same fields of `others`."""
    compiled_only()


@primitive
def blank(kind: type[T]) -> T:
    """Return an instance whose fields are all zero bytes, without running `__init__`."""
    compiled_only()


@primitive
def unroll(items: Iterable[T]) -> Iterable[T]:
    """In a `for`: repeat the body for each item of a tuple, or each number of a constant range.

    Each copy is checked by itself, and the variables that it first assigns are its own.
    """
    return items


@primitive
def cases(value: object) -> Iterable[Any]:
    """In a `for`: run the body once, with the union's member or the subclass that `value` is."""
    return (value,)


@primitive
def refuse(*message: str) -> NoReturn:
    """Stop the build with constant text, at the line of the game that led here.

    What follows a newline is shown as the fix.
    """
    raise TypeError("".join(message))
